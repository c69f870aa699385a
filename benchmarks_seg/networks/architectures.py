"""The networks. Each maps N×3×H×W input to N×outputs×H×W logits, if SIZE_MULTIPLE divides H and W."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from benchmarks_seg.networks.inference import SIZE_MULTIPLE
from benchmarks_seg.recipes import PATCH_PX
from synth_fundus.files.errors import InputError

# How the paper's networks start, against PyTorch's default weights; chosen on DRIVE's tuning images.
STEM_GAIN, DEEP_LEVEL_GAIN = 8, 0.1
PRIOR_LOGIT = -2  # an eighth of the field is vessel


class ResUNet(nn.Module):
    """A U-Net that adds its skips, where the original concatenates them."""

    def __init__(
        self,
        stem: nn.Module,
        downs: Sequence[nn.Module],
        ups: Sequence[tuple[nn.Module, nn.Module]],
        head: nn.Module,
    ) -> None:
        """`downs` and `ups` go from fine to coarse; an up is an enlargement and the blocks after the skip."""
        super().__init__()
        self.stem, self.head = stem, head
        self.downs = nn.ModuleList(downs)
        self.enlargements = nn.ModuleList(enlarge for enlarge, _ in reversed(ups))
        self.decoders = nn.ModuleList(blocks for _, blocks in reversed(ups))

    def forward(self, features: Tensor) -> Tensor:
        features = self.stem(features)
        skips = []
        for down in self.downs:
            skips.append(features)
            features = down(features)
        for enlarge, decode in zip(self.enlargements, self.decoders, strict=True):
            features = decode(enlarge(features) + skips.pop())
        return self.head(features)


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class ConcatenatedReLU(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([features, -features], dim=1).relu()


def paper_network(width: int, levels: int, outputs: int) -> ResUNet:
    """Figure 6 of Magnusson et al. 2021."""

    def block(channels: int) -> Residual:
        half = channels // 2
        return Residual(
            nn.Conv2d(channels, half, 1),
            nn.Dropout2d(0.3),
            ConcatenatedReLU(),
            nn.Conv2d(channels, half, 3, padding=1),
            nn.Conv2d(half, channels, 1),
        )

    pairs = list(pairwise(width << level for level in range(levels + 1)))
    network = ResUNet(
        nn.Conv2d(3, width, 3, padding=1),
        [
            nn.Sequential(nn.Conv2d(fine, coarse, 2, 2), block(coarse), block(coarse))
            for fine, coarse in pairs
        ],
        [
            (nn.ConvTranspose2d(coarse, fine, 2, 2), nn.Sequential(block(fine), block(fine)))
            for fine, coarse in pairs
        ],
        nn.Conv2d(width, outputs, 3, padding=1),
    )
    _start_on_fine_detail(network)
    return network


@torch.no_grad()
def _start_on_fine_detail(network: Any) -> None:
    """Our initialisation. Without normalisation, a faint vessel is otherwise lost in the retina's colour."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and layer.bias is not None:
            layer.bias.zero_()
    network.head.bias.fill_(PRIOR_LOGIT)
    stem = network.stem.weight
    stem.sub_(stem.mean((2, 3), keepdim=True)).mul_(STEM_GAIN)
    for enlargement in network.enlargements[:-1]:
        enlargement.weight.mul_(DEEP_LEVEL_GAIN)


def default_network(widths: Sequence[int], outputs: int) -> ResUNet:
    """Works at half resolution and below, and predicts 2×2 pixels from each position.

    On a CPU, layers at full resolution are limited by memory traffic and take most of a step.
    """

    def unit(before: int, after: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
        convolution = nn.Conv2d(before, after, kernel, stride, (kernel - stride) // 2, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))

    def block(channels: int) -> Residual:
        return Residual(unit(channels, channels), unit(channels, channels))

    pairs = list(pairwise(widths))
    return ResUNet(
        nn.Sequential(unit(3, widths[0], 4, 2), block(widths[0])),
        [nn.Sequential(unit(fine, coarse, 2, 2), block(coarse)) for fine, coarse in pairs],
        [(nn.ConvTranspose2d(coarse, fine, 2, 2), block(fine)) for fine, coarse in pairs],
        nn.Sequential(nn.Conv2d(widths[0], 4 * outputs, 3, padding=1), nn.PixelShuffle(2)),
    )


BUILT_IN: dict[str, Callable[[int], nn.Module]] = {
    "default": partial(default_network, (16, 32, 64, 64)),
    "deep": partial(default_network, (16, 32, 48, 64, 64)),  # sees twice as far
    "paper-small": partial(paper_network, 8, 3),
    "paper-large": partial(paper_network, 32, 5),
}


def build_network(name: str, outputs: int = 1) -> nn.Module:
    """A built-in network, or segmentation-models-pytorch's ARCHITECTURE:ENCODER, with random weights."""
    if name in BUILT_IN:
        return BUILT_IN[name](outputs)
    import segmentation_models_pytorch as smp  # takes seconds

    architecture, _, encoder = name.partition(":")
    return smp.create_model(architecture, encoder, encoder_weights=None, classes=outputs)


def count_parameters(name: str, outputs: int = 1) -> int:
    """Also tries the network, so that one that is tied to a single input size fails before training."""
    try:
        network = build_network(name, outputs).eval()
        with torch.inference_mode():
            for width in (PATCH_PX, PATCH_PX + SIZE_MULTIPLE):
                network(torch.zeros(1, 3, PATCH_PX, width))
    except (AssertionError, KeyError, RuntimeError, ValueError) as error:
        raise InputError(
            f"the network {name!r} is unknown or cannot take images of any size; use {', '.join(BUILT_IN)}, "
            "or an architecture and encoder of segmentation-models-pytorch, such as unet:resnet18"
        ) from error
    return sum(weight.numel() for weight in network.parameters())
