"""Train a transformers SegFormer on disc and cup, streamed from `load_dataset`."""

from typing import Any

import click
import numpy as np
import torch
from datasets import load_dataset
from transformers import SegformerConfig, SegformerForSemanticSegmentation, SegformerImageProcessor

import synth_fundus  # noqa: F401 (makes the name known to `datasets`)

CLASSES = ("none", "rim", "cup")


@click.command(help=__doc__)
@click.option("--steps", default=500)
@click.option("--size", default=256)
@click.option("--batch-size", default=8)
def main(steps: int, size: int, batch_size: int) -> None:
    torch.manual_seed(0)
    processor = SegformerImageProcessor(do_resize=False)

    def collate(rows: list[dict[str, Any]]) -> Any:
        masks = [np.array(row["disc_cup"]) for row in rows]  # a palette image's class indices
        return processor([row["image"] for row in rows], masks, return_tensors="pt")

    rows = load_dataset(
        "synth_fundus",
        split="train",
        streaming=True,
        num_samples=steps * batch_size,
        size=size,
        centre="disc",
        columns=["image", "disc_cup"],
    )
    loader = torch.utils.data.DataLoader(rows, batch_size, collate_fn=collate)
    network = SegformerForSemanticSegmentation(SegformerConfig(id2label=dict(enumerate(CLASSES))))
    optimizer = torch.optim.AdamW(network.parameters(), 0.001)

    for step, batch in enumerate(loader):
        loss = network(**batch).loss
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step} loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
