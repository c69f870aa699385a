"""Label files with several classes, whether those are stored as indices, as greys or as colours."""

import cv2
import numpy as np

from synth_fundus.files.decoding import Picture, decode
from synth_fundus.files.errors import InputError, first_few
from synth_fundus.files.masks import IGNORED, MAX_CLASS_INDEX, Map, shades_of
from synth_fundus.files.stored_file import DataFile

ARTERY, VEIN, EITHER = 1, 2, 3  # as in the generator's samples; the last is a crossing, or uncertain
RIM, CUP = 1, 2
SHADE_STEP = 127.5  # soft edges and JPEG ripples are rounded to black, half and full
MAX_STRAY_SHARE = 0.15  # of the marked pixels, that may then belong to no class


def read_indices(file: DataFile) -> Map | None:
    return _indices_of(decode(file))


def _indices_of(picture: Picture) -> Map | None:
    """None if the picture holds anything but class indices, and IGNORED."""
    pixels = picture.pixels
    if pixels.ndim == 3:
        pixels = shades_of(picture).values
    if pixels.ndim == 3 or not np.isin(pixels, (*range(MAX_CLASS_INDEX + 1), IGNORED)).all():
        return None
    return Map(pixels.astype(np.uint8), picture.orientation)


def read_vessel_kinds(file: DataFile) -> Map:
    """Red is artery, blue is vein, and any other colour is either. Without both, indices decide."""
    picture = decode(file)
    pixels = np.atleast_3d(shades_of(picture).values)
    red, green, blue = np.moveaxis(np.broadcast_to(pixels > pixels.max() / 2, (*pixels.shape[:2], 3)), 2, 0)
    artery, vein = red & ~green & ~blue, blue & ~green & ~red
    if artery.any() and vein.any():
        kinds = np.select([artery, vein, red | green | blue], [ARTERY, VEIN, EITHER]).astype(np.uint8)
        return Map(kinds, picture.orientation)
    indices = _indices_of(picture)
    if indices and np.isin(indices.values, (0, ARTERY, VEIN, EITHER, IGNORED)).all():
        return indices._replace(values=np.minimum(indices.values, EITHER))
    raise InputError(
        f"{file.path} lacks red arteries or blue veins; save them in those colours, or as 1 and 2 on 0"
    )


def read_rim_and_cup(file: DataFile) -> Map:
    """Sets disagree on the shades, so they are told by place: the background is commonest, the cup inmost."""
    picture = decode(file)
    shades = _indices_of(picture) or shades_of(picture)
    classes, count = _commonest_shades(np.atleast_3d(shades.values), file)
    if count == 3 and _spread(classes == CUP, classes > 0) > _spread(classes == RIM, classes > 0):
        classes = np.array([0, CUP, RIM], np.uint8)[classes]
    return Map(classes, shades.orientation)


def _commonest_shades(pixels: np.ndarray, file: DataFile) -> tuple[np.ndarray, int]:
    """Each pixel's nearest among up to three shades, numbered from the commonest, and how many there are."""
    codes, shades, counts = _shades(pixels)
    if len(shades) > 3 and pixels.max() > MAX_CLASS_INDEX:
        rounded = np.rint(
            cv2.medianBlur(cv2.convertScaleAbs(pixels, alpha=255 / pixels.max()), 5) / SHADE_STEP
        )
        codes, shades, counts = _shades(np.atleast_3d(rounded))
    order = np.argsort(-counts, kind="stable")
    if counts[order[3:]].sum() > MAX_STRAY_SHARE * counts[order[1:]].sum():
        raise InputError(
            f"{file.path} holds {len(shades)} shades, such as {first_few(shades[order].tolist(), 4)}; "
            "save three, for the background, the disc and the cup"
        )
    nearest = np.abs(shades[:, None] - shades[order[:3]]).sum(axis=2).argmin(axis=1)
    return nearest.astype(np.uint8)[codes], min(len(shades), 3)


def _shades(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's index among the distinct shades, those as rows, and how many pixels have each."""
    packed = pixels.astype(np.int64) @ (1 << 16 * np.arange(pixels.shape[2]))
    values, counts = np.unique(packed, return_counts=True)
    return values.searchsorted(packed), values[:, None] >> 16 * np.arange(pixels.shape[2]) & 0xFFFF, counts


def _spread(part: np.ndarray, whole: np.ndarray) -> float:
    return float(np.linalg.norm(np.argwhere(part) - np.argwhere(whole).mean(axis=0), axis=1).mean())
