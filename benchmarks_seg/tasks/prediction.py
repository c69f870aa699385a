"""What the networks find in one photograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Prediction:
    """What `predict` found in one photograph. The fields of tasks that were not asked for are `None`.

    The masks are uint8 arrays of shape H×W, with the same class indices as in a `synth_fundus.Sample`.

    Args:
        image: The photograph as a uint8 RGB array, turned upright according to its EXIF data.
        fov: 1 inside the field of view.
        vessels: 1 on a vessel.
        artery_vein: 1 on an artery and 2 on a vein.
        disc_cup: 1 on the rim of the optic disc and 2 in its cup. It is all 0 if no disc was found.
        lesions: 1 on a microaneurysm, 3 on a haemorrhage, 5 on a hard exudate and 6 on a cotton-wool spot.
        disc_xy: The centre of the disc as (x, y) in pixels, or `None` if it was not found.
        fovea_xy: The centre of the fovea as (x, y) in pixels, or `None` if it was not found.
        confidence: The height of the network's peak for `"disc"` and for `"fovea"`. It is not a calibrated
            probability.
        probabilities: A float32 H×W map for each class, by names such as `"vessels"`, `"artery"` and `"cup"`.
    """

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
