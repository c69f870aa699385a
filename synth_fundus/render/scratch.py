"""Working memory that a thread keeps between samples, since fresh pages cost a tenth of a sample's time."""

import threading

import numpy as np

MAX_KEPT_PIXELS = 2_500_000  # 40 MB; a larger block comes in huge pages, which are cheap

_kept = threading.local()


def zeroed_planes(height: int, width: int) -> np.ndarray:
    """Four float32 planes, which are this thread's until its next call."""
    shape = (4, height, width)
    if height * width > MAX_KEPT_PIXELS:
        return np.zeros(shape, np.float32)
    if not hasattr(_kept, "planes") or _kept.planes.shape != shape:
        _kept.planes = np.empty(shape, np.float32)
    _kept.planes.fill(0)
    return _kept.planes
