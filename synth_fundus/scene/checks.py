"""Checks the parts of an eye or a camera against the limits in their annotations, before any kernel runs."""

import math
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from ..settings.checks import MAX_INTEGER, SettingError, check_integer, is_number_within, refusal

Part = TypeVar("Part", bound=tuple)

MAX_KEY = 2**31 - 1
Key = Annotated[int, 0, MAX_KEY]  # seeds the textures of its owner
Share = Annotated[float, 0, 1]
Signed = Annotated[float, -1, 1]


def checked(name: str, part: Any, kind: type[Part]) -> Part:
    """The named tuple with each value in its annotated type, for which the kernels are compiled."""
    if type(part) is not kind:
        raise SettingError(f"{name} must be a {kind.__name__}, not a {type(part).__name__}")
    return kind(
        *[
            value
            if type(value) is wanted and wanted in (float, int) and low <= value <= high
            else _value(name, value, field, wanted, low, high)
            for value, (field, wanted, low, high) in zip(part, _rules(kind), strict=True)
        ]
    )


def check_number(name: str, value: Any, low: float, high: float) -> float:
    if getattr(value, "ndim", None) == 0:  # one element of an array or a tensor
        value = value.item()
    if not is_number_within(value, low, high):
        raise refusal(name, f"a number from {low:g} to {high:g}", value)
    return float(value)


def check_column(name: str, values: np.ndarray, low: float, high: float) -> None:
    """`name` has {} for the row."""
    if len(values) and not low <= values.min() <= values.max() <= high:
        row = int(np.argwhere(~((values >= low) & (values <= high)))[0, 0])
        raise refusal(name.format(row), f"from {low:g} to {high:g}", values[row].tolist())


@cache
def _rules(kind: type) -> list[tuple[Any, ...]]:
    hints = get_type_hints(kind, include_extras=True)
    limited = {name: get_args(hint) for name, hint in hints.items() if get_origin(hint) is Annotated}
    return [(name, *limited.get(name, (hint, -math.inf, math.inf))) for name, hint in hints.items()]


def _value(owner: str, value: Any, field: str, kind: Any, low: float, high: float) -> Any:
    name = f"{owner}.{field}"
    if kind is float:
        return check_number(name, value, low, high)
    if kind is int:
        return check_integer(name, value, int(max(low, -MAX_INTEGER)), int(min(high, MAX_INTEGER)))
    if get_origin(kind) is not tuple:
        return checked(name, value, kind)
    if not isinstance(value, tuple | list | np.ndarray) or len(value) != len(get_args(kind)):
        raise refusal(name, f"{len(get_args(kind))} numbers", value)
    return tuple(check_number(name, each, low, high) for each in value)
