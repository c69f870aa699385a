"""Lets PyTorch's default collation batch rows of `load_dataset`, whose graph and conditions vary in length.

A `datasets` feature cannot say how it is batched, and rows come out as plain dicts. So this wraps the
function that collates, for dicts with the keys of those two fields. All else passes straight through.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import wrapt

from ..labels.forms import Table
from ..labels.table import fields_of

_TABLES = fields_of(Table).values()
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
            return original([_padded(row, table, longest) for row in rows], **kwargs)
    if keys >= _METADATA_KEYS:
        conditions = [[str(name) for name in row["conditions"]] for row in rows]
        return original([row | {"conditions": ""} for row in rows], **kwargs) | {"conditions": conditions}
    return original(*args, **kwargs)


def _padded(row: dict[str, Any], table: Table, longest: int) -> dict[str, np.ndarray]:
    return {
        key: np.pad(
            np.asarray(column), (0, longest - len(column)), constant_values=table.columns[key].padding
        )
        for key, column in row.items()
    }
