"""Samples on all cores. Threads are enough: kernels and codecs release the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
AHEAD_PER_WORKER = 2
MAX_AHEAD = AHEAD_PER_WORKER * MAX_WORKERS + 1  # items begun beyond the last result that was taken


def usable_cores() -> int:
    """Heeds affinity masks and container quotas."""
    return min(cv2.getNumberOfCPUs(), MAX_WORKERS)


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """Like `Executor.map`, but only a few items ahead, so that memory is flat in their number."""
    if workers == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > AHEAD_PER_WORKER * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
