"""From light to a photograph: veil, aperture, noise, sharpening, tone curve and JPEG."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import lane_array, load, store, store_pixels
from ..kernels.lanes import LANES, any_lane, as_f32, as_i32, as_u32, count_from, keep_loops_small
from ..kernels.numerics import Real, clamp01, f32, length
from ..kernels.streams import GOLDEN_STRIDE, scramble, subkey, u32
from ..scene.camera import Lighting, Sensor
from ..scene.colour import BLUE, CHANNELS, GREEN, RED
from .background import VEIL, Background, Between, between_grid_rows, read, room_for_rows
from .jpeg import compress
from .outlines import inside_aperture
from .staging import Instrument
from .view import View, to_aperture

WHITE = 255  # the level of full light
# The noise and the tone curve are fitted to the tuning images.
MID_TONE = 0.4  # where the noise setting holds
DARK_NOISE = 0.25  # noise variance in the black, against that in the mid-tone
SHOT_NOISE = (1 - DARK_NOISE) / MID_TONE  # what full light adds to that
RED_NOISE = 0.85  # against that of green
TONE_PIVOT = 0.35  # the level that the S-bend leaves as it is
SHARPEST_APERTURE_PX = 1.2
SHARPENING_RADIUS_PX = (
    700  # the unsharp mask reaches a pixel further for each so many of the aperture's radius
)
_BYTE_SUM_MEAN, _BYTE_SUM_SD = 255.0, 104.5  # of two random bytes


class _Scratch(NamedTuple):
    room: np.ndarray
    noise: np.ndarray
    ring: np.ndarray  # exposed rows wait here until the sharpening has passed them


@inline
def noise_variance(light: Real) -> Real:
    """Against that in the mid-tone: the sensor's own noise, and that of counting photons."""
    return f32(DARK_NOISE) + light * f32(SHOT_NOISE)


@inline
def _grains(key: Real, columns: Real) -> tuple[Real, Real]:
    """Two independent draws, of deviation 1."""
    bits = scramble(u32(key) + as_u32(columns) * u32(GOLDEN_STRIDE))
    sums = as_i32((bits & 0xFF00FF) + (bits >> 8 & 0xFF00FF))  # two of them, side by side
    mean, scale = f32(_BYTE_SUM_MEAN), f32(1 / _BYTE_SUM_SD)
    return (as_f32(sums & 0xFFFF) - mean) * scale, (as_f32(sums >> 16) - mean) * scale


@inline
def _draw_noise(sensor: Sensor, row: int, width: int, noise: np.ndarray) -> None:
    """One row for each channel: noise that they share, plus their own."""
    key, other_key = subkey(sensor.key, 2 * row), subkey(sensor.key, 2 * row + 1)
    own = f32(sensor.colour_noise)
    for column in range(0, width + 1, LANES):  # the last pixel too has a next one to streak with
        shared, for_red = _grains(key, count_from(column))
        for_green, for_blue = _grains(other_key, count_from(column))
        store(noise, (RED, column), shared + own * for_red)
        store(noise, (GREEN, column), shared + own * for_green)
        store(noise, (BLUE, column), shared + own * for_blue)


@inline
def _openings(instrument: Instrument, view: View, row: int, column: int) -> tuple[Real, Real]:
    """The share of red light that passes the aperture, and of the other two."""
    framing, optics = instrument.framing, instrument.optics
    softness = max(optics.aperture_softness, SHARPEST_APERTURE_PX / view.radius)
    wholly_open = 1 - softness - abs(optics.red_aperture_x) - abs(optics.red_aperture_y)
    u, v = to_aperture(view, count_from(column), row)
    red = others = f32(1)
    if any_lane(u * u + v * v > wholly_open * abs(wholly_open)):
        red_u, red_v = u - f32(optics.red_aperture_x), v - f32(optics.red_aperture_y)
        red = clamp01(inside_aperture(framing, red_u, red_v) * f32(1 / softness) + f32(0.5))
        others = clamp01(inside_aperture(framing, u, v) * f32(1 / softness) + f32(0.5))
    return red, others


@inline
def _veiled(lighting: Lighting, channel: int, light: Real, veil: Real) -> Real:
    thickest = f32(lighting.haze * (1 + abs(lighting.rim_haze)))  # a veil beyond this is glare or flare
    colour = f32(lighting.veil_colour[channel])
    return (
        light + colour * veil + (f32(lighting.glare_colour[channel]) - colour) * max(veil - thickest, f32(0))
    )


@inline
def _with_noise(sensor: Sensor, channel: int, light: Real, noise: np.ndarray, column: int) -> Real:
    spread = sensor.noise / WHITE / length(1.0, sensor.colour_noise) / length(1.0, sensor.streak)
    deviation = f32(spread * (RED_NOISE, 1.0, sensor.blue_noise)[channel]) * np.sqrt(noise_variance(light))
    grain = load(noise, (channel, column)) + f32(sensor.streak) * load(noise, (channel, column + 1))
    return light + f32(sensor.black / WHITE) + deviation * grain


