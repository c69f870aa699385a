"""The arteries and veins, as a graph."""

from typing import NamedTuple

import numpy as np

ARTERY, VEIN = 1, 2


class VesselGraph(NamedTuple):
    """Two trees, whose roots come first: the artery's, then the vein's. A node comes after its parent."""

    xy: np.ndarray
    parent: np.ndarray  # -1 for a root
    radius: np.ndarray
    kind: np.ndarray

    def frozen(self) -> "VesselGraph":
        """Makes the arrays read-only. Kernels would be compiled a second time for writable ones."""
        for array in self:
            array.flags.writeable = False
        return self
