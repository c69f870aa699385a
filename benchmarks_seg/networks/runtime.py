"""Runs an ONNX file of ours, without torch."""

from pathlib import Path

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph, InvalidProtobuf

from benchmarks_seg.formats import METADATA_KEY, ONNX
from benchmarks_seg.networks.inference import Network
from benchmarks_seg.recipes import TrainingRecipe
from synth_fundus.files.errors import InputError

INPUT, OUTPUT = "image", "logits"


def load_onnx(path: Path, content: bytes | None = None) -> Network:
    """`content` stands in for a file that is still to be written."""
    options = onnxruntime.SessionOptions()
    # Each network has threads of its own. Spinning, they slow the next one, and any other busy process.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # or each would keep its largest buffers
    try:
        session = onnxruntime.InferenceSession(
            content or path.read_bytes(), options, ["CPUExecutionProvider"]
        )
        header = ONNX.read_json(session.get_modelmeta().custom_metadata_map[METADATA_KEY], path)
    except (Fail, InvalidArgument, InvalidGraph, InvalidProtobuf, KeyError) as error:
        raise InputError(f"{path} is damaged, or not {ONNX.what}: {ONNX.remedy}") from error
    return Network(lambda images: session.run(None, {INPUT: images})[0], TrainingRecipe(**header["recipe"]))
