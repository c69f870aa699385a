"""Finding and reading the photographs to fit."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ..files.photographs import as_rgb, upright_pixels
from ..settings.checks import SettingError
from ..settings.config import MAX_SIDE

SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff"}
MAX_PHOTOGRAPHS = 200
SMALLEST_SIDE = 256


def find_photographs(places: Iterable[Path]) -> list[Path]:
    """The files named, and the photographs directly inside the folders named."""
    found: list[Path] = []
    for place in places:
        found += sorted(filter(_is_photograph, place.iterdir())) if place.is_dir() else [place]
    if not 0 < len(found) <= MAX_PHOTOGRAPHS:
        raise SettingError(
            f"found {len(found)} photographs: name 1 to {MAX_PHOTOGRAPHS} JPEG, PNG or TIFF files"
        )
    return found


def _is_photograph(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def read_file(path: Path) -> np.ndarray:
    """uint8 RGB, no larger than the generator's frames."""
    try:
        with Image.open(path) as picture:
            image = as_rgb(upright_pixels(picture))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise SettingError(f"{path} cannot be read ({error}): replace it or leave it out") from None
    if np.array_equal(image[..., 0], image[..., 1]):
        raise SettingError(f"{path} is grey, and only colour photographs can be fitted: leave it out")
    if (shrink := MAX_SIDE / max(image.shape)) < 1:
        image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    if min(image.shape[:2]) < SMALLEST_SIDE:
        raise SettingError(f"{path} is under {SMALLEST_SIDE} pixels on a side: use the full-size photograph")
    return image
