"""Finding a model's files: in the local cache, else on the Hugging Face hub. Needs no torch."""

import errno
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants, errors

from training.bodies.names import FROM_SCRATCH, TORCHVISION, TWO_TOWERS, BackboneUnavailable
from training.bodies.transfer import SilentBar, Transfer

CONFIG, WEIGHTS = "config.json", "model.safetensors"
PREPROCESSING, PROCESSOR = "preprocessor_config.json", "processor_config.json"
TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
SPECIAL_TOKENS = "special_tokens_map.json"
VOCABULARY = ("vocab.json", "merges.txt")  # What older CLIP models have in place of TOKENIZER.
# Their preprocessing is known, so a cache that lacks it still works offline.
OFFICIAL_DINOV2 = tuple(f"facebook/dinov2-{size}" for size in ("small", "base", "large", "giant"))
REACH_SECONDS = 5


def download_size(source: str | Path) -> int:
    """The bytes still to fetch. Only a model that is not wholly cached costs any request."""
    if not is_hub_name(source):
        return 0
    with _explained(str(source)):
        return sum(_missing(str(source)).values())


def download(source: str | Path, progress: Callable[[int, int], None]) -> None:
    """Fetch whatever `source` lacks. Raises `BackboneUnavailable`.

    `progress(done_bytes, total_bytes)` is called on this thread a few times a second. Anything
    that it raises stops the download, and comes out of this function.
    """
    if not is_hub_name(source):
        return
    name = str(source)
    with _explained(name):
        missing = _missing(name)
    if missing:
        transfer = Transfer(lambda bar: _fetch(name, missing, bar), sum(missing.values()))
        transfer.run(progress)


def model_folder(name: str, with_text: bool = False) -> Path:
    """The folder that holds a hub model's files. Cached files cost no network round trip."""
    with _explained(name):
        if not _is_whole(name, with_text):
            _fetch(name, _missing(name), SilentBar)
        return Path(str(hub.try_to_load_from_cache(name, CONFIG))).parent


def is_hub_name(source: str | Path) -> bool:
    name = str(source)
    return not (
        name in FROM_SCRATCH or name.startswith(TORCHVISION) or Path(name).expanduser().is_dir()
    )


def read_config(folder: Path) -> dict[str, Any]:
    return json.loads((folder / CONFIG).read_bytes())


def has_tokenizer(folder: Path) -> bool:
    return (folder / TOKENIZER).is_file() or all((folder / file).is_file() for file in VOCABULARY)


def download_failed(name: str, error: Exception) -> BackboneUnavailable:
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return BackboneUnavailable(
            f"The disk is too full to download “{name}”. Free some space, or set HF_HOME (or "
            "TORCH_HOME, for torchvision's models) to a folder on another disk."
        )
    return BackboneUnavailable(
        f"The pretrained model “{name}” is not wholly on this machine and could not be downloaded "
        f"({type(error).__name__}). Connect to the internet once, or copy the model's folder from "
        "another machine and give that folder as the project's body."
    )


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except BackboneUnavailable:
        raise
    except Exception as error:  # The hub's client passes on the errors of its HTTP library.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            raise BackboneUnavailable(
                f"“{name}” is neither a folder nor a model that you can read on the Hugging Face "
                "hub. Check the spelling, or use one that needs no download: "
                f"{', '.join(FROM_SCRATCH)}."
            ) from error
        raise download_failed(name, error) from error


def _snapshot(name: str) -> Path | None:
    """The cache's folder for the model, which is named for a commit."""
    config = hub.try_to_load_from_cache(name, CONFIG)
    return Path(config).parent if isinstance(config, str) else None


def _is_whole(name: str, with_text: bool) -> bool:
    folder = _snapshot(name)
    if folder is None or not (folder / WEIGHTS).is_file():
        return False
    config = read_config(folder)
    if name in OFFICIAL_DINOV2 or "architecture" in config:  # timm keeps everything in CONFIG.
        return True
    if not ((folder / PREPROCESSING).is_file() or (folder / PROCESSOR).is_file()):
        return False
    if with_text and config.get("model_type") in TWO_TOWERS:
        return has_tokenizer(folder) and (folder / TOKENIZER_CONFIG).is_file()
    return True


def _missing(name: str) -> dict[str, int]:
    """The size of each file to fetch, in an order that leaves the cache incomplete to the last."""
    if _is_whole(name, with_text=True):
        return {}
    folder, sizes = _snapshot(name), {}

    def exists(file: str) -> bool:
        if folder and (folder / file).is_file():
            return True
        url = hub.hf_hub_url(name, file, revision=folder.name if folder else None)
        try:
            # A download retries for minutes when there is no network; this fails in seconds.
            sizes[file] = hub.get_hf_file_metadata(url, timeout=REACH_SECONDS).size or 0
        except errors.HfHubHTTPError as error:
            # Mirrors give a bare 404, which is about the file once the weights have been found.
            absent = error.response.status_code == 404 and file != WEIGHTS
            if not (absent or isinstance(error, errors.RemoteEntryNotFoundError)):
                raise
        return file in sizes

    for file in (WEIGHTS, CONFIG):
        if not exists(file):
            raise BackboneUnavailable(
                f"“{name}” has no {file}. Choose a transformers or timm model with safetensors "
                "weights in one file."
            )
    optional: tuple[str, ...] = (PREPROCESSING, PROCESSOR)
    if exists(TOKENIZER_CONFIG):
        optional += (SPECIAL_TOKENS, *(() if exists(TOKENIZER) else VOCABULARY))
    for file in optional:
        exists(file)
    order = {CONFIG: -1, TOKENIZER_CONFIG: 1, WEIGHTS: 2}
    return {file: sizes[file] for file in sorted(sizes, key=lambda file: order.get(file, 0))}


def _fetch(name: str, sizes: dict[str, int], bar: Any) -> None:
    with _explained(name):
        Path(constants.HF_HUB_CACHE).mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(constants.HF_HUB_CACHE).free < sum(sizes.values()):
            raise OSError(errno.ENOSPC, "No space left on device")
        for file in sizes:
            # CONFIG comes first and fixes the commit, so all files belong to one version.
            folder = _snapshot(name)
            revision = folder.name if folder else None
            hub.hf_hub_download(name, file, revision=revision, tqdm_class=bar)
