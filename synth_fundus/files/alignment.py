"""Lays a mask on its photograph. Some labelling tools heed a photograph's EXIF rotation, and some do not."""

from collections.abc import Callable

import cv2
import numpy as np

from .decoding import turned
from .errors import InputError
from .masks import IGNORED, Map
from .photographs import Photograph, reduced

Evidence = Callable[
    [np.ndarray], np.ndarray
]  # from a photograph, a map that is high where the mask should be

WORKING_SIZE_PX = 600
WIDEST_VESSEL_PX = 11
CLEAR_LEAD = 0.1  # of one correlation over the other
ALIKE = 0.9  # the correlation at which it hardly matters which way round a mask lies


def dark_lines(image: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(image[..., 1], cv2.MORPH_BLACKHAT, np.ones((WIDEST_VESSEL_PX,) * 2, np.uint8))


def lit_areas(image: np.ndarray) -> np.ndarray:
    return image[..., 0].astype(np.float32) - image[..., 2] / 2  # so that a white page is not the brightest


def laid_on(photograph: Photograph, stored: Map, name: object, evidence: Evidence) -> np.ndarray:
    """The map, turned by its own EXIF or by the photograph's: whichever fits the photograph's content."""
    height, width = photograph.image.shape[:2]
    turns = [
        turned(stored.values, code) for code in dict.fromkeys((stored.orientation, photograph.orientation))
    ]
    fitting = [values for values in turns if values.shape[:2] == (height, width)]
    if not fitting:
        raise InputError(
            f"{name} is {turns[0].shape[1]}×{turns[0].shape[0]} px but should be {width}×{height}; "
            "use the file at its original size"
        )
    if len(fitting) == 1 or np.array_equal(fitting[0], fitting[1]):
        return fitting[0]
    planes = [evidence(reduced(photograph.image, WORKING_SIZE_PX)), *map(_marked_share, fitting)]
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.nan_to_num(np.corrcoef([plane.ravel() for plane in planes]))
    fits = correlations[0, 1:]
    if np.ptp(fits) < CLEAR_LEAD and correlations[1, 2] < ALIKE:
        raise InputError(
            f"{name} and {photograph.name} differ in their EXIF rotation, and neither way round fits "
            "clearly; save both upright, without EXIF"
        )
    return fitting[fits.argmax()]


def _marked_share(values: np.ndarray) -> np.ndarray:
    marked = np.atleast_3d(values * (values != IGNORED)).max(axis=2)
    return reduced(marked.astype(np.float32), WORKING_SIZE_PX)
