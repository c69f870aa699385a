"""From labelled photographs to a fine-tuned network in an ONNX file, each step as a whole process."""

import shutil
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import click

from .process import Cost, Rows, measure

WORKLOADS = (((584, 565), 4, 5), ((584, 565), 40, 50), ((2336, 3504), 4, 5))  # size, photographs, steps


def own_model_table() -> Rows:
    yield (
        "",
        *(f"{size[0]}×{size[1]}; {count} photographs, {steps} steps" for size, count, steps in WORKLOADS),
    )
    if not find_spec("segmentation_models_pytorch"):
        click.echo("fine-tuning is not timed: it needs the `benchmark` extra", err=True)
        return
    columns: list[dict[str, Cost]] = []
    for workload in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(_steps(Path(folder), *workload, export=not columns)))
    for name in columns[0]:
        yield name, *(str(column.get(name, "–")) for column in columns)


def _steps(
    folder: Path, size: tuple[int, int], count: int, steps: int, export: bool
) -> Iterator[tuple[str, Cost]]:
    for split, number in (("train", count), ("test", 1)):
        options = "--split", split, "--count", number, "--size", f"{size[0]}x{size[1]}", "--format", "mmseg"
        measure("-m", "synth_fundus", "generate", folder / "made", *options)
        (folder / split).mkdir()
        for made, read in (("img_dir", "images"), ("ann_dir", "labels")):
            (folder / "made" / made).rename(folder / split / read)
        shutil.rmtree(folder / "made")
    own = "--train-on", folder / "train", "--test-on", folder / "test", "--out", folder / "run"
    tuning = "-m", "benchmarks_seg", "run", "--init", "shipped", "--steps", steps, *own
    yield "`run --init shipped`, with its scores and report", measure(*tuning, FUNDUS_DATA="")
    if export:  # which reads no photograph
        yield (
            "`export` to ONNX",
            measure("-m", "benchmarks_seg", "export", folder / "run", folder / "own.onnx"),
        )
