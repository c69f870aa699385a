"""From light to a photograph: veil, aperture, noise, sharpening, tone curve and JPEG."""

import cv2
import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, clamp01, f32, length, lerp
from ..kernels.streams import GOLDEN_STRIDE, scramble, subkey, u32
from ..scene.camera import Sensor
from ..scene.colour import BLUE, CHANNELS, GREEN, RED
from .background import VEIL, Background, grid_row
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


@inline
def noise_variance(light: Real) -> Real:
    """Against that in the mid-tone: the sensor's own noise, and that of counting photons."""
    return f32(DARK_NOISE) + light * f32(SHOT_NOISE)


@inline
def _grains(key: Real, column: int) -> tuple[Real, Real]:
    """Two independent draws, of deviation 1."""
    bits = scramble(u32(key) + u32(column) * u32(GOLDEN_STRIDE))
    first = np.int32(bits & u32(255)) + np.int32((bits >> u32(8)) & u32(255))
    second = np.int32((bits >> u32(16)) & u32(255)) + np.int32(bits >> u32(24))
    mean, scale = f32(_BYTE_SUM_MEAN), f32(1 / _BYTE_SUM_SD)
    return (f32(np.int32(first)) - mean) * scale, (f32(np.int32(second)) - mean) * scale


@inline
def _draw_noise(sensor: Sensor, row: int, noise: np.ndarray) -> None:
    """One row for each channel: noise that they share, plus their own."""
    key, other_key = subkey(sensor.key, 2 * row), subkey(sensor.key, 2 * row + 1)
    own = f32(sensor.colour_noise)
    red, green, blue = noise[RED], noise[GREEN], noise[BLUE]
    for column in range(len(red)):
        shared, for_red = _grains(key, column)
        for_green, for_blue = _grains(other_key, column)
        red[column] = shared + own * for_red
        green[column] = shared + own * for_green
        blue[column] = shared + own * for_blue


def expose(instrument: Instrument, view: View, wide: Background, planes: np.ndarray) -> None:
    """Add veil, aperture and noise in place."""
    noise = np.empty((len(CHANNELS), view.width + 1), f32)  # the last pixel too has a next one to streak with
    _expose(instrument, view, wide, planes, noise)


@kernel
def _expose(
    instrument: Instrument, view: View, wide: Background, planes: np.ndarray, noise: np.ndarray
) -> None:
    framing, lighting, optics, sensor = instrument
    steepness = f32(1 / max(optics.aperture_softness, SHARPEST_APERTURE_PX / view.radius))
    streak, black = f32(sensor.streak), f32(sensor.black / WHITE)
    spread = sensor.noise / WHITE / length(1.0, sensor.colour_noise) / length(1.0, sensor.streak)
    thickest = f32(lighting.haze * (1 + abs(lighting.rim_haze)))  # a veil beyond this is glare or flare
    for row in range(view.height):
        _draw_noise(sensor, row, noise)
        above, down = grid_row(row, wide.step)
        upper, lower = wide.planes[VEIL, above], wide.planes[VEIL, above + 1]
        for channel in range(len(CHANNELS)):
            line, grain, next_grain = (planes[channel, row], noise[channel], noise[channel, 1:])
            veil_colour, deviation = (
                f32(lighting.veil_colour[channel]),
                f32(spread * (RED_NOISE, 1.0, sensor.blue_noise)[channel]),
            )
            glare_cast = f32(lighting.glare_colour[channel]) - veil_colour
            shift_u = f32(optics.red_aperture_x if channel == RED else 0.0)
            shift_v = f32(optics.red_aperture_y if channel == RED else 0.0)
            for column in range(len(line)):
                u, v = to_aperture(view, column, row)
                opening = clamp01(inside_aperture(framing, u - shift_u, v - shift_v) * steepness + f32(0.5))
                veil = lerp(upper[column], lower[column], down)
                light = (
                    line[column] + veil_colour * veil + glare_cast * max(veil - thickest, f32(0))
                ) * opening
                photons = np.sqrt(noise_variance(light))
                line[column] = (
                    light + black + deviation * photons * (grain[column] + streak * next_grain[column])
                )


@inline
def tone(light: Real, contrast: Real, shoulder: Real) -> Real:
    """Highlights roll off along a parabola that starts at the shoulder; then comes an S-bend."""
    over = clamp01((light - shoulder) / (f32(2) * (f32(1) - shoulder)))
    level = clamp01(min(light, shoulder) + (f32(1) - shoulder) * over * (f32(2) - over))
    return level + contrast * level * (f32(1) - level) * (f32(2) * level - f32(2 * TONE_PIVOT))


@inline
def _sharpen_and_tone(
    sensor: Sensor, reach: int, plane: np.ndarray, row: int, padded: np.ndarray, levels: np.ndarray
) -> None:
    height, width = plane.shape
    amount, contrast, shoulder = f32(sensor.sharpening), f32(sensor.tone_contrast), f32(sensor.shoulder)
    middle, right = padded[reach:], padded[2 * reach :]
    line, upper, lower = plane[row], plane[max(row - reach, 0)], plane[min(row + reach, height - 1)]
    for column in range(width):
        middle[column] = line[column]
    for column in range(reach):
        padded[column], middle[width + column] = line[0], line[width - 1]
    for column in range(width):
        around = f32(0.25) * (padded[column] + right[column] + upper[column] + lower[column])
        sharp = middle[column] + amount * (middle[column] - around)
        levels[column] = np.int32(f32(WHITE) * clamp01(tone(sharp, contrast, shoulder)) + f32(0.5))


@kernel
def _develop(
    sensor: Sensor,
    reach: int,
    planes: np.ndarray,
    order: tuple[int, int, int],
    padded: np.ndarray,
    levels: np.ndarray,
    pixels: np.ndarray,
) -> None:
    """Each row of `pixels` gets the channels of one pixel after another, in this order."""
    first, second, third = levels[order[0]], levels[order[1]], levels[order[2]]
    for row in range(len(pixels)):
        for channel in range(len(CHANNELS)):
            _sharpen_and_tone(sensor, reach, planes[channel], row, padded, levels[channel])
        target = pixels[row]
        for column in range(len(first)):
            target[3 * column] = first[column]
            target[3 * column + 1] = second[column]
            target[3 * column + 2] = third[column]


def develop(sensor: Sensor, view: View, planes: np.ndarray) -> np.ndarray:
    """The uint8 RGB photograph."""
    reach = 1 + int(view.radius / SHARPENING_RADIUS_PX)
    image = np.empty((view.height, view.width, len(CHANNELS)), np.uint8)
    padded, levels = np.empty(view.width + 2 * reach, f32), np.empty((len(CHANNELS), view.width), np.uint8)
    order = CHANNELS[::-1] if sensor.jpeg_quality else CHANNELS  # OpenCV encodes blue first
    _develop(sensor, reach, planes, order, padded, levels, image.reshape(view.height, -1))
    if not sensor.jpeg_quality:
        return image
    # libjpeg's default transform is in integers, and exact whatever the CPU.
    _, jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, sensor.jpeg_quality])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)
