"""What JPEG does to a picture: it halves the colour's resolution, and rounds the waves in each 8×8 block.

This follows libjpeg's defaults, but writes no file, and so takes a fraction of its time.
"""

from functools import cache

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import lane_array, load, load_pixels, pick, store, store_pixels
from ..kernels.lanes import LANES, as_f32, as_i32, count_from, where
from ..kernels.numerics import Real, f32, lerp

BLOCK, MID_GREY, LARGEST_BYTE = 8, 128, 255
LUMA, CHROMA = 0, 1
# The rounding steps at quality 50, for luma and for chroma; ITU-T T.81, tables K.1 and K.2.
STEPS = np.full((2, BLOCK, BLOCK), 99)
STEPS[LUMA] = [
    [16, 11, 10, 16, 24, 40, 51, 61],
    [12, 12, 14, 19, 26, 58, 60, 55],
    [14, 13, 16, 24, 40, 57, 69, 56],
    [14, 17, 22, 29, 51, 87, 80, 62],
    [18, 22, 37, 56, 68, 109, 103, 77],
    [24, 35, 55, 64, 81, 104, 113, 92],
    [49, 64, 78, 87, 103, 121, 120, 101],
    [72, 92, 95, 98, 112, 100, 103, 99],
]
STEPS[CHROMA, :4, :4] = [[17, 18, 24, 47], [18, 21, 26, 66], [24, 26, 56, 99], [47, 66, 99, 99]]
# The shares of the channels in luma, and the channels' change with each unit of chroma; JFIF.
RED_SHARE, GREEN_SHARE, BLUE_SHARE = f32(0.299), f32(0.587), f32(0.114)
RED_PER_CHROMA, BLUE_PER_CHROMA = f32(1.402), f32(1.772)
# cos(kπ/16) / 2, written out because `np.cos` differs between CPUs. The level wave has that of k = 4.
_, C1, C2, C3, C4, C5, C6, C7 = (
    f32(cos / 2)
    for cos in (1, 0.98078528, 0.92387953, 0.83146961, 0.70710678, 0.55557023, 0.38268343, 0.19509032)
)

Eight = tuple[Real, Real, Real, Real, Real, Real, Real, Real]


