"""Applies the networks to one photograph."""

import math
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np

from benchmarks_seg.data.cases import MIN_FIELD_PX, checked_fov
from benchmarks_seg.inputs import network_input, resize
from benchmarks_seg.model.placement import Placement
from benchmarks_seg.model.screening import is_retina
from benchmarks_seg.model.visibility import without_unseen_disc
from benchmarks_seg.model.weights import Place, load_network, load_networks, shipped
from benchmarks_seg.networks.inference import Network
from benchmarks_seg.recipes import THRESHOLD
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.disc_cup import DISC_CUP
from benchmarks_seg.tasks.landmarks import LANDMARKS
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import field_diameter_px, find_field, is_whole_field
from synth_fundus.files.photographs import AnyPhotograph, read_photograph, reduced

MIN_FIELD_SHARE = 0.25  # of the frame's longer side; the whole frame is scaled with its field
MAX_WORKING_PIXELS = 12_500_000  # the networks see far fewer, and each map takes four bytes a pixel
# The disc network sees a rimless picture at these shares of its usual size, where the discs of close crops
# look like usual ones. With each, the least and most that a disc may span of the picture. The first pair
# runs from a field of 60° to the largest square inside one of 30°. Both were set on tuning images.
DISC_PROBES = {0.55: (0.07, 0.33), 0.3: (0, 0.6)}
TASKS_AT_ONCE = 2  # one's network runs while the other's input and answer are worked out


def predict(
    photograph: AnyPhotograph,
    tasks: str | Collection[str] = tuple(TASKS),
    weights: Place | Iterable[Place] = (),
) -> Prediction:
    """Find the vessels, the disc and cup, the landmarks and the lesions in one photograph.

    It runs on the CPU, and the shipped networks need no PyTorch. See docs/predict.md.

    Args:
        photograph: The path of an image file, a Pillow image, or an array of shape H×W, H×W×3 (RGB) or
            H×W×4 (RGBA).
        tasks: The name of one task, or several names. The default is all of them. `"artery-vein"` also runs
            `"vessels"`.
        weights: One or more paths of your own networks: the folder of a run, a checkpoint, an ONNX file or a
            folder that `retrain` wrote. The shipped networks do the tasks for which you give none.

    Returns:
        A `Prediction`.

    Raises:
        ValueError: A task is unknown, or the photograph is unreadable, is too small or does not show a
            whole fundus.
    """
    tasks = needed_tasks(tasks)
    networks = load_networks(applied_tasks(tasks), weights)
    image, name, _ = read_photograph(photograph)
    if min(image.shape[:2]) < MIN_FIELD_PX:
        raise InputError(f"{name} has a side under {MIN_FIELD_PX} px; use a larger photograph")
    field = find_field(image)
    checked_fov(field.mask, name)
    longest_side = int(
        max(field.mask[field.frame].shape) * math.sqrt(MAX_WORKING_PIXELS / field.mask[field.frame].size)
    )
    working = np.ascontiguousarray(reduced(image[field.frame], longest_side))
    fov = reduced(field.mask[field.frame].view(np.uint8), longest_side) > 0
    _check_readable(working, fov, name)
    is_large = image.size > 3 * MAX_WORKING_PIXELS  # and so leaves no memory for a second task
    found = apply_networks(networks, working, fov, 1 if is_large else TASKS_AT_ONCE)
    if DISC_CUP.name in tasks:
        found = without_unseen_disc(found)
    if LANDMARKS.name not in tasks:
        found = replace(found, disc_xy=None, fovea_xy=None, confidence={})
    return Placement(field, fov.shape).placed(found, image)


def apply_networks(
    networks: Mapping[str, Network], image: np.ndarray, fov: np.ndarray, at_once: int = TASKS_AT_ONCE
) -> Prediction:
    """The networks are by task, each after those that its task needs."""

    def answer(name: str) -> np.ndarray:
        task, network = TASKS[name], networks[name]
        return task.answer(network.logits(*task.inputs(image, fov, network.recipe)), fov)

    found = Prediction(image, fov.view(np.uint8))
    slowest_first = sorted(networks, key=lambda name: -networks[name].recipe.field_px)
    with ThreadPoolExecutor(at_once) as pool:
        answers = {name: pool.submit(answer, name) for name in slowest_first}
        for name in networks:
            findings = TASKS[name].findings(answers.pop(name).result(), found)
            probabilities = {**found.probabilities, **findings.pop("probabilities", {})}
            found = replace(found, probabilities=probabilities, **findings)
    return found


def needed_tasks(tasks: str | Collection[str]) -> list[str]:
    """Those asked for, and those that they build on."""
    asked = {tasks} if isinstance(tasks, str) else set(tasks)
    if not asked or asked - TASKS.keys():
        raise InputError(f"tasks must be some of {', '.join(TASKS)}, not {tasks!r}")
    return [task for task in TASKS if task in asked or any(task in TASKS[other].needs for other in asked)]


def applied_tasks(needed: Collection[str]) -> list[str]:
    """The landmarks' network also says whether there is a disc to outline."""
    return needed_tasks([*needed, LANDMARKS.name] if DISC_CUP.name in needed else needed)


def _check_readable(image: np.ndarray, fov: np.ndarray, name: str) -> None:
    if not is_retina(image, fov):
        raise InputError(
            f"{name} is no fundus photograph: it shows no whole field of a retina and its vessels; "
            "leave it out, or use the photograph as the camera saved it"
        )
    if field_diameter_px(fov) < MIN_FIELD_SHARE * max(fov.shape):
        raise InputError(f"the retina spans under {MIN_FIELD_SHARE:.0%} of {name}; crop it to the retina")
    if not (is_whole_field(fov) or _has_disc_of_usual_size(image, fov)):
        raise InputError(
            f"{name} is no whole field: it shows neither the round rim nor a disc of the usual size, "
            "so its scale is unknown; use the photograph as it was before it was cropped"
        )


def _has_disc_of_usual_size(image: np.ndarray, fov: np.ndarray) -> bool:
    """Tells a field whose rim was cropped away from a close crop, which every network would misread."""
    network = load_network(shipped(DISC_CUP.name))
    recipe = network.recipe
    for share, (least, most) in DISC_PROBES.items():
        side = round(share * recipe.field_px)
        small = network_input(image, fov, replace(recipe, field_px=side))
        small_fov = resize(fov.view(np.uint8), small.shape) > 0
        disc = DISC_CUP.answer(network.logits(small), small_fov)[0] >= THRESHOLD
        if not least <= max(cv2.boundingRect(disc.view(np.uint8))[2:]) / side <= most:
            return False
    return True
