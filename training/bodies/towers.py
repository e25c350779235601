"""Moving weights in and out of `transformers` models, whose parameters' names change by release.

Published checkpoints keep their names, and the library converts those as it loads them. So weights
are stored under a checkpoint's names, and always come back through `from_pretrained`.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from training.bodies.names import BackboneUnavailable

# Settings that say where a model came from or what it once classified, and not how it computes.
INCIDENTAL = (
    *("_name_or_path", "architectures", "dtype", "transformers_version"),
    *("id2label", "label2id"),
)
# A checkpoint may lack these without any random number reaching the features.
HARMLESS_GAPS = (
    "mask_token",
    "num_batches_tracked",
    "relative_position_index",
    "pooler.layernorm.",
)


def import_transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise BackboneUnavailable(
            "This model needs the transformers package: run `pip install transformers`."
        ) from error
    return transformers


@contextmanager
def quiet_transformers() -> Iterator[Any]:
    """The library, without its load reports and progress bars."""
    transformers = import_transformers()
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def read_settings(folder: Path) -> Any:
    with quiet_transformers() as transformers:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)


def settings_of(config: Any) -> dict[str, Any]:
    """A configuration as JSON, with its defaults written out in case the library changes them."""
    settings = json.loads(config.to_json_string(use_diff=False))
    return {key: value for key, value in settings.items() if key not in INCIDENTAL}


def load_tower(
    settings: dict[str, Any],
    weights: Path | dict[str, Tensor],
    class_name: str | None = None,
    dtype: torch.dtype = torch.float32,
) -> Any:
    """A model with the weights of a folder or a dictionary, less any pooler that those lack."""
    with quiet_transformers() as transformers:
        if class_name:
            model_class = getattr(transformers, class_name)
            config = model_class.config_class.from_dict(dict(settings))
        else:
            config = transformers.AutoConfig.for_model(**settings)
            model_class = transformers.MODEL_MAPPING[type(config)]
        if isinstance(model_class, tuple):
            model_class = model_class[0]
        options = {"config": config, "dtype": dtype, "output_loading_info": True}
        if isinstance(weights, Path):
            model, report = model_class.from_pretrained(weights, use_safetensors=True, **options)
        else:
            model, report = model_class.from_pretrained(None, state_dict=weights, **options)
    missing = {key for key in report["missing_keys"] if not any(g in key for g in HARMLESS_GAPS)}
    if lacking := sorted(key for key in missing if not key.startswith("pooler.")):
        raise ValueError(f"it lacks {len(lacking)} of its weights, such as {lacking[0]}")
    if missing:
        model.pooler = None  # The library has just drawn it at random.
    return model


def checkpoint_weights(model: Any) -> dict[str, Tensor]:
    """The weights under the names that `save_pretrained` would give them."""
    from transformers.core_model_loading import revert_weight_conversion

    return revert_weight_conversion(model, model.state_dict())
