"""What the shipped networks find in one photograph."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks_seg.data.cases import ARTERY, LANDMARKS, MIN_FIELD_PX, VEIN, checked_fov
from benchmarks_seg.data.decode import read_photograph
from benchmarks_seg.data.files import DataFile
from benchmarks_seg.errors import BenchmarkError
from benchmarks_seg.inputs import network_input
from benchmarks_seg.model.weights import SHIPPED, load_network
from benchmarks_seg.settings import THRESHOLD
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.training.inference import logit_maps
from synth_fundus.files.photographs import as_rgb, derive_fov, field_diameter_px, upright_pixels

Photograph = str | os.PathLike[str] | Image.Image | np.ndarray | DataFile

MIN_FIELD_SHARE = 0.25  # of the frame's longer side; the whole frame is scaled with its field
MIN_CONFIDENCE = 0.2  # below this a landmark is taken to be hidden or outside the field


@dataclass(eq=False)
class Prediction:
    """Fields mean what they do in a `synth_fundus.Sample`. Those of tasks not asked for are None."""

    image: np.ndarray = field(repr=False)  # the photograph, upright
    fov: np.ndarray = field(repr=False)
    vessels: np.ndarray | None = field(default=None, repr=False)
    artery_vein: np.ndarray | None = field(default=None, repr=False)
    disc_cup: np.ndarray | None = field(default=None, repr=False)
    disc_xy: tuple[float, float] | None = None  # also None if it was not found
    fovea_xy: tuple[float, float] | None = None
    confidence: dict[str, float] = field(default_factory=dict)  # by landmark
    probabilities: dict[str, np.ndarray] = field(default_factory=dict, repr=False)  # float32 H×W


def predict(
    photograph: Photograph,
    tasks: str | Collection[str] = tuple(TASKS),
    weights: str | os.PathLike[str] = SHIPPED,
) -> Prediction:
    """Segments a file, a Pillow image or an RGB array with networks that were trained on synthetic eyes."""
    networks = {task: load_network(task, Path(weights)) for task in needed_tasks(tasks)}
    image, fov = _image_and_fov(photograph)
    answers = {
        task: TASKS[task].answer(logit_maps(network, network_input(image, fov, recipe), recipe), fov)
        for task, (network, recipe) in networks.items()
    }
    found = Prediction(image, fov.view(np.uint8))
    if "vessels" in answers:
        found.probabilities["vessels"] = answers["vessels"]
        found.vessels = (answers["vessels"] >= THRESHOLD).view(np.uint8)
    if "artery-vein" in answers:
        found.probabilities["artery"] = answers["artery-vein"] * answers["vessels"]
        found.probabilities["vein"] = answers["vessels"] - found.probabilities["artery"]
        kinds = np.where(answers["artery-vein"] >= THRESHOLD, np.uint8(ARTERY), np.uint8(VEIN))
        found.artery_vein = kinds * (answers["vessels"] >= THRESHOLD)
    if "disc-cup" in answers:
        found.probabilities["disc"], found.probabilities["cup"] = answers["disc-cup"]
        found.disc_cup = (answers["disc-cup"] >= THRESHOLD).sum(axis=0, dtype=np.uint8)
    if "landmarks" in answers:
        rows = answers["landmarks"].tolist()
        found.confidence = {name: row[2] for name, row in zip(LANDMARKS, rows, strict=True)}
        found.disc_xy, found.fovea_xy = ((x, y) if sure >= MIN_CONFIDENCE else None for x, y, sure in rows)
    return found


def needed_tasks(tasks: str | Collection[str]) -> list[str]:
    """Those asked for, and vessels if their kind is."""
    asked = {tasks} if isinstance(tasks, str) else set(tasks)
    if not asked or asked - TASKS.keys():
        raise BenchmarkError(f"tasks must be some of {', '.join(TASKS)}, not {tasks!r}")
    return [task for task in TASKS if task in asked or (task == "vessels" and "artery-vein" in asked)]


def _image_and_fov(photograph: Photograph) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(photograph, str | os.PathLike):
        photograph = DataFile.at(Path(photograph))
    if isinstance(photograph, DataFile):
        name, image = str(photograph.path), read_photograph(photograph)
    else:
        name, image = "the photograph", as_rgb(_pixels(photograph))
    if min(image.shape[:2]) < MIN_FIELD_PX:
        raise BenchmarkError(f"{name} has a side under {MIN_FIELD_PX} px; use a larger photograph")
    image = np.ascontiguousarray(image)
    fov = checked_fov(derive_fov(image), name)
    if field_diameter_px(fov) < MIN_FIELD_SHARE * max(fov.shape):
        raise BenchmarkError(f"the retina spans under {MIN_FIELD_SHARE:.0%} of {name}; crop it to the retina")
    return image, fov


def _pixels(photograph: Image.Image | np.ndarray) -> np.ndarray:
    if isinstance(photograph, Image.Image):
        return upright_pixels(photograph)
    pixels = np.asarray(photograph)
    shaped = pixels.ndim > 1 and pixels.shape[2:] in [(), (3,), (4,)] and pixels.size
    if not (shaped and pixels.dtype.kind in "uif" and np.isfinite(pixels).all()):
        raise BenchmarkError(
            "a photograph must be a path, a Pillow image, or finite numbers in H×W, H×W×3 or H×W×4, "
            f"not {pixels.dtype} {pixels.shape}"
        )
    return upright_pixels(Image.fromarray(as_rgb(pixels))) if pixels.shape[2:] == (4,) else pixels
