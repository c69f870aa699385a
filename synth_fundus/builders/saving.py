"""Tells a stream when it is being saved, so that it compresses the photographs that it otherwise does not.

`datasets` stores a stream's pictures as they come, and does not say why it reads them. So this wraps the
two methods that store a stream, and only notes that they run.
"""

from collections.abc import Callable
from typing import Any

import datasets
import wrapt

_running: list[None] = []  # not a context variable, since a shuffled stream is read from other threads


def is_saving() -> bool:
    return bool(_running)


def _note(
    original: Callable[..., Any], _stream: object, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    _running.append(None)
    try:
        return original(*args, **kwargs)
    finally:
        _running.pop()


for _method in ("to_parquet", "push_to_hub"):
    wrapt.wrap_function_wrapper(datasets.IterableDataset, _method, _note)
