"""Turns files into photographs, masks and probabilities, however they were saved."""

import numpy as np
from PIL import Image

from benchmarks_seg.data.files import IMAGE_SUFFIXES, DataFile
from benchmarks_seg.errors import BenchmarkError
from synth_fundus.files.photographs import as_rgb, upright_pixels

# A mask may have soft edges or JPEG ripples, but most of its pixels are near black or near its peak.
MAX_MIDTONE_SHARE = 0.15


def read_photograph(file: DataFile) -> np.ndarray:
    """uint8 H×W×3, RGB."""
    return as_rgb(_read_pixels(file))


def read_mask(file: DataFile) -> np.ndarray:
    """bool H×W: true where the file is brighter than half its peak."""
    grey = _read_grey(file)
    peak = float(grey.max())
    if np.count_nonzero((grey > 0.25 * peak) & (grey < 0.75 * peak)) > MAX_MIDTONE_SHARE * grey.size:
        raise BenchmarkError(f"{file.path} is not a two-tone mask; save it as white on black")
    return grey > peak / 2


def read_probability(file: DataFile) -> np.ndarray:
    """float32 H×W in [0, 1]. Integers span their type's range, unless they are all 0 or 1."""
    grey = _read_grey(file)
    if grey.dtype.kind != "f" and grey.max() > 1:
        grey = grey / np.float32(255 if grey.max() <= 255 and grey.dtype != np.uint16 else 65535)
    if not (grey.min() >= 0 and grey.max() <= 1):
        raise BenchmarkError(f"{file.path} has values that are not between 0 and 1; save probabilities")
    return grey.astype(np.float32)


def _read_grey(file: DataFile) -> np.ndarray:
    pixels = _read_pixels(file)
    return pixels if pixels.ndim == 2 else np.maximum.reduce([pixels[..., channel] for channel in range(3)])


def _read_pixels(file: DataFile) -> np.ndarray:
    """H×W or H×W×3, upright, with palettes looked up and transparent pixels black."""
    with file.open() as stream:
        if file.suffix == ".npy":
            pixels = np.load(stream).squeeze()
            if pixels.dtype.kind not in "buif" or pixels.ndim < 2 or pixels.shape[2:] not in [(), (3,)]:
                raise BenchmarkError(f"{file.path} holds {pixels.dtype} {pixels.shape}; save one H×W array")
            return pixels
        try:
            return upright_pixels(Image.open(stream))
        except Image.DecompressionBombError as error:
            raise BenchmarkError(f"{file.path} has more than 178 million pixels; scale it down") from error
        except Image.UnidentifiedImageError as error:
            if file.suffix in IMAGE_SUFFIXES:
                raise  # as damage
            raise BenchmarkError(f"{file.path} is in no known format; save it as PNG or JPEG") from error
