"""The grades and measurements of a sample. None stands for what this photograph cannot give."""

from typing import Any

import numpy as np

from ..render.photograph import Photograph
from .geometry import fovea_xy
from .grading import macular_oedema, retinopathy_grade
from .lesions import behind_blood
from .measurements import measurements
from .quality import quality
from .regions import CUP, disc_cup, is_seen

MOST_HIDDEN_DISC = 0.1  # the share of it that blood may cover before its cup cannot be judged; an estimate


def findings(photograph: Photograph) -> dict[str, Any]:
    ratio = _cup_disc_ratio(photograph)
    return {
        "retinopathy_grade": retinopathy_grade(photograph),
        "macular_oedema": macular_oedema(photograph, fovea_xy(photograph)),
        "glaucoma": None if ratio is None else "glaucoma" in photograph.scene.eye.conditions,
        "quality": quality(photograph),
        "cup_disc_ratio": ratio,
        **measurements(photograph.scene.eye),
    }


def _cup_disc_ratio(photograph: Photograph) -> float | None:
    """Of their heights in the label, if the field holds the top and the bottom of both, and they show."""
    classes = disc_cup(photograph)
    rows = np.flatnonzero(classes.max(axis=1))
    if not len(rows):
        return None
    if (hidden := behind_blood(photograph)) is not None and hidden[classes > 0].mean() > MOST_HIDDEN_DISC:
        return None
    cup_rows = rows[(classes[rows] == CUP).any(axis=1)]
    for index, held in ((1, rows), (CUP, cup_rows)):
        for row, beyond in zip(held[[0, -1]] if len(held) else (), (-1, 1), strict=False):
            columns = np.flatnonzero(classes[row] >= index)
            ends = np.array([columns[0] - 1, columns[0], columns[-1], columns[-1] + 1])
            if not is_seen(photograph, ends, row + np.array([0, beyond, beyond, 0])).all():
                return None
    return len(cup_rows) / len(rows)
