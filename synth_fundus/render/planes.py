"""The float32 planes that a picture is painted in: red, green and blue light, and a spare one.

Fresh pages cost a tenth of a sample's time. So a thread keeps its planes between samples, and the vessels
are painted in the same memory before there is light: `vessel_planes` gives it their names.
"""

import threading
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline
from ..kernels.lane_access import lane_array
from ..scene.colour import BLUE, CHANNELS, GREEN, RED

SPARE = len(CHANNELS)
MAX_KEPT_PIXELS = 2_500_000  # 40 MB; a larger block comes in huge pages, which are cheap

_kept = threading.local()
# Once it has freed a block this large, glibc keeps the memory of smaller arrays for the next sample too.
np.empty(16 << 20, np.uint8)


class VesselPlanes(NamedTuple):
    """In log intensity."""

    red_absorbance: np.ndarray
    green_absorbance: np.ndarray
    reflex: np.ndarray


@inline
def vessel_planes(planes: np.ndarray) -> VesselPlanes:
    return VesselPlanes(planes[RED], planes[GREEN], planes[BLUE])


def zeroed_planes(height: int, width: int) -> np.ndarray:
    """A `lane_array` that is this thread's until its next call. The spare plane must be left as zeros."""
    if height * width > MAX_KEPT_PIXELS:
        return lane_array(SPARE + 1, height, width)
    if getattr(_kept, "size", None) != (height, width):
        _kept.planes, _kept.size = lane_array(SPARE + 1, height, width), (height, width)
    _kept.planes[:SPARE].view(np.uint8).fill(0)
    return _kept.planes
