"""Where a camera points. Constants without a source are fitted to the tuning images."""

import math

import numpy as np

from ..kernels.numerics import RADIANS_PER_DEGREE, direction
from ..kernels.streams import Stream
from ..scene.camera import Gaze
from .disc import DISC_TO_FOVEA_MM

# A narrow field is more often aimed at the disc: these shares of them, at these radii in mm.
DISC_CENTRED_SHARES, NARROW_AND_WIDE_MM = (0.6, 0.15), (4.4, 6.4)
# Photographers aim a little to the inside of the fovea or the disc, and miss by these deviations.
AIM_PAST_FOVEA_MM, AIM_SHORT_OF_DISC_MM = 0.15, 0.2
AIM_ERROR_X_MM, AIM_ERROR_Y_MM = 0.3, 0.25
# With a narrow field they aim between the two, to keep this much beyond the disc's centre in view.
PAST_DISC_MM = 1.2
FARTHEST_MACULA_AIM = 0.45  # of the way to the disc
HEAD_TILT_DEG = 2.5  # the deviation between one photograph and the next; an estimate

# Two equal circles, parted by n thousandths of their diameter, lose the share _LOST[n] of their overlap.
_PARTINGS = (np.arange(1000) + 0.5) / 1000
_LOST = np.cumsum(np.sqrt(1 - _PARTINGS * _PARTINGS)) * (4 / math.pi / len(_PARTINGS))


def any_way(stream: Stream, distance: float) -> tuple[float, float]:
    x, y = direction(stream.uniform(-math.pi, math.pi))
    return x * distance, y * distance


def _is_on_disc(centre: str, field_radius: float, stream: Stream) -> bool:
    (most, least), (narrow, wide) = DISC_CENTRED_SHARES, NARROW_AND_WIDE_MM
    share = most + (least - most) * min(max((field_radius - narrow) / (wide - narrow), 0), 1)
    return centre == "disc" or (centre == "either" and stream.branch("centre").chance(share))


def first_gaze(centre: str, field_radius: float, stream: Stream) -> Gaze:
    on_disc = _is_on_disc(centre, field_radius, stream)
    errors, usual_disc = stream.branch("gaze"), DISC_TO_FOVEA_MM[0]
    towards_disc = min(max(0.0, (usual_disc + PAST_DISC_MM - field_radius) / usual_disc), FARTHEST_MACULA_AIM)
    return Gaze(
        towards_disc=1.0 if on_disc else towards_disc,
        x=errors.normal(-AIM_SHORT_OF_DISC_MM if on_disc else AIM_PAST_FOVEA_MM, AIM_ERROR_X_MM),
        y=errors.normal(0, AIM_ERROR_Y_MM),
    )


def further_gaze(first: Gaze, overlap: float, field_radius: float, stream: Stream) -> Gaze:
    parting = int(np.searchsorted(_LOST, 1 - overlap)) / len(_LOST)
    shift_x, shift_y = any_way(stream, 2 * field_radius * parting)
    roll = stream.normal(0, HEAD_TILT_DEG) * RADIANS_PER_DEGREE
    return first._replace(shift_x=shift_x, shift_y=shift_y, roll=roll)
