"""The first paper's body: a network whose features have unit length (equation 6)."""

from torch import Tensor, nn


class Body(nn.Module):
    """Images [B, C, S, S] in 0..1 to unit-length float32 features [B, D].

    `net` is a `Backbone`, or any module from images to features. `mean` and `std` standardise the
    pixels for a bare net; a `Backbone` does that itself.
    """

    def __init__(self, net: nn.Module, mean: float = 0.0, std: float = 1.0) -> None:
        super().__init__()
        self.net = net
        self.mean = mean
        self.std = std

    def forward(self, images: Tensor) -> Tensor:
        return nn.functional.normalize(self.net((images - self.mean) / self.std).float(), dim=1)
