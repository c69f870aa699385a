"""Samples as a folder of files, one subfolder a field. Running the same export again finishes it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from ..files import UNFINISHED_SUFFIX, write_whole
from ..generator import Source
from ..parallel import ordered_map
from ..pictures import PICTURES

FORMAT_VERSION = 1
MAX_COUNT = 1_000_000  # file names have six digits
MANIFEST, RECORDS, LOCK = "export.json", "metadata.jsonl", ".lock"
FIELD_FILES = (*(f"{name}.png" for name in PICTURES), "graph.npz")
# What file managers and file systems leave in a folder that is otherwise empty.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", LOCK, f".{MANIFEST}{UNFINISHED_SUFFIX}"}


class FolderInUseError(FileExistsError):
    """The folder holds something else, or another export is writing to it."""


def export_folder(source: Source, folder: Path, count: int, workers: int) -> int:
    """Bring the folder up to `count` samples; returns how many had to be made."""
    manifest = json.loads(json.dumps({"format_version": FORMAT_VERSION, **source.identity()}))
    _check_is_ours(folder, manifest)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / LOCK, timeout=0):
            _check_is_ours(folder, manifest)
            write_whole(folder / MANIFEST, json.dumps(manifest, indent=2).encode())
            return _fill(source, folder, count, workers)
    except Timeout:
        raise FolderInUseError(f"another export is writing to {folder}: wait for it to end") from None


def _check_is_ours(folder: Path, manifest: dict[str, Any]) -> None:
    if not folder.exists() or all(entry.name in LITTER for entry in folder.iterdir()):
        return
    try:
        stored = _flatten(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise FolderInUseError(
            f"{folder} holds files that are not an export of ours: choose an empty folder"
        ) from None
    for name, value in _flatten(manifest).items():
        if stored.get(name) != value:
            raise FolderInUseError(
                f"{folder} holds an export with {name} {stored.get(name)}, not {value}: "
                "match it to resume, or choose an empty folder"
            )


def _flatten(manifest: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in (manifest | manifest["config"]).items() if name != "config"}


def _path(folder: Path, field_file: str, index: int) -> Path:
    field, suffix = field_file.split(".")
    return folder / field / f"{index:06d}.{suffix}"


def _fill(source: Source, folder: Path, count: int, workers: int) -> int:
    """A sample's record is written after its files, so the records say how far the export got."""
    for field_file in FIELD_FILES:
        _path(folder, field_file, 0).parent.mkdir(exist_ok=True)
    recorded = _keep_whole_records(folder / RECORDS)
    wanted = [*_lost(folder, min(recorded, count)), *range(recorded, count)]

    def write(index: int) -> dict[str, Any]:
        sample = source.sample(index)
        for field_file, content in sample.encode().items():
            write_whole(_path(folder, field_file, index), content)
        return {"file_name": f"image/{index:06d}.png", **sample.record()}

    with (folder / RECORDS).open("ab") as records:
        written = ordered_map(write, wanted, workers)
        for record in tqdm(written, initial=count - len(wanted), total=count, unit="sample", delay=0.3):
            if record["index"] >= recorded:
                records.write(json.dumps(record).encode() + b"\n")
                records.flush()
    return len(wanted)


def _keep_whole_records(path: Path) -> int:
    """Count the records, and drop a last one that was cut short."""
    count = size = 0
    with path.open("a+b") as records:
        records.seek(0)
        for line in records:
            if not line.endswith(b"\n"):
                records.truncate(size)
                break
            if f'"image/{count:06d}.png"'.encode() not in line:
                raise FolderInUseError(
                    f"line {count + 1} of {path} was edited: move that file away and run again"
                )
            count, size = count + 1, size + len(line)
    return count


def _lost(folder: Path, recorded: int) -> Iterator[int]:
    """Samples with a file that was deleted, or emptied by a power cut."""
    for index in range(recorded):
        paths = (_path(folder, field_file, index) for field_file in FIELD_FILES)
        if not all(path.exists() and path.stat().st_size for path in paths):
            yield index
