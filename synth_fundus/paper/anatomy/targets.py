"""Section 3.3.1: where vessels of the first two levels head. Pixels, from the fovea, disc to the right."""

import math
from typing import NamedTuple

from ...kernels.numerics import RADIANS_PER_DEGREE, rotated
from ...kernels.streams import Stream
from ..units import WIDTH_PX as H

Point = tuple[float, float]

REACH_PX = (40, 0.3 * H)
TURN_DEG = (30, 70)


class Landmarks(NamedTuple):
    disc_x: float
    centre_x: float  # of the image
    centre_y: float


def main_targets(landmarks: Landmarks, stream: Stream) -> list[Point]:
    """One towards each corner, beyond the image: two left of the fovea, two right of the disc."""
    targets = []
    for side in (-1, 1):
        targets.append((-H * stream.uniform(0.55, 0.65), side * H * stream.uniform(0.15, 0.5)))
        targets.append(
            (landmarks.disc_x + H * stream.uniform(0.05, 0.35), side * H * stream.uniform(0.56, 0.66))
        )
    return targets


def second_level_target(landmarks: Landmarks, start: Point, parent_target: Point, stream: Stream) -> Point:
    x, y = start
    if x < landmarks.disc_x:
        side = 1 if y > 0 else -1
        to_fovea = stream.chance(0.5)
        goal_y = side * stream.uniform(10, 30) if to_fovea else y + side * stream.uniform(*REACH_PX)
        return x - stream.uniform(*REACH_PX), goal_y
    turn = stream.uniform(*TURN_DEG) * RADIANS_PER_DEGREE * (1 if stream.chance(0.5) else -1)
    heading_x, heading_y = rotated(parent_target[0] - x, parent_target[1] - y, turn)
    reach = stream.uniform(*REACH_PX) / math.sqrt(heading_x * heading_x + heading_y * heading_y)
    return x + reach * heading_x, y + reach * heading_y
