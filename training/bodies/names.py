"""What can be said about backbones without importing torch."""

DEFAULT_BACKBONE = "facebook/dinov2-small"
DEFAULT_IMAGE_SIZE = 112
SMALL_NET = "small-convnet"
FROM_SCRATCH = ("tiny", SMALL_NET, "lenet5", "resnet18-small")


class BackboneUnavailable(Exception):
    """The backbone cannot be loaded. The message tells the user what to do."""
