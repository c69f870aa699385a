"""How the cup's depth bends the vessels that climb out of it. Constants are fitted to the tuning images."""

from typing import NamedTuple

from ..kernels.compiled import kernel
from ..kernels.numerics import bump, length, soft_edge
from ..kernels.streams import Stream, noise
from ..scene.disc_shape import cup_distance, in_disc_radii
from ..scene.graph import ARTERY, VesselGraph
from ..scene.keys import CupNoise
from ..scene.tissue import Disc

REACH = 2.0  # in disc radii: nothing moves beyond
WALL_MIDDLE = 0.8  # in cup radii
KINKS_PER_MM, KINKS_STEEPNESS = 2.6, 1.1  # the steepness is per disc radius
RIM_KINKS = 0.55  # against those in the cup


class _Hollow(NamedTuple):
    """Vessels on its floor are seen drawn together towards one point, and turned about it."""

    x: float
    y: float
    wall: float  # in cup radii
    narrowing: float  # as a share of the distance from that point
    twist: float  # likewise
    kinks_mm: float
    key: int


def climb_from_cup(graph: VesselGraph, disc: Disc, stream: Stream) -> None:
    cup_mm = disc.cup_ratio * disc.half_width
    hollow = _Hollow(
        x=disc.x + disc.cup_x * disc.half_width + cup_mm * stream.uniform(-0.5, 0.2),
        y=disc.cup_y * disc.half_height + cup_mm * stream.play(0.25),
        wall=stream.uniform(0.35, 0.9),
        narrowing=stream.uniform(0, 0.4),
        twist=stream.play(0.2),
        kinks_mm=stream.uniform(0.06, 0.26),
        key=stream.key(),
    )
    _climb(graph, disc, hollow)


@kernel
def _climb(graph: VesselGraph, disc: Disc, hollow: _Hollow) -> None:
    for node in range(len(graph.xy)):
        x, y = graph.xy[node, 0], graph.xy[node, 1]
        u, v = in_disc_radii(disc, x, y)
        if u * u + v * v < REACH * REACH:
            depth = soft_edge((WALL_MIDDLE - cup_distance(disc, u, v)) / hollow.wall)
            in_x, in_y = depth * (hollow.x - x), depth * (hollow.y - y)
            kinks = hollow.kinks_mm * max(depth, RIM_KINKS * bump(length(u, v) * KINKS_STEEPNESS))
            key = hollow.key + graph.kind[node] - ARTERY  # a vein's noise follows the artery's
            kink_x = noise(key + CupNoise.ARTERY_X, KINKS_PER_MM * x, KINKS_PER_MM * y)
            kink_y = noise(key + CupNoise.ARTERY_Y, KINKS_PER_MM * x, KINKS_PER_MM * y)
            graph.xy[node, 0] += hollow.narrowing * in_x - hollow.twist * in_y + kinks * kink_x
            graph.xy[node, 1] += hollow.narrowing * in_y + hollow.twist * in_x + kinks * kink_y
