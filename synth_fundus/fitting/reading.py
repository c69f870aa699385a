"""Finding, reading and measuring the photographs to fit."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..files.errors import InputError
from ..files.field import without_page
from ..files.finding import find_pictures
from ..files.photographs import read_photograph, reduced
from ..files.stored_file import DataFile
from ..settings.checks import SettingError
from ..settings.config import MAX_SIDE
from ..workers.threads import ordered_map
from .measures import measure

MAX_PHOTOGRAPHS = 200
SMALLEST_SIDE = 256


class Measured(NamedTuple):
    file: DataFile
    size: tuple[int, int]
    measures: dict[str, float]


def measure_photographs(places: Iterable[Path], workers: int, say: Callable[[str], None]) -> list[Measured]:
    """Every usable photograph among the files and folders. Each other file is reported and left out."""
    listing = find_pictures(places)
    for remark in listing.remarks():
        say(remark)
    if not 0 < len(listing.files) <= MAX_PHOTOGRAPHS:
        raise SettingError(f"found {len(listing.files)} pictures: name 1 to {MAX_PHOTOGRAPHS} photographs")
    usable = []
    for outcome in ordered_map(_measure_file, listing.files, workers):
        if isinstance(outcome, Measured):
            usable.append(outcome)
        else:
            say(f"left out: {outcome}")
    if not usable:
        raise SettingError("no photograph can be used, for the reasons above")
    return usable


def _measure_file(file: DataFile) -> Measured | InputError:
    try:
        image = read_frame(file)
    except InputError as error:
        return error
    if (measures := measure(image)) is None:
        return InputError(f"{file.path} shows no lit, round field of view")
    return Measured(file, (image.shape[0], image.shape[1]), measures)


def read_frame(file: DataFile) -> np.ndarray:
    """The photograph as its camera made it, without a page round it, and no larger than our frames."""
    image = reduced(without_page(read_photograph(file).image), MAX_SIDE)
    if np.array_equal(image[..., 0], image[..., 1]):
        raise InputError(f"{file.path} is grey, and only colour photographs can be fitted")
    if min(image.shape[:2]) < SMALLEST_SIDE:
        raise InputError(f"{file.path} is under {SMALLEST_SIDE} pixels on a side; use it at full size")
    return image
