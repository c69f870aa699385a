"""Synthetic photographs as cases."""

import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import synth_fundus
from benchmarks_seg.data.cases import Case, CaseSet
from benchmarks_seg.errors import BenchmarkError

HELD_OUT_COUNT = 20


def synthetic_case(
    preset: str,
    seed: int,
    split: str,
    index: int,
    label_style: str = "traced",
    settings: Mapping[str, Any] | None = None,
) -> Case:
    sample = _generate(seed, index, split, preset, {"label_style": label_style, **(settings or {})})
    return Case(f"{index:06}", sample.image, sample.vessels > 0, sample.fov > 0)


def held_out_set(preset: str, split: str, settings: Mapping[str, Any]) -> CaseSet:
    """Synthetic photographs from a split that training never draws from."""
    return CaseSet(
        "synthetic",
        f"Synthetic ({HELD_OUT_COUNT} held-out images)",
        {
            f"{index:06}": partial(synthetic_case, preset, 0, split, index, settings=settings)
            for index in range(HELD_OUT_COUNT)
        },
    )


def config_settings(path: Path, preset: str) -> dict[str, Any]:
    """The settings in a config file, once the generator has accepted it."""
    _generate(0, 0, "train", preset, {"config": path})
    settings = tomllib.loads(path.read_text("utf-8-sig"))
    settings.pop("format_version", None)
    return settings


def _generate(
    seed: int, index: int, split: str, preset: str, settings: Mapping[str, Any]
) -> synth_fundus.Sample:
    try:
        return synth_fundus.generate(seed, index, split, preset, **settings)
    except ValueError as error:
        raise BenchmarkError(str(error)) from error
