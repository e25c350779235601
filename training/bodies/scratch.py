"""Networks trained from scratch. Each maps images [B, C, S, S] to features [B, D]."""

from torch import Tensor, nn


def lenet5(channels: int = 3) -> nn.Module:
    """LeNet-5 up to its last hidden layer, with ReLU and max pooling: 28 px to 84 features."""
    return nn.Sequential(
        *(nn.Conv2d(channels, 6, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU()),
        nn.Flatten(),
        *(nn.Linear(400, 120), nn.ReLU()),
        *(nn.Linear(120, 84), nn.ReLU()),
    )


def resnet18_small(channels: int = 3) -> nn.Module:
    """ResNet-18 for about 32 px, with a 3 by 3 stem and no first pooling: 512 features."""
    from torchvision.models import resnet18  # Takes seconds to import.

    net = resnet18()
    net.conv1 = nn.Conv2d(channels, 64, 3, padding=1, bias=False)
    net.maxpool = nn.Identity()
    net.fc = nn.Identity()
    return net


def small_convnet(channels: int = 3) -> nn.Module:
    """A net that a CPU trains in minutes: 32 px to 128 signed features."""
    return nn.Sequential(
        *_block(channels, 32),
        *_block(32, 64),
        *_block(64, 128),
        nn.Flatten(),
        nn.Linear(128 * 4 * 4, 128, bias=False),
        nn.BatchNorm1d(128),
    )


class Tiny(nn.Module):
    """One convolution: 16 px to 128 features. Untrained, it tells colours and digits apart."""

    def __init__(self, channels: int = 3) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, 8, 4, stride=2, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        return nn.functional.avg_pool2d(self.conv(images).relu(), 2).flatten(1)


def _block(inputs: int, outputs: int) -> list[nn.Module]:
    # Pooling first leaves a quarter of the work for the two layers after it.
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return [convolution, nn.MaxPool2d(2), nn.BatchNorm2d(outputs), nn.ReLU()]


NETS = {
    "tiny": Tiny,
    "small-convnet": small_convnet,
    "lenet5": lenet5,
    "resnet18-small": resnet18_small,
}
WORKING_SIZES = {"tiny": 16, "small-convnet": 32, "lenet5": 28, "resnet18-small": 32}
