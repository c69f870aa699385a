"""The mapping between pixels and the retina. Pixel centres lie on whole coordinates."""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lanes import as_f32, as_i32
from ..kernels.numerics import Real, direction, f32, length, smoothstep, unit
from ..scene.camera import Camera
from ..scene.eye import Eye
from ..scene.graph import FARTHEST_MM
from ..scene.sphere import on_map, recentred, stretch

HOLDS_BACK_OF_EYE = 0.9  # at 1, a field reaches the point opposite the fovea
FAR_OUT_STRETCH = 1.6  # no aperture reaches 1.2
FINEST_FEATURE_PX, FADE_PER_PX = 1.3, 1.5  # a finer texture is not drawn, and a coarser one fades in
# The cosine and sine by which a texture's lattice is turned, so that it does not line up with the pixels.
LATTICE_COS, LATTICE_SIN = 0.8, 0.6


class View(NamedTuple):
    height: int
    width: int
    centre_x: float  # the aperture, in pixels
    centre_y: float
    radius: float
    mm_per_px: float  # at that centre
    aim_x: float  # the point of the map at the aperture's centre
    aim_y: float
    cos: float  # of the roll
    sin: float
    mirror: float  # -1 for a left eye
    curvature: float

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

    def of_aperture(self) -> "View":
        """For what lies in the camera: its map is flat, and in aperture radii."""
        return self._replace(
            mm_per_px=1 / self.radius, aim_x=0.0, aim_y=0.0, cos=1.0, sin=0.0, mirror=1.0, curvature=0.0
        )


@kernel
def _shifted(curvature: float, aim_x: float, aim_y: float, x: float, y: float) -> tuple[float, float]:
    return recentred(curvature, aim_x, aim_y, x, y)


def view_of(eye: Eye, camera: Camera) -> View:
    (height, width), framing, gaze, curvature = camera.size, camera.framing, camera.gaze, eye.curvature
    radius = framing.aperture_fill * math.sqrt(height * width) / 2
    aim = gaze.towards_disc * eye.disc.x + gaze.x, gaze.y
    if shift := math.sqrt(gaze.shift_x * gaze.shift_x + gaze.shift_y * gaze.shift_y):
        scale = on_map(shift, curvature) / shift
        aim = _shifted(curvature, *aim, scale * gaze.shift_x, scale * gaze.shift_y)
    return View(
        height,
        width,
        (width - 1) / 2 + framing.offset_x * radius,
        (height - 1) / 2 + framing.offset_y * radius,
        radius,
        on_map(framing.field_radius, curvature) / radius,
        *aim,
        *direction(eye.torsion + gaze.roll),
        -1.0 if eye.side == "left" else 1.0,
        curvature,
    )


@inline
def to_retina(view: View, column: Real, row: Real) -> tuple[Real, Real]:
    """The point of the map at a whole pixel."""
    u = (as_f32(as_i32(column)) - f32(view.centre_x)) * f32(view.mm_per_px * view.mirror)
    v = (as_f32(as_i32(row)) - f32(view.centre_y)) * f32(view.mm_per_px)
    cos, sin = f32(view.cos), f32(view.sin)
    return recentred(
        f32(view.curvature), f32(view.aim_x), f32(view.aim_y), cos * u - sin * v, sin * u + cos * v
    )


def to_map(view: View, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    xy = np.empty((2, len(rows)))
    _fill_map(view, columns, rows, xy)
    return xy[0], xy[1]


@kernel
def _fill_map(view: View, columns: np.ndarray, rows: np.ndarray, xy: np.ndarray) -> None:
    for point in range(len(rows)):
        xy[0, point], xy[1, point] = to_retina(view, columns[point], rows[point])


@inline
def to_aperture(view: View, column: Real, row: Real) -> tuple[Real, Real]:
    """In aperture radii from its centre."""
    scale = f32(1 / view.radius)
    across, down = as_f32(as_i32(column)) - f32(view.centre_x), as_f32(as_i32(row)) - f32(view.centre_y)
    return across * scale, down * scale


@inline
def to_pixel(view: View, x: Real, y: Real) -> tuple[Real, Real]:
    x, y = recentred(view.curvature, -view.aim_x, -view.aim_y, x, y)
    x, y = x / view.mm_per_px, y / view.mm_per_px
    column = view.centre_x + view.mirror * (view.cos * x + view.sin * y)
    return column, view.centre_y + view.cos * y - view.sin * x


@kernel
def to_pixels(view: View, x: float, y: float) -> tuple[float, float]:
    """For Python."""
    return to_pixel(view, x, y)


@inline
def px_per_mm(view: View, column: Real, row: Real) -> Real:
    """Along the retina. A picture is magnified towards its rim."""
    x, y = (column - view.centre_x) * view.mm_per_px, (row - view.centre_y) * view.mm_per_px
    return stretch(view.curvature, x, y) / view.mm_per_px


@inline
def is_far_out(view: View, column: Real, row: Real) -> bool:
    """The far side of the eye is magnified without bound, so it must not be drawn."""
    return px_per_mm(view, column, row) * view.mm_per_px > FAR_OUT_STRETCH


@inline
def px_per_map_mm(view: View, x: Real, y: Real) -> Real:
    column, row = to_pixel(view, x, y)
    return px_per_mm(view, column, row) / stretch(view.curvature, x, y)


@inline
def field_on_map(view: View) -> tuple[float, float, float]:
    """The centre and radius of the circle that the aperture covers, or of all the retina."""
    radius, aim = view.radius * view.mm_per_px, length(view.aim_x, view.aim_y)
    bend = view.curvature * aim * radius
    if bend > HOLDS_BACK_OF_EYE:
        return 0.0, 0.0, FARTHEST_MM
    near, far = (aim - radius) / (1 + bend), (aim + radius) / (1 - bend)
    outward_x, outward_y = unit(view.aim_x, view.aim_y)
    return outward_x * (near + far) / 2, outward_y * (near + far) / 2, (far - near) / 2


@inline
def span(low: float, high: float, limit: int) -> tuple[int, int]:
    """The pixels between two coordinates, clipped to 0..limit, as (first, one past the last)."""
    first = min(max(int(np.ceil(low)), 0), limit)
    return first, max(min(int(np.floor(high)) + 1, limit), first)


@inline
def resolved(feature_mm: float, view: View) -> float:
    """Fades a texture out before pixels become too coarse for it."""
    return smoothstep(FADE_PER_PX * (feature_mm / view.mm_per_px - FINEST_FEATURE_PX))
