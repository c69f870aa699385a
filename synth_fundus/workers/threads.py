"""Tasks on threads, for work that is short, or spent in kernels and codecs that release Python's lock."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
AHEAD_PER_WORKER = 2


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
        yield from map_ahead(pool, function, items, workers)


def most_begun(workers: int) -> int:
    """How many items may be begun beyond the last result that was taken."""
    return AHEAD_PER_WORKER * workers + 1


def map_ahead(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """If it is stopped, it first lets the items that are begun finish."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) == most_begun(workers):
                yield pending[0].result()
                pending.popleft()
        while pending:
            yield pending[0].result()
            pending.popleft()
    finally:
        wait([task for task in pending if not task.cancel()])
