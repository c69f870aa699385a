"""Elementary functions from plain arithmetic. The system's own differ in their last bits between CPUs.

Constants are float32, so a function keeps the precision of its argument.
"""

import math
from typing import Any

import numpy as np

from .compiled import inline, kernel

# float32 or float64, as the caller has it: one number, or the `Lanes` of `lanes.py`
Real = Any
f32 = np.float32
RADIANS_PER_DEGREE = math.pi / 180
UM_PER_MM = 1000
TINY = 1e-9  # keeps a divisor off zero


@inline
def exp(x: Real) -> Real:
    """Good to 1e-4 of the value for |x| < 6; flat below -20, to stay clear of slow denormals."""
    t = max(x, f32(-20)) * f32(1 / 32)
    y = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * (f32(1 / 6) + t * f32(1 / 24))))
    for _ in range(5):
        y *= y
    return y


@inline
def rough_exp(x: Real) -> Real:
    """In half the steps of `exp`. Good to 0.4% for |x| < 1, and never negative."""
    t = max(x, f32(-8)) * f32(1 / 8)
    y = f32(1) + t * (f32(1) + t * f32(1 / 2))
    for _ in range(3):
        y *= y
    return y


@inline
def log(x: Real) -> Real:
    """Good to 1e-4 for 1e-4 < x < 1e4, and to 3e-4 for 1e-5 < x < 1e5."""
    root = np.sqrt(np.sqrt(np.sqrt(np.sqrt(x))))
    z = (root - f32(1)) / (root + f32(1))
    z2 = z * z
    return f32(32) * z * (f32(1) + z2 * (f32(1 / 3) + z2 * (f32(1 / 5) + z2 * f32(1 / 7))))


@kernel
def direction(angle: float) -> tuple[float, float]:
    """(cos, sin), good to 1e-6 within one turn either way."""
    t = angle / 32
    t2 = t * t
    cos = 1 - t2 * (1 / 2 - t2 * (1 / 24 - t2 / 720))
    sin = t * (1 - t2 * (1 / 6 - t2 * (1 / 120 - t2 / 5040)))
    for _ in range(5):
        cos, sin = cos * cos - sin * sin, 2 * sin * cos
    return cos, sin


@kernel
def rotated(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = direction(angle)
    return cos * x - sin * y, sin * x + cos * y


@inline
def widened(index: Any) -> Any:
    """As int64, so that a kernel is compiled once and not for each integer type."""
    return np.int64(index)


@inline
def length(x: Real, y: Real) -> Real:
    return np.sqrt(x * x + y * y)


@inline
def unit(x: Real, y: Real) -> tuple[Real, Real]:
    scale = f32(1) / (length(x, y) + f32(TINY))
    return x * scale, y * scale


def norms(xy: np.ndarray) -> np.ndarray:
    """Of the vectors along the last axis."""
    return np.sqrt(xy[..., 0] * xy[..., 0] + xy[..., 1] * xy[..., 1])


def units(xy: np.ndarray) -> np.ndarray:
    return xy / (norms(xy)[..., None] + TINY)


def perpendiculars(xy: np.ndarray) -> np.ndarray:
    return xy[..., ::-1] * (1, -1)


@inline
def clamp01(x: Real) -> Real:
    return min(max(x, f32(0)), f32(1))


@inline
def lerp(a: Real, b: Real, t: Real) -> Real:
    return a + (b - a) * t


@inline
def smoothstep(t: Real) -> Real:
    """Rises from 0 to 1 as t does, level at both ends."""
    t = clamp01(t)
    return t * t * (f32(3) - f32(2) * t)


@inline
def soft_edge(inside: Real) -> Real:
    """The share that lies within an outline, at a distance inside it in widths of its edge."""
    return smoothstep(inside + f32(0.5))


@inline
def bump(t: Real) -> Real:
    """A bell close to exp(-t²) that reaches zero at |t| = 2."""
    y = max(f32(1) - t * t * f32(0.25), f32(0))
    y *= y
    return y * y
