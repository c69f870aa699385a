"""The trained network that a run fine-tunes."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from torch import nn

from benchmarks_seg.formats import RUN
from benchmarks_seg.model.trained import load_trained
from benchmarks_seg.model.weights import SHIPPED, network_files, shipped
from benchmarks_seg.networks.checkpoint import Checkpoint
from benchmarks_seg.recipes import FINE_TUNING_RATE_SHARE, FINE_TUNING_STEPS, TrainingRecipe
from synth_fundus.files.errors import InputError

SHIPPED_NAME = "shipped"


@dataclass(frozen=True)
class Start:
    checkpoint: Checkpoint
    network: nn.Module
    record: dict[str, Any]  # for the run's settings

    def recipe(self, usual: TrainingRecipe) -> TrainingRecipe:
        """The network's own, so that it sees photographs as it learnt to, but short and gentle."""
        own = self.checkpoint.recipe
        rate = min(own.learning_rate, FINE_TUNING_RATE_SHARE * usual.learning_rate)
        return replace(own, steps=FINE_TUNING_STEPS, learning_rate=rate)


def load_start(name: str, task: str) -> Start:
    others = []
    for path in [shipped(task)] if name == SHIPPED_NAME else network_files(Path(name)):
        checkpoint, network = load_trained(path)
        if checkpoint.recipe.task == task:
            record = {
                "network": SHIPPED_NAME if path.parent == SHIPPED else path.name,
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
                "synthetic_only": bool(checkpoint.synthetic_data) or _saw_no_real_eye(path),
            }
            return Start(checkpoint, network, record)
        others.append(checkpoint.recipe.task)
    raise InputError(f"{name} holds no network for the task {task}; give --task {' or '.join(others)}")


def _saw_no_real_eye(checkpoint: Path) -> bool:
    record = checkpoint.absolute().parent.parent / "run.json"
    if not (checkpoint.name.startswith("synthetic-") and record.exists()):
        return False
    return bool(RUN.read_json(record.read_bytes(), record).get("start", {}).get("synthetic_only", True))
