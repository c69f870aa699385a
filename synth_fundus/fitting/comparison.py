"""A sheet with the user's photographs above synthetic ones, whole and magnified."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ..files.stored_file import DataFile
from ..generator import generate
from .reading import read_frame

COLUMNS, TILE_PX, MAGNIFICATION = 4, 480, 4


def comparison_sheet(files: Sequence[DataFile], settings: Mapping[str, Any]) -> np.ndarray:
    columns = []
    for index, file in enumerate(files[:COLUMNS]):
        pair = read_frame(file), generate(0, index, **settings).image
        height = round(TILE_PX * pair[1].shape[0] / pair[1].shape[1])
        columns.append(np.vstack([_tile(image, height) for image in (*pair, *map(_detail, pair))]))
    return np.hstack(columns)


def _detail(image: np.ndarray) -> np.ndarray:
    """Above the centre, where an arcade usually runs."""
    height, width = image.shape[0] // MAGNIFICATION, image.shape[1] // MAGNIFICATION
    top, left = image.shape[0] // 6, (image.shape[1] - width) // 2
    return image[top : top + height, left : left + width]


def _tile(image: np.ndarray, height: int) -> np.ndarray:
    """The whole image, with black beside it if its shape is not the tile's."""
    return np.asarray(ImageOps.pad(Image.fromarray(image), (TILE_PX, height), Image.Resampling.HAMMING))
