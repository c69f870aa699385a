"""The masks of the field of view and the disc."""

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import f32
from ..render.outlines import disc_box, in_disc_radii, inside_aperture, outlines
from ..render.photograph import Photograph
from ..render.view import View, to_aperture, to_retina
from ..scene.camera import Framing
from ..scene.tissue import Disc
from .once import once_per_photograph

CUP = 2


@once_per_photograph
def aperture(photograph: Photograph) -> np.ndarray:
    """1 where the camera sees the retina. Nothing else is labelled."""
    return _widened_aperture(photograph, 0.0)


def fov(photograph: Photograph) -> np.ndarray:
    camera = photograph.scene.camera
    if camera.label_style == "traced":
        return _widened_aperture(photograph, camera.tracer.fov_margin)
    return aperture(photograph).copy()


def is_seen(photograph: Photograph, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which of these points, in pixels, lie in the frame and the aperture."""
    seen = aperture(photograph)
    in_frame = (x > -0.5) & (x < seen.shape[1] - 0.5) & (y > -0.5) & (y < seen.shape[0] - 0.5)
    rows, columns = (np.where(in_frame, place + 0.5, 0).astype(int) for place in (y, x))
    return in_frame & (seen[rows, columns] > 0)


def disc_cup(photograph: Photograph) -> np.ndarray:
    """0 none, 1 rim, 2 cup."""
    seen = aperture(photograph)
    label = np.zeros(seen.shape, np.uint8)
    _fill_disc_cup(photograph.scene.disc, photograph.view, seen, label)
    return label


def _widened_aperture(photograph: Photograph, margin: float) -> np.ndarray:
    """`margin` is a share of its radius."""
    view = photograph.view
    label = np.empty((view.height, view.width), np.uint8)
    _fill_fov(photograph.scene.camera.framing, view, margin, label)
    return label


@kernel
def _fill_fov(framing: Framing, view: View, margin: float, fov: np.ndarray) -> None:
    for row in range(view.height):
        label = fov[row]
        for column in range(len(label)):
            u, v = to_aperture(view, column, row)
            label[column] = inside_aperture(framing, u, v) > f32(-margin)


@kernel
def _fill_disc_cup(disc: Disc, view: View, fov: np.ndarray, disc_cup: np.ndarray) -> None:
    top, bottom, left, right = disc_box(disc, view)
    for row in range(top, bottom):
        seen, label = fov[row, left:right], disc_cup[row, left:right]
        for column in range(len(label)):
            x, y = to_retina(view, left + column, row)
            u, v = in_disc_radii(disc, x, y)
            outline, cup_outline = outlines(disc, u, v)
            label[column] = seen[column] * (outline < 1) * (1 + (cup_outline < 1))
