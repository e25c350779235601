"""Finding a model's files: in the local cache, else on the Hugging Face hub."""

from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import errors

from training.bodies.names import FROM_SCRATCH, BackboneUnavailable

CONFIG, WEIGHTS, PREPROCESSING = (
    "config.json",
    "model.safetensors",
    "preprocessor_config.json",
)
REACH_SECONDS = 5


def model_folder(name: str) -> Path:
    """The folder that holds a hub model's files. Cached files cost no network round trip."""
    try:
        cached = [hub.try_to_load_from_cache(name, file) for file in (CONFIG, WEIGHTS)]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return _download(name)
    except errors.RemoteEntryNotFoundError as error:
        raise BackboneUnavailable(
            f"“{name}” has no {WEIGHTS}. Choose a model with safetensors weights in one file."
        ) from error
    except Exception as error:  # The hub's client passes on the errors of its HTTP library.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            raise BackboneUnavailable(
                f"“{name}” is neither a folder nor a model that you can read on the Hugging Face "
                "hub. Check the spelling, or use one that needs no download: "
                f"{', '.join(FROM_SCRATCH)}."
            ) from error
        raise download_failed(name, error) from error


def download_failed(name: str, error: Exception) -> BackboneUnavailable:
    return BackboneUnavailable(
        f"The pretrained model “{name}” is not on this machine and could not be downloaded "
        f"({type(error).__name__}). Connect to the internet once, or copy the model's folder from "
        "another machine and give that folder as the project's body."
    )


def _download(name: str) -> Path:
    # A download retries for minutes when there is no network; this one request fails in seconds.
    hub.get_hf_file_metadata(hub.hf_hub_url(name, WEIGHTS), timeout=REACH_SECONDS)
    return Path(hub.snapshot_download(name, allow_patterns=[CONFIG, WEIGHTS, PREPROCESSING]))
