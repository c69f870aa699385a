"""Places on the optic disc, for the vessels that grow from it and for the picture alike."""

from ..kernels.compiled import inline
from ..kernels.numerics import Real, f32, length
from .tissue import Disc

NARROWEST_CUP = f32(0.4)  # its width against its height


@inline
def in_disc_radii(disc: Disc, x: Real, y: Real) -> tuple[Real, Real]:
    """From the disc's centre, towards the nose and downwards."""
    v = y * f32(1 / disc.half_height)
    return (x - f32(disc.x)) * f32(1 / disc.half_width) + f32(disc.shear) * v, v


@inline
def cup_distance(disc: Disc, u: Real, v: Real) -> Real:
    """From the cup's centre: 1 on its mean outline. Widening and a notch leave its height as it is."""
    across, down, per_radius = u - f32(disc.cup_x), v - f32(disc.cup_y), f32(1 / disc.cup_ratio)
    towards_pole = min(max(down * per_radius, f32(-1)), f32(1))
    width = f32(1) + f32(1 - disc.cup_ratio) * (f32(disc.cup_widening) + f32(disc.notch) * towards_pole)
    return length(across / max(width, NARROWEST_CUP), down) * per_radius
