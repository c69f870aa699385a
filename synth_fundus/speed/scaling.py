"""How the command line and the cache of `load_dataset` scale with workers, start-up aside."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..builders.export import export
from ..generator import Source
from ..workers.threads import usable_cores
from .process import Rows

SAMPLES_PER_WORKER = 400  # two whole shards of WebDataset
Job = Callable[[Path, int, int], object]  # takes a folder, the number of samples and that of workers


class _Timing(NamedTuple):
    per_second: float
    own_cpu_s: float
    workers_cpu_s: float


def scaling_table() -> Rows:
    """The parent's CPU time is the part that more workers cannot share."""
    cores = usable_cores()
    yield (
        "samples a second",
        "1 worker",
        f"{cores} workers",
        "of linear",
        "the parent's CPU time to its workers'",
    )
    jobs: dict[str, Job] = {
        f"`generate --format {name}`": partial(_export, name) for name in ("folder", "coco", "webdataset")
    }
    for name, job in (jobs | {"`load_dataset`, into the cache": _fill_cache}).items():
        _time(job, 4, 1)  # imports, and loads the kernels
        one, many = _time(job, SAMPLES_PER_WORKER // 2, 1), _time(job, SAMPLES_PER_WORKER * cores, cores)
        yield (
            name,
            f"{one.per_second:.0f}",
            f"{many.per_second:.0f}",
            f"{many.per_second / (cores * one.per_second):.2f}",
            f"{many.own_cpu_s / many.workers_cpu_s:.1%}" if many.workers_cpu_s else "–",
        )


def _time(job: Job, count: int, workers: int) -> _Timing:
    with tempfile.TemporaryDirectory() as folder:
        start, own, before = time.perf_counter(), time.process_time(), os.times()
        job(Path(folder), count, workers)
        seconds, own, after = time.perf_counter() - start, time.process_time() - own, os.times()
    children = after.children_user + after.children_system - before.children_user - before.children_system
    return _Timing(count / seconds, own, children)


def _export(format: str, folder: Path, count: int, workers: int) -> None:
    export(Source.checked(0, "train", "realistic", {}), folder, count, workers, format)


def _fill_cache(folder: Path, count: int, workers: int) -> None:
    """Without `num_proc`, it takes all cores."""
    from datasets import load_dataset

    alone = {"num_proc": 1} if workers == 1 else {}
    load_dataset("synth_fundus", num_samples={"train": count}, cache_dir=str(folder), **alone)
