"""What can be said about backbones without importing torch."""

DEFAULT_BACKBONE = "facebook/dinov2-small"
DEFAULT_IMAGE_SIZE = 112
STRONG_BACKBONE = "google/siglip2-base-patch16-224"
STRONG_IMAGE_SIZE = 224
SMALL_NET = "small-convnet"
FROM_SCRATCH = ("tiny", SMALL_NET, "lenet5", "resnet18-small")
TORCHVISION = "torchvision/"
TWO_TOWERS = ("clip", "siglip")  # The `model_type` of models that read text as well.
READER_FILES = ("reader.json", "reader.safetensors", "reader-tokenizer.json")


def usual_size(source: str) -> int:
    """For a body that was chosen without a size. The strong one loses its lead at a smaller one."""
    return STRONG_IMAGE_SIZE if source == STRONG_BACKBONE else DEFAULT_IMAGE_SIZE


class BackboneUnavailable(Exception):
    """The backbone cannot be loaded. The message tells the user what to do."""