def compress(image: np.ndarray, quality: int) -> None:
    """In place, on uint8 RGB."""
    height, width = (-(-side // LANES) * LANES for side in image.shape[:2])
    luma = lane_array(height, LANES + width, dtype=np.uint8)
    chroma = lane_array(2, height // 2, LANES + width // 2 + 1, dtype=np.uint8)
    strip, line = lane_array(2 * LANES, width), np.empty(3 * width, np.uint8)
    _compress(image.reshape(len(image), -1), _steps(quality), strip, luma, chroma, line)


@cache
def _steps(quality: int) -> np.ndarray:
    """[luma or chroma, wave across, lane], where a lane is the wave down one of two blocks."""
    percent = 5000 // quality if quality < 50 else 200 - 2 * quality
    return np.tile(np.clip((STEPS * percent + 50) // 100, 1, LARGEST_BYTE).transpose(0, 2, 1), 2).astype(
        f32, "C"
    )


@inline
def _odd_waves(a: Real, b: Real, c: Real, d: Real) -> tuple[Real, Real, Real, Real]:
    """This part of the transform is its own inverse."""
    return (
        C1 * a + C3 * b + C5 * c + C7 * d,
        C3 * a - C7 * b - C1 * c - C5 * d,
        C5 * a - C1 * b + C7 * c + C3 * d,
        C7 * a - C5 * b + C3 * c - C1 * d,
    )


@inline
def _waves(x: Eight) -> Eight:
    """The discrete cosine transform."""
    a, b, c, d = x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]
    odd = _odd_waves(x[0] - x[7], x[1] - x[6], x[2] - x[5], x[3] - x[4])
    second, sixth = C2 * (a - d) + C6 * (b - c), C6 * (a - d) - C2 * (b - c)
    return C4 * ((a + d) + (b + c)), odd[0], second, odd[1], C4 * ((a + d) - (b + c)), odd[2], sixth, odd[3]


@inline
def _values(w: Eight) -> Eight:
    """The inverse of `_waves`."""
    outer, inner = C4 * (w[0] + w[4]), C4 * (w[0] - w[4])
    to_outer, to_inner = C2 * w[2] + C6 * w[6], C6 * w[2] - C2 * w[6]
    a, b, c, d = outer + to_outer, inner + to_inner, inner - to_inner, outer - to_outer
    odd = _odd_waves(w[1], w[3], w[5], w[7])
    return a + odd[0], b + odd[1], c + odd[2], d + odd[3], d - odd[3], c - odd[2], b - odd[1], a - odd[0]


@inline
def _swapped(a: Real, b: Real, bit: int) -> tuple[Real, Real]:
    lane = count_from(0)
    is_low = lane & bit == 0
    return where(is_low, a, pick(b, lane ^ bit)), where(is_low, pick(a, lane ^ bit), b)


@inline
def _transposed(x: Eight) -> Eight:
    """Both of the blocks that lie side by side in the lanes."""
    a, b, c, d, e, f, g, h = x
    (a, b), (c, d), (e, f), (g, h) = (
        _swapped(a, b, 1),
        _swapped(c, d, 1),
        _swapped(e, f, 1),
        _swapped(g, h, 1),
    )
    (a, c), (b, d), (e, g), (f, h) = (
        _swapped(a, c, 2),
        _swapped(b, d, 2),
        _swapped(e, g, 2),
        _swapped(f, h, 2),
    )
    (a, e), (b, f), (c, g), (d, h) = (
        _swapped(a, e, 4),
        _swapped(b, f, 4),
        _swapped(c, g, 4),
        _swapped(d, h, 4),
    )
    return a, b, c, d, e, f, g, h


@inline
def _eight(rows: np.ndarray, column: int) -> Eight:
    def row(number: int) -> Real:
        return load(rows, (number, column))

    return row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)


@inline
def _rounded(w: Eight, steps: Eight) -> Eight:
    def wave(number: int) -> Real:
        return np.rint(w[number] / steps[number]) * steps[number]

    return wave(0), wave(1), wave(2), wave(3), wave(4), wave(5), wave(6), wave(7)


@inline
def _level(value: Real) -> Real:
    return as_i32(min(max(value + f32(0.5), 0), LARGEST_BYTE))


@kernel
def _round_blocks(rows: np.ndarray, width: int, steps: np.ndarray, levels: np.ndarray) -> None:
    """Eight rows, whose values lie about zero. Their levels start at `LANES`, between repeats of the ends."""
    for column in range(0, width, LANES):
        waves = _rounded(_waves(_transposed(_waves(_eight(rows, column)))), _eight(steps, 0))
        values = _values(_transposed(_values(waves)))
        for row in range(BLOCK):
            store(levels, (row, LANES + column), _level(values[row] + MID_GREY))
    for row in range(BLOCK):
        levels[row, LANES - 1], levels[row, LANES + width] = (
            levels[row, LANES],
            levels[row, LANES + width - 1],
        )


@inline
def _luma_and_chroma(pixels: np.ndarray, row: int, column: int) -> tuple[Real, Real, Real]:
    """Past the picture's edges, its last pixels repeat."""
    first = min(column, pixels.shape[1] // 3 - LANES)
    red, green, blue = load_pixels(pixels, (min(row, len(pixels) - 1), 3 * first))
    if first < column:
        lanes = min(count_from(column - first), LANES - 1)
        red, green, blue = pick(red, lanes), pick(green, lanes), pick(blue, lanes)
    luma = RED_SHARE * as_f32(red) + GREEN_SHARE * as_f32(green) + BLUE_SHARE * as_f32(blue)
    return np.rint(luma) - MID_GREY, as_f32(blue) - luma, as_f32(red) - luma


@inline
def _halved(sums: Real, per_chroma: Real) -> Real:
    """From the sums of two rows, to the means of 2×2 pixels, in the first half of the lanes."""
    even = 2 * count_from(0) & LANES - 1
    return np.rint((pick(sums, even) + pick(sums, even + 1)) * (f32(0.25) / per_chroma))


@inline
def _doubled(chroma: np.ndarray, height: int, row: int, column: int) -> Real:
    """Interpolated for the pixels from `column` on."""
    near, at = row // 2, LANES + column // 2 - 1
    far = min(max(near + 2 * (row & 1) - 1, 0), (height - 1) // 2)
    values = lerp(as_f32(load(chroma, (near, at))), as_f32(load(chroma, (far, at))), f32(0.25))
    nearer = 1 + (count_from(0) >> 1)
    farther = nearer + 2 * (count_from(0) & 1) - 1
    return np.rint(lerp(pick(values, nearer), pick(values, farther), f32(0.25))) - MID_GREY


@kernel
def _compress(
    pixels: np.ndarray,
    steps: np.ndarray,
    strip: np.ndarray,
    luma: np.ndarray,
    chroma: np.ndarray,
    line: np.ndarray,
) -> None:
    """`strip` holds sixteen rows of luma and eight of each chroma. `line` is a row of pixels, and more."""
    height, width = len(pixels), pixels.shape[1] // 3
    blues, reds = strip[2 * BLOCK : 3 * BLOCK], strip[3 * BLOCK :]
    for top in range(0, height, 2 * BLOCK):
        for pair in range(BLOCK):
            for column in range(0, width, LANES):
                upper = _luma_and_chroma(pixels, top + 2 * pair, column)
                lower = _luma_and_chroma(pixels, top + 2 * pair + 1, column)
                store(strip, (2 * pair, column), upper[0])
                store(strip, (2 * pair + 1, column), lower[0])
                store(blues, (pair, column // 2), _halved(upper[1] + lower[1], BLUE_PER_CHROMA))
                store(reds, (pair, column // 2), _halved(upper[2] + lower[2], RED_PER_CHROMA))
        _round_blocks(strip, width, steps[LUMA], luma[top:])
        _round_blocks(strip[BLOCK:], width, steps[LUMA], luma[top + BLOCK :])
        _round_blocks(blues, (width + 1) // 2, steps[CHROMA], chroma[0, top // 2 :])
        _round_blocks(reds, (width + 1) // 2, steps[CHROMA], chroma[1, top // 2 :])
    for row in range(height):
        for column in range(0, width, LANES):
            grey = as_f32(load(luma, (row, LANES + column)))
            blue = BLUE_PER_CHROMA * _doubled(chroma[0], height, row, column)
            red = RED_PER_CHROMA * _doubled(chroma[1], height, row, column)
            green = RED_SHARE / GREEN_SHARE * red + BLUE_SHARE / GREEN_SHARE * blue
            store_pixels(line, 3 * column, (_level(grey + red), _level(grey - green), _level(grey + blue)))
        for byte in range(3 * width):
            pixels[row, byte] = line[byte]
