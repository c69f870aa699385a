"""How the optic disc looks: a rim of nerve fibres, a hollow cup, and the rings that surround them.

Constants are fitted to the tuning images. Distances are in radii of the disc, or of the cup for its parts;
`u` runs towards the nose. What is named after blotches or speckles is the most that they change a value.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import load, store
from ..kernels.lanes import LANES, as_f32, count_from
from ..kernels.numerics import Real, bump, clamp01, exp, f32, lerp, smoothstep, soft_edge, unit
from ..kernels.streams import noise, turned_noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.disc_shape import in_disc_radii
from ..scene.keys import DiscNoise
from ..scene.tissue import Disc, DiscLook
from .outlines import REACH, disc_box, outlines
from .view import LATTICE_COS, LATTICE_SIN, View, px_per_map_mm, to_retina

# Log intensity, as red, green, blue.
PALLOR = (f32(0.35), f32(1.0), f32(1.15))
SCLERA = (f32(0.4), f32(1.0), f32(1.0))
BLUSH = (f32(-0.1), f32(-1.0), f32(-0.9))
PIGMENT = (f32(-1.0), f32(-0.75), f32(-0.45))

# A vessel is lit by the rim that it lies in, mostly in red, and hides what is behind it.
HIDDEN_RIM, HIDDEN_DEPTHS = (f32(0.1), f32(0.48), f32(0.52)), f32(0.85)
OPAQUE_ABSORBANCE, OPAQUE = 0.2, 64  # in green, at a vessel contrast of 1; the level that stands for it
BLUSH_MM = 0.22  # the side of the square over which light spreads in the disc

BLOTCHES_PER_RADIUS, SPECKLES_PER_RADIUS, FIBRES_PER_RADIAN = f32(3.2), f32(15), f32(14)
RIM_BLOTCHES, RIM_SPECKLES, RIM_FIBRES = f32(0.07), f32(0.02), f32(0.025)  # in log intensity
EDGE_FIBRES, EDGE_SPECKLES = f32(0.2), f32(0.012)  # in widths of the edge; in disc radii
EDGE_MIDDLE = f32(0.98)  # the outline lies at the foot of the slope
RIM_SAG = f32(0.22)  # the share of its brightness that the rim has lost at its edge
GLOW_FADING, GLOW_BETWEEN_POLES, GLOW_RAGS = f32(1 / (REACH - 1.05)), f32(0.6), f32(0.5)
TEMPORAL_PALLOR_REACH = f32(0.8)  # it is strongest in a wedge towards the macula

WALL_MIDDLE, WALL_BLOTCHES = f32(0.96), f32(0.07)
FLOOR_STEEPNESS, FLOOR_TEMPORAL_SHIFT = f32(1.55), f32(0.45)
NASAL_FILLING = f32(0.4)  # tissue round the vessels takes this share of the pallor, for a cup radius
PORE_DEPTH, PORE_STEEPNESS = f32(0.22), f32(2.2)

SCLERA_RADIUS, SCLERA_PER_RADIUS, SCLERA_BLOTCHES = f32(0.96), f32(15), f32(0.6)
ZONE_RAGS_PER_RADIUS, ZONE_RAGS, ZONE_SPECKLES, ZONE_STEEPNESS = f32(1.9), f32(0.7), f32(0.15), f32(1.1)
ZONE_BLOTCHES = f32(0.5)
CRESCENT_PER_RADIUS, CRESCENT_SPECKLES, CRESCENT_RAGS = f32(13), f32(0.8), f32(1.6)
CRESCENT_PLACE = f32(0.45)  # of the way across the zone


class VesselsOver(NamedTuple):
    """uint8, which OpenCV filters alike on every CPU, in the box that `paint_disc` paints."""

    opacity: np.ndarray
    nearby: np.ndarray


class _Place(NamedTuple):
    u: Real
    outline: Real  # these two are 1 on the outlines of disc and cup
    cup_outline: Real
    temporal: Real  # these two run from 0 on the opposite side to 1
    crescent_side: Real
    blotch: Real  # these are noises
    speckle: Real
    fibre: Real
    rag: Real


@inline
def _texture(key: int, features: Real, u: Real, v: Real) -> Real:
    return turned_noise(key, (features * f32(LATTICE_COS), features * f32(LATTICE_SIN)), u, v)


@inline
def _place(disc: Disc, look: DiscLook, x: Real, y: Real) -> _Place:
    u, v = in_disc_radii(disc, x, y)
    outline, cup_outline = outlines(disc, u, v)
    out_u, out_v = unit(u, v)
    return _Place(
        u,
        outline,
        cup_outline,
        f32(0.5) - f32(0.5) * out_u,
        clamp01(f32(0.5) + out_u * f32(look.crescent_x) + out_v * f32(look.crescent_y)),
        _texture(disc.key + DiscNoise.BLOTCHES, BLOTCHES_PER_RADIUS, u, v),
        _texture(disc.key + DiscNoise.SPECKLES, SPECKLES_PER_RADIUS, u, v),
        noise(disc.key + DiscNoise.FIBRES, FIBRES_PER_RADIAN * out_u, FIBRES_PER_RADIAN * out_v),
        _texture(disc.key + DiscNoise.ZONE, ZONE_RAGS_PER_RADIUS, u, v),
    )


@inline
def _on_disc(look: DiscLook, at: _Place, pixel: Real) -> Real:
    """Nerve fibres blur the margin where they are thick, which is everywhere but on the temporal side."""
    softness = f32(look.edge_softness) * lerp(f32(look.nasal_softness), f32(1), at.temporal * at.temporal)
    inside = EDGE_MIDDLE - at.outline + EDGE_SPECKLES * at.speckle
    return soft_edge(inside / (softness + pixel) + EDGE_FIBRES * at.fibre * softness / (softness + f32(0.2)))


@inline
def _rim(look: DiscLook, at: _Place, on_disc: Real) -> Real:
    """As a share of the rim's colour."""
    unfaded = clamp01(f32(1) - (at.outline - f32(1)) * GLOW_FADING)
    towards_pole = f32(4) * at.temporal * (f32(1) - at.temporal)  # where the nerve fibres are thickest
    glow = f32(look.glow) * (f32(1) + GLOW_RAGS * at.rag) * lerp(GLOW_BETWEEN_POLES, f32(1), towards_pole)
    glow *= unfaded * unfaded * unfaded
    return lerp(glow, f32(1) - RIM_SAG * at.outline * at.outline, on_disc)


