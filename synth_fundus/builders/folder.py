"""Samples as loose files in a layout. Running the same export again adds what is missing, and no more."""

import json
import math
from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..files.claims import FolderInUseError
from ..files.whole import write_whole
from ..generator import Source
from ..workers.processes import local_processes
from ..workers.threads import MAX_WORKERS, map_ahead, most_begun, ordered_map
from .layouts import Layout
from .spreading import compile_kernels, processes_pay

RECORDS = "metadata.jsonl"
MAX_AHEAD = most_begun(MAX_WORKERS)  # samples that an export may have begun beyond its last record
# A process takes a few samples at a time, since each task costs its parent time. Ctrl-C waits for them.
BATCH_SAMPLES, BATCH_PIXELS = 12, 4_000_000
FEWEST_TURNS = 8  # of each process, so that all finish at about the same time


def fill_folder(layout: Layout, source: Source, folder: Path, count: int, workers: int) -> int:
    """A sample's record is written after its files, so the records say how far the export got."""
    for path in layout.paths(0):
        (folder / path).parent.mkdir(exist_ok=True)
    recorded = _keep_whole_records(folder / RECORDS, layout)
    unfinished, untidy = _survey(folder, layout, recorded, count)
    wanted = sorted({*unfinished, *untidy})
    done = count - len(unfinished)
    with (
        layout.filling(folder),
        (folder / RECORDS).open("ab") as records,
        closing(_written(layout, source, folder, wanted, workers)) as batches,  # none writes on afterwards
        tqdm(initial=done, total=done + len(wanted), unit="sample", delay=0.3) as progress,
    ):
        for lines in batches:
            records.writelines(line for index, line in lines.items() if recorded <= index < count)
            records.flush()
            progress.update(len(lines))
    return len(unfinished)


def _written(
    layout: Layout, source: Source, folder: Path, indices: list[int], workers: int
) -> Generator[dict[int, bytes], None, None]:
    write = partial(_write_samples, layout, source, folder)
    if not processes_pay(len(indices), workers):
        yield from ordered_map(write, ([index] for index in indices), workers)
        return
    compile_kernels(source)
    fitting = min(BATCH_SAMPLES, BATCH_PIXELS // math.prod(source.config.size))
    step = max(1, min(fitting, MAX_AHEAD // most_begun(workers), len(indices) // (FEWEST_TURNS * workers)))
    batches = (indices[start : start + step] for start in range(0, len(indices), step))
    with local_processes(min(workers, len(indices))) as pool:
        yield from map_ahead(pool, write, batches, workers)


def _write_samples(layout: Layout, source: Source, folder: Path, indices: list[int]) -> dict[int, bytes]:
    """Returns their records."""
    lines = {}
    for index in indices:
        sample, paths = source.sample(index), layout.paths(index)
        _add_files({folder / path: file for path, file in zip(paths, layout.encode(sample), strict=True)})
        lines[index] = json.dumps({"file_name": paths[0], **sample.record()}).encode() + b"\n"
    return lines


def _survey(folder: Path, layout: Layout, recorded: int, count: int) -> tuple[list[int], list[int]]:
    """Samples below `count` that are unfinished, and any that are half there."""
    unfinished, untidy = list(range(recorded, count)), []
    for index in (*range(min(recorded, count)), *range(count, recorded + MAX_AHEAD)):
        paths = [folder / path for path in layout.paths(index)]
        there = [path for path in paths if _is_there(path)]
        if index < count and there != paths:
            unfinished.append(index)
        elif there and there != paths:
            untidy.append(index)
    return unfinished, untidy


def _is_there(path: Path) -> bool:
    """A power cut can leave a file empty."""
    return path.exists() and path.stat().st_size > 0


def _add_files(contents: dict[Path, bytes]) -> None:
    """Adds all the missing files or none. One that is there may have been edited, so it stays."""
    missing = [path for path in contents if not _is_there(path)]
    try:
        for path in reversed(missing):  # trainers look for photographs, so that comes last
            write_whole(path, contents[path])
    except BaseException:
        for path in missing:
            path.unlink(missing_ok=True)
        raise


def _keep_whole_records(path: Path, layout: Layout) -> int:
    """Counts the records. A last one that was cut short is dropped, unless it lacks only its line end."""
    count = size = 0
    with path.open("a+b") as records:
        records.seek(0)
        for number, line in enumerate(records, start=1):
            ended = line.endswith(b"\n")
            if not ended and not _is_json(line):
                records.truncate(size)
                break
            if line.strip() and f'"{layout.paths(count)[0]}"'.encode() not in line:
                raise FolderInUseError(
                    f"line {number} of {path} was edited: move that file away and run again"
                )
            if not ended:
                records.write(b"\n")
            count, size = count + bool(line.strip()), size + len(line)
    return count


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
