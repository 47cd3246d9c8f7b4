"""A U-Net that regresses one heatmap, as large as its input."""

import torch
from torch import nn

LEVELS = 4
STRIDE = 2 ** (LEVELS - 1)  # The input's sides must be multiples of this.


def convolutions(inputs: int, outputs: int) -> nn.Sequential:
    layers = []
    for planes in (inputs, outputs):
        layers += [nn.Conv2d(planes, outputs, 3, padding=1, bias=False)]
        layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class UNet(nn.Module):  # type: ignore[misc, unused-ignore]
    """`width` is the number of planes at full size. It doubles with each halving."""

    def __init__(self, planes: int, width: int) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(LEVELS)]
        self.down = nn.ModuleList(map(convolutions, [planes, *widths], widths))
        self.up = nn.ModuleList(convolutions(3 * one, one) for one in reversed(widths[:-1]))
        self.head = nn.Conv2d(width, 1, 1)
        # Nearly every pixel of a target is 0, so the output starts there.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        skipped: list[torch.Tensor] = []
        for block in self.down:
            planes = block(nn.functional.max_pool2d(planes, 2) if skipped else planes)
            skipped.append(planes)
        for block, skip in zip(self.up, reversed(skipped[:-1])):
            planes = block(torch.cat([nn.functional.interpolate(planes, scale_factor=2), skip], 1))
        return self.head(planes)
