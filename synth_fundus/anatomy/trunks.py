"""The vessels that every eye has: stems on the disc, temporal arcades and nasal trunks."""

import numpy as np

from ..compiled import kernel
from ..numerics import RADIANS_PER_DEGREE, direction, length, unit
from ..scene import ARTERY, VEIN, Disc
from ..streams import Stream
from .forest import STEP_MM, Forest, add_node

Point = tuple[float, float]

ARCADE_HEIGHT_MM = (3.1, 4.4)  # above or below the fovea
NASAL_LENGTH_MM = 9.5
STEERING = 0.3  # how much of the turn towards a waypoint is made in one step


def lay_trunks(forest: Forest, disc: Disc, stream: Stream) -> None:
    heights = {side: stream.uniform(*ARCADE_HEIGHT_MM) for side in (-1, 1)}
    # Artery and vein run side by side, either of them on the inside.
    gaps = {side: stream.uniform(0.1, 0.5) * (1 if stream.chance(0.5) else -1) for side in (-1, 1)}
    entry_x, entry_y = disc.x + disc.half_width * stream.uniform(0.0, 0.3), stream.normal(0, 0.06)
    for kind, lane in ((ARTERY, 1), (VEIN, -1)):
        x, y = entry_x + lane * stream.uniform(0.04, 0.12), entry_y + stream.normal(0, 0.06)
        root = add_node(forest, kind, -1, x - 0.1, y)
        for side in (-1, 1):
            fork = (x + stream.normal(0.05, 0.08), y + side * disc.half_height * stream.uniform(0.25, 0.75))
            stem = _lay(forest, root, [fork])
            _lay(forest, stem, _arcade(disc, side, heights[side], lane * gaps[side], stream))
            start = forest.count[0]
            _lay(forest, stem, _nasal(fork, side * stream.uniform(42, 72), stream))
            if stream.chance(0.75):
                _lay(forest, int(start) + stream.below(7), _nasal(fork, side * stream.uniform(8, 26), stream))


def _arcade(disc: Disc, side: int, height: float, gap: float, stream: Stream) -> list[Point]:
    flare = stream.uniform(-0.2, 0.35)
    course = [
        (disc.x - 0.45 + 0.35 * gap, 0.36 * height, 0.1),
        (disc.x - 1.5 + 0.4 * gap, 0.68 * height + 0.4 * gap, 0.16),
        (disc.x - 3.0, 0.92 * height + 0.8 * gap, 0.22),
        (-0.3, height + gap, 0.28),
        (-2.8, height * (1 + 0.4 * flare) + gap, 0.35),
        (-5.8, height * (0.95 + flare) + gap, 0.45),
        (-9.5, height * (0.9 + 1.6 * flare), 0.5),
    ]
    return [(stream.normal(x, spread), side * stream.normal(y, spread)) for x, y, spread in course]


def _nasal(start: Point, bearing_deg: float, stream: Stream) -> list[Point]:
    points = []
    for share in (0.15, 0.35, 0.65, 1.0):
        x, y = direction(stream.normal(bearing_deg, 4) * RADIANS_PER_DEGREE)
        points.append((start[0] + x * share * NASAL_LENGTH_MM, start[1] + y * share * NASAL_LENGTH_MM))
    return points


def _lay(forest: Forest, node: int, waypoints: list[Point]) -> int:
    return _steer_through(forest, node, np.array(waypoints))


@kernel
def _steer_through(forest: Forest, node: int, waypoints: np.ndarray) -> int:
    """Grow from a node past each waypoint in turn; returns the tip."""
    x, y = forest.x[node], forest.y[node]
    heading_x, heading_y = unit(waypoints[0, 0] - x, waypoints[0, 1] - y)
    for point in range(len(waypoints)):
        goal_x, goal_y = waypoints[point, 0], waypoints[point, 1]
        for _ in range(max(1, int(length(goal_x - x, goal_y - y) / STEP_MM))):
            want_x, want_y = unit(goal_x - x, goal_y - y)
            heading_x, heading_y = unit(heading_x + STEERING * want_x, heading_y + STEERING * want_y)
            x, y = x + STEP_MM * heading_x, y + STEP_MM * heading_y
            node = add_node(forest, np.int64(forest.kind[node]), node, x, y)
    return node
