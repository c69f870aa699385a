"""The centres of disc and fovea.

The label and the answer have a row for each: x, y, and a disc radius or a confidence from 0 to 1.
"""

import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from statistics import mean
from typing import Any

import numpy as np
from scipy.special import expit

from benchmarks_seg.data.cases import Case, Labels, Unlabelled, read_copies
from benchmarks_seg.data.public import ByPath, PublicSet
from benchmarks_seg.drawing import (
    ANSWER_COLOUR,
    LABEL_COLOUR,
    OUTLINE_LEGEND,
    WHITE,
    draw_cross,
)
from benchmarks_seg.inputs import rescale_points, soft_mask
from benchmarks_seg.recipes import THRESHOLD, WIDE_PATCHES, InferenceRecipe, synthetic_only
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.tasks.base import ScoreTable, Targets, Task, Truth, Wording
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus import Sample
from synth_fundus.files.errors import InputError
from synth_fundus.files.stored_file import DataFile

NAMES = ("disc", "fovea")
MIN_CONFIDENCE = 0.2  # below this a landmark is taken to be hidden or outside the field
IDRID_DISC_RADIUS_PX = 250  # the set gives none; this is about that of its tuning photographs
DISC_RADIUS_UM = 850  # of an average eye
SPOT_SHARE_OF_FIELD = 0.03  # σ of the spot that the network learns to put on a landmark


class Landmarks(Task):
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        heat = expit(logits.astype(float)) * (soft_mask(fov, logits.shape[1:]) > 127)
        points = rescale_points(np.array([_summit(each) for each in heat]), heat.shape[1:], fov.shape)
        return np.column_stack([points, heat.max(axis=(1, 2))])

    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        rows = dict(zip(NAMES, answer.tolist(), strict=True))
        points = {
            f"{name}_xy": (x, y) if sure >= MIN_CONFIDENCE else None for name, (x, y, sure) in rows.items()
        }
        return {**points, "confidence": {name: row[2] for name, row in rows.items()}}

    def draw(self, picture: np.ndarray, found: Prediction) -> None:
        for point in filter(None, (found.disc_xy, found.fovea_xy)):
            draw_cross(picture, point, WHITE)

    def record(self, found: Prediction) -> dict[str, Any]:
        record = {}
        for name, confidence in found.confidence.items():
            point = getattr(found, f"{name}_xy")
            record[f"{name}_xy"] = point and [round(value, 1) for value in point]
            record[f"{name}_confidence"] = round(confidence, 2)
        return record

    def label_of(self, sample: Sample) -> np.ndarray:
        radius = DISC_RADIUS_UM / sample.metadata["um_per_pixel"]
        return np.array([(*sample.disc_xy, radius), (*sample.fovea_xy, radius)])

    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets:
        spots = [
            _spot(point, SPOT_SHARE_OF_FIELD * recipe.field_px, shape)
            for point in rescale_points(case.labels.values[:, :2], case.fov.shape, shape)
        ]
        values = np.rint(255 * np.dstack(spots)).astype(np.uint8)
        return Targets(values, soft_mask(case.fov, shape), (shape[1] / 2, shape[0] / 2))

    def evaluate(self, pairs: Iterable[tuple[Truth, np.ndarray]], threshold: float = THRESHOLD) -> Evaluation:
        images: dict[str, dict[str, float]] = {}
        hits: dict[str, list[bool]] = {landmark: [] for landmark in NAMES}
        for label, answer in pairs:
            images[label.name] = {}
            for landmark, (x, y, radius), found in zip(NAMES, label.values, answer, strict=True):
                if 0 <= x < label.shape[1] and 0 <= y < label.shape[0]:
                    error = float(np.hypot(found[0] - x, found[1] - y))
                    images[label.name][f"{landmark}_error_px"] = error
                    hits[landmark].append(bool(error <= radius))
        scores: dict[str, Any] = {}
        for landmark in filter(hits.get, NAMES):
            key = f"{landmark}_error_px"
            scores[f"{landmark}_within_radius"] = float(mean(hits[landmark]))
            scores[key] = mean(errors[key] for errors in images.values() if key in errors)
        return Evaluation(scores | {"images": images})

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Truth) -> np.ndarray:
        picture = photograph.copy()
        for rows, colour in ((truth.values, LABEL_COLOUR), (answer, ANSWER_COLOUR)):
            for point in rescale_points(rows[:, :2], truth.shape, picture.shape):
                draw_cross(picture, point, colour)
        return picture


