"""Train a segmentation-models-pytorch U-Net on arteries and veins, with an albumentations pipeline."""

import albumentations as A
import click
import segmentation_models_pytorch as smp
import torch

from synth_fundus.torch import SynthPatches

CLASSES = ("none", "artery", "vein", "crossing")


@click.command(help=__doc__)
@click.option("--steps", default=500)
@click.option("--batch-size", default=16)
def main(steps: int, batch_size: int) -> None:
    torch.manual_seed(0)
    augment = A.Compose([A.D4(), A.RandomBrightnessContrast(), A.Normalize()])
    patches = SynthPatches(128, transforms=augment, target="artery_vein", label_style="traced")
    loader = torch.utils.data.DataLoader(patches, batch_size, num_workers=1)
    network = smp.Unet("resnet18", encoder_weights=None, classes=len(CLASSES))
    optimizer = torch.optim.AdamW(network.parameters(), 0.003)

    for step, (images, masks) in zip(range(steps), loader, strict=False):  # the stream never ends
        loss = torch.nn.functional.cross_entropy(network(images), masks.long())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step} loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
