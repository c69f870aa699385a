"""Finds networks: the shipped ones, a run's, or those in a folder of weights."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from benchmarks_seg.formats import RUN, checkpoint_name
from benchmarks_seg.networks.inference import Network
from benchmarks_seg.networks.runtime import load_onnx
from benchmarks_seg.tasks import TASKS
from synth_fundus.files.errors import InputError

Place = str | os.PathLike[str]

SHIPPED = Path(__file__).parents[1] / "weights"
SUFFIXES = (".onnx", ".safetensors")
PREFERRED_EXPERIMENTS = ("mixed", "real", "synthetic")  # of a run that has several


def network_files(place: Path) -> list[Path]:
    """The file itself, the one network of a run, or those of a folder that are named after their tasks."""
    if place.is_file():
        return [place]
    if (record := place / "run.json").exists():
        settings = RUN.read_json(record.read_bytes(), record)
        names = [each["name"] for each in settings["experiments"]]
        name = next(name for name in (*PREFERRED_EXPERIMENTS, *names) if name in names)
        path = place / checkpoint_name(name, min(settings["seeds"]))
        if not path.exists():
            raise InputError(f"{place} has not trained its experiment {name} yet; repeat its `run` command")
        return [path]
    named = ([path for suffix in SUFFIXES if (path := place / f"{task}{suffix}").exists()] for task in TASKS)
    if found := [paths[0] for paths in named if paths]:
        return found
    raise InputError(
        f"{place} holds no network; name a folder that `run` or `retrain` wrote, or a file of `export`"
    )


def load_networks(tasks: Iterable[str], weights: Place | Iterable[Place] = ()) -> dict[str, Network]:
    """By task. The shipped ones serve the tasks that `weights` lack."""
    given: dict[str, tuple[Path, Network]] = {}
    for place in [weights] if isinstance(weights, str | os.PathLike) else weights:
        for path in network_files(Path(place)):
            network = load_network(path)
            if (earlier := given.setdefault(network.recipe.task, (path, network))[0]) != path:
                raise InputError(f"{earlier} and {path} are both for {network.recipe.task}; give one of them")
    return {task: given[task][1] if task in given else load_network(shipped(task)) for task in tasks}


def shipped(task: str) -> Path:
    return SHIPPED / f"{task}.onnx"


def load_network(path: Path) -> Network:
    return _load(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(4 * len(TASKS))
def _load(path: Path, _version: int) -> Network:
    if path.suffix.lower() == ".onnx":
        return load_onnx(path)
    from benchmarks_seg.model.trained import load_trained, runnable  # only checkpoints need torch

    checkpoint, network = load_trained(path)
    return runnable(network, checkpoint.recipe)