@inline
def _expose(
    instrument: Instrument,
    view: View,
    veils: Between,
    lit: np.ndarray,
    planes: np.ndarray,
    row: int,
    noise: np.ndarray,
    exposed: np.ndarray,
) -> None:
    """One row, with veil, aperture and noise. It starts at `LANES`, between repeats of its end pixels."""
    lighting, sensor, left, right = instrument.lighting, instrument.sensor, lit[0], lit[1]
    _draw_noise(sensor, row, view.width, noise)
    for column in range(0, view.width, LANES):
        red = green = blue = f32(0)
        if left <= column < right:
            veil = read(veils, VEIL, column)
            red_opening, opening = _openings(instrument, view, row, column)
            red = _veiled(lighting, RED, load(planes, (RED, row, column)), veil) * red_opening
            green = _veiled(lighting, GREEN, load(planes, (GREEN, row, column)), veil) * opening
            blue = _veiled(lighting, BLUE, load(planes, (BLUE, row, column)), veil) * opening
        store(exposed, (RED, LANES + column), _with_noise(sensor, RED, red, noise, column))
        store(exposed, (GREEN, LANES + column), _with_noise(sensor, GREEN, green, noise, column))
        store(exposed, (BLUE, LANES + column), _with_noise(sensor, BLUE, blue, noise, column))
    for channel in range(len(CHANNELS)):
        store(exposed, (channel, 0), exposed[channel, LANES])
        store(exposed, (channel, LANES + view.width), exposed[channel, LANES + view.width - 1])


@inline
def tone(light: Real, contrast: Real, shoulder: Real) -> Real:
    """Highlights roll off along a parabola that starts at the shoulder; then comes an S-bend."""
    over = clamp01((light - shoulder) / (f32(2) * (f32(1) - shoulder)))
    level = clamp01(min(light, shoulder) + (f32(1) - shoulder) * over * (f32(2) - over))
    return level + contrast * level * (f32(1) - level) * (f32(2) * level - f32(2 * TONE_PIVOT))


@inline
def _level(sensor: Sensor, reach: int, rows: tuple[np.ndarray, ...], channel: int, column: int) -> Real:
    """Sharpened against the pixels `reach` to either side, and the upper and lower of the three `rows`."""
    upper, line, lower = rows
    at = channel, LANES + column
    around = load(line, (channel, at[1] - reach)) + load(line, (channel, at[1] + reach))
    middle, around = load(line, at), f32(0.25) * (around + load(upper, at) + load(lower, at))
    sharp = middle + f32(sensor.sharpening) * (middle - around)
    return as_i32(
        f32(WHITE) * clamp01(tone(sharp, f32(sensor.tone_contrast), f32(sensor.shoulder))) + f32(0.5)
    )


@kernel
def _develop(
    instrument: Instrument,
    view: View,
    background: Background,
    spans: np.ndarray,
    planes: np.ndarray,
    scratch: _Scratch,
    pixels: np.ndarray,
) -> None:
    keep_loops_small()
    room, noise, ring = scratch
    sensor, reach, last = instrument.sensor, len(ring) // 2, view.height - 1
    for row in range(-reach, view.height):
        ahead = row + reach
        if ahead <= last:
            veils = between_grid_rows(background, range(VEIL, VEIL + 1), ahead, view.width, room)
            _expose(instrument, view, veils, spans[ahead], planes, ahead, noise, ring[ahead % len(ring)])
        rows = (
            ring[max(row - reach, 0) % len(ring)],
            ring[row % len(ring)],
            ring[min(ahead, last) % len(ring)],
        )
        for start in range(0, view.width if row >= 0 else 0, LANES):
            column = min(start, view.width - LANES)  # the image has no room to spare
            red, green = _level(sensor, reach, rows, RED, column), _level(sensor, reach, rows, GREEN, column)
            store_pixels(pixels, (row, 3 * column), (red, green, _level(sensor, reach, rows, BLUE, column)))


def develop(
    instrument: Instrument, view: View, background: Background, spans: np.ndarray, planes: np.ndarray
) -> np.ndarray:
    """The uint8 RGB photograph of the light in the planes, within the `lit_spans`."""
    reach = 1 + int(view.radius / SHARPENING_RADIUS_PX)
    image = np.empty((view.height, view.width, len(CHANNELS)), np.uint8)
    noise = lane_array(len(CHANNELS), view.width + 1)
    ring = lane_array(2 * reach + 1, len(CHANNELS), LANES + view.width + 1)
    _develop(
        instrument,
        view,
        background,
        spans,
        planes,
        _Scratch(room_for_rows(view.width), noise, ring),
        image.reshape(view.height, -1),
    )
    if instrument.sensor.jpeg_quality:
        compress(image, instrument.sensor.jpeg_quality)
    return image
