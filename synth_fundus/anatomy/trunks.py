"""The vessels that every eye has: stems on the disc, arcades, nasal trunks and the macula's branches.

Constants are fitted to the tuning images. A pair is a range, and a play is the most either way.
Bearings are from the nasal direction, towards the half of the retina that is being laid.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import RADIANS_PER_DEGREE, direction, length, unit, widened
from ..kernels.streams import Stream
from ..scene.graph import ARTERY, STEP_MM, VEIN
from ..scene.tissue import Disc
from .forest import Forest, add_node, add_root

Point = tuple[float, float]
NodesByKind = dict[int, range]

# The trees enter on the nasal side of the cup, the artery nasal to the vein.
ENTRY_X_CUP_RADII, ENTRY_X_MM, ENTRY_PLAY_MM = (-0.15, 0.45), (-0.05, 0.12), 0.1
ROOT_ASIDE_MM, ROOT_PLAY_MM = (0.06, 0.2), 0.15
# A stem makes for the cup's wall, and forks there or before. Bearings are from the cup's centre.
WALL_BEARING_DEG, WALL_LANE_DEG = (50, 95), (6, 34)  # artery and vein keep a lane to either side
WALL_PLACE, WALL_DISC_RADII = (0.75, 1.15), (0.42, 0.85)  # in cup radii, and the limits of that
EARLY_FORK_CHANCE = 0.5
# The vein most often keeps to the temporal side on the disc. Beyond it, the two may change lanes.
INNER_VEIN_CHANCE, LANE_CHANGE_CHANCE = 0.7, 0.2  # the second at each waypoint


class Waypoint(NamedTuple):
    """Of an arcade. Its lane parts the artery from the vein, and its flare opens the far end."""

    from_disc: bool  # or from the fovea
    x_mm: float
    x_per_lane: float
    height: float  # against the arcade's own, as is the next
    height_per_flare: float
    y_per_lane: float
    play_mm: float


ARCADE = (
    Waypoint(True, -0.36, 0.6, 0.38, 0.0, 0.0, 0.2),
    Waypoint(True, -1.5, 0.5, 0.7, 0.0, 0.4, 0.25),
    Waypoint(True, -3.0, 0.0, 0.93, 0.0, 0.7, 0.35),
    Waypoint(False, -0.3, 0.0, 1.0, 0.0, 1.0, 0.45),
    Waypoint(False, -2.8, 0.0, 1.0, 0.4, 1.3, 0.55),
    Waypoint(False, -5.8, 0.0, 0.95, 1.0, 1.7, 0.65),
    Waypoint(False, -9.5, 0.0, 0.9, 1.6, 2.0, 0.7),
)
ARCADE_HEIGHT_MM = (2.8, 4.8)  # above or below the fovea
ARCADE_FLARE, ARCADE_LANE_MM = (-0.15, 0.35), (0.15, 0.65)
# Many arcades give off a long branch, most often an artery, that passes nearer to the fovea.
INNER_CHANCE, INNER_ARTERY_CHANCE, INNER_START_NODES = 0.55, 0.65, (4, 24)
INNER_HEIGHT, INNER_LOWEST_MM, INNER_FLOW = (0.42, 0.6), 1.75, 45.0  # the height is against the arcade's
INNER_COURSE = ((1.2, 1.0), (-1.2, 1.0), (-4.5, 0.9), (-9.6, 1.0))  # x in mm, and y against its height
INNER_PLAY_MM = 0.25


class Ray(NamedTuple):
    """A nearly straight vessel, of which each half has an artery and a vein."""

    bearing_deg: tuple[float, float]
    second_turned_deg: float  # so that the two do not run together
    start_nodes: int = 1  # it leaves its parent at one of so many
    chance: float = 1.0

    def draw_bearing(self, side: int, turn: int, stream: Stream) -> float:
        return side * (stream.uniform(*self.bearing_deg) + self.second_turned_deg * turn)


STEEP_NASAL = Ray((60, 78), -22)
LEVEL_NASAL = Ray((20, 32), -15, start_nodes=5, chance=0.8)
UPRIGHT = Ray((85, 105), 0, start_nodes=12, chance=0.3)  # leaves an arcade near the disc's margin
NASAL_LENGTH_MM = 9.5
# Fine vessels run straight from the disc towards the macula, and a twig of each arcade crosses the rim.
TO_MACULA, TO_MACULA_MM = Ray((158, 168), 12, start_nodes=2, chance=0.8), (1.8, 3.4)
RIM_TWIG, RIM_TWIG_MM, RIM_TWIG_FIRST_NODE = Ray((150, 168), 0, start_nodes=3), (0.7, 1.6), 2
RAY_WAYPOINTS, RAY_PLAY_DEG = (0.2, 0.5, 1.0), 5  # as shares of its length

# Where a macular branch leaves the arcade (x in mm, for an average eye), and its bearing from the fovea.
MACULAR_BRANCHES = ((3.4, 48), (2.3, 82), (0.9, 118), (-0.5, 152))
MACULAR_PLAY_MM, MACULAR_PLAY_DEG = 0.5, 12
MACULAR_BOW_MM = (0.1, 0.5)  # to the temporal side
MACULAR_APPROACH_MM, MACULAR_END_MM = (1.2, 1.7), (0.3, 0.55)  # from the fovea

PERIPHERAL_FLOW = 90.0  # of a trunk that runs on beyond any field, in nodes' worth
MACULAR_FLOW = 3.0  # of a vessel that ends in the macula's dense capillaries
STEERING = 0.3  # how much of the turn towards a waypoint is made in one step


def lay_trunks(forest: Forest, disc: Disc, stream: Stream) -> None:
    entry_x = disc.x + disc.half_width * disc.cup_ratio * stream.uniform(*ENTRY_X_CUP_RADII)
    entry_x += stream.uniform(*ENTRY_X_MM)
    entry_y = stream.play(ENTRY_PLAY_MM)
    roots = {}
    for kind, lane in ((ARTERY, 1), (VEIN, -1)):
        x, y = entry_x + lane * stream.uniform(*ROOT_ASIDE_MM), entry_y + stream.play(ROOT_PLAY_MM)
        roots[kind] = add_root(forest, kind, x, y)
    for side in (-1, 1):  # the upper half, then the lower
        height = stream.uniform(*ARCADE_HEIGHT_MM)
        stems, arcades = _lay_arcades(forest, disc, roots, side, height, stream)
        inner = _lay_inner_arcade(forest, arcades, side, height, stream)
        _lay_rays(forest, stems, arcades, side, stream)
        _lay_papillomacular(forest, stems, arcades, inner, side, stream)
        _lay_macular_branches(forest, arcades | inner, side, stream)


def _lay_arcades(
    forest: Forest, disc: Disc, roots: dict[int, int], side: int, height: float, stream: Stream
) -> tuple[NodesByKind, NodesByKind]:
    """Returns the stems and the arcades."""
    flare = stream.uniform(*ARCADE_FLARE)
    stems, arcades, bearing = {}, {}, stream.uniform(*WALL_BEARING_DEG)
    inner_first = (VEIN, ARTERY) if stream.chance(INNER_VEIN_CHANCE) else (ARTERY, VEIN)
    lanes = [1]
    for _ in ARCADE:
        lanes.append(-lanes[-1] if stream.chance(LANE_CHANGE_CHANCE) else lanes[-1])
    for lane, kind in zip((-1, 1), inner_first, strict=True):
        wall = _on_cup_wall(disc, side * (bearing - lane * stream.uniform(*WALL_LANE_DEG)), stream)
        stems[kind] = _lay(forest, roots[kind], [wall])
        aside = lane * stream.uniform(*ARCADE_LANE_MM)
        course = _arcade(disc, side, height, flare, [aside * each for each in lanes[1:]], stream)
        arcades[kind] = _lay(forest, stems[kind][-1], course, PERIPHERAL_FLOW)
    return stems, arcades


def _lay_inner_arcade(
    forest: Forest, arcades: NodesByKind, side: int, height: float, stream: Stream
) -> NodesByKind:
    if not stream.chance(INNER_CHANCE):
        return {}
    kind = ARTERY if stream.chance(INNER_ARTERY_CHANCE) else VEIN
    start = _unforked(forest, arcades[kind][slice(*INNER_START_NODES)], stream)
    y = max(height * stream.uniform(*INNER_HEIGHT), INNER_LOWEST_MM)
    course = [(x, side * (y * share + stream.play(INNER_PLAY_MM))) for x, share in INNER_COURSE]
    return {kind: _lay(forest, start, course, INNER_FLOW)}


def _lay_rays(forest: Forest, stems: NodesByKind, arcades: NodesByKind, side: int, stream: Stream) -> None:
    for turn, kind in enumerate(_either_order(stream)):
        start = (
            _unforked(forest, stems[kind], stream) if stream.chance(EARLY_FORK_CHANCE) else stems[kind][-1]
        )
        aim = STEEP_NASAL.draw_bearing(side, turn, stream)
        nasal = _lay(forest, start, _ray(forest, start, aim, NASAL_LENGTH_MM, stream), PERIPHERAL_FLOW)
        if stream.chance(LEVEL_NASAL.chance):
            start = nasal[stream.below(LEVEL_NASAL.start_nodes)]
            aim = LEVEL_NASAL.draw_bearing(side, turn, stream)
            _lay(forest, start, _ray(forest, start, aim, NASAL_LENGTH_MM, stream), PERIPHERAL_FLOW / 2)
        if stream.chance(UPRIGHT.chance):
            start = _unforked(forest, arcades[kind][RIM_TWIG_FIRST_NODE : UPRIGHT.start_nodes], stream)
            aim = UPRIGHT.draw_bearing(side, turn, stream)
            _branch(forest, start, _ray(forest, start, aim, NASAL_LENGTH_MM, stream), PERIPHERAL_FLOW)


def _lay_papillomacular(
    forest: Forest, stems: NodesByKind, arcades: NodesByKind, inner: NodesByKind, side: int, stream: Stream
) -> None:
    """Between disc and macula. An inner arcade takes the place of those of its kind."""
    for turn, kind in enumerate(_either_order(stream)):
        if kind in inner:
            continue
        start = stems[kind][0] if turn else arcades[kind][stream.below(TO_MACULA.start_nodes)]
        if stream.chance(TO_MACULA.chance):
            aim = TO_MACULA.draw_bearing(side, turn, stream)
            _branch(
                forest, start, _ray(forest, start, aim, stream.uniform(*TO_MACULA_MM), stream), MACULAR_FLOW
            )
        start = arcades[kind][RIM_TWIG_FIRST_NODE + stream.below(RIM_TWIG.start_nodes)]
        aim = RIM_TWIG.draw_bearing(side, turn, stream)
        _branch(forest, start, _ray(forest, start, aim, stream.uniform(*RIM_TWIG_MM), stream))


def _on_cup_wall(disc: Disc, bearing_deg: float, stream: Stream) -> Point:
    nearest, farthest = WALL_DISC_RADII
    u, v = _polar(min(max(disc.cup_ratio * stream.uniform(*WALL_PLACE), nearest), farthest), bearing_deg)
    return disc.x + disc.half_width * (disc.cup_x + u), disc.half_height * (disc.cup_y + v)


def _unforked(forest: Forest, nodes: Sequence[int], stream: Stream) -> int:
    """Any of them that has no branch yet, if there is one."""
    free = [node for node in nodes if forest.children.item(node) == 1] or nodes
    return free[stream.below(len(free))]


def _branch(forest: Forest, node: int, waypoints: list[Point], outflow: float = 1.0) -> None:
    """Forks are two-way."""
    if forest.children[node] == 1:
        _lay(forest, node, waypoints, outflow)


def _lay_macular_branches(forest: Forest, arcades: NodesByKind, side: int, stream: Stream) -> None:
    """Arteries and veins take turns."""
    kinds = _either_order(stream)
    for turn, (start_x, bearing) in enumerate(MACULAR_BRANCHES):
        arcade = arcades[kinds[turn % 2]]
        passed = forest.x[arcade.start : arcade.stop] < start_x + stream.play(MACULAR_PLAY_MM)
        start, aim = arcade[int(passed.argmax())], side * (bearing + stream.play(MACULAR_PLAY_DEG))
        _branch(forest, start, _to_fovea(forest, start, aim, stream), MACULAR_FLOW)


def _either_order(stream: Stream) -> tuple[int, int]:
    return (ARTERY, VEIN) if stream.chance(0.5) else (VEIN, ARTERY)


def _arcade(
    disc: Disc, side: int, height: float, flare: float, lanes: list[float], stream: Stream
) -> list[Point]:
    course = []
    for point, lane in zip(ARCADE, lanes, strict=True):
        x = disc.x * point.from_disc + point.x_mm + point.x_per_lane * lane
        y = height * (point.height + point.height_per_flare * flare) + point.y_per_lane * lane
        course.append((x + stream.play(point.play_mm), side * (y + stream.play(point.play_mm))))
    return course


def _polar(distance: float, bearing_deg: float) -> Point:
    x, y = direction(bearing_deg * RADIANS_PER_DEGREE)
    return x * distance, y * distance


def _ray(forest: Forest, start: int, bearing_deg: float, distance: float, stream: Stream) -> list[Point]:
    steps = [_polar(share * distance, bearing_deg + stream.play(RAY_PLAY_DEG)) for share in RAY_WAYPOINTS]
    start_x, start_y = forest.x.item(start), forest.y.item(start)
    return [(start_x + x, start_y + y) for x, y in steps]


def _to_fovea(forest: Forest, start: int, bearing_deg: float, stream: Stream) -> list[Point]:
    """Leave the arcade forwards, then curve in to point at the fovea."""
    near_x, near_y = _polar(stream.uniform(*MACULAR_APPROACH_MM), bearing_deg)
    bend = (
        (forest.x.item(start) + near_x) / 2 - stream.uniform(*MACULAR_BOW_MM),
        (forest.y.item(start) + near_y) / 2,
    )
    end = _polar(stream.uniform(*MACULAR_END_MM), bearing_deg + stream.play(MACULAR_PLAY_DEG))
    return [bend, (near_x, near_y), end]


def _lay(forest: Forest, node: int, waypoints: list[Point], outflow: float = 1.0) -> range:
    """Grow a vessel from a node; returns its nodes."""
    first = forest.used.item(0)
    tip = _steer_through(forest, node, np.array(waypoints))
    forest.flow[tip] = outflow
    return range(first, tip + 1)


@kernel
def _steer_through(forest: Forest, node: int, waypoints: np.ndarray) -> int:
    x, y = forest.x[node], forest.y[node]
    heading_x, heading_y = unit(waypoints[0, 0] - x, waypoints[0, 1] - y)
    for point in range(len(waypoints)):
        goal_x, goal_y = waypoints[point, 0], waypoints[point, 1]
        for _ in range(max(1, int(length(goal_x - x, goal_y - y) / STEP_MM))):
            want_x, want_y = unit(goal_x - x, goal_y - y)
            heading_x, heading_y = unit(heading_x + STEERING * want_x, heading_y + STEERING * want_y)
            x, y = x + STEP_MM * heading_x, y + STEP_MM * heading_y
            node = add_node(forest, widened(forest.kind[node]), node, x, y)
    return node
