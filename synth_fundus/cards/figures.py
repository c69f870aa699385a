"""Benchmark figures, each tied to the generator version and the preset that they were measured on."""

from collections.abc import Mapping
from typing import NamedTuple


class Figures(NamedTuple):
    protocol: str  # Markdown: the network, its training, the seeds, and the command that measures it
    scores: Mapping[str, tuple[float, float]]  # AUC and Dice of vessels, by real test set


# By (generator version, preset), for networks trained on synthetic photographs alone.
FIGURES: dict[tuple[int, str], Figures] = {
    (2, "realistic"): Figures(
        'A Res-U-Net of 323,476 parameters, trained for 2,500 steps with `label_style="traced"`; '
        "pixels pooled inside the field of view, mean of three seeds, from "
        "`python -m benchmarks_seg run --seeds 3`.",
        {"DRIVE": (0.9793, 0.8078), "STARE": (0.98952, 0.8394), "CHASE_DB1": (0.9822, 0.7801)},
    ),
    (3, "realistic"): Figures(
        'A Res-U-Net of 323,476 parameters, trained for 2,500 steps with `label_style="traced"`; '
        "pixels pooled inside the field of view, one seed, from `python -m benchmarks_seg run`.",
        {"DRIVE": (0.9780, 0.8050), "STARE": (0.9892, 0.8366), "CHASE_DB1": (0.9817, 0.7784)},
    ),
}
