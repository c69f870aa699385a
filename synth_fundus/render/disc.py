"""How the optic disc looks: a rim, a cup, a ring of sclera and a crescent of pigment.

Constants are fitted to the tuning images. Distances are in radii of the disc, or of the cup for its parts;
`u` runs towards the nose. What is named after blotches or speckles is the most that they change a value.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, bump, clamp01, exp, f32, lerp, smoothstep, soft_edge, unit
from ..kernels.streams import noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.keys import DiscNoise
from ..scene.tissue import Disc, DiscLook
from .outlines import REACH, disc_box, in_disc_radii, outlines
from .view import View, px_per_map_mm, to_retina

# Log intensity against green, as red, green, blue.
RIM = (f32(0.0), f32(1.0), f32(0.9))  # its red differs between eyes
CUP = (f32(0.4), f32(1.0), f32(1.4))
SCLERA = (f32(0.4), f32(1.0), f32(1.2))
PIGMENT = (f32(-1.0), f32(-0.7), f32(-0.4))

BLOTCHES_PER_RADIUS, SPECKLES_PER_RADIUS = f32(3.5), f32(13)
HALO_END, HALO_STEEPNESS = f32(REACH - 0.1), f32(1.5)
RIM_BLOTCHES = f32(0.05)  # in log intensity

# The cup's wall is only a little paler than the rim. Its floor, the lamina, has pores.
WALL_PALLOR, FLOOR_PALLOR, FLOOR_SPECKLES = f32(0.3), f32(0.7), f32(0.13)  # shares of the cup's pallor
WALL_END, WALL_STEEPNESS = f32(0.95), f32(3)
FLOOR_END_BLOTCHES, FLOOR_STEEPNESS = f32(0.12), f32(1.1)
# Both show most on the temporal side: for each disc radius that way, the wall is paler and the floor wider.
WALL_TEMPORAL_PALLOR, FLOOR_TEMPORAL_WIDENING = f32(0.7), f32(0.3)

RINGS_PER_RADIUS = f32(13)  # how narrow the scleral ring and the crescent are
SCLERA_RADIUS, SCLERA_RADIUS_SPECKLES, SCLERA_BLOTCHES = f32(1.02), f32(0.03), f32(0.5)
CRESCENT_RADIUS, CRESCENT_RADIUS_BLOTCHES = f32(1.1), f32(0.04)
CRESCENT_DEPTH, CRESCENT_BLOTCHES, CRESCENT_SPECKLES = f32(0.8), f32(0.6), f32(0.4)


@inline
def _on_disc(look: DiscLook, outline: Real, temporal: Real, pixel: Real) -> Real:
    """Nerve fibres are thickest, and blur the margin most, on the nasal side."""
    softness = f32(look.edge_softness) * lerp(f32(look.nasal_softness), f32(1), temporal) + pixel
    return soft_edge((f32(1) - outline) / softness)


@inline
def _rim(look: DiscLook, outline: Real, on_disc: Real, blotch: Real) -> Real:
    halo = f32(look.halo) * smoothstep((HALO_END - outline) * HALO_STEEPNESS)
    return lerp(halo, f32(look.rim_pallor) + RIM_BLOTCHES * blotch, on_disc)


@inline
def _cup(look: DiscLook, cup_outline: Real, u: Real, blotch: Real, speckle: Real) -> Real:
    wall = soft_edge((WALL_END - cup_outline) * WALL_STEEPNESS) * (f32(1) - WALL_TEMPORAL_PALLOR * u)
    in_floor = f32(look.floor_ratio) - cup_outline + FLOOR_END_BLOTCHES * blotch - FLOOR_TEMPORAL_WIDENING * u
    floor = soft_edge(in_floor * FLOOR_STEEPNESS) * (FLOOR_PALLOR + FLOOR_SPECKLES * speckle)
    return f32(look.cup_pallor) * (WALL_PALLOR * wall + floor) - f32(look.temporal_pallor) * u


@inline
def _scleral_ring(look: DiscLook, outline: Real, temporal: Real, blotch: Real, speckle: Real) -> Real:
    ring = bump((outline - SCLERA_RADIUS - SCLERA_RADIUS_SPECKLES * speckle) * RINGS_PER_RADIUS)
    return f32(look.scleral_ring) * (temporal + SCLERA_BLOTCHES * blotch) * ring


@inline
def _crescent(look: DiscLook, outline: Real, temporal: Real, blotch: Real, speckle: Real) -> Real:
    ring = bump((outline - CRESCENT_RADIUS - CRESCENT_RADIUS_BLOTCHES * blotch) * RINGS_PER_RADIUS)
    depth = CRESCENT_DEPTH + CRESCENT_BLOTCHES * blotch + CRESCENT_SPECKLES * speckle
    return f32(look.pigment_crescent) * (ring * temporal * temporal) * depth


@inline
def _brightening(layers: tuple[Real, Real, Real, Real], channel: int) -> Real:
    rim, cup, sclera, pigment = layers
    return exp(
        rim * RIM[channel] + cup * CUP[channel] + sclera * SCLERA[channel] + pigment * PIGMENT[channel]
    )


@kernel
def paint_disc(disc: Disc, look: DiscLook, view: View, light: np.ndarray) -> None:
    top, bottom, left, right = disc_box(disc, view)
    pixel = f32(1 / (px_per_map_mm(view, disc.x, 0.0) * disc.half_width))
    for row in range(top, bottom):
        red, green, blue = (
            light[RED, row, left:right],
            light[GREEN, row, left:right],
            light[BLUE, row, left:right],
        )
        for column in range(len(red)):
            x, y = to_retina(view, left + column, row)
            u, v = in_disc_radii(disc, x, y)
            outline, cup_outline = outlines(disc, u, v)
            temporal = clamp01(f32(0.5) - f32(0.5) * unit(u, v)[0])
            blotch = noise(disc.key + DiscNoise.BLOTCHES, BLOTCHES_PER_RADIUS * u, BLOTCHES_PER_RADIUS * v)
            speckle = noise(disc.key + DiscNoise.SPECKLES, SPECKLES_PER_RADIUS * u, SPECKLES_PER_RADIUS * v)
            on_disc = _on_disc(look, outline, temporal, pixel)
            rim = _rim(look, outline, on_disc, blotch)
            layers = (
                rim,
                _cup(look, cup_outline, u, blotch, speckle) * on_disc,
                _scleral_ring(look, outline, temporal, blotch, speckle),
                _crescent(look, outline, temporal, blotch, speckle),
            )
            red[column] *= _brightening(layers, RED) * exp(rim * f32(look.rim_redness))
            green[column] *= _brightening(layers, GREEN)
            blue[column] *= _brightening(layers, BLUE)
