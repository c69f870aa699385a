"""Synthetic photographs as cases."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import synth_fundus
from benchmarks_seg.data.cases import AnatomyCase, Case, CaseSet
from benchmarks_seg.errors import BenchmarkError
from synth_fundus.settings.config_file import read_settings

HELD_OUT_COUNT = 20


def synthetic_sample(
    preset: str,
    seed: int,
    split: str,
    index: int,
    settings: Mapping[str, Any] | None,
    label_style: str = "exact",
) -> synth_fundus.Sample:
    """A label style in `settings` wins over `label_style`."""
    settings = {"label_style": label_style, **(settings or {})}
    try:
        return synth_fundus.generate(seed, index, split, preset, **settings)
    except ValueError as error:
        raise BenchmarkError(str(error)) from error


def synthetic_case(
    preset: str,
    seed: int,
    split: str,
    index: int,
    label_style: str = "traced",
    settings: Mapping[str, Any] | None = None,
) -> Case:
    return vessel_case(synthetic_sample(preset, seed, split, index, settings, label_style))


def vessel_case(sample: synth_fundus.Sample) -> Case:
    return Case(f"{sample.metadata['index']:06}", sample.image, sample.vessels > 0, sample.fov > 0)


def anatomy_case(sample: synth_fundus.Sample, label: np.ndarray) -> AnatomyCase:
    return AnatomyCase(f"{sample.metadata['index']:06}", sample.image, sample.fov > 0, label)


def held_out_set(
    preset: str, split: str, settings: Mapping[str, Any], as_case: Callable[[synth_fundus.Sample], Any]
) -> CaseSet:
    """Synthetic photographs from a split that training never draws from."""

    def load(index: int) -> Any:
        return as_case(synthetic_sample(preset, 0, split, index, settings, "traced"))

    return CaseSet(
        "synthetic",
        f"Synthetic ({HELD_OUT_COUNT} held-out images)",
        {f"{index:06}": partial(load, index) for index in range(HELD_OUT_COUNT)},
    )


def config_settings(path: Path, preset: str) -> dict[str, Any]:
    """The settings in a config file, once the generator has accepted it."""
    try:
        settings = read_settings(path)
        synth_fundus.Config.from_preset(preset, **settings)
    except ValueError as error:
        raise BenchmarkError(str(error)) from error
    return settings
