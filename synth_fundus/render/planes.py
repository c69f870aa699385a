"""The float32 planes that a picture is painted in: red, green and blue light, and a spare one.

Fresh pages cost a tenth of a sample's time. So a thread keeps its planes between samples, and the vessels
are painted in the same memory before there is light: `vessel_planes` gives it their names.
"""

import threading
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline
from ..scene.colour import BLUE, CHANNELS, GREEN, RED

SPARE = len(CHANNELS)
MAX_KEPT_PIXELS = 2_500_000  # 40 MB; a larger block comes in huge pages, which are cheap

_kept = threading.local()


class VesselPlanes(NamedTuple):
    """In log intensity."""

    red_absorbance: np.ndarray
    green_absorbance: np.ndarray
    reflex: np.ndarray


@inline
def vessel_planes(planes: np.ndarray) -> VesselPlanes:
    return VesselPlanes(planes[RED], planes[GREEN], planes[BLUE])


def zeroed_planes(height: int, width: int) -> np.ndarray:
    """They are this thread's until its next call."""
    shape = (SPARE + 1, height, width)
    if height * width > MAX_KEPT_PIXELS:
        return np.zeros(shape, np.float32)
    if not hasattr(_kept, "planes") or _kept.planes.shape != shape:
        _kept.planes = np.empty(shape, np.float32)
    _kept.planes.fill(0)
    return _kept.planes
