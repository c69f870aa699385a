"""Where marks go: arrays of points and directions, from arithmetic alone."""

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import TINY
from ..kernels.streams import Stream
from ..scene.fibres import towards_disc
from ..scene.graph import VesselGraph


def norms(xy: np.ndarray) -> np.ndarray:
    return np.sqrt(xy[:, 0] * xy[:, 0] + xy[:, 1] * xy[:, 1])


def units(xy: np.ndarray) -> np.ndarray:
    return xy / (norms(xy)[:, None] + TINY)


def cloud(stream: Stream, count: int, deviation: float | np.ndarray = 1.0) -> np.ndarray:
    """Points that thin out from the origin like a bell."""
    a, b, c = stream.uniforms(6 * count, -1, 1).reshape(3, count, 2)
    return (a + b + c) * np.reshape(deviation, (-1, 1))


def mostly_small(stream: Stream, count: int, least: float, most: float) -> np.ndarray:
    share = stream.uniforms(count)
    return least + (most - least) * share * share * share


def clear_of_fovea(xy: np.ndarray, radius: float) -> np.ndarray:
    return xy[norms(xy) > radius]


def on_vessels(
    stream: Stream, graph: VesselGraph, count: int, radii: tuple[float, float], within: float
) -> np.ndarray:
    """Nodes of a calibre, no farther than `within` from a point between fovea and disc."""
    fitting = (graph.radius > radii[0]) & (graph.radius < radii[1]) & (norms(graph.xy - (1.5, 0)) < within)
    nodes = np.flatnonzero(fitting & (graph.parent >= 0))
    return nodes[(stream.uniforms(count if len(nodes) else 0) * len(nodes)).astype(int)]


def along_fibres(disc_x: float, xy: np.ndarray) -> np.ndarray:
    along = np.empty_like(xy)
    _fill_along_fibres(disc_x, xy, along)
    return along


@kernel
def _fill_along_fibres(disc_x: float, xy: np.ndarray, along: np.ndarray) -> None:
    for point in range(len(xy)):
        along[point, 0], along[point, 1] = towards_disc(disc_x, xy[point, 0], xy[point, 1])
