"""The centres of disc and fovea. The answer has a row for each: x, y, and a confidence from 0 to 1."""

from collections.abc import Iterable
from statistics import mean
from typing import Any

import numpy as np
from scipy.special import expit

from benchmarks_seg.data.cases import LANDMARKS, AnatomyCase
from benchmarks_seg.data.synthetic import anatomy_case
from benchmarks_seg.inputs import network_input, rescale_points, soft_mask
from benchmarks_seg.report.figures import draw_cross
from benchmarks_seg.report.wording import ANSWER_COLOUR, LABEL_COLOUR
from benchmarks_seg.settings import Recipe
from benchmarks_seg.tasks.base import AnatomyTask, Label, Scored, Source
from synth_fundus import Sample

DISC_RADIUS_UM = 850  # of an average eye
SPOT_SHARE_OF_FIELD = 0.03  # σ of the spot that the network learns to put on a landmark


class Landmarks(AnatomyTask):
    outputs = len(LANDMARKS)

    def case(self, sample: Sample) -> AnatomyCase:
        radius = DISC_RADIUS_UM / sample.metadata["um_per_pixel"]
        return anatomy_case(sample, np.array([(*sample.disc_xy, radius), (*sample.fovea_xy, radius)]))

    def source(self, case: AnatomyCase, recipe: Recipe) -> Source:
        image = network_input(case.image, case.fov, recipe)
        height, width = image.shape[:2]
        spots = [
            _spot(point, SPOT_SHARE_OF_FIELD * recipe.field_px, (height, width))
            for point in rescale_points(case.label[:, :2], case.fov.shape, (height, width))
        ]
        targets = np.rint(255 * np.dstack(spots)).astype(np.uint8)
        return Source(image, targets, soft_mask(case.fov, image.shape), (width / 2, height / 2))

    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        heat = expit(logits.astype(float)) * (soft_mask(fov, logits.shape[1:]) > 127)
        points = rescale_points(np.array([_summit(each) for each in heat]), heat.shape[1:], fov.shape)
        return np.column_stack([points, heat.max(axis=(1, 2))])

    def evaluate(self, pairs: Iterable[tuple[Label, np.ndarray]]) -> Scored:
        images: dict[str, dict[str, float]] = {}
        hits: dict[str, list[bool]] = {landmark: [] for landmark in LANDMARKS}
        for label, answer in pairs:
            images[label.name] = {}
            for landmark, (x, y, radius), found in zip(LANDMARKS, label.values, answer, strict=True):
                if 0 <= x < label.shape[1] and 0 <= y < label.shape[0]:
                    error = float(np.hypot(found[0] - x, found[1] - y))
                    images[label.name][f"{landmark}_error_px"] = error
                    hits[landmark].append(bool(error <= radius))
        scores: dict[str, Any] = {}
        for landmark in filter(hits.get, LANDMARKS):
            key = f"{landmark}_error_px"
            scores[f"{landmark}_within_radius"] = float(mean(hits[landmark]))
            scores[key] = mean(errors[key] for errors in images.values() if key in errors)
        return Scored(scores | {"images": images})

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Label) -> np.ndarray:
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
