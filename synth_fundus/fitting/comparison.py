"""A sheet with the user's photographs above synthetic ones, whole and magnified."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from ..files.photographs import reduced
from ..generator import generate
from ..workers.threads import ordered_map

COLUMNS, TILE_PX, MAGNIFICATION = 4, 480, 4


class Views(NamedTuple):
    whole: np.ndarray
    detail: np.ndarray  # above the centre, where an arcade usually runs


def views_of(image: np.ndarray) -> Views:
    """Small copies, so that a large photograph is neither kept nor read again."""
    height, width = image.shape[0] // MAGNIFICATION, image.shape[1] // MAGNIFICATION
    top, left = image.shape[0] // 6, (image.shape[1] - width) // 2
    parts = image, image[top : top + height, left : left + width]
    return Views(*(reduced(part, 2 * TILE_PX).copy() for part in parts))


def comparison_sheet(real: Sequence[Views], settings: Mapping[str, Any], workers: int) -> np.ndarray:
    def column(index: int) -> np.ndarray:
        theirs, ours = real[index], views_of(generate(0, index, **settings).image)
        height = round(TILE_PX * ours.whole.shape[0] / ours.whole.shape[1])
        return np.vstack(
            [_tile(image, height) for image in (theirs.whole, ours.whole, theirs.detail, ours.detail)]
        )

    return np.hstack(list(ordered_map(column, range(len(real)), workers)))


def _tile(image: np.ndarray, height: int) -> np.ndarray:
    """The whole image, with black beside it if its shape is not the tile's."""
    return np.asarray(ImageOps.pad(Image.fromarray(image), (TILE_PX, height), Image.Resampling.HAMMING))
