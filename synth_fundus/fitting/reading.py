"""Reading and measuring the photographs to fit, and their labels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..files.alignment import dark_lines, laid_on
from ..files.errors import InputError
from ..files.field import find_field, on_black
from ..files.masks import read_mask
from ..files.page import Window
from ..files.photographs import Photograph, read_photograph, reduced
from ..files.stored_file import DataFile
from ..settings.checks import SettingError
from ..settings.config import MAX_SIDE
from ..workers.threads import ordered_map
from .comparison import COLUMNS, Views, views_of
from .measures import measure
from .pairing import Pair
from .tracing import Tracing, read_tracing

MAX_PHOTOGRAPHS = 200
SMALLEST_SIDE = 256


class Measured(NamedTuple):
    size: tuple[int, int]
    measures: dict[str, float]
    tracing: Tracing | None
    views: Views | None  # only of those that the sheet shows


class Frame(NamedTuple):
    """A photograph as its camera made it, without a page round it, and no larger than our frames."""

    image: np.ndarray
    fov: np.ndarray
    window: Window  # its place in the file


def measure_photographs(pairs: Sequence[Pair], workers: int, say: Callable[[str], None]) -> list[Measured]:
    """Every usable photograph. Each other file is reported and left out."""
    if not 0 < len(pairs) <= MAX_PHOTOGRAPHS:
        raise SettingError(f"found {len(pairs)} pictures: name 1 to {MAX_PHOTOGRAPHS} photographs")
    usable: list[Measured] = []
    for measured, errors in ordered_map(_measure_pair, pairs, workers):
        for error in errors:
            say(f"left out: {error}")
        if measured:
            usable.append(measured if len(usable) < COLUMNS else measured._replace(views=None))
    if not usable:
        raise SettingError("no photograph can be used, for the reasons above")
    return usable


def _measure_pair(pair: Pair) -> tuple[Measured | None, list[InputError]]:
    try:
        photograph = read_photograph(pair.photograph)
        frame = _frame_of(photograph)
    except InputError as error:
        return None, [error]
    if (measures := measure(frame.image, frame.fov)) is None:
        return None, [InputError(f"{photograph.name} shows no lit, round field of view")]
    tracing = None
    errors: list[InputError] = []
    for label in pair.labels:
        try:
            tracing, errors = _tracing_of(label, photograph, frame), []
            break
        except InputError as error:
            errors.append(error)
    height, width = frame.fov.shape
    return Measured((height, width), measures, tracing, views_of(frame.image)), errors


def _frame_of(photograph: Photograph) -> Frame:
    field = find_field(photograph.image)
    fov = field.mask[field.frame]
    image = reduced(on_black(photograph.image[field.frame], fov), MAX_SIDE)
    if np.array_equal(image[..., 0], image[..., 1]):
        raise InputError(f"{photograph.name} is grey, and only colour photographs can be fitted")
    if min(image.shape[:2]) < SMALLEST_SIDE:
        raise InputError(f"{photograph.name} is under {SMALLEST_SIDE} pixels on a side; use it at full size")
    fov = cv2.resize(fov.view(np.uint8), image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return Frame(image, fov.view(bool), field.frame)


def _tracing_of(label: DataFile, photograph: Photograph, frame: Frame) -> Tracing:
    mask = laid_on(photograph, read_mask(label), label.path, dark_lines)
    if (tracing := read_tracing(frame.image, frame.fov, mask[frame.window])) is None:
        raise InputError(
            f"{label.path} does not follow the vessels of {photograph.name}; "
            "give that photograph's vessels, white on black"
        )
    return tracing
