"""Lets PyTorch's default collation batch rows of `load_dataset`, whose graph and conditions vary in length.

A `datasets` feature cannot say how it is batched, and rows come out as plain dicts. So this wraps the
function that collates, for dicts with the keys of those two fields. All else passes straight through.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import wrapt

# What fills a graph up to the largest of its batch. No real node is of kind 0.
GRAPH_PADDING = {"x": 0, "y": 0, "radius": 0, "parent": -1, "kind": 0, "visible": False}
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
    if keys == GRAPH_PADDING.keys():
        nodes = max(len(row["x"]) for row in rows)
        return original([_padded(row, nodes) for row in rows], **kwargs)
    if keys >= _METADATA_KEYS:
        conditions = [[str(name) for name in row["conditions"]] for row in rows]
        return original([row | {"conditions": ""} for row in rows], **kwargs) | {"conditions": conditions}
    return original(*args, **kwargs)


def _padded(graph: dict[str, Any], nodes: int) -> dict[str, np.ndarray]:
    return {
        key: np.pad(np.asarray(column), (0, nodes - len(column)), constant_values=GRAPH_PADDING[key])
        for key, column in graph.items()
    }
