"""The labels that are no masks: the landmarks, the scale, and the vessel graph in pixels."""

from typing import TypedDict

import numpy as np

from ..kernels.numerics import UM_PER_MM
from ..render.photograph import Photograph
from ..render.strokes import RADIUS, X, Y
from ..render.view import to_pixels
from .vessels import visible_nodes


class Graph(TypedDict):
    """The whole artery and vein trees, beyond the frame too. A node comes after its parent."""

    x: np.ndarray  # float32, pixels
    y: np.ndarray
    parent: np.ndarray  # int32; -1 for a root
    radius: np.ndarray  # float32, pixels
    kind: np.ndarray  # uint8: 1 artery, 2 vein
    visible: np.ndarray  # bool: false where a vessel is too faint to be labelled, or has left the picture


def disc_xy(photograph: Photograph) -> tuple[float, float]:
    return to_pixels(photograph.view, photograph.scene.disc.x, 0.0)


def fovea_xy(photograph: Photograph) -> tuple[float, float]:
    return to_pixels(photograph.view, 0.0, 0.0)


def um_per_pixel(photograph: Photograph) -> float:
    """At the centre of the field."""
    return UM_PER_MM * photograph.view.mm_per_px


def graph(photograph: Photograph) -> Graph:
    nodes, parent, _ = photograph.vessels
    return Graph(
        x=nodes[:, X].copy(),
        y=nodes[:, Y].copy(),
        parent=parent.copy(),
        radius=nodes[:, RADIUS].copy(),
        kind=photograph.scene.eye.vessels.kind.copy(),
        visible=visible_nodes(photograph),
    )
