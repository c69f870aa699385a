"""Writing a run's files so that nothing is lost: not to a kill, and not to another run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks_seg.formats import RUN
from benchmarks_seg.tasks import DEFAULT_TASK
from synth_fundus.files.claims import check_resumable, claim
from synth_fundus.files.whole import write_whole

# The loader workers of a killed run hold its lock until they notice, which takes up to 5 s.
LOCK_WAIT_S = 7
MAY_GROW = ("seeds", "experiments", "scored_sets")  # a run's new results then hold all the old ones


def run_folder(runs: Path, profile: str, task: str) -> Path:
    return runs / (profile if task == DEFAULT_TASK else f"{profile}-{task}")


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_whole(path, json.dumps(content, indent=1, allow_nan=False).encode() + b"\n")


def check_folder(folder: Path, identity: dict[str, Any]) -> None:
    """Refuses a folder that holds anything but a run that `identity` repeats or extends."""
    record = folder / "run.json"
    stored = RUN.read_json(record.read_bytes(), record) if record.exists() else None
    check_resumable(folder, "a run", stored, identity, MAY_GROW)


@contextmanager
def claim_folder(folder: Path, identity: dict[str, Any]) -> Iterator[None]:
    """Holds the folder for the run that `identity` describes."""
    with claim(folder, lambda: check_folder(folder, identity), "run", LOCK_WAIT_S):
        write_json(folder / "run.json", identity)
        yield
