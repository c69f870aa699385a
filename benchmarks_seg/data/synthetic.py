"""Synthetic photographs as cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import synth_fundus
from benchmarks_seg.data.cases import Case, CaseSet, Labels
from synth_fundus.files.errors import InputError
from synth_fundus.files.photographs import Photograph

HELD_OUT_COUNT = 20


@dataclass(frozen=True)
class SyntheticCases:
    """An endless numbered series of them."""

    label_of: Callable[[synth_fundus.Sample], np.ndarray]
    preset: str = "realistic"
    settings: Mapping[str, Any] = field(default_factory=dict)
    label_style: str = "traced"  # unless the settings name one
    seed: int = 0
    split: str = "train"

    def sample(self, index: int) -> synth_fundus.Sample:
        settings = {"label_style": self.label_style, **self.settings}
        try:
            return synth_fundus.generate(self.seed, index, self.split, self.preset, **settings)
        except synth_fundus.SettingError as error:
            raise InputError(str(error)) from error

    def case(self, index: int) -> Case:
        sample, name = self.sample(index), f"{index:06}"
        labels = Labels(self.label_of(sample))
        return Case(name, Photograph(sample.image, name), sample.fov > 0, labels, is_synthetic=True)

    def held_out(self) -> CaseSet:
        """For a split that training never draws from."""
        loaders = {f"{index:06}": partial(self.case, index) for index in range(HELD_OUT_COUNT)}
        return CaseSet("synthetic", f"Synthetic ({HELD_OUT_COUNT} held-out images)", loaders)


def config_settings(path: Path, preset: str) -> dict[str, Any]:
    """The settings in a config file, once the generator has accepted it."""
    try:
        settings = synth_fundus.read_settings(path)
        synth_fundus.Config.from_preset(preset, **settings)
    except synth_fundus.SettingError as error:
        raise InputError(str(error)) from error
    return settings
