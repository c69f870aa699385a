"""The optic disc and its cup. The answer is the probability of each, 2×H×W."""

from collections.abc import Iterable
from statistics import mean

import cv2
import numpy as np

from benchmarks_seg.data.cases import CUP, AnatomyCase
from benchmarks_seg.data.synthetic import anatomy_case
from benchmarks_seg.inputs import network_input, soft_mask
from benchmarks_seg.report.figures import draw_outline
from benchmarks_seg.report.wording import ANSWER_COLOUR, LABEL_COLOUR
from benchmarks_seg.scoring.pooled import ratio
from benchmarks_seg.settings import THRESHOLD, Recipe
from benchmarks_seg.tasks.base import AnatomyTask, Label, Scored, Source, probability_map
from synth_fundus import Sample

SMOOTHING_PX = 1.5  # σ at the network's scale; real outlines have no finer detail


class DiscCup(AnatomyTask):
    outputs = 2

    def case(self, sample: Sample) -> AnatomyCase:
        return anatomy_case(sample, sample.disc_cup)

    def source(self, case: AnatomyCase, recipe: Recipe) -> Source:
        image = network_input(case.image, case.fov, recipe)
        disc, cup, fov = (soft_mask(mask, image.shape) for mask in (*_masks(case.label), case.fov))
        left, top, width, height = cv2.boundingRect(disc)
        focus = (left + width / 2, top + height / 2) if width else None
        return Source(image, np.dstack([disc, cup]), fov, focus)

    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        """An eye has one disc, and its one cup lies inside it."""
        disc, cup = (cv2.GaussianBlur(part, (0, 0), SMOOTHING_PX) for part in logits)
        disc = _surest_region(np.where(soft_mask(fov, disc.shape) > 0, disc, np.minimum(disc, -1)))
        cup = _surest_region(np.minimum(cup, disc))
        maps = np.empty((2, *fov.shape), np.float32)
        for part, full_size in zip((disc, cup), maps, strict=True):
            np.multiply(probability_map(part, fov.shape), fov, out=full_size)
        np.minimum(maps[0], maps[1], out=maps[1])
        return maps

    def evaluate(self, pairs: Iterable[tuple[Label, np.ndarray]]) -> Scored:
        images = {}
        for label, answer in pairs:
            (disc, cup), (marked_disc, marked_cup) = _masks(label.values), answer >= THRESHOLD
            images[label.name] = {
                "disc_dice": _dice(disc, marked_disc),
                "cup_dice": _dice(cup, marked_cup),
                "ratio_error": abs(cup_disc_ratio(disc, cup) - cup_disc_ratio(marked_disc, marked_cup)),
            }
        keys = ("disc_dice", "cup_dice", "ratio_error")
        return Scored({key: mean(each[key] for each in images.values()) for key in keys} | {"images": images})

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Label) -> np.ndarray:
        picture = photograph.copy()
        for masks, colour in ((_masks(truth.values), LABEL_COLOUR), (answer >= THRESHOLD, ANSWER_COLOUR)):
            for mask in masks:
                draw_outline(picture, mask, colour)
        return picture


def cup_disc_ratio(disc: np.ndarray, cup: np.ndarray) -> float:
    """Of their heights; 0 without a disc."""
    disc_height, cup_height = (mask.any(axis=1).sum() for mask in (disc, cup))
    return float(ratio(cup_height, disc_height))


def _masks(label: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return label > 0, label == CUP


def _dice(label: np.ndarray, marked: np.ndarray) -> float:
    return float(ratio(2 * np.sum(label & marked), label.sum() + marked.sum()))


def _surest_region(logits: np.ndarray) -> np.ndarray:
    """Rules out all but the connected region whose logits have the largest sum."""
    count, regions = cv2.connectedComponents((logits > 0).view(np.uint8))
    if count == 1:
        return logits
    surest = regions == np.bincount(regions.ravel(), logits.clip(0).ravel()).argmax()
    # A slope, since enlarging a cliff would ring and raise specks beside it.
    distance = cv2.distanceTransform((~surest).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.where(surest, logits, np.minimum(logits, 0.9 - distance))
