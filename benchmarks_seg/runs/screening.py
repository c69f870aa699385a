"""Trains the network that tells a retina from other pictures, on synthetic eyes and drawn lookalikes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn
from tqdm import trange

import synth_fundus
from benchmarks_seg.inputs import NEUTRAL
from benchmarks_seg.model.screening import screening_input
from benchmarks_seg.model.trained import to_ship
from benchmarks_seg.networks.checkpoint import Checkpoint, Progress
from benchmarks_seg.networks.device import choose_device, has_bfloat16, logits_of, to_device
from benchmarks_seg.networks.export import export_onnx
from benchmarks_seg.recipes import TrainingRecipe
from benchmarks_seg.training.lookalikes import SIDE_PX, cluttered, ill_treated, lookalike
from benchmarks_seg.training.optimizer import Optimizer

RECIPE = TrainingRecipe(
    task="screening", steps=2800, field_px=160, background_px=12, average_flips=False, learning_rate=0.01
)
LAYERS = ((16, 2), (32, 2), (48, 2), (48, 1), (64, 2), (64, 1))  # width and stride
STEPS_PER_EYE, PAIRS_PER_EYE = 4, 7  # a pair is a retina and a lookalike, which take 150 kB together
SMOOTHING = 0.01  # of the targets: a few retinas end up showing nothing
MAX_SHIFT_PX = 3
VESSEL_FREE_PX = 15  # a median this wide removes the vessels
FRAME: dict[str, Any] = {"size": SIDE_PX, "aperture_fill": 1}
USUAL = {"field_deg": (25, 60), "disease_share": 0.7}
POOR = {"haze": (0.3, 0.75), "blur_um": (20, 80), "artefact_share": 0.5, "vessel_density": (0.4, 1.2)}
SEVERE = {"retinopathy_grade": (3, 4), "vessel_contrast": (0.4, 1.2)}
OFF_CENTRE = {"shot": 1, "overlap": (0.3, 0.9)}
VARIETIES: tuple[dict[str, Any], ...] = (
    *({**USUAL, **each} for each in ({}, {}, POOR, SEVERE, {**POOR, **SEVERE}, OFF_CENTRE)),
    {"preset": "paper"},
)


def train_screening(path: Path, steps: int = RECIPE.steps) -> None:
    random, device = np.random.default_rng(0), choose_device("cpu")
    eyes = trange(round(steps / STEPS_PER_EYE), desc="Drawing", leave=False, disable=None)
    pairs = [pair for index in eyes for pair in _pairs(index, random)]
    torch.manual_seed(0)
    network = to_device(_network(), device)
    recipe = replace(RECIPE, steps=steps)
    optimizer = Optimizer(network, recipe)
    count = recipe.batch_size // 2
    targets = torch.tensor([1 - SMOOTHING, SMOOTHING] * count)
    for step in trange(steps, desc="Training", leave=False, disable=None):
        images = [_varied(image, random) for at in random.choice(len(pairs), count) for image in pairs[at]]
        logits = logits_of(network, torch.from_numpy(np.array(images)), has_bfloat16(device))
        optimizer.descend(nn.functional.binary_cross_entropy_with_logits(logits.ravel(), targets), step)
    checkpoint = Checkpoint(recipe.task, recipe, Progress(), network.state_dict(), {})
    checkpoint = to_ship(checkpoint, {"generator_version": synth_fundus.GENERATOR_VERSION})
    network.load_state_dict(checkpoint.weights)
    export_onnx(checkpoint, network.to(memory_format=torch.contiguous_format), path)


def _network() -> nn.Module:
    layers: list[nn.Module] = []
    before = 3
    for width, stride in LAYERS:
        layers += [nn.Conv2d(before, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU()]
        before = width
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Conv2d(before, 1, 1))


def _pairs(index: int, random: np.random.Generator) -> Iterator[list[np.ndarray]]:
    """Both pictures of a pair have one outline, which therefore tells nothing."""
    eye = synth_fundus.generate(0, index, **FRAME | VARIETIES[index % len(VARIETIES)])
    tissue = cv2.medianBlur(eye.image, VESSEL_FREE_PX).astype(np.float32)
    for _ in range(PAIRS_PER_EYE):
        window = _framing(random)
        fov = eye.fov[window] > 0
        pictures = cluttered(eye.image, random), lookalike(random, tissue)
        yield [
            screening_input(ill_treated(each, random)[window] * fov[..., None], fov, RECIPE)
            for each in pictures
        ]


def _framing(random: np.random.Generator) -> tuple[slice, slice]:
    """Mostly the whole field, or one cut at top and bottom; at times a strip, or a square without the rim."""
    cuts = ((0, 0), (0.1, 0), (random.uniform(0.15, 0.4), 0), (0.16, 0.16))
    down, across = (round(SIDE_PX * share) for share in cuts[random.choice(4, p=(0.5, 0.2, 0.1, 0.2))])
    return np.s_[down : SIDE_PX - down, across : SIDE_PX - across]


def _varied(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    mix = np.diag(np.exp(random.normal(0, 0.2) + random.normal(0, (0.25, 0, 0.25)) * random.integers(2)))
    image = cv2.transform(image, np.column_stack([mix, NEUTRAL * (1 - mix.sum(axis=1))]))
    image = np.roll(image, random.integers(-MAX_SHIFT_PX, MAX_SHIFT_PX + 1, 2), (0, 1))
    image = cv2.transpose(image) if random.random() < 0.3 else image
    return cv2.flip(image, int(random.integers(-1, 2))) if random.random() < 0.75 else image
