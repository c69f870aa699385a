"""Where spots go. With a larger count, each function gives the same spots first, so disease can progress."""

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import norms
from ..kernels.streams import Stream
from ..scene.fibres import towards_disc
from ..scene.graph import VesselGraph


def cloud(stream: Stream, count: int, deviation: float | np.ndarray = 1.0) -> np.ndarray:
    """Points that thin out from the origin like a bell."""
    a, b, c = stream.uniforms(6 * count, -1, 1).reshape(count, 3, 2).swapaxes(0, 1)
    return (a + b + c) * np.reshape(deviation, (-1, 1))


def mostly_small(stream: Stream, count: int, least: float, most: float) -> np.ndarray:
    share = stream.uniforms(count)
    return least + (most - least) * share * share * share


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
