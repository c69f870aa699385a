"""Photographs beside their labels, to look at."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..files.photographs import reduced
from .forms import Mask
from .table import fields_of


def panel(pictures: Mapping[str, np.ndarray], longest_side: int) -> np.ndarray:
    """The photograph beside the masks that come with it, each shrunk to at most `longest_side`."""
    labels = np.zeros_like(pictures["image"])
    for name, mask in sorted(fields_of(Mask).items(), key=lambda item: item[1].layer):
        if name in pictures:
            colours = np.array(list({**mask.classes, **mask.panel_colours}.values()), np.uint8)
            marked = pictures[name] > 0
            labels[marked] = colours[pictures[name][marked]]
    return np.hstack([reduced(half, longest_side) for half in (pictures["image"], labels)])


def tile(panels: Sequence[np.ndarray], columns: int) -> np.ndarray:
    padded = [*panels, *[np.zeros_like(panels[0])] * (-len(panels) % columns)]
    return np.vstack([np.hstack(padded[start : start + columns]) for start in range(0, len(padded), columns)])
