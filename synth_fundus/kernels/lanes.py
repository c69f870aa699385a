"""`Lanes`: sixteen numbers that a kernel computes with at once, as if they were one.

The compiler's own vectoriser gains little on the short rows of a vessel or a lesion. With lanes, a kernel
takes a row in steps of `LANES`, and passes them to the same small functions that take single numbers.
Every lane gets plain IEEE arithmetic in its own type, so the result is the same on every CPU.

A number that meets lanes takes their type, and stands for sixteen of itself. Comparisons give a mask for
`where`. This file holds the arithmetic, and `lane_access.py` moves lanes to and from arrays.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model, type_callable

LANES = 16
INDEX = ir.IntType(32)
_SINGLE = (types.Number, types.Boolean, types.IntEnumMember)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")

    def unify(self, _: Any, other: Any) -> Any:
        return _common(self, other)

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if _common(self, other) else None


MASK = Lanes(types.boolean)


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _common(*kinds: Any) -> Lanes | None:
    """The type in which these meet. Lanes of two types do not, nor do whole lanes and a fraction."""
    lanes = {kind for kind in kinds if isinstance(kind, Lanes)}
    if len(lanes) != 1 or not all(isinstance(kind, (Lanes, *_SINGLE)) for kind in kinds):
        return None
    common = lanes.pop()
    has_fraction = any(isinstance(kind, types.Float) for kind in kinds)
    return None if has_fraction and not isinstance(common.dtype, types.Float) else common


def constant_indices(indices: Any) -> Any:
    return ir.Constant(ir.VectorType(INDEX, len(indices)), list(indices))


def _spread(context: Any, builder: Any, kind: Any, lanes: Lanes, value: Any) -> Any:
    empty = ir.Constant(context.get_value_type(lanes), None)
    first = builder.insert_element(empty, context.cast(builder, value, kind, lanes.dtype), INDEX(0))
    return builder.shuffle_vector(first, empty, constant_indices([0] * LANES))


for _kind in _SINGLE:
    lower_cast(_kind, Lanes)(_spread)


def _define(function: Any, count: int, emit: Callable[..., Any], result: Lanes | None = None) -> None:
    """Teach numba a function of `count` arguments. `emit` takes the builder, their dtype and their values."""

    def typed(*kinds: Any) -> Any:
        common = _common(*kinds)
        return common and (result or common)(*[common] * count)

    type_callable(function)(lambda _: (lambda a: typed(a)) if count == 1 else (lambda a, b: typed(a, b)))

    @lower_builtin(function, *[Lanes] * count)
    def lower(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, signature.args[0].dtype, *values)


def _instruction(for_floats: str, for_signed: str, for_unsigned: str = "") -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, *values: Any) -> Any:
        for_whole = for_signed if getattr(dtype, "signed", True) else for_unsigned or for_signed
        return getattr(builder, for_floats if isinstance(dtype, types.Float) else for_whole)(*values)

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    emit = _instruction("fcmp_ordered", "icmp_signed", "icmp_unsigned")
    return lambda builder, dtype, a, b: emit(builder, dtype, sign, a, b)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, dtype, a, b: builder.select(_comparison(sign)(builder, dtype, a, b), a, b)


def _builtin(name: str) -> Callable[..., Any]:
    def emit(builder: Any, dtype: Any, value: Any) -> Any:
        kind, full_name = ir.FunctionType(value.type, [value.type]), f"llvm.{name}.v{LANES}f{dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), [value])

    return emit


for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "xor": ("", "xor"),
    "lshift": ("", "shl"),
    "rshift": ("", "ashr", "lshr"),
}.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _define(getattr(operator, _form), 2, _instruction(*_instructions))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), 2, _comparison(_sign), MASK)
_define(min, 2, _choice("<"))
_define(max, 2, _choice(">"))
_define(operator.neg, 1, _instruction("fneg", "neg"))
for _function, _name in ((np.sqrt, "sqrt"), (np.floor, "floor"), (np.rint, "rint"), (abs, "fabs")):
    _define(_function, 1, _builtin(_name))


def converted(builder: Any, value: Any, source: Any, target: Any, vector: Any) -> Any:
    """From one dtype to another, whose LLVM type is `vector`. Fractions are cut off."""
    floats = isinstance(source, types.Float), isinstance(target, types.Float)
    grows, signed = getattr(source, "bitwidth", 1) < target.bitwidth, getattr(source, "signed", False)
    name = {
        (True, True): "fpext" if grows else "fptrunc",
        (True, False): "fptosi",
        (False, True): "sitofp" if signed else "uitofp",
        (False, False): ("sext" if signed else "zext") if grows else "trunc",
    }[floats]
    return value if value.type == vector else getattr(builder, name)(value, vector)


def _conversion(dtype: Any) -> Any:
    @intrinsic
    def convert(_: Any, kind: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if not isinstance(kind, Lanes):
                return context.cast(builder, values[0], kind, dtype)
            return converted(builder, values[0], kind.dtype, dtype, context.get_value_type(Lanes(dtype)))

        return (Lanes(dtype) if isinstance(kind, Lanes) else dtype)(kind), lower

    return convert


# In kernels only, for lanes and single numbers alike.
as_f32, as_f64 = _conversion(types.float32), _conversion(types.float64)
as_i32, as_u32 = _conversion(types.int32), _conversion(types.uint32)


@intrinsic
def count_from(_: Any, first: Any) -> Any:
    """int32 lanes of consecutive numbers."""
    lanes = Lanes(types.int32)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.add(_spread(context, builder, first, lanes, values[0]), constant_indices(range(LANES)))

    return lanes(first), lower


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Two single numbers become lanes of float32, or of int32 if both are whole."""
    is_whole = not any(isinstance(kind, types.Float) for kind in (chosen, otherwise))
    lanes = _common(chosen, otherwise) or Lanes(types.int32 if is_whole else types.float32)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(*values)

    return lanes(MASK, lanes, lanes), lower


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(MASK), lower


@intrinsic
def keep_loops_small(_: Any) -> Any:
    """Tells the compiler not to unroll or vectorise this kernel's loops, which are short and in lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.function.attributes.add("optsize")

    return types.none(), lower
