"""Mix synthetic patches with your own in a plain PyTorch loop.

    python examples/plain_loop.py FOLDER

FOLDER/image and FOLDER/vessels hold your photographs and masks, under the same names.
"""

from pathlib import Path

import click
import torch
from torch import nn
from torchvision import tv_tensors
from torchvision.io import decode_image
from torchvision.transforms import v2

from synth_fundus.torch import SynthPatches, mixed_loader

PATCH_PX = 64
AUGMENT = v2.Compose(
    [v2.RandomCrop(PATCH_PX), v2.RandomHorizontalFlip(), v2.ToDtype(torch.float32, scale=True)]
)


class YourPatches(torch.utils.data.Dataset):
    def __init__(self, folder: Path) -> None:
        self.pairs = [
            (
                tv_tensors.Image(decode_image(path, "RGB")),
                tv_tensors.Mask(decode_image(folder / "vessels" / path.name, "RGB").any(dim=0).bool()),
            )
            for path in sorted(folder.glob("image/*.png"))
        ]

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        return AUGMENT(*self.pairs[index])


def layer(before: int, after: int, dilation: int) -> nn.Module:
    convolution = nn.Conv2d(before, after, 3, padding="same", dilation=dilation)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--steps", default=500)
def main(folder: Path, steps: int) -> None:
    torch.manual_seed(0)
    network = nn.Sequential(layer(3, 16, 1), layer(16, 16, 2), layer(16, 16, 4), nn.Conv2d(16, 1, 1))
    optimizer = torch.optim.AdamW(network.parameters(), 0.01)
    synthetic = SynthPatches(PATCH_PX, transforms=AUGMENT, label_style="traced")

    for step, (images, masks) in enumerate(mixed_loader(YourPatches(folder), synthetic, steps=steps)):
        loss = nn.functional.binary_cross_entropy_with_logits(network(images)[:, 0], masks.float())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step} loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
