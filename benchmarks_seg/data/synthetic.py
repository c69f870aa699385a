"""Synthetic photographs as cases."""

from functools import partial

import synth_fundus
from benchmarks_seg.data.cases import Case, CaseSet
from benchmarks_seg.errors import BenchmarkError

HELD_OUT_COUNT = 20


def synthetic_case(preset: str, seed: int, split: str, index: int, label_style: str = "traced") -> Case:
    try:
        sample = synth_fundus.generate(
            seed=seed, index=index, split=split, preset=preset, label_style=label_style
        )
    except ValueError as error:
        raise BenchmarkError(str(error)) from error
    return Case(f"{index:06}", sample.image, sample.vessels > 0, sample.fov > 0)


def held_out_set(preset: str, split: str) -> CaseSet:
    """Synthetic photographs from a split that training never draws from."""
    return CaseSet(
        "synthetic",
        f"Synthetic ({HELD_OUT_COUNT} held-out images)",
        {f"{index:06}": partial(synthetic_case, preset, 0, split, index) for index in range(HELD_OUT_COUNT)},
    )
