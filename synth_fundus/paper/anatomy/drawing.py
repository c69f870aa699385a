"""Section 3.3.3: widths along the branches, gathered into the shared vessel graph."""

import numpy as np

from ...scene.graph import ARTERY, VEIN, VesselGraph
from ..units import PIXEL_MM
from .growth import Branch

WIDTH_BY_LEVEL = ((2.0, 2.0), (2.0, 1.2), (1.0, 0.5))  # alpha and d; the last serves all deeper levels


def width_px(level: int, from_tip_px: np.ndarray) -> np.ndarray:
    """Eq. 9, whose i counts half-pixels from the tip."""
    alpha, tip = WIDTH_BY_LEVEL[min(level, len(WIDTH_BY_LEVEL)) - 1]
    return alpha * (2 * from_tip_px) / 565 + tip


def to_graph(branches: list[Branch]) -> VesselGraph:
    ends = np.cumsum([2] + [len(branch.xy) - 1 for branch in branches]).tolist()
    xy, parent = np.empty((ends[-1], 2)), np.arange(-1, ends[-1] - 1, dtype=np.int32)
    width, kind = np.zeros(ends[-1]), np.empty(ends[-1], np.uint8)
    xy[:2], parent[:2], kind[:2] = branches[0].xy[0], -1, (ARTERY, VEIN)
    for branch, first, end in zip(branches, ends, ends[1:], strict=False):
        steps = branch.xy[1:] - branch.xy[:-1]
        along = np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1]).cumsum()
        xy[first:end], kind[first:end] = branch.xy[1:], branch.kind
        width[first:end] = width_px(branch.level, along[-1] - along)
        if branch.parent < 0:
            parent[first] = root = branch.kind - 1
            width[root] = max(width[root], width[first])
        else:
            parent[first] = ends[branch.parent] + branch.fork - 1
    return VesselGraph(xy * PIXEL_MM, parent, width / 2 * PIXEL_MM, kind).frozen()
