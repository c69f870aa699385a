"""Makes the weights that `predict` uses, from runs on synthetic data alone."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import synth_fundus
from benchmarks_seg.model.weights import save_weights
from benchmarks_seg.plan import Options
from benchmarks_seg.run import checkpoint_name, run
from benchmarks_seg.settings import TASK_PROFILES, run_folder
from benchmarks_seg.training.checkpoint import Checkpoint


def retrain(runs: Path, out: Path, profile: str, say: Callable[[str], None] = print) -> list[Path]:
    """Trains only what the folders under `runs` do not hold finished, and writes nothing until all is."""
    folders = {task: run_folder(runs, profile, task) for task in TASK_PROFILES}
    for task, folder in folders.items():
        if _is_finished(folder, task, profile):
            say(f"Taking the {task} network from {folder}")
        else:
            run(Options(folder, profile=profile, experiments=("synthetic",), task=task), say)
    return [
        save_weights(Checkpoint.load(_checkpoint(folder)), _synthetic_data(folder), out)
        for folder in folders.values()
    ]


def _is_finished(folder: Path, task: str, profile: str) -> bool:
    """With today's recipe and generator. `run` resumes anything else, or says why it cannot."""
    if not (_checkpoint(folder).exists() and (folder / "run.json").exists()):
        return False
    checkpoint = Checkpoint.load(_checkpoint(folder))
    return (
        checkpoint.recipe == TASK_PROFILES[task][profile].recipe
        and len(checkpoint.progress.losses) == checkpoint.recipe.steps
        and _synthetic_data(folder)["generator_version"] == synth_fundus.GENERATOR_VERSION
    )


def _checkpoint(folder: Path) -> Path:
    return folder / checkpoint_name("synthetic", 0)


def _synthetic_data(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "run.json").read_bytes())["synthetic_data"]
