"""What the networks find in one photograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Prediction:
    """Fields mean what they do in a `synth_fundus.Sample`. Those of tasks not asked for are None."""

    image: np.ndarray = field(repr=False)  # the photograph, upright
    fov: np.ndarray = field(repr=False)
    vessels: np.ndarray | None = field(default=None, repr=False)
    artery_vein: np.ndarray | None = field(default=None, repr=False)
    disc_cup: np.ndarray | None = field(default=None, repr=False)
    lesions: np.ndarray | None = field(default=None, repr=False)
    disc_xy: tuple[float, float] | None = None  # also None if it was not found
    fovea_xy: tuple[float, float] | None = None
    confidence: dict[str, float] = field(default_factory=dict)  # by landmark
    probabilities: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)  # float32 H×W
