"""A photograph with its labels."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np


class Graph(TypedDict):
    """The whole artery and vein trees, beyond the frame too. A node comes after its parent."""

    xy: np.ndarray  # float32 N×2, pixels
    parent: np.ndarray  # int32; -1 for the two roots
    radius: np.ndarray  # float32, pixels
    kind: np.ndarray  # uint8: 1 artery, 2 vein
    visible: np.ndarray  # bool: false where a vessel is too faint to be labelled


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    image: np.ndarray
    vessels: np.ndarray
    fov: np.ndarray
    artery_vein: np.ndarray
    disc_cup: np.ndarray
    lesions: np.ndarray
    disc_xy: tuple[float, float]
    fovea_xy: tuple[float, float]
    graph: Graph
    metadata: dict[str, Any]
