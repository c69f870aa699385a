"""Samples as WebDataset shards. Running the same export again adds what is missing, and no more."""

import io
import json
import posixpath
import tarfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from ..files.whole import unfinished_name, whole_file
from ..generator import Source
from ..labels.table import FILE_NAMES
from ..workers.processes import local_processes
from ..workers.threads import ordered_map
from .spreading import compile_kernels, processes_pay

SHARD_PIXELS = 66_000_000  # 200 samples, or 90 MB, at the default size
MAX_SHARD_SAMPLES = 1000
SUFFIXES = (*FILE_NAMES.values(), "json")


def fill_tars(source: Source, folder: Path, count: int, workers: int) -> int:
    height, width = source.config.size
    step = min(SHARD_PIXELS // (height * width), MAX_SHARD_SAMPLES)
    wanted = {}
    for start in range(0, count, step):
        path = folder / f"{source.split}-{start // step:06d}.tar"
        if indices := _unfinished(path, source.split, range(start, start + step), count):
            wanted[path] = indices
    todo = list(chain(*wanted.values()))
    missing = sum(index < count for index in todo)
    done = count - missing
    with tqdm(initial=done, total=done + len(todo), unit="sample", delay=0.3, smoothing=0) as progress:
        try:
            if len(wanted) > 1 and processes_pay(len(todo), workers):
                _fill_in_processes(source, wanted, workers, progress)
            else:
                for path, indices in wanted.items():
                    _fill_shard(source, path, indices, workers, progress.update)
        finally:
            for path in wanted:  # an interrupt leaves one for each worker
                unfinished_name(path).unlink(missing_ok=True)
    return missing


def _fill_in_processes(source: Source, wanted: dict[Path, list[int]], workers: int, progress: tqdm) -> None:
    """A process for each shard. Those of the last round share the cores that are left over, on threads."""
    compile_kernels(source)
    last_round = len(wanted) % workers
    threads = [1] * (len(wanted) - last_round) + [-(-workers // max(last_round, 1))] * last_round
    with local_processes(min(workers, len(wanted))) as pool:
        tasks = {
            pool.submit(_fill_shard, source, path, indices, share): len(indices)
            for (path, indices), share in zip(wanted.items(), threads, strict=True)
        }
        for task in as_completed(tasks):
            task.result()
            progress.update(tasks[task])


def _fill_shard(
    source: Source,
    path: Path,
    indices: list[int],
    threads: int,
    count_one: Callable[[], object] = lambda: None,
) -> None:
    with closing(ordered_map(partial(_members, source), indices, threads)) as samples:
        _add_samples(path, samples, count_one)


def _names(split: str, index: int) -> list[str]:
    return [f"{split}-{index:06d}.{suffix}" for suffix in SUFFIXES]


def _key(name: str) -> str:
    return name.partition(".")[0]


def _members(source: Source, index: int) -> dict[str, bytes]:
    sample = source.sample(index)
    # WebDataset's decoders would turn a palette into its colours.
    contents = [*sample.encode(palette=False).values(), json.dumps(sample.record()).encode()]
    return dict(zip(_names(source.split, index), contents, strict=True))


def _unfinished(path: Path, split: str, indices: range, count: int) -> list[int]:
    """Samples that lack a member. Beyond `count`, only those that are half there."""
    with _stored(path) as (_, members):
        there = {index: sum(name in members for name in _names(split, index)) for index in indices}
    return [index for index in indices if there[index] < len(SUFFIXES) and (index < count or there[index])]


@contextmanager
def _stored(path: Path) -> Iterator[tuple[tarfile.TarFile | None, dict[str, tarfile.TarInfo]]]:
    """The shard, if it opens, and its whole members by name."""
    tar, members = None, list[tarfile.TarInfo]()
    with ExitStack() as stack:
        try:
            tar = stack.enter_context(tarfile.open(path))
            members += tar
        except (FileNotFoundError, EOFError, tarfile.ReadError):
            del members[-1:]  # the shard was cut inside it
        yield tar, {posixpath.normpath(member.name): member for member in members if member.size}


def _add_samples(path: Path, samples: Iterable[dict[str, bytes]], count_one: Callable[[], object]) -> None:
    """A member that is there may have been edited, so it stays. A sample's members stay together."""
    with whole_file(path) as file, tarfile.open(fileobj=file, mode="w") as new, _stored(path) as (old, kept):
        waiting = sorted(kept, key=_key)

        def add(name: str, content: bytes = b"") -> None:
            if old and (member := kept.pop(name, None)):
                member.name = name
                new.addfile(member, old.extractfile(member))
            elif content:
                header = tarfile.TarInfo(name)
                header.size = len(content)
                new.addfile(header, io.BytesIO(content))

        for members in samples:
            while waiting and _key(waiting[0]) < _key(next(iter(members))):
                add(waiting.pop(0))
            for name, content in members.items():
                add(name, content)
            count_one()
        for name in waiting:
            add(name)
