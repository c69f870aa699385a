"""Makes the weights that `predict` uses, from runs on synthetic data alone."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import synth_fundus
from benchmarks_seg.formats import RESULTS, checkpoint_name
from benchmarks_seg.model.trained import export, to_ship
from benchmarks_seg.networks.checkpoint import Checkpoint
from benchmarks_seg.runs.plan import Options
from benchmarks_seg.runs.run import run
from benchmarks_seg.runs.storage import run_folder
from benchmarks_seg.tasks import TASKS

CHECKPOINT = checkpoint_name("synthetic", 0)


def retrain(runs: Path, out: Path, profile: str, say: Callable[[str], None] = print) -> list[Path]:
    """Trains only what the folders under `runs` do not hold finished, and writes nothing until all is."""
    trained = {}
    for task in TASKS:
        folder = run_folder(runs, profile, task)
        if results := _finished_results(folder, task, profile):
            say(f"Taking the {task} network from {folder}")
        else:
            results = run(Options(folder, profile=profile, experiments=("synthetic",), task=task), say)
        checkpoint = Checkpoint.load(folder / CHECKPOINT)
        trained[out / f"{task}.onnx"] = to_ship(checkpoint, results["settings"]["synthetic_data"])
    for path, checkpoint in trained.items():
        export(checkpoint, path)
    return list(trained)


def _finished_results(folder: Path, task: str, profile: str) -> dict[str, Any] | None:
    """With today's recipe and generator. `run` resumes anything else, or says why it cannot."""
    path = folder / "results.json"
    if not (path.exists() and (folder / CHECKPOINT).exists()):
        return None
    results = RESULTS.read_json(path.read_bytes(), path)
    is_current = (
        "synthetic" in results["experiments"]
        and 0 in results["settings"]["seeds"]
        and results["settings"]["recipe"] == asdict(TASKS[task].profiles[profile].recipe)
        and results["settings"]["synthetic_data"]["generator_version"] == synth_fundus.GENERATOR_VERSION
    )
    return results if is_current else None
