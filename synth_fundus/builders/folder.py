"""Samples as loose files in a layout. Running the same export again finishes it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..files.claims import FolderInUseError
from ..files.whole import write_whole
from ..generator import Source
from ..workers.threads import ordered_map
from .layouts import Layout

RECORDS = "metadata.jsonl"


def fill_folder(layout: Layout, source: Source, folder: Path, count: int, workers: int) -> int:
    """A sample's record is written after its files, so the records say how far the export got."""
    for path in layout.paths(0):
        (folder / path).parent.mkdir(exist_ok=True)
    recorded = _keep_whole_records(folder / RECORDS, layout)
    wanted = [*_lost(folder, layout, min(recorded, count)), *range(recorded, count)]

    def write(index: int) -> dict[str, Any]:
        sample, paths = source.sample(index), layout.paths(index)
        for path, content in zip(paths, layout.encode(sample), strict=True):
            write_whole(folder / path, content)
        return {"file_name": paths[0], **sample.record()}

    with (folder / RECORDS).open("ab") as records:
        written = ordered_map(write, wanted, workers)
        for record in tqdm(written, initial=count - len(wanted), total=count, unit="sample", delay=0.3):
            if record["index"] >= recorded:
                records.write(json.dumps(record).encode() + b"\n")
                records.flush()
    layout.finish(folder, max(recorded, count))
    return len(wanted)


def _keep_whole_records(path: Path, layout: Layout) -> int:
    """Count the records, and drop a last one that was cut short."""
    count = size = 0
    with path.open("a+b") as records:
        records.seek(0)
        for line in records:
            if not line.endswith(b"\n"):
                records.truncate(size)
                break
            if f'"{layout.paths(count)[0]}"'.encode() not in line:
                raise FolderInUseError(
                    f"line {count + 1} of {path} was edited: move that file away and run again"
                )
            count, size = count + 1, size + len(line)
    return count


def _lost(folder: Path, layout: Layout, recorded: int) -> Iterator[int]:
    """Samples with a file that was deleted, or emptied by a power cut."""
    for index in range(recorded):
        paths = (folder / path for path in layout.paths(index))
        if not all(path.exists() and path.stat().st_size for path in paths):
            yield index
