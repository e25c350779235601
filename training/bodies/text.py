"""The text tower of a CLIP or SigLIP model, which puts words where the image tower puts images."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load, save
from tokenizers import Tokenizer

from training.bodies import hub
from training.bodies.names import (
    FROM_SCRATCH,
    READER_FILES,
    TWO_TOWERS,
    BackboneUnavailable,
)
from training.bodies.towers import (
    checkpoint_weights,
    load_tower,
    quiet_transformers,
    read_settings,
    settings_of,
)

SPEC_FILE, WEIGHTS_FILE, TOKENIZER_FILE = READER_FILES
BATCH = 32
MOST_CHARACTERS = 10_000  # Far more than any tower's tokens hold.
# Each tower's class, and the output that lies in the images' space.
TOWERS = {
    "clip_text_model": ("CLIPTextModelWithProjection", "text_embeds"),
    "siglip_text_model": ("SiglipTextModel", "pooler_output"),
}


class TextReader:
    """Runs on the CPU, as it reads only a few lines at a time."""

    def __init__(
        self, spec: dict[str, Any], weights: Path | dict[str, torch.Tensor], tokenizer: bytes
    ) -> None:
        self._spec, self._tokenizer_json = spec, tokenizer
        class_name, self._output = TOWERS[spec["model"]["model_type"]]
        # Rounded to 16 bits from any source, so that a stored reader gives the same vectors.
        self._model = load_tower(spec["model"], weights, class_name, torch.float16)
        words = self._model.get_input_embeddings().weight
        for parameter in self._model.requires_grad_(False).parameters():
            if parameter is not words:  # Most of the weights, and only ever looked up.
                parameter.data = parameter.data.float()

        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        length = self._model.config.max_position_embeddings
        self._tokenizer.enable_truncation(length)
        # SigLIP reads its last position, padding or not. CLIP never looks past the text's end.
        self._tokenizer.enable_padding(
            pad_id=self._tokenizer.token_to_id(spec["pad_token"]),
            length=length if class_name == "SiglipTextModel" else None,
        )
        self.feature_dim: int = self._vectors([""]).shape[1]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """[n, D] of unit length. The cosine with an image's features is the model's score."""
        vectors = np.empty((len(texts), self.feature_dim), dtype=np.float32)
        for start in range(0, len(texts), BATCH):
            vectors[start : start + BATCH] = self._vectors(texts[start : start + BATCH])
        return vectors

    def _vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Both families were trained on lower case. The tokenizer refuses lone surrogates.
        lines = [text[:MOST_CHARACTERS].lower().encode(errors="replace").decode() for text in texts]
        tokens = torch.tensor([line.ids for line in self._tokenizer.encode_batch(lines)])
        with torch.no_grad():
            vectors = self._model(input_ids=tokens)[self._output]
        return torch.nn.functional.normalize(vectors, dim=1).numpy()

    def to_files(self) -> dict[str, bytes]:
        """All that `from_files` needs, by the names in `READER_FILES`."""
        weights = checkpoint_weights(self._model)
        return {
            SPEC_FILE: json.dumps(self._spec, indent=2).encode(),
            WEIGHTS_FILE: save({key: value.half().contiguous() for key, value in weights.items()}),
            TOKENIZER_FILE: self._tokenizer_json,
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        return cls(json.loads(files[SPEC_FILE]), load(files[WEIGHTS_FILE]), files[TOKENIZER_FILE])


def load_reader(source: str | Path) -> TextReader | None:
    """The reader that goes with `load_backbone(source)`, or None if that model reads no text.

    Raises `BackboneUnavailable`.
    """
    folder = Path(source).expanduser()
    if hub.is_hub_name(source):
        folder = hub.model_folder(str(source), with_text=True)
    elif str(source) in FROM_SCRATCH or not (folder / hub.CONFIG).is_file():
        return None
    try:
        if hub.read_config(folder).get("model_type") in TWO_TOWERS and hub.has_tokenizer(folder):
            return _from_hub_folder(folder)
    except BackboneUnavailable:
        raise
    except Exception as error:  # The tokenizers library raises nothing narrower.
        raise BackboneUnavailable(
            f"“{source}” could not be read as a text model: {error}"
        ) from error
    return None


def _from_hub_folder(folder: Path) -> TextReader:
    config = read_settings(folder)
    settings = settings_of(config.text_config)
    if config.model_type == "clip":
        settings["projection_dim"] = config.projection_dim  # The tower's own copy is often stale.
    pad_token = _written_pad_token(folder)
    if pad_token and (folder / hub.TOKENIZER).is_file():
        tokenizer = (folder / hub.TOKENIZER).read_bytes()
    else:  # Slower by seconds, but it knows each tokenizer's defaults and older files.
        with quiet_transformers() as transformers:
            whole = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        tokenizer, pad_token = whole.backend_tokenizer.to_str().encode(), whole.pad_token
    return TextReader({"model": settings, "pad_token": pad_token}, folder, tokenizer)


def _written_pad_token(folder: Path) -> str | None:
    """From the tokenizer's settings: SigLIP 2's `pad_token_id` is not what it was trained on."""
    for name in (hub.TOKENIZER_CONFIG, hub.SPECIAL_TOKENS):
        file = folder / name
        if file.is_file() and (token := json.loads(file.read_bytes()).get("pad_token")):
            return token["content"] if isinstance(token, dict) else token
    return None
