"""A sheet with the user's photographs above synthetic ones, whole and magnified."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..generator import generate
from .files import read_file

COLUMNS, TILE_PX, MAGNIFICATION = 4, 480, 4


def comparison_sheet(paths: Sequence[Path], settings: Mapping[str, Any]) -> np.ndarray:
    columns = []
    for index, path in enumerate(paths[:COLUMNS]):
        pair = read_file(path), generate(0, index, **settings).image
        columns.append(np.vstack([_tile(image) for image in (*pair, *map(_detail, pair))]))
    return np.hstack(columns)


def _detail(image: np.ndarray) -> np.ndarray:
    """Above the centre, where an arcade usually runs."""
    height, width = image.shape[0] // MAGNIFICATION, image.shape[1] // MAGNIFICATION
    top, left = image.shape[0] // 6, (image.shape[1] - width) // 2
    return image[top : top + height, left : left + width]


def _tile(image: np.ndarray) -> np.ndarray:
    return cv2.resize(
        image, (TILE_PX, round(TILE_PX * image.shape[0] / image.shape[1])), interpolation=cv2.INTER_AREA
    )
