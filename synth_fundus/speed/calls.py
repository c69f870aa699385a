"""What single calls cost beside `generate`, in CPU time on one core."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .. import correspondence, generate
from ..builders.coco import CocoLayout
from ..labels.table import STORED
from .process import Rows

WORKLOADS = (((128, 128), 100), ((584, 565), 100), ((2336, 3504), 6))  # size, samples
STREAMED = {"image and vessels": ("image", "vessels"), "every field": STORED}
Size = tuple[int, int]


def call_table() -> Rows:
    return _table(_calls)


def stream_table() -> Rows:
    return _table(_streams)


def _table(column: Callable[[Size, int], dict[str, str]]) -> Rows:
    yield "", *(f"{size[0]}×{size[1]}" for size, _ in WORKLOADS)
    columns = [column(size, count) for size, count in WORKLOADS]
    for name in columns[0]:
        yield name, *(each[name] for each in columns)


class _Stopwatch:
    def __init__(self) -> None:
        self.nanoseconds = Counter[str]()

    def time(self, name: str, job: Callable[..., Any], *arguments: Any) -> Any:
        start = time.process_time_ns()
        result = job(*arguments)
        self.nanoseconds[name] += time.process_time_ns() - start
        return result


def _calls(size: Size, count: int) -> dict[str, str]:
    def call_each(watch: _Stopwatch, index: int) -> None:
        first = watch.time("`generate`", partial(generate, 1, index, size=size))
        second = watch.time("a second shot of that eye", partial(generate, 1, index, size=size, shot=1))
        watch.time("`correspondence` of the two", correspondence, first, second)
        watch.time("`findings`", getattr, first, "findings")
        watch.time("encoding for COCO", CocoLayout().encode, first)
        watch.time("encoding for a folder", second.encode)

    call_each(_Stopwatch(), 0)  # loads the kernels
    watch = _Stopwatch()
    for index in range(count):
        call_each(watch, index)
    return {name: f"{total / count / 1e6:.1f} ms" for name, total in watch.nanoseconds.items()}


def _streams(size: Size, count: int) -> dict[str, str]:
    from datasets import load_dataset

    def made(fields: tuple[str, ...]) -> Iterator[list[Any]]:
        for index in range(count + 1):
            sample = generate(1, index, size=size)
            yield [getattr(sample, name) for name in fields]

    cells = {}
    for name, fields in STREAMED.items():
        options = {"seed": 1, "size": size, "num_samples": count + 1, "columns": fields}
        stream = load_dataset("synth_fundus", split="train", streaming=True, **options)
        rows, samples, watch = iter(stream), made(fields), _Stopwatch()
        next(rows), next(samples)
        for _ in range(count):  # in turn, so that a busy machine slows both alike
            watch.time("row", next, rows)
            watch.time("sample", next, samples)
        row, sample = watch.nanoseconds["row"], watch.nanoseconds["sample"]
        cells[f"a streamed row, {name}"] = f"{row / count / 1e6:.1f} ms, {row / sample:.2f}× `generate`"
    return cells
