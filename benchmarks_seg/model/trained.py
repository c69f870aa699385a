"""Trained networks in torch: to apply, to fine-tune or to export."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmarks_seg.networks.architectures import build_network
from benchmarks_seg.networks.checkpoint import Checkpoint
from benchmarks_seg.networks.device import choose_device, logits_of, to_device
from benchmarks_seg.networks.inference import Network
from benchmarks_seg.recipes import InferenceRecipe
from benchmarks_seg.tasks import TASKS
from synth_fundus.files.errors import InputError


def load_trained(path: Path) -> tuple[Checkpoint, nn.Module]:
    """With its network, on the CPU."""
    checkpoint = finished_checkpoint(path)
    return checkpoint, _network_of(checkpoint)


def finished_checkpoint(path: Path) -> Checkpoint:
    """From such a file, or from an ONNX file of ours."""
    if path.suffix.lower() == ".onnx":
        from benchmarks_seg.networks.export import checkpoint_of_onnx  # slow to load

        checkpoint = checkpoint_of_onnx(path)
    else:
        checkpoint = Checkpoint.load(path)
    if checkpoint.optimizer:
        raise InputError(f"{path} has not finished training; repeat its `run` command")
    return checkpoint


def runnable(network: nn.Module, recipe: InferenceRecipe) -> Network:
    """In float32: bfloat16 logits would tie pixels that a ranking should tell apart."""
    device = next(network.eval().parameters()).device

    @torch.inference_mode()
    def forward(images: np.ndarray) -> np.ndarray:
        return logits_of(network, torch.from_numpy(images).to(device)).contiguous().cpu().numpy()

    return Network(forward, recipe)


def export(checkpoint: Checkpoint, path: Path) -> None:
    from benchmarks_seg.networks.export import export_onnx

    export_onnx(checkpoint, _network_of(checkpoint).to(memory_format=torch.contiguous_format), path)


def to_ship(checkpoint: Checkpoint, synthetic_data: dict[str, Any]) -> Checkpoint:
    """With its convolutions in half precision. Batch-norm variances may lie beyond that range."""
    weights = {name: each.half() if each.ndim > 1 else each for name, each in checkpoint.weights.items()}
    return replace(checkpoint, weights=weights, synthetic_data=synthetic_data)


def _network_of(checkpoint: Checkpoint) -> nn.Module:
    network = build_network(checkpoint.network, TASKS[checkpoint.recipe.task].outputs)
    # An ONNX file lacks what only training uses, such as a normalisation's count of batches.
    network.load_state_dict(network.state_dict() | checkpoint.weights)
    return to_device(network, choose_device("cpu"))
