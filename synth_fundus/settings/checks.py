"""Checks of arguments, and the one-line error that they raise."""

import difflib
import operator
import reprlib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

MAX_INTEGER = 2**63 - 1
_NUMBERS: Any = (float, int, np.floating, np.integer)


class SettingError(ValueError):
    """A `ValueError` for an argument that cannot be used. Its one line names the fault and the remedy."""


def refusal(name: str, wanted: str, value: object) -> SettingError:
    return SettingError(f"{name} must be {wanted}, not {' '.join(reprlib.repr(value).split())}")


def check_names(given: Mapping[str, Any], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            remedy = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(known)}"
            raise SettingError(f"unknown setting {name!r}: {remedy}")


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise refusal(name, "one of " + ", ".join(choices), value)
    return str(value)


def check_integer(name: str, value: Any, low: int = 0, high: int = MAX_INTEGER) -> int:
    try:
        if not isinstance(value, bool) and low <= operator.index(value) <= high:
            return operator.index(value)
    except TypeError:
        pass
    raise refusal(name, f"an integer from {low} to {'2**63 - 1' if high == MAX_INTEGER else high}", value)


def is_number_within(value: Any, low: float, high: float) -> bool:
    return bool(isinstance(value, _NUMBERS) and not isinstance(value, bool) and low <= value <= high)


def as_pair(name: str, value: Any, wanted: str) -> tuple[Any, Any]:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        raise refusal(name, wanted, value)
    return value[0], value[1]
