"""Taking a folder for one job, so that no other job's files are overwritten."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

LOCK = ".lock"
WORKERS_END_S = 1  # the workers of a killed job may hold its lock for a moment


class FolderInUseError(FileExistsError):
    """The folder holds something else, or another job is writing to it."""


@contextmanager
def claim(folder: Path, check: Callable[[], object], job: str, wait_s: float = 0) -> Iterator[None]:
    """Holds the folder against every other `job`, unless `check` refuses its contents by raising.

    The first check leaves a refused folder untouched; the second sees what the lock's last holder wrote.
    """
    check()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=wait_s)
    except Timeout:
        raise FolderInUseError(
            f"another {job} is writing to {folder}: wait for it to end, or choose another folder"
        ) from None
    with lock:
        check()
        yield


def check_resumable(
    folder: Path,
    what: str,
    stored: Mapping[str, Any] | None,
    wanted: Mapping[str, Any],
    may_grow: Collection[str] = (),
) -> None:
    """Refuses a folder unless it is empty, or holds `what` that was begun as `wanted`.

    `stored` is the folder's record, or None if it has none. Only the keys of `wanted` are compared. A list
    named in `may_grow` may gain items, and a stored None matches anything: the work had no use for it yet.
    """
    if stored is None:
        if folder.exists() and not all(map(is_litter, (entry.name for entry in folder.iterdir()))):
            raise FolderInUseError(
                f"{folder} holds files that are not {what} of ours: choose an empty folder"
            )
        return
    for name, value in json.loads(json.dumps(wanted)).items():
        earlier = stored.get(name)
        grown = name in may_grow and isinstance(earlier, list) and all(item in value for item in earlier)
        if grown or (name in stored and earlier is None):
            continue
        for key, was, now in _differences(name, earlier, value):
            raise FolderInUseError(
                f"{folder} holds {what} with {key} {was!r:.200}, not {now!r:.200}: "
                "match it to resume, or choose an empty folder"
            )


def is_litter(name: str) -> bool:
    """Hidden files, ours among them, and what else a system leaves in a folder that is otherwise empty."""
    return name.startswith(".") or name in ("Thumbs.db", "desktop.ini", "lost+found")


def _differences(name: str, stored: Any, wanted: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in wanted | stored:
            yield from _differences(f"{name}.{key}", stored.get(key), wanted.get(key))
    elif stored != wanted:
        yield name, stored, wanted
