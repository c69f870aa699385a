"""Benchmark figures, each tied to the generator version and the preset that they were measured on."""

from collections.abc import Mapping
from typing import NamedTuple


class Figures(NamedTuple):
    protocol: str  # Markdown: the network, its training, the seeds, and the command that measures it
    scores: Mapping[str, tuple[float, float]]  # AUC and Dice of vessels, by real test set


# By (generator version, preset), for networks trained on synthetic photographs alone.
FIGURES: dict[tuple[int, str], Figures] = {}
