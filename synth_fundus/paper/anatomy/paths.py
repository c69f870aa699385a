"""Section 3.3.2: the curly path to a target, round the fovea."""

import numpy as np

from ...kernels.compiled import kernel
from ...kernels.numerics import RADIANS_PER_DEGREE, length, rotated, unit
from ...kernels.streams import jitter
from ..units import HEIGHT_PX
from ..units import WIDTH_PX as H
from .targets import Landmarks, Point

STEP_PX = (0.0167 * H, 0.0833 * H)  # at the first level; divided by the level
EPSILON_PX = (-20.0, 10.0)
CURL = 30 * RADIANS_PER_DEGREE
ARRIVED_PX = 0.03 * H
MAX_POINTS = 128


@kernel
def baseline(point: Point, target: Point, step: float, epsilon: float) -> Point:
    """Round the fovea while the target is on its far side, by the angle of Eq. 8; then straight on."""
    x, y = point
    if x * target[0] + y * target[1] >= 0:
        return unit(target[0] - x, target[1] - y)
    theta = step / max(length(x, y) + epsilon, step)
    turned_x, turned_y = rotated(x, y, theta if x * target[1] - y * target[0] > 0 else -theta)
    return unit(turned_x - x, turned_y - y)


@kernel
def trace_path(
    landmarks: Landmarks, start: Point, target: Point, level: int, key: int, points: np.ndarray
) -> int:
    """Fill `points` from the start on; returns how many there are."""
    x, y = start
    for count in range(1, len(points) + 1):
        points[count - 1, 0], points[count - 1, 1] = x, y
        outside = abs(x - landmarks.centre_x) > H / 2 or abs(y - landmarks.centre_y) > HEIGHT_PX / 2
        if outside or length(target[0] - x, target[1] - y) < ARRIVED_PX:
            return count
        step = _between(STEP_PX, key, 3 * count) / level
        along_x, along_y = baseline((x, y), target, step, _between(EPSILON_PX, key, 3 * count + 1))
        along_x, along_y = rotated(along_x, along_y, CURL * jitter(key, 3 * count + 2))
        x, y = x + step * along_x, y + step * along_y
    return len(points)


@kernel
def _between(ends: tuple[float, float], key: int, number: int) -> float:
    return ends[0] + (ends[1] - ends[0]) * (0.5 + 0.5 * jitter(key, number))
