import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_fundus.kernels.lane_access import (
    gather,
    indices_from,
    lane_array,
    least_of,
    load,
    load_pixels,
    scatter,
    store,
    store_pixels,
)
from synth_fundus.kernels.lanes import LANES, any_lane, as_i32, where
from synth_fundus.kernels.numerics import bump, exp, f32, length, smoothstep
from synth_fundus.kernels.streams import jitter, noise

checked = numba.njit(boundscheck=True)


@numba.njit
def physics(x, y):
    return exp(noise(7, x, y)) * smoothstep(-x) + bump(length(x, y)) / (f32(2) + jitter(3, as_i32(y)))


@checked
def in_lanes(xy, count, result):
    for first in range(0, count, LANES):
        store(result, first, physics(load(xy, (0, first)), load(xy, (1, first))))


@checked
def reverse_large_values(values, result):
    for first in range(0, len(values), LANES):
        index = indices_from(first, len(values))
        value = gather(values, index)
        if any_lane(value > 100):
            scatter(result, len(values) - 1 - index, where(value > 100, value, 0))
    return least_of(gather(values, indices_from(0, len(values))))


@checked
def rotate_channels(pixels, column):
    red, green, blue = load_pixels(pixels, 3 * column)
    store_pixels(pixels, 3 * column, (green, blue, red))


@pytest.mark.parametrize("count", [1, 16, 17, 100])
def test_each_lane_gets_the_bits_of_a_single_number(count):
    xy, result = lane_array(2, count), lane_array(count)
    xy[:, :count] = np.random.default_rng(count).uniform(-3, 3, (2, count))
    in_lanes(xy, count, result)
    assert result[:count].tolist() == [physics(x, y) for x, y in xy.T[:count]]


@given(st.lists(st.integers(0, 255), min_size=1, max_size=40))
def test_gathering_needs_no_room_to_spare(values):
    values = np.array(values, np.uint8)
    result = np.zeros_like(values)
    assert reverse_large_values(values, result) == values[:LANES].min()
    np.testing.assert_array_equal(result[::-1], values * (values > 100))


def test_pixels_keep_their_channels_apart_and_their_bounds_are_checked():
    pixels = np.arange(3 * 20, dtype=np.uint8)
    expected = pixels.reshape(-1, 3).copy()
    expected[4:] = np.roll(expected[4:], -1, axis=1)
    rotate_channels(pixels, 4)
    np.testing.assert_array_equal(pixels, expected.ravel())
    with pytest.raises(IndexError):
        rotate_channels(pixels, 5)


@given(st.integers(1, 5000))
def test_lanes_can_start_at_any_element_of_a_lane_array(width):
    array = lane_array(2, width)
    assert array.shape[1] >= width + LANES
    assert not array.any()
