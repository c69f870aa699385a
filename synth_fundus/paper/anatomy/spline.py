"""The natural cubic spline through a path's points. SciPy's goes through LAPACK, whose last bits vary."""

import numpy as np

from ...kernels.compiled import kernel

SPACING_PX = 2.5


def through(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Close points on the spline (by chord length), and the places of the given ones among them."""
    steps = points[1:] - points[:-1]
    chords = np.sqrt(steps[:, 0] * steps[:, 0] + steps[:, 1] * steps[:, 1])
    knots = np.zeros(len(points), np.int64)
    knots[1:] = np.ceil(chords / SPACING_PX).cumsum()
    xy = np.empty((knots[-1] + 1, 2))
    _evaluate(points, chords, knots, np.zeros((2, len(points))), xy)
    return xy, knots


@kernel
def _evaluate(
    points: np.ndarray, chords: np.ndarray, knots: np.ndarray, work: np.ndarray, xy: np.ndarray
) -> None:
    bend, ratio = work[0], work[1]  # second derivatives, by the Thomas algorithm
    for axis in range(2):
        value = points[:, axis]
        for i in range(1, len(chords)):
            kink = (value[i + 1] - value[i]) / chords[i] - (value[i] - value[i - 1]) / chords[i - 1]
            pivot = 2 * (chords[i - 1] + chords[i]) - chords[i - 1] * ratio[i - 1]
            ratio[i], bend[i] = (chords[i] / pivot, (6 * kink - chords[i - 1] * bend[i - 1]) / pivot)
        for i in range(len(chords) - 1, 0, -1):
            bend[i] -= ratio[i] * bend[i + 1]
        for i in range(len(chords)):
            for place in range(knots[i], knots[i + 1] + 1):
                t = (place - knots[i]) / (knots[i + 1] - knots[i])
                s = 1 - t
                bow = ((s * s - 1) * s * bend[i] + (t * t - 1) * t * bend[i + 1]) * chords[i] * chords[i] / 6
                xy[place, axis] = s * value[i] + t * value[i + 1] + bow
