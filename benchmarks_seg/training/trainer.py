"""The training loop."""

import math
import os
import time
from pathlib import Path

import cv2
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import DataLoader
from tqdm import tqdm

from benchmarks_seg.networks.architectures import build_network
from benchmarks_seg.networks.checkpoint import Checkpoint, Progress
from benchmarks_seg.networks.device import has_bfloat16, logits_of, to_device
from benchmarks_seg.training.batches import LANES, Batches
from benchmarks_seg.training.optimizer import Optimizer
from synth_fundus.files.errors import InputError

READ_LOSSES_EVERY = 50  # steps; reading one waits for the device, which then idles until the next step
SAVE_EVERY_S = 15
QUICKLY_SAVED_WEIGHTS = 3e6  # a larger network is saved less often, in proportion


def train(
    batches: Batches, path: Path, device: torch.device, start: nn.Module | None = None
) -> tuple[nn.Module, Progress]:
    """Trains to the recipe's last step, going on from the checkpoint at `path`, or else from any `start`."""
    recipe, experiment = batches.recipe, batches.experiment
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(batches.seed)
    network = to_device(build_network(experiment.network, batches.task.outputs), device)
    if start is not None:
        network.load_state_dict(start.state_dict())
    optimizer = Optimizer(network, recipe)
    progress = Progress()
    if path.exists():
        checkpoint = Checkpoint.load(path)
        network.load_state_dict(checkpoint.weights)
        optimizer.restore(checkpoint.optimizer)
        progress = checkpoint.progress

    steps = range(len(progress.losses), recipe.steps)
    if not steps:
        return network, progress
    bfloat16 = has_bfloat16(device)
    loader = _loader(batches, steps, device)
    bar = tqdm(loader, path.stem, recipe.steps, initial=steps.start, unit="step", disable=None)
    size = sum(weight.numel() for weight in network.parameters())
    save_every_s = SAVE_EVERY_S * max(1, size / QUICKLY_SAVED_WEIGHTS)
    unread: list[Tensor] = []
    saved_at = asked_at = time.perf_counter()
    for step, batch in enumerate(bar, steps.start):
        progress.seconds_waiting_for_data += time.perf_counter() - asked_at
        _seed_dropout(batches.seed * recipe.steps + step, device)
        images, targets, weights = (tensor.to(device, non_blocking=True) for tensor in batch)
        loss = _loss(logits_of(network, images, bfloat16), targets, weights, recipe.dice_weight)
        optimizer.descend(loss, step)
        unread.append(loss.detach())
        finished = step == steps[-1]
        saving = finished or time.perf_counter() - saved_at > save_every_s
        if saving or len(unread) == READ_LOSSES_EVERY:
            _read_losses(unread, progress, path.stem)
        progress.seconds += time.perf_counter() - asked_at
        if saving:
            state = {} if finished else optimizer.state()
            Checkpoint(experiment.network, recipe, progress, network.state_dict(), state).save(path)
            saved_at = time.perf_counter()
        asked_at = time.perf_counter()
    return network, progress


def _read_losses(unread: list[Tensor], progress: Progress, name: str) -> None:
    for loss in torch.stack(unread).tolist():
        if not math.isfinite(loss):
            raise InputError(f"{name} diverged at step {len(progress.losses)}; choose another --network")
        progress.losses.append(round(loss, 4))
    unread.clear()


def _loss(logits: Tensor, targets: Tensor, weights: Tensor, dice_weight: float) -> Tensor:
    """The mean over the outputs. Targets and weights are as the batch holds them."""
    maps = logits.movedim(1, -1)
    targets, weights = ((each.view(*maps.shape[:3], -1) / 255).expand_as(maps) for each in (targets, weights))
    outputs = zip(maps.unbind(-1), targets.unbind(-1), weights.unbind(-1), strict=True)
    return torch.stack([_map_loss(*output, dice_weight) for output in outputs]).mean()


def _map_loss(logits: Tensor, target: Tensor, weight: Tensor, dice_weight: float) -> Tensor:
    """Cross-entropy plus soft Dice loss."""
    total = binary_cross_entropy_with_logits(logits, target, weight, reduction="sum")
    cross_entropy = total / (weight.sum() + 1)
    marked = logits.sigmoid() * weight
    dice = 2 * (marked * target).sum() / (marked.sum() + (target * weight).sum() + 1)
    return cross_entropy + dice_weight * (1 - dice)


def _seed_dropout(seed: int, device: torch.device) -> None:
    """Seeding every step leaves no random state for a checkpoint to hold."""
    (torch.default_generator if device.type == "cpu" else torch).manual_seed(seed)


def _loader(batches: Batches, steps: range, device: torch.device) -> DataLoader:
    """A worker for every eight cores keeps ahead of a CPU; an accelerator gets all that fit."""
    cores = os.cpu_count() or 1
    wanted = torch.get_num_threads() // 8 + 1 if device.type == "cpu" else max(1, cores - 1)
    return batches.loader(
        steps.start,
        num_workers=max(count for count in range(1, wanted + 1) if LANES % count == 0),
        worker_init_fn=_start_worker,
        prefetch_factor=4,
        pin_memory=device.type == "cuda",
    )


def _start_worker(_: int) -> None:
    cv2.setNumThreads(0)  # any other number hangs after a fork
