"""Writing a run's files so that nothing is lost: not to a kill, and not to another run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks_seg.errors import BenchmarkError, first_few
from benchmarks_seg.settings import Recipe
from synth_fundus.files.claims import claim
from synth_fundus.files.whole import write_whole

# The loader workers of a killed run hold its lock until they notice, which takes up to 5 s.
LOCK_WAIT_S = 7


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_whole(path, json.dumps(content, indent=1, allow_nan=False).encode() + b"\n")


def check_folder(folder: Path, identity: dict[str, Any]) -> None:
    """Refuses a folder that holds anything but a run that `identity` repeats or extends."""
    record = folder / "run.json"
    if not record.exists():
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise BenchmarkError(f"{folder} holds other files; give --out a new or empty folder")
        return
    try:
        earlier = dict(json.loads(record.read_bytes()))
        if "recipe" in earlier:  # an earlier release's lacks the fields that have been added since
            earlier["recipe"] = asdict(Recipe(**earlier["recipe"]))
    except (ValueError, TypeError) as error:
        raise BenchmarkError(f"{record} is not the record of a run; give --out a new folder") from error
    now = json.loads(json.dumps(identity))
    if changed := [key for key in now if key not in earlier or not _extends(now[key], earlier[key])]:
        raise BenchmarkError(
            f"{folder} holds a run that differs in {first_few(changed)}; "
            "repeat its command to resume it, or give --out a new folder"
        )


def _extends(now: Any, earlier: Any) -> bool:
    """A run may gain seeds, experiments and sets, since its new results then hold all the old ones."""
    if isinstance(now, list) and isinstance(earlier, list):
        return all(item in now for item in earlier)
    return earlier is None or now == earlier


@contextmanager
def claim_folder(folder: Path, identity: dict[str, Any]) -> Iterator[None]:
    """Holds the folder for the run that `identity` describes."""
    with claim(folder, lambda: check_folder(folder, identity), "run", LOCK_WAIT_S):
        write_json(folder / "run.json", identity)
        yield
