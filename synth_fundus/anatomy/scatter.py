"""Where spots go. With a larger count, each function gives the same spots first, so disease can progress."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import unit, units
from ..kernels.streams import Stream
from ..scene.fibres import flow_to_disc
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, spots

Range = tuple[float, float]
CAPILLARY_RADII_MM, LARGE_RADII_MM = (0.0, 0.014), (0.025, 1.0)
POSTERIOR_POLE_MM = (1.5, 0.0)  # between fovea and disc
# A grade's first signs lie between fovea and disc, so that every central field shows them.
COMMON_GROUND_X_MM, COMMON_GROUND_Y_MM = (1.4, 3.3), (-2.0, 2.0)


class Population(NamedTuple):
    """Spots of one kind. In each range, the low end is the commonest."""

    kind: str
    radius: Range  # in millimetres, or for dust in aperture radii
    strength: Range
    stretch: Range = (1.0, 1.0)

    def at(self, xy: np.ndarray, stream: Stream, along: np.ndarray | None = None) -> Spots:
        """They point any way, unless `along` is given."""
        count = len(xy)
        return spots(
            self.kind,
            xy,
            stream.keys(count),
            radius=mostly_small(stream, count, *self.radius),
            strength=often_small(stream, count, *self.strength),
            stretch=often_small(stream, count, *self.stretch),
            along=any_ways(stream, count) if along is None else along,
        )


class Course(NamedTuple):
    """How the number of a sign's spots grows with severity."""

    onset: float  # the severity at which the first may come
    most: int  # at the highest severity, in the eye that has most of them
    least_share: float = 0.1  # of that, in the eye that has fewest

    def count_at(self, severity: float, stream: Stream) -> int:
        progress = max(0.0, severity - self.onset) / (1 - self.onset)
        share = stream.uniform()
        return int(
            self.most * np.sqrt(progress) * (self.least_share + (1 - self.least_share) * share * share)
        )


def cloud(stream: Stream, count: int, deviation: float | np.ndarray = 1.0) -> np.ndarray:
    """Points that thin out from the origin like a bell."""
    draws = stream.uniforms(6 * count, -1, 1).reshape(count, 3, 2)
    return ((draws[:, 0] + draws[:, 1] + draws[:, 2]).T * deviation).T


def mostly_small(stream: Stream, count: int, least: float, most: float) -> np.ndarray:
    share = stream.uniforms(count)
    return least + (most - least) * share * share * share


def often_small(stream: Stream, count: int, least: float, most: float) -> np.ndarray:
    """Less skewed than `mostly_small`."""
    share = stream.uniforms(count)
    return least + (most - least) * share * (1 + share) / 2


def any_ways(stream: Stream, count: int) -> np.ndarray:
    return units(cloud(stream, count))


def common_ground(stream: Stream, count: int) -> np.ndarray:
    return np.column_stack(
        [stream.uniforms(count, *span) for span in (COMMON_GROUND_X_MM, COMMON_GROUND_Y_MM)]
    )


def beside_vessels(
    stream: Stream, graph: VesselGraph, count: int, radii: Range, within: float, deviation: float
) -> np.ndarray:
    nodes = on_vessels(stream, graph, count, radii, within)
    return graph.xy[nodes] + cloud(stream, len(nodes), deviation)


def on_vessels(
    stream: Stream, graph: VesselGraph, count: int, radii: tuple[float, float], within: float
) -> np.ndarray:
    """Nodes of a calibre, no farther than `within` from the posterior pole."""
    nodes = np.empty(len(graph.parent), np.intp)
    nodes = nodes[: _find_fitting(graph.xy, graph.radius, graph.parent, radii, float(within), nodes)]
    return nodes[(stream.uniforms(count if len(nodes) else 0) * len(nodes)).astype(int)]


@kernel
def _find_fitting(
    xy: np.ndarray, radius: np.ndarray, parent: np.ndarray, radii: Range, within: float, nodes: np.ndarray
) -> int:
    count = 0
    for node in range(len(xy)):
        x, y, nodes[count] = xy[node, 0] - POSTERIOR_POLE_MM[0], xy[node, 1] - POSTERIOR_POLE_MM[1], node
        has_calibre = (radius[node] > radii[0]) & (radius[node] < radii[1])
        count += has_calibre & (x * x + y * y < within * within) & (parent[node] >= 0)
    return count


def along_fibres(disc_x: float, xy: np.ndarray) -> np.ndarray:
    along = np.empty_like(xy)
    _fill_along_fibres(disc_x, xy, along)
    return along


@kernel
def _fill_along_fibres(disc_x: float, xy: np.ndarray, along: np.ndarray) -> None:
    for point in range(len(xy)):
        along[point, 0], along[point, 1] = unit(*flow_to_disc(disc_x, xy[point, 0], xy[point, 1]))
