"""The mapping between pixels and the retina. Pixel centres lie on whole coordinates."""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline
from ..kernels.numerics import Real, direction, f32, smoothstep
from ..scene.camera import Framing

VECTOR_LANES = 16
FINEST_FEATURE_PX, FADE_PER_PX = 1.3, 1.5  # a finer texture is not drawn, and a coarser one fades in
# The cosine and sine by which a texture's lattice is turned, so that it does not line up with the pixels.
LATTICE_COS, LATTICE_SIN = 0.8, 0.6


class View(NamedTuple):
    height: int
    width: int
    centre_x: float  # the aperture, in pixels
    centre_y: float
    radius: float
    mm_per_px: float
    aim_x: float  # the point of the retina at the aperture's centre
    aim_y: float
    cos: float  # of the roll
    sin: float
    mirror: float  # -1 for a left eye

    def coarser(self, step: float) -> "View":
        """A grid with one point every `step` pixels, which reaches past the last pixel."""
        return self._replace(
            height=int(self.height / step) + 2,
            width=int(self.width / step) + 2,
            centre_x=self.centre_x / step,
            centre_y=self.centre_y / step,
            radius=self.radius / step,
            mm_per_px=self.mm_per_px * step,
        )


def view_of(framing: Framing, size: tuple[int, int]) -> View:
    height, width = size
    radius = framing.aperture_fill * math.sqrt(height * width) / 2
    return View(
        height,
        width,
        (width - 1) / 2 + framing.offset_x * radius,
        (height - 1) / 2 + framing.offset_y * radius,
        radius,
        framing.field_radius / radius,
        framing.aim_x,
        framing.aim_y,
        *direction(framing.roll),
        -1.0 if framing.mirrored else 1.0,
    )


@inline
def to_retina(view: View, column: Real, row: Real) -> tuple[Real, Real]:
    u = (f32(np.int32(column)) - f32(view.centre_x)) * f32(view.mm_per_px * view.mirror)
    v = (f32(np.int32(row)) - f32(view.centre_y)) * f32(view.mm_per_px)
    cos, sin = f32(view.cos), f32(view.sin)
    return f32(view.aim_x) + cos * u - sin * v, f32(view.aim_y) + sin * u + cos * v


@inline
def to_aperture(view: View, column: Real, row: Real) -> tuple[Real, Real]:
    """In aperture radii from its centre."""
    scale = f32(1 / view.radius)
    across, down = f32(np.int32(column)) - f32(view.centre_x), f32(np.int32(row)) - f32(view.centre_y)
    return across * scale, down * scale


def to_pixels(view: View, x: Real, y: Real) -> tuple[Real, Real]:
    """For Python, which would otherwise have to compile `to_pixel`."""
    x, y = (x - view.aim_x) / view.mm_per_px, (y - view.aim_y) / view.mm_per_px
    column = view.centre_x + view.mirror * (view.cos * x + view.sin * y)
    return column, view.centre_y + view.cos * y - view.sin * x


to_pixel = inline(to_pixels)


@inline
def span(low: float, high: float, limit: int) -> tuple[int, int]:
    """The pixels between two coordinates, clipped to 0..limit, as (first, one past the last)."""
    first = min(max(int(np.ceil(low)), 0), limit)
    return first, max(min(int(np.floor(high)) + 1, limit), first)


@inline
def in_whole_vectors(first: int, stop: int, limit: int) -> tuple[int, int]:
    """Widened to a multiple of the vector width: a scalar remainder costs more than spare pixels do."""
    count = min((stop - first + VECTOR_LANES - 1) // VECTOR_LANES * VECTOR_LANES, limit)
    first = min(first, limit - count)
    return first, first + count


@inline
def resolved(feature_mm: float, view: View) -> float:
    """Fades a texture out before pixels become too coarse for it."""
    return smoothstep(FADE_PER_PX * (feature_mm / view.mm_per_px - FINEST_FEATURE_PX))
