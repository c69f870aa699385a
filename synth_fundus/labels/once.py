"""Work that several labels share is done once for each photograph."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary

import numpy as np

from ..render.photograph import Photograph

Step = Callable[[Photograph], np.ndarray]


def once_per_photograph(step: Step) -> Step:
    """The array lives as long as its photograph. It is read-only, so labels are copies of it."""
    kept: WeakKeyDictionary[Photograph, np.ndarray] = WeakKeyDictionary()

    @wraps(step)
    def recall(photograph: Photograph) -> np.ndarray:
        if photograph not in kept:
            array = step(photograph)
            array.flags.writeable = False
            kept[photograph] = array
        return kept[photograph]

    return recall
