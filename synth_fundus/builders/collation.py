"""Lets PyTorch's default collation batch rows of `load_dataset`, whose tables vary in length or hold None.

A `datasets` feature cannot say how it is batched, and rows come out as plain dicts. So this wraps the
function that collates, for dicts with the keys of such fields. All else passes straight through.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import wrapt

from ..labels.forms import Column, Table, Values
from ..labels.table import fields_of

_TABLES = fields_of(Table).values()
_FINDINGS = fields_of(Values)["findings"]
_METADATA_KEYS = {"conditions", "generator_version", "um_per_pixel"}


class ImportingText(str):
    """Text whose unpickling imports this package, so that a spawned DataLoader worker collates alike."""


def install() -> None:
    wrapt.register_post_import_hook(_wrap, "torch.utils.data")


def _wrap(data: ModuleType) -> None:
    wrapt.wrap_function_wrapper(data._utils.collate, "collate", _collate)


def _collate(
    original: Callable[..., Any], _instance: None, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    rows = args[0] if args else kwargs["batch"]
    keys = rows[0].keys() if type(rows[0]) is dict else set()
    for table in _TABLES:
        if keys == table.columns.keys():
            longest = max(len(column) for row in rows for column in row.values())
            return original(
                [
                    {key: _padded(row[key], column, longest) for key, column in table.columns.items()}
                    for row in rows
                ],
                **kwargs,
            )
    if keys == _FINDINGS.types.keys():
        return original([_FINDINGS.as_numbers(row) for row in rows], **kwargs)
    if keys >= _METADATA_KEYS:
        conditions = [[str(name) for name in row["conditions"]] for row in rows]
        return original([row | {"conditions": ""} for row in rows], **kwargs) | {"conditions": conditions}
    return original(*args, **kwargs)


def _padded(values: Any, column: Column, longest: int) -> np.ndarray:
    """In the types that `datasets` gives its tensors."""
    dtype = {"f": np.float32, "b": np.bool_}.get(np.dtype(column.dtype).kind, np.int64)
    padded: np.ndarray = np.full((longest, column.width) if column.width else longest, column.padding, dtype)
    if len(values):
        padded[: len(values)] = [np.asarray(row) for row in values] if column.width else np.asarray(values)
    return padded
