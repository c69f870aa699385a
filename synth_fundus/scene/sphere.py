"""The retina is a sphere, and places on it are given on a flat map.

The map is the stereographic projection that touches the sphere at the fovea. It keeps angles and circles,
and its millimetres are true at the fovea. A camera's picture is the same projection about the point that it
looks at, so one Möbius transformation leads from either to the other. `curvature` is 1 / (2 × the eye's
radius)²; with 0, the retina is flat.
"""

import math

import numpy as np

from ..kernels.compiled import inline
from ..kernels.numerics import Real, direction, f32

NEAREST_ANTIPODE = f32(1e-6)  # keeps the point opposite the gaze, which no picture holds, finite
ASIN_SERIES = (1 / 6, 3 / 40, 15 / 336)  # good to 0.01% over 12 mm


def curvature_of(radius_mm: float) -> float:
    return 1 / (4 * radius_mm * radius_mm)


def on_map(distance_mm: float, curvature: float) -> float:
    """How far from the centre of a projection a point lies that is this far along the retina."""
    if not curvature:
        return distance_mm
    cos, sin = direction(distance_mm * math.sqrt(curvature))
    return sin / cos / math.sqrt(curvature)


def stretches(curvature: Real, x: Real, y: Real) -> Real:
    """The millimetres of a projection at (x, y) to one along the retina. Takes numbers or arrays."""
    return 1 + curvature * (x * x + y * y)


stretch = inline(stretches)


@inline
def recentred(curvature: Real, centre_x: Real, centre_y: Real, x: Real, y: Real) -> tuple[Real, Real]:
    """From (x, y) in the projection about a centre, to the projection that has the centre at that place."""
    real = f32(1) - curvature * (centre_x * x + centre_y * y)
    imaginary = curvature * (centre_y * x - centre_x * y)
    scale = f32(1) / max(real * real + imaginary * imaginary, NEAREST_ANTIPODE)
    x, y = centre_x + x, centre_y + y
    return (x * real + y * imaginary) * scale, (y * real - x * imaginary) * scale


def distances(curvature: Real, x: Real, y: Real, other_x: Real, other_y: Real) -> Real:
    """Along the retina, between points of the map. Takes numbers or arrays."""
    dx, dy = other_x - x, other_y - y
    stretched = (1 + curvature * (x * x + y * y)) * (1 + curvature * (other_x * other_x + other_y * other_y))
    chord = np.sqrt((dx * dx + dy * dy) / stretched)
    sine = curvature * chord * chord  # squared, of half the angle that the chord spans
    return chord * (1 + sine * (ASIN_SERIES[0] + sine * (ASIN_SERIES[1] + sine * ASIN_SERIES[2])))


distance = inline(distances)
