"""Samples as loose files in a layout. Running the same export again adds what is missing, and no more."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..files.claims import FolderInUseError
from ..files.whole import write_whole
from ..generator import Source
from ..workers.threads import MAX_AHEAD, ordered_map
from .layouts import Layout

RECORDS = "metadata.jsonl"


def fill_folder(layout: Layout, source: Source, folder: Path, count: int, workers: int) -> int:
    """A sample's record is written after its files, so the records say how far the export got."""
    for path in layout.paths(0):
        (folder / path).parent.mkdir(exist_ok=True)
    recorded = _keep_whole_records(folder / RECORDS, layout)
    unfinished, untidy = _survey(folder, layout, recorded, count)
    wanted = sorted({*unfinished, *untidy})

    def write(index: int) -> dict[str, Any]:
        sample, paths = source.sample(index), layout.paths(index)
        _add_files({folder / path: file for path, file in zip(paths, layout.encode(sample), strict=True)})
        return {"file_name": paths[0], **sample.record()}

    done = count - len(unfinished)
    with (
        layout.filling(folder),
        (folder / RECORDS).open("ab") as records,
        closing(ordered_map(write, wanted, workers)) as written,  # no thread writes on after an interrupt
    ):
        for record in tqdm(written, initial=done, total=done + len(wanted), unit="sample", delay=0.3):
            if recorded <= record["index"] < count:
                records.write(json.dumps(record).encode() + b"\n")
                records.flush()
    return len(unfinished)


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
