"""The disc network outlines the brightest patch of any field, glare too. This drops such an outline."""

from dataclasses import replace

import cv2
import numpy as np

from benchmarks_seg.drawing import outlines_of
from benchmarks_seg.tasks.prediction import Prediction

MAX_CUT_SHARE = 0.25  # of a disc's outline, that may be the field's edge; it is 0.39 when half is cut off
EDGE_SHARE = 0.03  # of the disc's size: an outline this close to the field's edge follows it


def without_unseen_disc(found: Prediction) -> Prediction:
    """A disc is seen if the landmarks' network finds its centre too, and the field holds most of it."""
    assert found.disc_cup is not None
    disc = found.disc_cup > 0
    if (
        found.disc_xy
        and disc[round(found.disc_xy[1]), round(found.disc_xy[0])]
        and _is_whole(disc, found.fov)
    ):
        return found
    return replace(found, disc_cup=np.zeros_like(found.disc_cup))


def _is_whole(disc: np.ndarray, fov: np.ndarray) -> bool:
    x, y = np.vstack(outlines_of(disc))[:, 0].T
    reach = 1 + round(EDGE_SHARE * max(np.ptp(x), np.ptp(y)))
    inside = cv2.copyMakeBorder(fov, *[reach] * 4, cv2.BORDER_CONSTANT, value=0)
    corners = [inside[y + down, x + across] for down in (0, 2 * reach) for across in (0, 2 * reach)]
    return bool(np.mean(~np.all(corners, axis=0)) <= MAX_CUT_SHARE)
