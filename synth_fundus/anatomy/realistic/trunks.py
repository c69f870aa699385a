"""The vessels that every eye has: stems on the disc, arcades, nasal trunks and the macula's branches."""

import numpy as np

from ...kernels.compiled import kernel
from ...kernels.numerics import RADIANS_PER_DEGREE, direction, length, unit, widened
from ...kernels.streams import Stream
from ...scene import ARTERY, VEIN, Disc
from .forest import STEP_MM, Forest, add_node

Point = tuple[float, float]

ARCADE_HEIGHT_MM = (2.8, 4.6)  # above or below the fovea
NASAL_LENGTH_MM = 9.5
# Where a macular branch leaves the arcade (x in mm, for an average eye), and its bearing from the fovea.
MACULAR_BRANCHES = ((3.4, 48), (2.3, 82), (0.9, 118), (-0.5, 152))
PERIPHERAL_FLOW = 90.0  # of a trunk that runs on beyond any field, in nodes' worth
MACULAR_FLOW = 3.0  # of a vessel that ends in the macula's dense capillaries
STEERING = 0.25  # how much of the turn towards a waypoint is made in one step


def lay_trunks(forest: Forest, disc: Disc, stream: Stream) -> None:
    entry_x = disc.x + disc.half_width * disc.cup_ratio * stream.uniform(-0.1, 0.6)
    entry_y = stream.uniform(-0.1, 0.1)
    roots = {
        kind: add_node(
            forest,
            kind,
            -1,
            entry_x + lane * stream.uniform(0.03, 0.16),
            entry_y + stream.uniform(-0.15, 0.15),
        )
        for kind, lane in ((ARTERY, 1), (VEIN, -1))
    }
    for side in (-1, 1):
        _lay_half(forest, disc, roots, side, stream)


def _lay_half(forest: Forest, disc: Disc, roots: dict[int, int], side: int, stream: Stream) -> None:
    """The upper (-1) or lower (1) half of the retina. Arteries and veins take turns."""
    height, flare = stream.uniform(*ARCADE_HEIGHT_MM), stream.uniform(-0.15, 0.35)
    arcades, stems = {}, {}
    for lane, kind in zip((-1, 1), _either_order(stream), strict=True):
        x, y = forest.x[roots[kind]], forest.y[roots[kind]]
        # A wide cup pushes the stems to its nasal wall.
        fork = (
            x + stream.uniform(-0.3, 0.2 + 0.5 * disc.cup_ratio),
            y + side * disc.half_height * stream.uniform(0.12, 0.7),
        )
        stems[kind] = _lay(forest, roots[kind], [fork])
        course = _arcade(disc, side, height, flare, lane * stream.uniform(0.15, 0.7), stream)
        arcades[kind] = _lay(forest, stems[kind][-1], course, PERIPHERAL_FLOW)

    for turn, kind in enumerate(_either_order(stream)):
        steep = _ray(
            forest, stems[kind][-1], side * (stream.uniform(60, 78) - 22 * turn), NASAL_LENGTH_MM, stream
        )
        nasal = _lay(forest, stems[kind][-1], steep, PERIPHERAL_FLOW)
        if stream.chance(0.8):
            start = nasal[stream.below(6)]
            level = _ray(forest, start, side * (stream.uniform(20, 32) - 15 * turn), NASAL_LENGTH_MM, stream)
            _lay(forest, start, level, PERIPHERAL_FLOW / 2)
        # Fine vessels run straight from the disc towards the macula.
        start = stems[kind][0] if turn else arcades[kind][stream.below(2)]
        if stream.chance(0.8) and forest.children[start] == 1:
            aim = side * (stream.uniform(158, 168) + 12 * turn)
            _lay(forest, start, _ray(forest, start, aim, stream.uniform(1.8, 3.4), stream), MACULAR_FLOW)

    for arcade in arcades.values():  # a twig of each crosses the temporal rim
        start, aim = arcade[2 + stream.below(3)], side * stream.uniform(150, 168)
        _lay(forest, start, _ray(forest, start, aim, stream.uniform(0.7, 1.6), stream))

    kinds = _either_order(stream)
    for turn, (start_x, bearing) in enumerate(MACULAR_BRANCHES):
        arcade = arcades[kinds[turn % 2]]
        start = arcade[
            int(np.argmax(forest.x[arcade.start : arcade.stop] < start_x + stream.uniform(-0.5, 0.5)))
        ]
        _lay(
            forest,
            start,
            _to_fovea(forest, start, side * (bearing + stream.uniform(-12, 12)), stream),
            MACULAR_FLOW,
        )


def _either_order(stream: Stream) -> tuple[int, int]:
    return (ARTERY, VEIN) if stream.chance(0.5) else (VEIN, ARTERY)


def _arcade(disc: Disc, side: int, height: float, flare: float, lane: float, stream: Stream) -> list[Point]:
    course = [
        (disc.x - 0.45 + 0.6 * lane, 0.36 * height, 0.22),
        (disc.x - 1.5 + 0.5 * lane, 0.7 * height + 0.4 * lane, 0.25),
        (disc.x - 3.0, 0.93 * height + 0.7 * lane, 0.35),
        (-0.3, height + lane, 0.45),
        (-2.8, height * (1 + 0.4 * flare) + 1.3 * lane, 0.55),
        (-5.8, height * (0.95 + flare) + 1.7 * lane, 0.65),
        (-9.5, height * (0.9 + 1.6 * flare) + 2 * lane, 0.7),
    ]
    return [
        (x + stream.uniform(-play, play), side * (y + stream.uniform(-play, play))) for x, y, play in course
    ]


def _polar(distance: float, bearing_deg: float) -> Point:
    x, y = direction(bearing_deg * RADIANS_PER_DEGREE)
    return x * distance, y * distance


def _ray(forest: Forest, start: int, bearing_deg: float, distance: float, stream: Stream) -> list[Point]:
    steps = [_polar(share * distance, bearing_deg + stream.uniform(-5, 5)) for share in (0.2, 0.5, 1.0)]
    return [(forest.x[start] + x, forest.y[start] + y) for x, y in steps]


def _to_fovea(forest: Forest, start: int, bearing_deg: float, stream: Stream) -> list[Point]:
    """Leave the arcade forwards, then curve in to point at the fovea."""
    near_x, near_y = _polar(stream.uniform(1.2, 1.7), bearing_deg)
    bend = ((forest.x[start] + near_x) / 2 - stream.uniform(0.1, 0.5), (forest.y[start] + near_y) / 2)
    return [bend, (near_x, near_y), _polar(stream.uniform(0.3, 0.55), bearing_deg + stream.uniform(-12, 12))]


def _lay(forest: Forest, node: int, waypoints: list[Point], outflow: float = 1.0) -> range:
    """Grow a vessel from a node; returns its nodes."""
    first = int(forest.used[0])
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
