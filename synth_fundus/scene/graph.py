"""The arteries and veins, as a graph."""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.compiled import inline
from ..kernels.lane_access import gather
from ..kernels.lanes import as_f32
from ..kernels.numerics import Real
from ..settings.checks import SettingError
from .checks import check_column

ARTERY, VEIN = 1, 2
MAX_NODES = 200_000
FARTHEST_MM = 45.0  # on the map, where the retina ends at about 35
RADIUS_LIMITS_MM = (0.0005, 0.5)
LONGEST_SEGMENT_MM = 1.5  # vessels are drawn from node to node, and a longer segment would leave the sphere
STEP_MM = 0.125  # between the nodes of a vessel that we grow or divide


class VesselGraph(NamedTuple):
    """Any number of trees. A node comes after its parent."""

    xy: np.ndarray  # N×2, on the map of the retina
    parent: np.ndarray  # -1 for a root
    radius: np.ndarray  # millimetres along the retina
    kind: np.ndarray  # 1 artery, 2 vein

    def frozen(self) -> "VesselGraph":
        """Makes the arrays read-only. Kernels would be compiled a second time for writable ones."""
        for array in self:
            array.flags.writeable = False
        return self

    def squared_lengths(self) -> np.ndarray:
        """On the map, of the segment from each node to its parent."""
        x, y = self.xy.T
        dx, dy = x - x.take(self.parent), y - y.take(self.parent)
        return (dx * dx + dy * dy) * (self.parent >= 0)


@inline
def places(graph: VesselGraph, nodes: Real) -> tuple[Real, Real]:
    """Of lanes of nodes, as float32."""
    return as_f32(gather(graph.xy, (nodes, 0))), as_f32(gather(graph.xy, (nodes, 1)))


def checked_graph(graph: Any) -> VesselGraph:
    """A read-only copy, whose segments may be of any length."""
    if not isinstance(graph, VesselGraph):
        raise SettingError(f"vessels must be a VesselGraph, not a {type(graph).__name__}")
    xy, parent, radius, kind = (_numbers(name, array) for name, array in graph._asdict().items())
    count = parent.size
    if count > MAX_NODES:
        raise SettingError(f"vessels has {count:,} nodes: give at most {MAX_NODES:,}")
    xy = xy if xy.size else xy.reshape(0, 2)
    for name, array in zip(graph._fields, (xy, parent, radius, kind), strict=True):
        if array.shape != (wanted := (count, 2) if name == "xy" else (count,)):
            raise SettingError(
                f"vessels.{name} must have shape {wanted} for {count} nodes, not {array.shape}"
            )
        if name in ("parent", "kind") and array.dtype.kind == "f" and (array != np.floor(array)).any():
            raise SettingError(f"vessels.{name} must hold whole numbers")
    check_column("vessels.xy[{}], in mm,", xy, -FARTHEST_MM, FARTHEST_MM)
    check_column("vessels.radius[{}], in mm,", radius, *RADIUS_LIMITS_MM)
    check_column("vessels.kind[{}], 1 for an artery and 2 for a vein,", kind, ARTERY, VEIN)
    for node in np.flatnonzero((parent < -1) | (parent >= np.arange(count)))[:1]:
        raise SettingError(
            f"vessels.parent[{node}] must be -1 or an earlier node, not {parent[node]}: put parents first"
        )
    parent = parent.astype(np.int32)
    for node in np.flatnonzero((kind != kind.take(parent)) & (parent >= 0))[:1]:
        raise SettingError(f"vessels.kind[{node}] differs from its parent's: give each tree one kind")
    return VesselGraph(
        np.array(xy, float, order="C"), parent, radius.astype(float), kind.astype(np.uint8)
    ).frozen()


def _numbers(name: str, values: Any) -> np.ndarray:
    try:
        if (array := np.asarray(values)).dtype.kind in "iuf":
            return array
    except (ValueError, TypeError, RuntimeError):  # the last two from tensors that NumPy cannot read
        pass
    raise SettingError(f"vessels.{name} must be an array of numbers")


def with_short_segments(graph: VesselGraph) -> VesselGraph:
    """Nodes are put along each segment that is too long. A graph without one is returned as it is."""
    lengths = np.sqrt(graph.squared_lengths())
    if not (lengths > LONGEST_SEGMENT_MM).any():
        return graph
    pieces = np.where(lengths > LONGEST_SEGMENT_MM, np.ceil(lengths / STEP_MM), 1).astype(int)
    if pieces.sum() > MAX_NODES:
        raise SettingError(
            f"vessels would have {pieces.sum():,} nodes once its segments over {LONGEST_SEGMENT_MM} mm are "
            f"divided, but at most {MAX_NODES:,} fit: give xy in mm, and fewer or shorter segments"
        )
    last = pieces.cumsum() - 1  # where each old node ends up
    end = np.repeat(np.arange(len(pieces)), pieces)
    left = (last[end] - np.arange(len(end))) / pieces[end]  # the share of its segment that lies after a node
    parent = np.arange(len(end)) - 1
    parent[last - pieces + 1] = np.where(graph.parent < 0, -1, last[graph.parent])
    start = graph.parent[end]
    # A side branch has its own calibre from the start, so only a parent's one child tapers from it.
    tapers = np.bincount(graph.parent + 1)[start + 1] == 1
    xy = graph.xy[end] + left[:, None] * (graph.xy[start] - graph.xy[end])
    radius = graph.radius[end] + left * tapers * (graph.radius[start] - graph.radius[end])
    return checked_graph(VesselGraph(xy, parent, radius, graph.kind[end]))
