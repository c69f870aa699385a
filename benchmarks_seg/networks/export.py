"""Checkpoints to ONNX files and back. The file keeps torch's own weights, so that it can be fine-tuned."""

import json
import logging
import warnings
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxscript import optimizer
from torch import Tensor, nn

from benchmarks_seg.formats import METADATA_KEY, ONNX
from benchmarks_seg.networks.checkpoint import Checkpoint, Progress
from benchmarks_seg.networks.device import logits_of
from benchmarks_seg.networks.inference import SIZE_MULTIPLE, Network
from benchmarks_seg.networks.runtime import INPUT, OUTPUT, load_onnx
from benchmarks_seg.recipes import PATCH_PX, TrainingRecipe
from synth_fundus.files.errors import InputError
from synth_fundus.files.whole import write_whole

TOLERANCE = 1e-3  # of a probability, between torch and onnxruntime
PREFIX, HALF = "network.", ".half"  # of the weights' names


class _WithScaling(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        return logits_of(self.network, image)


def export_onnx(checkpoint: Checkpoint, network: nn.Module, path: Path) -> None:
    """Weights that the checkpoint holds in half precision are stored so."""
    scaled = _WithScaling(network).eval()
    model = _traced(scaled, checkpoint.network)
    for weight in model.graph.initializer:
        stored = checkpoint.weights.get(weight.name.removeprefix(PREFIX))
        if stored is not None and stored.dtype == torch.half:
            cast = helper.make_node("Cast", [weight.name + HALF], [weight.name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
            weight.CopyFrom(numpy_helper.from_array(stored.numpy(), weight.name + HALF))
    for part in (
        model.graph,
        *model.graph.node,
        *model.graph.input,
        *model.graph.output,
        *model.graph.initializer,
    ):
        part.ClearField("metadata_props")  # torch notes the paths of our sources there
    model.graph.ClearField("value_info")
    header = {
        "network": checkpoint.network,
        "recipe": asdict(checkpoint.recipe),
        "synthetic_data": checkpoint.synthetic_data,
    } | ({"real_sha256": checkpoint.real_sha256} if checkpoint.real_sha256 else {})
    helper.set_model_props(model, {METADATA_KEY: json.dumps(ONNX.stamped(header))})
    content = model.SerializeToString()
    _check_agreement(scaled, load_onnx(path, content), checkpoint.network)
    write_whole(path, content)


def checkpoint_of_onnx(path: Path) -> Checkpoint:
    load_onnx(path)  # which refuses any other file
    model = onnx.load(path, load_external_data=False)
    header = ONNX.read_json({each.key: each.value for each in model.metadata_props}[METADATA_KEY], path)
    weights = {
        each.name.removeprefix(PREFIX).removesuffix(HALF): torch.from_numpy(
            numpy_helper.to_array(each).copy()
        )
        for each in model.graph.initializer
        if each.name.startswith(PREFIX)
    }
    return Checkpoint(
        header["network"],
        TrainingRecipe(**header["recipe"]),
        Progress(),
        weights,
        {},
        header["synthetic_data"],
        tuple(header.get("real_sha256", ())),
    )


def _example(batch: int, height: int, width: int) -> Tensor:
    return torch.from_numpy(np.random.default_rng(0).integers(96, 160, (batch, height, width, 3), np.uint8))


def _traced(network: nn.Module, name: str) -> onnx.ModelProto:
    free = torch.export.Dim
    sizes = {
        0: free("batch"),
        1: SIZE_MULTIPLE * free("rows", min=2),
        2: SIZE_MULTIPLE * free("columns", min=2),
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                network,
                (_example(2, PATCH_PX, PATCH_PX + SIZE_MULTIPLE),),
                input_names=[INPUT],
                output_names=[OUTPUT],
                dynamic_shapes=(sizes,),
                optimize=False,  # it would fold the normalisations into the convolutions
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise InputError(
            f"torch cannot export the network {name}; apply it with `predict --weights`"
        ) from error
    assert program
    # onnxruntime folds the normalisations as it loads, but only if the convolutions' biases are constants.
    optimizer.fold_constants(program.model)
    optimizer.remove_unused_nodes(program.model)
    return program.model_proto


def _check_agreement(network: nn.Module, exported: Network, name: str) -> None:
    """At another size than it was traced at."""
    images = _example(1, 2 * PATCH_PX, PATCH_PX)
    with torch.inference_mode():
        wanted, found = network(images), torch.from_numpy(exported.forward(images.numpy()))
    if wanted.shape != found.shape or not (wanted.sigmoid() - found.sigmoid()).abs().max() <= TOLERANCE:
        raise InputError(f"the ONNX form of {name} differs from torch's; apply it with `predict --weights`")
