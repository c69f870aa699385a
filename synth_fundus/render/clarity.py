"""How clearly a vessel or a lesion shows: its contrast in green over all that hides it.

Constants are fitted to the tuning images' labels.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import gather, indices_from, scatter
from ..kernels.lanes import LANES, any_lane, as_i32
from ..kernels.numerics import Real, exp, length
from ..scene.camera import Optics
from ..scene.colour import GREEN
from .background import VEIL, Background
from .optics import blur_at
from .sensor import WHITE, noise_variance, tone
from .staging import Instrument
from .strokes import CLARITY, GREEN_ABSORBANCE, RADIUS, X, Y
from .view import View, to_aperture

PIXEL_BLUR_PX = 0.3  # the deviation of a pixel's own square
RADIUS_PER_BLUR = 1.4  # of the vessel that a blurred line looks like
LEAST_AVERAGED_PX = 0.7
TISSUE_CLUTTER = 0.008  # in log intensity: texture hides vessels as noise does
ROUNDING_NOISE = 0.3 / WHITE  # the deviation of rounding to whole levels
# Labels then hold about as much centreline as DRIVE's do, at its scale and noise.
VISIBLE_CLARITY = 1.15
# A viewer follows a vessel through noise, but must find a spot in one place. These are estimates.
VISIBLE_SPOT_CLARITY, VISIBLE_SPOT_LEVELS = 1.5, 3.5
CORE_SHARE = 0.6  # of its radius, within which a spot has about its whole contrast
BEYOND_RIM_SHARE = 0.3  # of its contrast, which is left of a spot whose core the aperture hides


@inline
def blur_px(optics: Optics, u: Real, v: Real, mm_per_px: float) -> float:
    """As the radius of the vessel that a blurred line looks like, at a place in aperture radii."""
    blur = 0.5 * (blur_at(optics.blur, optics.defocus_x, u) + blur_at(optics.blur, optics.defocus_y, v))
    return RADIUS_PER_BLUR * length(blur / mm_per_px, PIXEL_BLUR_PX)


@inline
def masking(noise_levels: float, light: Real, veil: float, apparent_radius: float) -> float:
    """The deviation of all that hides a thing. A viewer averages the sensor's noise over its width."""
    variance = noise_variance(light + veil) / max(apparent_radius, LEAST_AVERAGED_PX)
    return length(noise_levels / WHITE * np.sqrt(variance), length(TISSUE_CLUTTER * light, ROUNDING_NOISE))


@inline
def grid_light(instrument: Instrument, background: Background, column: Real, row: Real) -> tuple[Real, Real]:
    """The green light of the bare fundus at a pixel, and that of the veil."""
    grid, width, step = background
    down = as_i32(min(max(row / step, 0), grid.shape[1] - 1))
    across = as_i32(min(max(column / step, 0), width - 1))
    light, veil = gather(grid, (GREEN, down, across)), gather(grid, (VEIL, down, across))
    return light, veil * instrument.lighting.veil_colour[GREEN]


@inline
def toned_contrast(instrument: Instrument, light: Real, veil: Real, change: float) -> float:
    """What is left of a change in log intensity after the veil and the tone curve, which may clip it."""
    sensor = instrument.sensor
    base = veil + sensor.black / WHITE
    after = tone(light * exp(change) + base, sensor.tone_contrast, sensor.shoulder)
    return abs(after - tone(light + base, sensor.tone_contrast, sensor.shoulder))


@inline
def is_spot_seen(
    instrument: Instrument,
    view: View,
    column: float,
    row: float,
    radii_px: tuple[float, float],
    change: float,
    light: Real,
    veil: Real,
    least_share: float,
) -> bool:
    """`least_share` is a contrast, as a share of the light, that the spot must have besides."""
    u, v = to_aperture(view, column, row)
    blur = blur_px(instrument.optics, u, v, view.mm_per_px)
    across, along = length(radii_px[0], blur), length(radii_px[1], blur)
    core = CORE_SHARE * min(radii_px)
    in_frame = -core <= column < view.width + core and -core <= row < view.height + core
    is_inside = in_frame and length(u, v) < 1 - (blur - core) / view.radius
    left = radii_px[0] / across * radii_px[1] / along * (1.0 if is_inside else BEYOND_RIM_SHARE)
    contrast = toned_contrast(instrument, light, veil, change) * left
    hidden_by = masking(instrument.sensor.noise, light, veil, across)
    return contrast >= max(
        VISIBLE_SPOT_CLARITY * hidden_by, VISIBLE_SPOT_LEVELS / WHITE, least_share * (light + veil)
    )


@kernel
def measure_clarity(instrument: Instrument, view: View, background: Background, nodes: np.ndarray) -> None:
    """Fill in the clarity of each node that has been filled with blood."""
    for first in range(0, len(nodes), LANES):
        node = indices_from(first, len(nodes))
        absorbance = gather(nodes, (node, GREEN_ABSORBANCE))
        if any_lane(absorbance > 0):
            x, y, radius = gather(nodes, (node, X)), gather(nodes, (node, Y)), gather(nodes, (node, RADIUS))
            light, veil = grid_light(instrument, background, x, y)
            u, v = to_aperture(view, x, y)
            apparent_radius = length(radius, blur_px(instrument.optics, u, v, view.mm_per_px))
            contrast = light * absorbance * radius / apparent_radius
            scatter(
                nodes,
                (node, CLARITY),
                contrast / masking(instrument.sensor.noise, light, veil, apparent_radius),
            )