@inline
def _cup(disc: Disc, look: DiscLook, at: _Place) -> Real:
    """As a share of the cup's colour. Its pallor starts at the wall, and is greatest on the floor."""
    nasal = min(max((at.u - f32(disc.cup_x)) * f32(1 / disc.cup_ratio), f32(-1)), f32(1))
    depth = at.cup_outline + WALL_BLOTCHES * at.blotch
    wall = soft_edge((WALL_MIDDLE - depth) * f32(1 / look.wall_width))
    floor = bump(depth * (f32(1) + FLOOR_TEMPORAL_SHIFT * nasal) * depth * FLOOR_STEEPNESS)
    pores = f32(look.pores) * PORE_DEPTH * floor * smoothstep(PORE_STEEPNESS * at.speckle)
    return (lerp(floor, wall, f32(look.wall_share)) - pores) * (f32(1) - NASAL_FILLING * max(nasal, f32(0)))


@inline
def _pallor(look: DiscLook, at: _Place) -> Real:
    """What else makes the disc paler or pinker, in log intensity."""
    temporal = f32(look.temporal_pallor) * at.temporal * at.temporal * min(at.outline, TEMPORAL_PALLOR_REACH)
    shade = f32(look.wall_shade) * bump((at.cup_outline - f32(1)) * f32(2 / look.wall_width))
    uneven = RIM_BLOTCHES * at.blotch + RIM_SPECKLES * at.speckle + RIM_FIBRES * at.fibre * at.outline
    return temporal - shade * (f32(1) + at.rag) + f32(look.blotches) * uneven


