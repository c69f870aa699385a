"""The shipped weights: a checkpoint for each task, with its convolutions in half precision."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from torch import nn

from benchmarks_seg.networks.architectures import build_network
from benchmarks_seg.networks.checkpoint import Checkpoint, Progress
from benchmarks_seg.networks.device import choose_device, to_device
from benchmarks_seg.recipes import InferenceRecipe
from benchmarks_seg.tasks import TASKS
from synth_fundus.files.errors import InputError

Network = tuple[nn.Module, InferenceRecipe]

SHIPPED = Path(__file__).parents[1] / "weights"


def save_weights(checkpoint: Checkpoint, synthetic_data: dict[str, Any], folder: Path) -> Path:
    # Batch-norm variances may lie beyond half precision's range.
    weights = {name: each.half() if each.ndim > 1 else each for name, each in checkpoint.weights.items()}
    path = _path(folder, checkpoint.recipe.task)
    replace(checkpoint, progress=Progress(), weights=weights, synthetic_data=synthetic_data).save(path)
    return path


def load_network(task: str, folder: Path) -> Network:
    path = _path(folder, task)
    if not path.exists():
        raise InputError(f"{path} is missing; `python -m benchmarks_seg retrain` makes such files")
    return _load(path, path.stat().st_mtime_ns)


@cache
def _load(path: Path, _version: int) -> Network:
    checkpoint = Checkpoint.load(path)
    network = build_network(checkpoint.network, TASKS[checkpoint.recipe.task].outputs)
    network.load_state_dict(checkpoint.weights)
    return to_device(network, choose_device("cpu")), checkpoint.recipe


def _path(folder: Path, task: str) -> Path:
    return folder / f"{task}.safetensors"
