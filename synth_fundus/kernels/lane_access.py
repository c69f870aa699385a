"""Moves `Lanes` to and from arrays, and numbers from lane to lane.

An index is a number or a tuple, and names the first of `LANES` elements along the last axis. They must all
exist, so arrays are made by `lane_array`, whose rows have room to spare. `NUMBA_BOUNDSCHECK` checks that.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiled import inline
from .lanes import INDEX, LANES, Lanes, constant_indices, converted, count_from

CACHE_LINE_BYTES = 64


def lane_array(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeros, in rows that are long enough for lanes to start at any of the `shape[-1]` elements."""
    # Rows of an odd number of cache lines do not compete for the same places in the cache.
    shape = (*shape[:-1], ((shape[-1] + 2 * LANES - 1) // LANES | 1) * LANES)
    memory = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.__array_interface__["data"][0] % CACHE_LINE_BYTES)


def _lanes_of(array: Any) -> Lanes:
    """Narrow integers are computed with as int32."""
    return Lanes(array.dtype if getattr(array.dtype, "bitwidth", 1) >= 32 else types.int32)


def _indices(context: Any, builder: Any, kind: Any, index: Any) -> list[Any]:
    is_tuple = isinstance(kind, types.BaseTuple)
    parts = zip(cgutils.unpack_tuple(builder, index), kind, strict=True) if is_tuple else [(index, kind)]
    return [
        value if isinstance(part, Lanes) else context.cast(builder, value, part, types.intp)
        for value, part in parts
    ]


def _element(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    array = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(
        context, builder, kind, array, indices, boundscheck=context.enable_boundscheck
    )


def _run(context: Any, builder: Any, signature: Any, values: Any, count: int = LANES) -> tuple[Any, Any]:
    """A pointer to `count` elements, and their LLVM type."""
    kind = signature.args[0]
    if kind.layout != "C":
        raise TypeError("lanes need a contiguous array")
    *outer, first = _indices(context, builder, signature.args[1], values[1])
    _element(context, builder, kind, values[0], [*outer, builder.add(first, first.type(count - 1))])
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    start = _element(context, builder, kind, values[0], [*outer, first])
    return builder.bitcast(start, vector.as_pointer()), vector


def _stored_dtype(array: Any) -> Any:
    return types.uint8 if array.dtype == types.boolean else array.dtype


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    lanes = _lanes_of(array)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = builder.load(_run(context, builder, signature, values)[0], align=1)
        return converted(builder, stored, _stored_dtype(array), lanes.dtype, context.get_value_type(lanes))

    return lanes(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The value is converted to the array's type, and must fit in it."""
    lanes = value if isinstance(value, Lanes) else _lanes_of(array)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _run(context, builder, signature, values)
        builder.store(converted(builder, values[2], lanes.dtype, _stored_dtype(array), vector), pointer, 1)

    return types.none(array, index, lanes), lower


@intrinsic
def load_pixels(_: Any, array: Any, index: Any) -> Any:
    """The three channels of `LANES` pixels, from bytes in which they take turns."""
    lanes = _lanes_of(array)
    channels = types.UniTuple(lanes, 3)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        run = builder.load(_run(context, builder, signature, values, 3 * LANES)[0], align=1)
        vector = context.get_value_type(lanes)
        turns = [constant_indices(range(channel, 3 * LANES, 3)) for channel in range(3)]
        parts = [builder.zext(builder.shuffle_vector(run, run, turn), vector) for turn in turns]
        return context.make_tuple(builder, channels, parts)

    return channels(array, index), lower


@intrinsic
def store_pixels(_: Any, array: Any, index: Any, channels: Any) -> Any:
    """The reverse of `load_pixels`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        as_bytes = ir.VectorType(ir.IntType(8), LANES)
        red, green, blue = (
            builder.trunc(each, as_bytes) for each in cgutils.unpack_tuple(builder, values[2])
        )
        both = constant_indices(range(2 * LANES))
        halves = builder.shuffle_vector(red, green, both), builder.shuffle_vector(blue, blue, both)
        turns = constant_indices([pixel + LANES * channel for pixel in range(LANES) for channel in range(3)])
        pointer = _run(context, builder, signature, values, 3 * LANES)[0]
        builder.store(builder.shuffle_vector(*halves, turns), pointer, 1)

    return types.none(array, index, channels), lower


def _each_element(context: Any, builder: Any, signature: Any, values: Any) -> Iterator[tuple[Any, Any]]:
    """A loop in the kernel, which yields its lane and a pointer to that lane's element."""
    indices = _indices(context, builder, signature.args[1], values[1])
    with cgutils.for_range(builder, INDEX(LANES), intp=INDEX) as loop:
        own = [
            builder.sext(builder.extract_element(each, loop.index), cgutils.intp_t)
            if isinstance(each.type, ir.VectorType)
            else each
            for each in indices
        ]
        yield loop.index, _element(context, builder, signature.args[0], values[0], own)


@intrinsic
def gather(_: Any, array: Any, index: Any) -> Any:
    """An element for each lane, where the index holds int32 lanes. The array needs no room to spare."""
    lanes = _lanes_of(array)
    if not any(isinstance(part, Lanes) for part in getattr(index, "types", [index])):  # a single element
        return array.dtype(array, index), lambda context, builder, signature, values: builder.load(
            _element(context, builder, array, values[0], _indices(context, builder, index, values[1]))
        )

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(lanes), zfill=True)
        for lane, pointer in _each_element(context, builder, signature, values):
            value = context.cast(builder, builder.load(pointer), _stored_dtype(array), lanes.dtype)
            builder.store(builder.insert_element(builder.load(result), value, lane), result)
        return builder.load(result)

    return lanes(array, index), lower


@intrinsic
def scatter(_: Any, array: Any, index: Any, value: Any) -> Any:
    """The reverse of `gather`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(context.get_data_type(array.dtype), LANES)
        stored = converted(builder, values[2], value.dtype, _stored_dtype(array), vector)
        for lane, pointer in _each_element(context, builder, signature, values):
            builder.store(builder.extract_element(stored, lane), pointer)

    return types.none(array, index, value), lower


@inline
def indices_from(first: int, count: int) -> Any:
    """For `gather` and `scatter`, on an axis of this length. Past its end, the last index repeats."""
    return min(count_from(first), count - 1)


@intrinsic
def pick(_: Any, source: Any, indices: Any) -> Any:
    """For each lane, the lane of `source` that `indices` names, from 0 to `LANES` - 1."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = values[0]
        for lane in map(INDEX, range(LANES)):
            value = builder.extract_element(values[0], builder.extract_element(values[1], lane))
            result = builder.insert_element(result, value, lane)
        return result

    return source(source, indices), lower


@intrinsic
def in_lane(_: Any, source: Any, lane: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return source.dtype(source, types.int32), lower


@inline
def least_of(lanes: Any) -> Any:
    for bit in (8, 4, 2, 1):
        lanes = min(lanes, pick(lanes, count_from(0) ^ bit))
    return in_lane(lanes, 0)
