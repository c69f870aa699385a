"""Masks and probability maps as people save them. What could mean two things is refused with its values."""

from typing import NamedTuple

import cv2
import numpy as np

from .decoding import Picture, decode
from .errors import InputError, first_few
from .stored_file import DataFile

IGNORED = 255  # beside 0 and 1, the usual mark for pixels that do not count
MAX_CLASSES = 4  # with more values than this, a picture may be a mask with soft edges
MAX_CLASS_INDEX = 31
STRAY_SHARE = 0.02  # of the marked pixels: a third value this rare is a slip of the brush
# A mask may have soft edges or JPEG ripples, but most of its pixels are near black or near its peak.
MAX_MIDTONE_SHARE = 0.15
GREY_WITHIN = 0.02  # of the peak: what lossy formats leave between the channels of a grey picture


class Map(NamedTuple):
    values: np.ndarray  # H×W, as stored
    orientation: int  # EXIF's code
    integer_peak: int | None = None  # of a probability map that was saved as whole numbers


def read_mask(file: DataFile) -> Map:
    """uint8: 1 where the file is marked, 0 where it is not, and IGNORED where it says so."""
    picture = decode(file)
    if picture.pixels.ndim == 2 and _marks_ignored(picture.pixels):
        return Map(picture.pixels.astype(np.uint8), picture.orientation)
    grey = _brightness(_on_black(picture))
    values, counts = _histogram(grey, file)
    if values.tolist() == [0, 1, IGNORED]:
        return Map(grey.astype(np.uint8), picture.orientation)
    if len(values) > 2 and not (_has_strays_only(values, counts) or _has_soft_edges(values, counts)):
        raise InputError(
            f"{file.path} is not a two-tone mask: it holds {_listed(values)}; "
            "save it as white on black, or as 0 and 1 with 255 for pixels to leave out"
        )
    middle = (float(values[0]) * (len(values) > 1) + float(values[-1])) / 2
    return Map((grey > middle).view(np.uint8), picture.orientation)


def read_probability(file: DataFile) -> Map:
    """float32 from 0 to 1. Whole numbers span 8 or 16 bits, and two tones are a mask."""
    picture = decode(file)
    pixels = _on_black(picture)
    grey = _brightness(pixels)
    if grey.dtype.kind == "f" and pixels.ndim == 2 and grey.min() >= 0 and grey.max() <= 1:
        return Map(grey.astype(np.float32), picture.orientation)
    values, counts = _histogram(grey, file)
    is_two_tone = len(values) <= 2 and values[0] >= 0 and (values[0] == 0 or counts[0] > counts[-1])
    if is_two_tone and (pixels.ndim == 2 or _has_few_colours(pixels)):
        return Map((grey > values[0]).astype(np.float32), picture.orientation)
    if not _is_one_hue(pixels):
        colours = np.unique(pixels[::4, ::4].reshape(-1, 3), axis=0).tolist()
        raise InputError(
            f"{file.path} is colour-mapped: it holds {first_few([tuple(colour) for colour in colours], 3)}; "
            "save the probabilities as grey levels, or as floats in .npy"
        )
    peak = values[-1]
    if values[0] >= 0 and peak <= 1:
        return Map(grey.astype(np.float32), picture.orientation)
    if grey.dtype.kind == "f" or values[0] < 0 or peak >= 2**16:
        raise InputError(f"{file.path} holds {_listed(values)}, not between 0 and 1; save probabilities")
    indices = np.count_nonzero(values <= MAX_CLASS_INDEX)
    if 1 < len(values) <= MAX_CLASSES and indices > 1 and indices >= len(values) - 1:
        raise InputError(
            f"{file.path} holds the classes {_listed(values)}; save one class as 1 on 0, or its probability"
        )
    return Map(grey / np.float32(255 if peak <= 255 else 65535), picture.orientation, int(peak))


def shades_of(picture: Picture) -> Map:
    """H×W if the picture is grey, and otherwise H×W×3."""
    return Map(_on_black(picture), picture.orientation)


