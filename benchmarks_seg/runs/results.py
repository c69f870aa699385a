"""The content of results.json. docs/benchmark.md describes it; later releases may only add to it."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from itertools import combinations
from typing import Any

import cv2
import numpy as np
import torch

import synth_fundus
from benchmarks_seg.formats import RESULTS
from benchmarks_seg.networks.checkpoint import Progress
from benchmarks_seg.networks.device import has_bfloat16
from benchmarks_seg.runs.loading import LoadedData
from benchmarks_seg.runs.plan import Plan
from benchmarks_seg.scoring.bootstrap import MIN_IMAGES, paired_difference
from benchmarks_seg.scoring.evaluation import Evaluation

LIBRARIES = ("torch", "numpy", "albumentations", "segmentation-models-pytorch")
LOSS_CURVE_POINTS = 100


@dataclass(frozen=True)
class Outcome:
    """Of one experiment with one seed."""

    seed: int
    checkpoint: str
    progress: Progress
    evaluations: dict[str, Evaluation]  # by set


def collect_results(
    settings: dict[str, Any],
    plan: Plan,
    data: LoadedData,
    parameters: dict[str, int],
    outcomes: dict[str, list[Outcome]],
    device: torch.device,
) -> dict[str, Any]:
    results = {
        "settings": settings,
        "environment": _environment(device),
        "notes": list(plan.notes),
        "sets": {key: scored.record for key, scored in data.scored.items()},
        "observers": {key: scored.observer.scores for key, scored in data.scored.items() if scored.observer},
        "experiments": {
            experiment.name: {
                "parameters": parameters[experiment.network],
                "runs": [_run_record(outcome) for outcome in outcomes[experiment.name]],
            }
            for experiment in plan.experiments
        },
        "differences": [
            _difference(outcomes, key, later, earlier, len(scored.cases))
            for key, scored in data.scored.items()
            if len(scored.cases) >= MIN_IMAGES
            for earlier, later in combinations(outcomes, 2)
        ],
    }
    return RESULTS.stamped(results)


def _run_record(outcome: Outcome) -> dict[str, Any]:
    losses = outcome.progress.losses
    spans = np.array_split(np.arange(len(losses)), min(len(losses), LOSS_CURVE_POINTS))
    return {
        "seed": outcome.seed,
        "checkpoint": outcome.checkpoint,
        "seconds": round(outcome.progress.seconds, 1),
        "seconds_waiting_for_data": round(outcome.progress.seconds_waiting_for_data, 1),
        "scores": {key: evaluation.scores for key, evaluation in outcome.evaluations.items()},
        "roc": {key: evaluation.roc for key, evaluation in outcome.evaluations.items() if evaluation.roc},
        "loss_curve": {
            "step": [int(span[-1]) + 1 for span in spans],
            "loss": [round(float(np.take(losses, span).mean()), 4) for span in spans],
        },
    }


def _difference(
    outcomes: dict[str, list[Outcome]], key: str, first: str, second: str, image_count: int
) -> dict[str, Any]:
    sides = [[outcome.evaluations[key] for outcome in outcomes[name]] for name in (first, second)]
    return {
        "set": key,
        "first": first,
        "second": second,
        **paired_difference(sides[0], sides[1], image_count),
    }


def _environment(device: torch.device) -> dict[str, Any]:
    return {
        "device": torch.cuda.get_device_name() if device.type == "cuda" else f"{platform.machine()} {device}",
        "threads": torch.get_num_threads(),
        "precision": "bfloat16" if has_bfloat16(device) else "float32",
        "versions": {"python": platform.python_version(), "synth-fundus": synth_fundus.__version__}
        | {name: version(name) for name in LIBRARIES}
        | {"opencv-python-headless": cv2.__version__},  # OpenCV may be installed under another name
    }