def _spot(point: np.ndarray, sigma: float, shape: tuple[int, ...]) -> np.ndarray:
    down, across = (
        np.exp(-0.5 * ((np.arange(length) - centre) / sigma) ** 2)
        for length, centre in zip(shape, point[::-1], strict=True)
    )
    return np.outer(down, across)


def _summit(heat: np.ndarray) -> np.ndarray:
    """The x and y of the centroid round the highest pixel, which a second peak elsewhere does not move."""
    rows, columns = np.indices(heat.shape)
    y, x = np.unravel_index(heat.argmax(), heat.shape)
    near = np.hypot(columns - x, rows - y) < 3 * SPOT_SHARE_OF_FIELD * max(heat.shape)
    mass = near * (heat - heat.max() / 2).clip(0)
    return np.array([np.average(columns, weights=mass), np.average(rows, weights=mass)])


def read_idrid_centres(case: Unlabelled) -> Labels:
    points = [
        read_copies(case.files[role], partial(_read_point, case.name, case.fov.shape)) for role in NAMES
    ]
    return Labels(np.column_stack([points, [IDRID_DISC_RADIUS_PX] * len(points)]))


def _read_point(name: str, shape: tuple[int, ...], table: DataFile) -> np.ndarray:
    with table.open() as stream:
        rows = csv.reader(io.TextIOWrapper(stream, "utf-8-sig", newline=""))
        points = [np.array(row[1:3], float) for row in rows if row and row[0].strip() == name]
    if len(points) != 1 or len(points[0]) != 2 or not np.all((points[0] >= 0) & (points[0] < shape[::-1])):
        raise InputError(f"{table.path} needs one row with the x and y of {name}; use the original")
    return points[0]


IDRID = PublicSet(
    key="idrid",
    title="IDRiD",
    tuning=tuple(f"IDRiD_{number:03}" for number in range(1, 21)),
    test=tuple(f"IDRiD_{number:03}" for number in range(21, 41)),
    # Its training set and its part on grading give the same names to other files.
    locate=ByPath(
        {
            "image": "^(?!.*disease.grading).*testing.set/{name}",
            "disc": "od_center_testing.set_markups",
            "fovea": "fovea_center_testing.set_markups",
        }
    ),
    label_roles=NAMES,
    read_labels=read_idrid_centres,
    credit="Porwal et al. 2018",
    source='download its part "C. Localization" from IEEE DataPort',
    size=(2848, 4288),
)

LANDMARKS = Landmarks(
    name="landmarks",
    label="disc_xy",
    outputs=len(NAMES),
    profiles=synthetic_only(
        replace(
            WIDE_PATCHES,
            task="landmarks",
            field_px=192,
            background_px=24,  # disc and macula are broad patches, which flattening must leave in
            gain=96,
            upright=True,
            focus_share=1,
            new_photographs=2,
        ),
        size=(224, 272),
        aperture_fill=(0.92, 1.1),
        disease_share=0.7,
        macula_contrast=(0, 1.3),  # a swollen macula is not dark
    ),
    wording=Wording(
        "Disc and fovea localisation benchmark",
        "The whole photograph goes in. A centre is found if it lies within one disc radius of its label. "
        "Errors are means over images, in the photograph's own pixels.",
        OUTLINE_LEGEND,
        (
            ScoreTable(
                {
                    "disc_within_radius": "Disc found",
                    "disc_error_px": "Disc error, px",
                    "fovea_within_radius": "Fovea found",
                    "fovea_error_px": "Fovea error, px",
                }
            ),
        ),
    ),
    sets=(IDRID,),
)