@inline
def _rings(look: DiscLook, at: _Place, on_disc: Real) -> tuple[Real, Real, Real]:
    """From the margin outwards: a thin ring of sclera, clumps of pigment, and a ragged zone."""
    beyond, side = at.outline - f32(1), at.crescent_side
    sclera = bump((at.outline - SCLERA_RADIUS) * SCLERA_PER_RADIUS) * side
    width = f32(look.zone_width) * (f32(0.25) + side) * (f32(1) + ZONE_RAGS * at.rag)
    zone = soft_edge((f32(1) - beyond / width + ZONE_SPECKLES * at.speckle) * ZONE_STEEPNESS)
    clumps = clamp01(side * side + CRESCENT_RAGS * at.blotch * side) * (
        f32(1) + CRESCENT_SPECKLES * at.speckle
    )
    crescent = bump((beyond - CRESCENT_PLACE * width) * CRESCENT_PER_RADIUS) * clumps
    return (
        f32(look.scleral_ring) * sclera * (f32(1) + SCLERA_BLOTCHES * at.blotch),
        zone * (f32(1) - on_disc) * (f32(1) + ZONE_BLOTCHES * at.blotch),
        f32(look.pigment_crescent) * crescent,
    )


@inline
def _brightening(
    look: DiscLook, layers: tuple[Real, Real, Real, Real, Real, Real, Real], cover: Real, channel: int
) -> Real:
    rim, cup, pallor, sclera, zone, pigment, blush = layers
    depths = cup * f32(look.cup[channel]) + pallor * PALLOR[channel] + sclera * SCLERA[channel]
    depths += zone * f32(look.zone[channel]) + pigment * PIGMENT[channel] + blush * BLUSH[channel]
    rim *= f32(look.rim[channel]) * (f32(1) - HIDDEN_RIM[channel] * cover)
    return exp(rim + depths * (f32(1) - HIDDEN_DEPTHS * cover))


def vessels_over(disc: Disc, vessel_contrast: float, view: View, planes: np.ndarray) -> VesselsOver:
    """From the `vessel_planes`, before they become light."""
    top, bottom, left, right = _box(disc, view)
    per_absorbance = f32(OPAQUE / (OPAQUE_ABSORBANCE * (1 + vessel_contrast) / 2))
    opacity = np.minimum(planes[GREEN, top:bottom, left:right] * per_absorbance, 255).astype(np.uint8)
    side = (1 + 2 * int(BLUSH_MM / view.mm_per_px / 2),) * 2
    return VesselsOver(opacity, cv2.blur(cv2.blur(opacity, side), side) if opacity.size else opacity)


@kernel
def _box(disc: Disc, view: View) -> tuple[int, int, int, int]:
    top, bottom, left, right = disc_box(disc, view)
    return top, bottom, left, left + (right - left + LANES - 1) // LANES * LANES


@kernel
def paint_disc(disc: Disc, look: DiscLook, view: View, vessels: VesselsOver, light: np.ndarray) -> None:
    top, bottom, left, right = _box(disc, view)
    pixel = f32(1 / (px_per_map_mm(view, disc.x, 0.0) * disc.half_width))
    for row in range(top, bottom):
        for column in range(left, right, LANES):
            x, y = to_retina(view, count_from(column), row)
            in_box, pixels = (row - top, column - left), (row, column)
            opaque, nearby = as_f32(load(vessels.opacity, in_box)), as_f32(load(vessels.nearby, in_box))
            at = _place(disc, look, x, y)
            on_disc, cover = _on_disc(look, at, pixel), f32(1) - exp(opaque * f32(-1 / OPAQUE))
            sclera, zone, pigment = _rings(look, at, on_disc)
            cup, pallor = _cup(disc, look, at) * on_disc, _pallor(look, at) * on_disc
            blush = f32(look.blush / OPAQUE) * nearby * on_disc
            layers = _rim(look, at, on_disc), cup, pallor, sclera, zone, pigment, blush
            store(light[RED], pixels, load(light[RED], pixels) * _brightening(look, layers, cover, RED))
            store(light[GREEN], pixels, load(light[GREEN], pixels) * _brightening(look, layers, cover, GREEN))
            store(light[BLUE], pixels, load(light[BLUE], pixels) * _brightening(look, layers, cover, BLUE))
