"""The files that the benchmark stores, and how those of earlier releases are brought up to date."""

from dataclasses import asdict

from benchmarks_seg.recipes import TrainingRecipe
from synth_fundus.files.errors import InputError
from synth_fundus.files.formats import Content, StoredFormat

METADATA_KEY = "benchmarks_seg"  # of our JSON in a checkpoint or an ONNX file


def checkpoint_name(experiment: str, seed: int) -> str:
    return f"checkpoints/{experiment}-seed{seed}.safetensors"


def _with_whole_recipe(content: Content) -> Content:
    """0.1.0 wrote fewer fields, whose defaults are what it did. It and 0.2.0 named their one optimiser."""
    fields = {name: value for name, value in content["recipe"].items() if name != "optimizer"}
    return content | {"recipe": asdict(TrainingRecipe(**fields))}


def _with_whole_settings(content: Content) -> Content:
    return content | {"settings": _with_whole_recipe(content["settings"])}


RUN = StoredFormat(
    "the record of a run", InputError, "give --out a new folder", upgrades={1: _with_whole_recipe}
)
RESULTS = StoredFormat(
    "the results of a run", InputError, "delete it and repeat the run", upgrades={1: _with_whole_settings}
)
CHECKPOINT = StoredFormat(
    "a whole checkpoint", InputError, "delete it to train it again", upgrades={1: _with_whole_recipe}
)
ONNX = StoredFormat(
    "a network that `export` wrote", InputError, "export it again", upgrades={1: _with_whole_recipe}
)
SCORES = StoredFormat("the scores of a folder", InputError, "score it again")
LANDMARKS = StoredFormat("the landmarks of a photograph", InputError, "predict it again")
