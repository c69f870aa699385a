"""A photograph as upright 8-bit RGB, however it was saved."""

import os
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageFile

from .decoding import UPRIGHT, Picture, decode, from_array, from_pillow, turned
from .errors import InputError
from .stored_file import DataFile

AnyPhotograph = str | os.PathLike[str] | DataFile | Image.Image | np.ndarray

PEAK_PERCENTILE = 99.9  # hot pixels lie above it
PEAK_SAMPLES = 512  # along the longer side
LARGEST_UNIT_VALUE = 2  # floats that were meant to end at 1 overshoot when they are resampled
_STRIP_ROWS = 256


class Photograph(NamedTuple):
    image: np.ndarray  # uint8 H×W×3
    name: str  # for messages
    orientation: int = UPRIGHT  # the EXIF code by which it was turned upright


def read_photograph(source: AnyPhotograph) -> Photograph:
    if isinstance(source, ImageFile.ImageFile) and source.tile and source.filename and not source.tell():
        source = os.fsdecode(
            source.filename
        )  # not loaded yet, and Pillow would drop bits or take a thumbnail
    if isinstance(source, str | os.PathLike):
        source = DataFile.at(Path(source))
    if isinstance(source, DataFile):
        name, picture = str(source.path), decode(source)
    elif isinstance(source, Image.Image):
        picture = from_pillow(source, name := "the photograph")
    else:
        picture = from_array(np.asarray(source), name := "the photograph")
    image, orientation = _as_rgb(picture, name), picture.orientation
    del picture  # turning makes another copy
    return Photograph(turned(image, orientation), name, orientation)


def _as_rgb(picture: Picture, name: str) -> np.ndarray:
    """Transparent pixels become black."""
    pixels = np.atleast_3d(picture.colours())
    if pixels.dtype == np.uint8 and pixels.shape[2] == 3:
        return pixels
    if pixels.dtype.kind in "if" and not (pixels.min() >= 0 and np.isfinite(pixels.max())):
        raise InputError(
            f"{name} has values from {pixels.min():g} to {pixels.max():g}, but light is finite and never "
            "negative; give the photograph as it was before it was normalised"
        )
    colour = pixels[..., : 1 if pixels.shape[2] < 3 else 3]
    opaque = float(pixels[..., -1].max()) if pixels.shape[2] in (2, 4) else 0
    gain, step = _scale_to_bytes(colour)
    image = np.empty((*pixels.shape[:2], 3), np.uint8)
    for top in range(0, len(image), _STRIP_ROWS):
        rows = np.s_[top : top + _STRIP_ROWS]
        levels = np.minimum(np.floor(np.rint(colour[rows] * np.float32(gain)) / step), 255)
        image[rows] = np.rint(levels * (pixels[rows, :, -1:] / np.float32(opaque))) if opaque else levels
    return image


def _scale_to_bytes(colour: np.ndarray) -> tuple[int, int]:
    """The gain that makes its values whole numbers, and how many of those make one level of 255.

    Cameras put 8, 10, 12, 14 or 16 bits in a 16-bit file, so the type does not give the range.
    """
    if colour.dtype == np.uint8:
        return 1, 1
    stride = -(-max(colour.shape) // PEAK_SAMPLES)
    pixels = colour[::stride, ::stride].reshape(-1, colour.shape[2])
    # A margin or a caption may be painted in the type's own white.
    unpainted = pixels[pixels.min(axis=1) < pixels.max()]
    peak = float(np.percentile((unpainted if len(unpainted) else pixels).max(axis=1) * 1.0, PEAK_PERCENTILE))
    gain = 2**16 - 1 if colour.dtype.kind in "bf" and peak <= LARGEST_UNIT_VALUE else 1
    bits = round(min(peak, 1) * gain if gain > 1 else peak).bit_length() or 16
    return gain, 2 ** max(bits + bits % 2 - 8, 0)


def reduced(pixels: np.ndarray, longest_side: int) -> np.ndarray:
    """Shrunk to at most this size."""
    scale = longest_side / max(pixels.shape[:2])
    if scale >= 1:
        return pixels
    down, across = (max(scale, 1 / side) for side in pixels.shape[:2])
    return cv2.resize(pixels, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
