"""The centres of disc and fovea.

The label and the answer have a row for each: x, y, and a disc radius or a confidence from 0 to 1.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from statistics import mean
from typing import Any, cast

import cv2
import numpy as np

from benchmarks_seg.data import idrid
from benchmarks_seg.data.cases import Case, Labels, MapReader, Unlabelled
from benchmarks_seg.data.hiding import covered
from benchmarks_seg.data.own import OwnLabels
from benchmarks_seg.data.public import PublicSet
from benchmarks_seg.data.tables import read_table
from benchmarks_seg.drawing import (
    ANSWER_COLOUR,
    LABEL_COLOUR,
    OUTLINE_LEGEND,
    WHITE,
    draw_cross,
)
from benchmarks_seg.inputs import rescale_points, soft_mask
from benchmarks_seg.recipes import THRESHOLD, WIDE_PATCHES, InferenceRecipe, profiles_of
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.tasks.base import Lesson, ScoreTable, Targets, Task, Truth, Wording, sigmoid
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus import Sample
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import field_diameter_px
from synth_fundus.files.names import word

WORDS = {"disc": word("dis[ck]|od|onh|papilla"), "fovea": "fovea|macula"}  # in the headings of a table
NAMES = tuple(WORDS)
AXES = ("x|col(umn)?", "y|row")
MIN_CONFIDENCE = 0.3  # below this a landmark is taken to be hidden or outside the field
MIN_LONE_CONFIDENCE = 0.65  # of a fovea without a disc: the periphery has dark patches too
IDRID_DISC_RADIUS_PX = 250  # the set gives none; this is about that of its tuning photographs
DISC_RADIUS_OF_FIELD = 0.07  # for users' labels: that of an average eye in a field of 45°
DISC_RADIUS_UM = 850  # of an average eye
SPOT_SHARE_OF_FIELD = 0.03  # σ of the spot that the network learns to put on a landmark
HIDDEN_SHARE = 0.1  # of the synthetic training photographs, for each landmark
DECOY_SHARE = 0.2  # of them, with a cover that hides neither
CLEAR_OF_COVER = 5  # disc radii between such a cover's centre and a landmark


class Landmarks(Task):
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        heat = sigmoid(logits.astype(float)) * (soft_mask(fov, logits.shape[1:]) > 127)
        points = rescale_points(np.array([_summit(each) for each in heat]), heat.shape[1:], fov.shape)
        return np.column_stack([points, heat.max(axis=(1, 2))])

    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        rows = dict(zip(NAMES, answer.tolist(), strict=True))
        points = {
            f"{name}_xy": (x, y) if sure >= MIN_CONFIDENCE else None for name, (x, y, sure) in rows.items()
        }
        x, y, sure = rows["fovea"]
        if _is_at_edge(x, y, found.fov) or (not points["disc_xy"] and sure < MIN_LONE_CONFIDENCE):
            points["fovea_xy"] = None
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

    def figures(self, found: Prediction) -> list[float | None]:
        record = self.record(found)
        return [
            value
            for name in NAMES
            for value in (*(record[f"{name}_xy"] or [None] * 2), record[f"{name}_confidence"])
        ]

    def label_of(self, sample: Sample) -> np.ndarray:
        radius = DISC_RADIUS_UM / sample.metadata["um_per_pixel"]
        return np.array([(*sample.disc_xy, radius), (*sample.fovea_xy, radius)])

    def lesson(self, case: Case, recipe: InferenceRecipe) -> Lesson:
        return super().lesson(_partly_hidden(case) if case.is_synthetic else case, recipe)

    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets:
        spots = [
            _spot(point, SPOT_SHARE_OF_FIELD * recipe.field_px, shape)
            for point in rescale_points(case.labels.values[:, :2], case.fov.shape, shape)
        ]
        values = np.rint(255 * np.nan_to_num(np.dstack(spots))).astype(np.uint8)
        return Targets(values, soft_mask(case.fov, shape), np.array([shape[::-1]]) / 2)

    def read_answer(self, case: Unlabelled, read_probability: MapReader) -> np.ndarray:
        """A landmark that was not found counts as the middle of the frame."""
        points = _read_points(case)
        middle = np.divide(case.fov.shape[::-1], 2)
        return np.column_stack([np.where(np.isnan(points), middle, points), np.isfinite(points).all(axis=1)])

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
            for point in rescale_points(rows[np.isfinite(rows).all(axis=1), :2], truth.shape, picture.shape):
                draw_cross(picture, point, colour)
        return picture


def _partly_hidden(case: Case) -> Case:
    """A landmark that is covered loses its label. Or else the network would guess it from the vessels."""
    image, rows = case.image, case.labels.values.copy()
    random = np.random.default_rng(zlib.crc32(rows.tobytes()))
    decoy = np.array([*random.uniform(0, case.fov.shape[::-1]), rows[0, 2]])
    if random.random() < DECOY_SHARE and np.hypot(*(rows - decoy)[:, :2].T).min() > CLEAR_OF_COVER * decoy[2]:
        image = covered(image, case.fov, decoy, random)
    for row in rows:
        if random.random() < HIDDEN_SHARE:
            image, row[:2] = covered(image, case.fov, row, random), np.nan
    return replace(case, photograph=case.photograph._replace(image=image), labels=Labels(rows))


def _spot(point: np.ndarray, sigma: float, shape: tuple[int, ...]) -> np.ndarray:
    down, across = (
        np.exp(-0.5 * ((np.arange(length) - centre) / sigma) ** 2)
        for length, centre in zip(shape, point[::-1], strict=True)
    )
    return np.outer(down, across)


def _is_at_edge(x: float, y: float, fov: np.ndarray) -> bool:
    """A fovea just out of view gets its peak here, on the part of the macula that shows."""
    reach = SPOT_SHARE_OF_FIELD * field_diameter_px(fov)
    round_it = cv2.ellipse2Poly((round(x), round(y)), (round(reach),) * 2, 0, 0, 360, 30)
    return not all(0 <= x < fov.shape[1] and 0 <= y < fov.shape[0] and fov[y, x] for x, y in round_it)


def _summit(heat: np.ndarray) -> np.ndarray:
    """The x and y of the centroid round the highest pixel, which a second peak elsewhere does not move."""
    rows, columns = np.indices(heat.shape)
    y, x = np.unravel_index(heat.argmax(), heat.shape)
    near = np.hypot(columns - x, rows - y) < 3 * SPOT_SHARE_OF_FIELD * max(heat.shape)
    mass = near * (heat - heat.max() / 2).clip(0)
    return np.array([np.average(columns, weights=mass), np.average(rows, weights=mass)])


def read_centres(case: Unlabelled) -> Labels:
    radius = DISC_RADIUS_OF_FIELD * field_diameter_px(case.fov)
    points = _read_points(case)
    if np.isnan(points).all() or np.nanmax(np.abs(points)) <= 1:
        raise InputError(f"{case.files['label'][0].path} needs a centre for {case.name}, in pixels")
    return Labels(np.column_stack([points, [radius] * len(NAMES)]))


def _read_points(case: Unlabelled) -> np.ndarray:
    """NaN for a landmark whose cells are empty. A table of one landmark may name it in its file's name."""
    points: dict[str, list[float]] = {}
    for table in map(read_table, case.files["label"]):
        for name, words in WORDS.items():
            in_title = (
                re.search(words, table.file.stem.lower()) and table.column("|".join(WORDS.values())) is None
            )
            columns = [table.column(word(axis), "" if in_title else words) for axis in AXES]
            if None not in columns:
                point = table.numbers(case.name, cast(list[int], columns))
                if not np.array_equal(points.setdefault(name, point), point, equal_nan=True):
                    raise InputError(f"{table.file.path} and another table differ on {case.name}; keep one")
    if missing := [name for name in NAMES if name not in points]:
        raise InputError(
            f"{case.files['label'][0].path} has no columns for the {missing[0]}; "
            "head them image, disc_x, disc_y, fovea_x and fovea_y"
        )
    return np.array([points[name] for name in NAMES])


