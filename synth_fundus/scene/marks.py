"""Lesions and small artefacts, as layers of soft, ragged ellipses."""

from typing import NamedTuple

import numpy as np

# Columns of a layer's table. Lengths are millimetres, and `along` is a unit vector.
X, Y, ALONG_X, ALONG_Y, HALF_LENGTH, HALF_WIDTH, STRENGTH = range(7)

# In the order of their indices in the `lesions` label, after 0 for none, with their colours there.
LESION_COLOURS = {
    "microaneurysm": (255, 0, 255),
    "dot_haemorrhage": (255, 110, 180),
    "blot_haemorrhage": (150, 40, 160),
    "flame_haemorrhage": (255, 130, 0),
    "hard_exudate": (255, 255, 0),
    "cotton_wool_spot": (255, 255, 255),
    "druse": (160, 220, 90),
    "laser_scar": (0, 220, 220),
    "peripapillary_atrophy": (0, 140, 120),
    "macular_atrophy": (150, 150, 190),
}


class Style(NamedTuple):
    tint: tuple[float, float, float]  # log intensity at strength 1
    softness: float  # width of the edge, in half-widths
    raggedness: float  # of the outline, as a share of the radius
    streaks: float = 0.0  # how much the ends fray along the length
    texture: float = 0.0  # variation within, as a share of the strength
    texture_mm: float = 0.05
    spares_disc: bool = True


class Layer(NamedTuple):
    """Marks of one layer merge where they overlap; layers add."""

    label: int  # 0 for an artefact
    style: Style
    marks: np.ndarray
    key: int


def layer(lesion: str | None, style: Style, key: int, xy: np.ndarray, **columns: np.ndarray | float) -> Layer:
    """Takes `half_width` and `strength`, and for marks that are not round `along` and `stretch`."""
    marks = np.empty((len(xy), STRENGTH + 1))
    marks[:, X : Y + 1], marks[:, ALONG_X : ALONG_Y + 1] = (xy, columns.get("along", (1, 0)))
    marks[:, HALF_WIDTH], marks[:, STRENGTH] = (columns["half_width"], columns["strength"])
    marks[:, HALF_LENGTH] = marks[:, HALF_WIDTH] * columns.get("stretch", 1)
    return Layer(1 + list(LESION_COLOURS).index(lesion) if lesion else 0, style, marks, key)
