"""Train in several processes. Each rank gets eyes of its own, with no sampler to set up.

torchrun --standalone --nproc-per-node 2 examples/distributed.py
"""

import click
import torch
from torch import distributed, nn
from torchvision.transforms import v2

from synth_fundus.torch import SynthPatches


@click.command(help=__doc__)
@click.option("--steps", default=500)
def main(steps: int) -> None:
    distributed.init_process_group("gloo")
    torch.manual_seed(0)
    patches = SynthPatches(64, transforms=v2.ToDtype(torch.float32, scale=True), label_style="traced")
    loader = torch.utils.data.DataLoader(patches, batch_size=16)
    network = nn.parallel.DistributedDataParallel(
        nn.Sequential(
            nn.Conv2d(3, 16, 9, padding="same"), nn.GroupNorm(16, 16), nn.ReLU(), nn.Conv2d(16, 1, 1)
        )
    )
    optimizer = torch.optim.AdamW(network.parameters(), 0.01)

    for step, (images, masks) in zip(range(steps), loader, strict=False):  # the stream never ends
        loss = nn.functional.binary_cross_entropy_with_logits(network(images)[:, 0], masks.float())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        # One write, so that the ranks' lines do not mingle.
        click.echo(f"rank {distributed.get_rank()} step {step} loss {loss.item():.3f}")
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
