"""From light to a photograph: veil, aperture, noise, sharpening, tone curve and JPEG."""

import cv2
import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, clamp01, f32, length, lerp
from ..kernels.streams import scramble, subkey, u32
from ..scene import Camera, Framing, Sensor
from .background import VEIL, grid_row
from .view import View, to_aperture

MID_TONE = 0.4  # where the noise setting holds
DARK_NOISE = 0.25  # noise variance in the black, against that in the mid-tone
RED_NOISE = 0.85  # against that of green
_BYTE_SUM_MEAN, _BYTE_SUM_SD = 255.0, 104.5  # of two random bytes


@inline
def _inside_aperture(framing: Framing, u: Real, v: Real) -> Real:
    """Distance inside the aperture's edge, in aperture radii."""
    tab = f32(framing.tab_radius) - length(u - f32(framing.tab_x), v - f32(framing.tab_y))
    return max(f32(1) - length(u, v), tab if framing.tab_radius > 0 else f32(-1))


def label_fov(framing: Framing, view: View, margin: float = 0.0) -> np.ndarray:
    """The aperture, widened by `margin` of its radius."""
    fov = np.empty((view.height, view.width), np.uint8)
    _fill_fov(framing, view, margin, fov)
    return fov


@kernel
def _fill_fov(framing: Framing, view: View, margin: float, fov: np.ndarray) -> None:
    for row in range(view.height):
        label = fov[row]
        for column in range(len(label)):
            u, v = to_aperture(view, column, row)
            label[column] = _inside_aperture(framing, u, v) > f32(-margin)


@inline
def _grains(key: Real, column: int) -> tuple[Real, Real]:
    """Two independent draws, of deviation 1."""
    bits = scramble(u32(key) + u32(column) * u32(0x9E3779B1))
    first = np.int32(bits & u32(255)) + np.int32((bits >> u32(8)) & u32(255))
    second = np.int32((bits >> u32(16)) & u32(255)) + np.int32(bits >> u32(24))
    mean, scale = f32(_BYTE_SUM_MEAN), f32(1 / _BYTE_SUM_SD)
    return (f32(np.int32(first)) - mean) * scale, (f32(np.int32(second)) - mean) * scale


@inline
def _draw_noise(sensor: Sensor, row: int, noise: np.ndarray) -> None:
    """One row for each channel: noise that they share, plus their own."""
    key, other_key = subkey(sensor.key, 2 * row), subkey(sensor.key, 2 * row + 1)
    own = f32(sensor.colour_noise)
    red, green, blue = noise[0], noise[1], noise[2]
    for column in range(len(red)):
        shared, for_red = _grains(key, column)
        for_green, for_blue = _grains(other_key, column)
        red[column] = shared + own * for_red
        green[column] = shared + own * for_green
        blue[column] = shared + own * for_blue


@kernel
def expose(
    camera: Camera, view: View, background: np.ndarray, step: float, planes: np.ndarray, noise: np.ndarray
) -> None:
    """Add veil, aperture and noise in place. `noise` is scratch space: three rows, one pixel too wide."""
    framing, lighting, optics, sensor = camera
    steepness = f32(1 / max(optics.aperture_softness, 1.2 / view.radius))
    streak, black = f32(sensor.streak), f32(sensor.black / 255)
    spread = sensor.noise / 255 / length(1.0, sensor.colour_noise) / length(1.0, sensor.streak)
    for row in range(view.height):
        _draw_noise(sensor, row, noise)
        above, down = grid_row(row, step)
        upper, lower = background[VEIL, above], background[VEIL, above + 1]
        for channel in range(3):
            line, grain, next_grain = (planes[channel, row], noise[channel], noise[channel, 1:])
            veil_colour, deviation = (
                f32(lighting.veil_colour[channel]),
                f32(spread * (RED_NOISE, 1.0, sensor.blue_noise)[channel]),
            )
            shift_u = f32(optics.red_aperture_x if channel == 0 else 0.0)
            shift_v = f32(optics.red_aperture_y if channel == 0 else 0.0)
            for column in range(len(line)):
                u, v = to_aperture(view, column, row)
                opening = clamp01(_inside_aperture(framing, u - shift_u, v - shift_v) * steepness + f32(0.5))
                light = (line[column] + veil_colour * lerp(upper[column], lower[column], down)) * opening
                photons = np.sqrt(f32(DARK_NOISE) + light * f32((1 - DARK_NOISE) / MID_TONE))
                line[column] = (
                    light + black + deviation * photons * (grain[column] + streak * next_grain[column])
                )


@inline
def _tone(light: Real, contrast: Real, shoulder: Real) -> Real:
    over = clamp01((light - shoulder) / (f32(2) * (f32(1) - shoulder)))
    level = clamp01(min(light, shoulder) + (f32(1) - shoulder) * over * (f32(2) - over))
    return level + contrast * level * (f32(1) - level) * (f32(2) * level - f32(0.7))


@kernel
def _sharpen_and_tone(
    sensor: Sensor, reach: int, plane: np.ndarray, padded: np.ndarray, levels: np.ndarray
) -> None:
    height, width = plane.shape
    amount, contrast, shoulder = (f32(sensor.sharpening), f32(sensor.tone_contrast), f32(sensor.shoulder))
    middle, right = padded[reach:], padded[2 * reach :]
    for row in range(height):
        line, upper, lower = (plane[row], plane[max(row - reach, 0)], plane[min(row + reach, height - 1)])
        for column in range(width):
            middle[column] = line[column]
        for column in range(reach):
            padded[column], middle[width + column] = line[0], line[width - 1]
        target = levels[row]
        for column in range(width):
            around = f32(0.25) * (padded[column] + right[column] + upper[column] + lower[column])
            sharp = middle[column] + amount * (middle[column] - around)
            target[column] = np.int32(f32(255) * clamp01(_tone(sharp, contrast, shoulder)) + f32(0.5))


def develop(sensor: Sensor, view: View, planes: np.ndarray) -> np.ndarray:
    """The uint8 RGB photograph."""
    reach = 1 + int(view.radius / 700)
    levels, padded = (np.empty((3, view.height, view.width), np.uint8), np.empty(view.width + 2 * reach, f32))
    for channel in range(3):
        _sharpen_and_tone(sensor, reach, planes[channel], padded, levels[channel])
    if not sensor.jpeg_quality:
        return cv2.merge(list(levels))
    # libjpeg's default transform is in integers, and exact whatever the CPU.
    _, jpeg = cv2.imencode(
        ".jpg", cv2.merge(list(levels[::-1])), [cv2.IMWRITE_JPEG_QUALITY, sensor.jpeg_quality]
    )
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)
