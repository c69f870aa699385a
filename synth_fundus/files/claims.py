"""Taking a folder for one job, so that no other job's files are overwritten."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

LOCK = ".lock"
# What file managers and file systems leave in a folder that is otherwise empty.
LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", LOCK})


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


def is_empty(folder: Path, but_for: Collection[str] = ()) -> bool:
    return not folder.exists() or all(
        entry.name in LITTER or entry.name in but_for for entry in folder.iterdir()
    )


def check_same(folder: Path, what: str, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    """Refuses to go on with work that was begun otherwise, and names the first difference."""
    for name, value in wanted.items():
        if isinstance(value, dict) and isinstance(stored.get(name), dict):
            check_same(folder, what, stored[name], value | dict.fromkeys(stored[name].keys() - value.keys()))
        elif stored.get(name) != value:
            raise FolderInUseError(
                f"{folder} holds {what} with {name} {stored.get(name)!r}, not {value!r}: "
                "match it to resume, or choose an empty folder"
            )