def _marks_ignored(indices: np.ndarray) -> bool:
    """Palette or not: the colours that a tool gave these indices say nothing."""
    if indices.dtype.kind == "b" or indices.max() != IGNORED:
        return False
    return bool((indices == 1).any() and np.isin(indices, (0, 1, IGNORED)).all() and indices.min() == 0)


def _on_black(picture: Picture) -> np.ndarray:
    """H×W or H×W×3."""
    pixels = picture.colours()
    if pixels.shape[2:] in ((2,), (4,)):
        colour, alpha = pixels[..., :-1], pixels[..., -1:]
        if alpha.min() < alpha.max():
            colour = (colour * (alpha / np.float32(alpha.max()))).astype(pixels.dtype)
        pixels = colour
    if pixels.ndim == 3 and not (pixels[..., :1] != pixels[..., 1:]).any():
        pixels = pixels[..., 0]
    return pixels.view(np.uint8) if pixels.dtype == bool else pixels


def _brightness(pixels: np.ndarray) -> np.ndarray:
    """The brightest channel, by which any colour on black is as good as white."""
    if pixels.ndim == 2:
        return pixels
    brightest = np.maximum.reduce([pixels[..., channel] for channel in range(3)])
    if brightest.min() == 0:
        return brightest
    # Two colours of a colour map may be equally bright, but the background is the commoner one.
    background = np.median(pixels[::4, ::4], axis=(0, 1))
    other = pixels[(pixels != background).any(axis=2)]
    is_two_colours = 0 < len(other) < brightest.size and (other == other[0]).all()
    return (pixels != background).any(axis=2).view(np.uint8) if is_two_colours else brightest


def _has_few_colours(pixels: np.ndarray) -> bool:
    """As many as a map of arteries and veins has. A colour map's ramp has more."""
    return all(len(np.unique(pixels[..., channel])) <= MAX_CLASSES for channel in range(3))


def _is_one_hue(pixels: np.ndarray) -> bool:
    """Grey, or one colour that fades to black."""
    if pixels.ndim == 2:
        return True
    brightest = pixels.max(axis=2, keepdims=True).astype(np.float32)
    hue = pixels.reshape(-1, 3)[brightest.argmax()] / brightest.max()
    return bool(np.abs(pixels - brightest * hue).max() <= GREY_WITHIN * brightest.max())


def _histogram(grey: np.ndarray, file: DataFile) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and how many pixels have each."""
    if grey.dtype == np.uint8:
        counts = cv2.calcHist([np.ascontiguousarray(grey)], [0], None, [256], [0, 256]).ravel()
        return np.flatnonzero(counts), counts[counts > 0]
    values, counts = np.unique(grey, return_counts=True)
    if not np.isfinite(values).all():
        raise InputError(f"{file.path} holds NaN or infinity, not between 0 and 1; save finite numbers")
    return values, counts


def _has_strays_only(values: np.ndarray, counts: np.ndarray) -> bool:
    return bool(
        values[-1] > MAX_CLASS_INDEX
        and counts[1:-1].sum() < STRAY_SHARE * counts[-1]
        and values[1] > MAX_CLASS_INDEX
    )


def _has_soft_edges(values: np.ndarray, counts: np.ndarray) -> bool:
    peak = float(values[-1])
    is_index = 1 < peak <= MAX_CLASS_INDEX or np.count_nonzero(values > peak / 2) < 2
    midtones = counts[(values > 0.25 * peak) & (values < 0.75 * peak)].sum()
    return len(values) > MAX_CLASSES and not is_index and midtones <= MAX_MIDTONE_SHARE * counts.sum()


def _listed(values: np.ndarray) -> str:
    shown = [f"{value:g}" for value in values[: 2 * MAX_CLASSES + 1]]
    if len(values) <= 2 * MAX_CLASSES:
        return ", ".join(shown)
    return f"{len(values)} values from {shown[0]} to {values[-1]:g}"
