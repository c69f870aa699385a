"""Random numbers from integer hashes: the same on every machine and with every NumPy."""

import hashlib
import itertools
import struct
from collections.abc import Iterator

import numpy as np

from .compiled import inline, kernel
from .lanes import as_f32, as_i32, as_u32
from .numerics import Real, f32, lerp

u32 = np.uint32
GOLDEN_STRIDE = 0x9E3779B1  # 2³² over the golden ratio: spreads consecutive numbers before they are hashed
_WORDS = struct.Struct("<8Q")
_PER_53_BITS = 1 / (1 << 53)


def _words(name: str) -> Iterator[int]:
    for block in itertools.count():
        yield from _WORDS.unpack(hashlib.blake2b(f"{name}#{block}".encode()).digest())[::-1]


class Stream:
    """The draws of one stage of one sample. Streams with different names are independent."""

    def __init__(self, name: object, *more: object) -> None:
        self._name = "/".join(map(str, (name, *more))) if more else str(name)
        self._word = _words(self._name).__next__

    def branch(self, stage: str) -> "Stream":
        return Stream(f"{self._name}/{stage}")

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * ((self._word() >> 11) * _PER_53_BITS)

    def play(self, most: float) -> float:
        """Up to this much either way."""
        return self.uniform(-most, most)

    def often_zero(self, low: float, high: float) -> float:
        """Uniform, but zero where that would be negative: the further `low` is below zero, the more often."""
        return max(0.0, self.uniform(low, high))

    def uniforms(self, count: int, low: float = 0.0, high: float = 1.0) -> np.ndarray:
        """With a larger count, the first values and all later draws stay the same."""
        values = np.empty(count)
        _fill_uniform(self.key(), float(low), float(high), values)
        return values

    def keys(self, count: int) -> np.ndarray:
        """As floats, which hold them exactly."""
        return np.floor(self.uniforms(count) * (1 << 31))

    def normal(self, mean: float, sd: float) -> float:
        """Bell-shaped, and never more than three deviations out."""
        return mean + sd * (self.uniform(-1, 1) + self.uniform(-1, 1) + self.uniform(-1, 1))

    def chance(self, probability: float) -> bool:
        return self.uniform() < probability

    def below(self, limit: int) -> int:
        return self._word() % limit

    def key(self) -> int:
        """A seed for the hashes below."""
        return self._word() >> 33


@inline
def scramble(x: Real) -> Real:
    """A 32-bit integer hash (Wellons's lowbias32). The casts keep numba from widening to 64 bits."""
    x = as_u32(x)
    x = as_u32(as_u32(x ^ (x >> u32(16))) * u32(0x7FEB352D))
    x = as_u32(as_u32(x ^ (x >> u32(15))) * u32(0x846CA68B))
    return as_u32(x ^ (x >> u32(16)))


@inline
def _hash(key: Real, number: Real) -> Real:
    return scramble(scramble(key) + as_u32(number) * u32(GOLDEN_STRIDE))


@inline
def subkey(key: Real, number: Real) -> Real:
    return np.int64(_hash(key, number))


@inline
def _signed(bits: Real) -> Real:
    return as_f32(as_i32(bits)) * f32(1 / (1 << 31))


@inline
def jitter(key: Real, number: Real) -> Real:
    """Draw `number` of `key`: uniform in [-1, 1]."""
    return _signed(_hash(key, number))


@kernel
def _fill_uniform(key: int, low: float, high: float, values: np.ndarray) -> None:
    for number in range(len(values)):
        values[number] = low + (high - low) * (subkey(key, number) / (1 << 32))


def jitters(keys: np.ndarray, count: int) -> np.ndarray:
    """[draw, key]: the first `count` draws of each key."""
    values = np.empty((count, len(keys)))
    _fill_jitters(keys.astype(np.int64), values)
    return values


@kernel
def _fill_jitters(keys: np.ndarray, values: np.ndarray) -> None:
    for number in range(len(values)):
        for place in range(len(keys)):
            values[number, place] = jitter(keys[place], number)


@inline
def cell_corners(key: Real, left: Real, top: Real) -> tuple[Real, Real, Real, Real]:
    """A number for each corner of a lattice cell, in reading order; neighbouring cells agree on them."""
    across, down = u32(GOLDEN_STRIDE), u32(0x85EBCA77)
    corner = as_u32(as_u32(as_i32(left)) * across + as_u32(as_i32(top)) * down + scramble(key))
    return corner, corner + across, corner + down, corner + down + across


@inline
def _lattice(corner: Real) -> Real:
    corner = as_u32(corner)
    return _signed(as_u32(as_u32(corner ^ (corner >> u32(15))) * u32(0x2C1B3C6D)) * as_u32(corner | u32(1)))


@inline
def noise(key: Real, x: Real, y: Real) -> Real:
    """Smooth noise in [-1, 1] (deviation 0.43) whose features are one unit across."""
    x, y = as_f32(x), as_f32(y)
    left, top = np.floor(x), np.floor(y)
    s, t = x - left, y - top
    s, t = s * s * (f32(3) - f32(2) * s), t * t * (f32(3) - f32(2) * t)
    top_left, top_right, bottom_left, bottom_right = cell_corners(key, left, top)
    upper = lerp(_lattice(top_left), _lattice(top_right), s)
    lower = lerp(_lattice(bottom_left), _lattice(bottom_right), s)
    return lerp(upper, lower, t)


@inline
def turned_noise(key: Real, lattice: tuple[Real, Real], x: Real, y: Real) -> Real:
    """On a lattice that lies askew. It is given as its features for each unit along x and along y."""
    along, across = lattice
    return noise(key, along * x + across * y, along * y - across * x)