def read_idrid_centres(case: Unlabelled) -> Labels:
    points = _read_points(
        case._replace(files={"label": [file for role in NAMES for file in case.files[role]]})
    )
    if not np.all((points >= 0) & (points < case.fov.shape[::-1])):
        raise InputError(f"IDRiD's tables need the x and y of {case.name} in its frame; use the originals")
    return Labels(np.column_stack([points, [IDRID_DISC_RADIUS_PX] * len(points)]))


TUNED_ON = 20  # of its testing set, which shaped the generator
IDRID = PublicSet(
    key="idrid",
    title="IDRiD",
    tuning=idrid.TRAINING + idrid.TESTING[:TUNED_ON],
    test=idrid.TESTING[TUNED_ON:],
    held_out=10,
    locate=idrid.WithTables({"disc": "od_center_{}.set_markups", "fovea": "fovea_center_{}.set_markups"}),
    label_roles=NAMES,
    read_labels=read_idrid_centres,
    credit=idrid.CREDIT,
    source=idrid.source("C. Localization"),
    size=idrid.SIZE,
)

LANDMARKS = Landmarks(
    name="landmarks",
    label="disc_xy",
    outputs=len(NAMES),
    profiles=profiles_of(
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
        "deep",
        size=(224, 272),
        aperture_fill=(0.92, 1.1),
        disease_share=0.7,
        macula_contrast=(0, 1.3),  # a swollen macula is not dark
        shot=1,
        overlap=(0.45, 1),  # in some photographs the disc or the fovea is then out of view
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
        ("disc_error_px", "fovea_error_px"),
    ),
    figure_names=tuple(f"{name}_{part}" for name in NAMES for part in ("x", "y", "confidence")),
    sets=(IDRID,),
    own=OwnLabels(None, {}, read_centres),
)
