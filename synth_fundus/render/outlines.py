"""The outlines that a picture and its labels share: the optic disc, its cup, and the aperture."""

from ..kernels.compiled import inline
from ..kernels.numerics import Real, f32, length
from ..kernels.streams import noise
from ..scene.camera import Framing
from ..scene.disc_shape import cup_distance, in_disc_radii
from ..scene.keys import DiscNoise
from ..scene.tissue import Disc
from .view import View, is_far_out, px_per_map_mm, span, to_pixel

REACH = 1.8  # in disc radii: nothing is painted beyond
UNEVEN_FEATURES_PER_RADIUS = f32(1.4)  # fitted to the tuning images


@inline
def disc_distance(disc: Disc, x: Real, y: Real) -> Real:
    """From the disc's centre: 1 on its mean outline."""
    u, v = in_disc_radii(disc, x, y)
    return length(u, v)


@inline
def outlines(disc: Disc, u: Real, v: Real) -> tuple[Real, Real]:
    """Distances from the centres of disc and cup, each 1 on its slightly uneven outline."""
    wave = noise(disc.key + DiscNoise.OUTLINE, UNEVEN_FEATURES_PER_RADIUS * u, UNEVEN_FEATURES_PER_RADIUS * v)
    uneven = f32(disc.unevenness) * wave
    return length(u, v) * (f32(1) + uneven), cup_distance(disc, u, v) * (f32(1) + uneven)


@inline
def disc_box(disc: Disc, view: View) -> tuple[int, int, int, int]:
    column, row = to_pixel(view, disc.x, 0.0)
    reach = REACH * max(disc.half_width, disc.half_height) * px_per_map_mm(view, disc.x, 0.0)
    reach *= not is_far_out(view, column, row)
    return span(row - reach, row + reach, view.height) + span(column - reach, column + reach, view.width)


@inline
def inside_aperture(framing: Framing, u: Real, v: Real) -> Real:
    """Distance inside the aperture's edge, in aperture radii."""
    tab = f32(framing.tab_radius) - length(u - f32(framing.tab_x), v - f32(framing.tab_y))
    return max(f32(1) - length(u, v), tab if framing.tab_radius > 0 else f32(-1))
