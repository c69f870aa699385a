"""How the optic disc looks."""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.numerics import Real, bump, clamp01, exp, f32, lerp, smoothstep, unit
from ...kernels.streams import noise
from ...scene import Disc, DiscLook
from ..disc import REACH, disc_box, in_disc_radii, outlines
from ..view import View, to_retina

# Log intensity against green, as red, green, blue.
RIM = (f32(0.0), f32(1.0), f32(0.9))  # its red differs between eyes
CUP = (f32(0.4), f32(1.0), f32(1.4))
SCLERA = (f32(0.4), f32(1.0), f32(1.2))
PIGMENT = (f32(-1.0), f32(-0.7), f32(-0.4))


@kernel
def paint_disc(disc: Disc, look: DiscLook, view: View, light: np.ndarray) -> None:
    top, bottom, left, right = disc_box(disc, view)
    pixel = f32(view.mm_per_px / disc.half_width)
    for row in range(top, bottom):
        red, green, blue = (light[0, row, left:right], light[1, row, left:right], light[2, row, left:right])
        for column in range(len(red)):
            x, y = to_retina(view, left + column, row)
            u, v = in_disc_radii(disc, x, y)
            outline, cup_outline = outlines(disc, u, v)
            temporal = clamp01(f32(0.5) - f32(0.5) * unit(u, v)[0])
            blotch = noise(disc.key + 1, f32(3.5) * u, f32(3.5) * v)
            speckle = noise(disc.key + 2, f32(13) * u, f32(13) * v)
            # Nerve fibres are thickest, and blur the margin most, on the nasal side.
            softness = f32(look.edge_softness) * lerp(f32(look.nasal_softness), f32(1), temporal) + pixel
            on_disc = smoothstep((f32(1) - outline) / softness + f32(0.5))
            halo = f32(look.halo) * smoothstep((f32(REACH - 0.1) - outline) * f32(1.5))
            rim = lerp(halo, f32(look.rim_pallor) + f32(0.05) * blotch, on_disc)
            # The cup's wall is only a little paler than the rim; its floor, the lamina, has pores.
            wall = smoothstep((f32(0.95) - cup_outline) * f32(3) + f32(0.5)) * (f32(1) - f32(0.7) * u)
            floor = smoothstep(
                (f32(look.floor_ratio) - cup_outline + f32(0.12) * blotch - f32(0.3) * u) * f32(1.1)
                + f32(0.5)
            )
            cup = f32(look.cup_pallor) * (f32(0.3) * wall + floor * (f32(0.7) + f32(0.13) * speckle))
            cup = (cup - f32(look.temporal_pallor) * u) * on_disc
            sclera = (
                f32(look.scleral_ring)
                * (temporal + f32(0.5) * blotch)
                * bump((outline - f32(1.02) - f32(0.03) * speckle) * f32(13))
            )
            crescent = bump((outline - f32(1.1) - f32(0.04) * blotch) * f32(13)) * temporal * temporal
            pigment = (
                f32(look.pigment_crescent) * crescent * (f32(0.8) + f32(0.6) * blotch + f32(0.4) * speckle)
            )
            layers = rim, cup, sclera, pigment
            red[column] *= _brightening(layers, 0) * exp(rim * f32(look.rim_redness))
            green[column] *= _brightening(layers, 1)
            blue[column] *= _brightening(layers, 2)


@inline
def _brightening(layers: tuple[Real, Real, Real, Real], channel: int) -> Real:
    rim, cup, sclera, pigment = layers
    return exp(
        rim * RIM[channel] + cup * CUP[channel] + sclera * SCLERA[channel] + pigment * PIGMENT[channel]
    )
