"""Artery or vein. The answer is the probability, H×W, that a vessel at that pixel is an artery."""

from collections.abc import Iterable

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import spsolve
from scipy.special import expit

from benchmarks_seg.data.cases import ARTERY, VEIN, AnatomyCase
from benchmarks_seg.data.synthetic import anatomy_case
from benchmarks_seg.inputs import network_input, soft_mask
from benchmarks_seg.report.figures import thumbnail
from benchmarks_seg.report.wording import OUTCOME_COLOURS
from benchmarks_seg.scoring.pooled import threshold_figures
from benchmarks_seg.settings import THRESHOLD, Recipe
from benchmarks_seg.tasks.base import AnatomyTask, Label, Scored, Source, probability_map
from synth_fundus import Sample

MIN_VESSEL_PROBABILITY = 0.2
COUPLING = 1e4  # of neighbours with equal logits; they then agree over about its root, in pixels
LOGIT_STEP = 0.05  # between neighbours, that weakens their coupling by a factor e
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))
EDGE_PX = 1.2  # σ over which a vessel's kind reaches beyond the vessel that was found


class ArteryVein(AnatomyTask):
    outputs = 2  # artery against vein, and vessel against background

    def case(self, sample: Sample) -> AnatomyCase:
        return anatomy_case(sample, sample.artery_vein)

    def source(self, case: AnatomyCase, recipe: Recipe) -> Source:
        image = network_input(case.image, case.fov, recipe)
        artery, vein, vessel, fov = (
            soft_mask(mask, image.shape)
            for mask in (case.label == ARTERY, case.label == VEIN, case.label > 0, case.fov)
        )
        # Halfway off the vessels, so that resampling favours neither kind at their edges.
        kind = 127 + artery // 2 - vein // 2
        return Source(image, np.dstack([kind, vessel]), np.dstack([np.maximum(artery, vein), fov]))

    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        return probability_map(agree_along_vessels(logits[0], expit(logits[1])), fov.shape)

    def evaluate(self, pairs: Iterable[tuple[Label, np.ndarray]]) -> Scored:
        confusions = {
            label.name: [
                np.bincount(answer[label.values == kind] >= THRESHOLD, minlength=2) for kind in (VEIN, ARTERY)
            ]
            for label, answer in pairs
        }
        counts = np.array(list(confusions.values()))
        pooled, each = threshold_figures(counts.sum(axis=0)), threshold_figures(counts)
        return Scored(
            {
                "balanced_accuracy": float(pooled["se"] + pooled["sp"]) / 2,
                "artery_recall": float(pooled["se"]),
                "vein_recall": float(pooled["sp"]),
                "pixels": int(counts.sum()),
                "images": {
                    name: {"balanced_accuracy": float(figure)}
                    for name, figure in zip(confusions, (each["se"] + each["sp"]) / 2, strict=True)
                },
            }
        )

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Label) -> np.ndarray:
        """Arteries are what is sought, and a vein that is called a vein counts as found too."""
        artery, vein, marked = truth.values == ARTERY, truth.values == VEIN, answer >= THRESHOLD
        outcomes = np.select([vein & marked, artery & ~marked, artery | vein], [1, 2, 3])
        return thumbnail(np.array(list(OUTCOME_COLOURS.values()), np.uint8)[outcomes])


def agree_along_vessels(logits: np.ndarray, vessel: np.ndarray) -> np.ndarray:
    """Averages the logits along connected vessels, but not across their sudden changes at crossings.

    This is weighted least squares on the graph of vessel pixels. It carries a trunk's kind into
    branches that are too thin to show their own.
    """
    inside = vessel > MIN_VESSEL_PROBABILITY
    own, weight = logits[inside].astype(float), vessel[inside].astype(float)
    if not len(own):
        return logits
    first, second = _neighbouring_pairs(inside)
    strength = weight[first] * weight[second] * np.exp(-np.abs(own[first] - own[second]) / LOGIT_STEP)
    links = sparse.coo_array((COUPLING * strength, (first, second)), (len(own),) * 2)
    system = sparse.diags_array(weight) + laplacian(links + links.T)
    agreed = logits.copy()
    agreed[inside] = spsolve(system.tocsc(), weight * own)
    share = np.where(inside, vessel, np.float32(0.01))
    nearby = cv2.GaussianBlur(agreed * share, (0, 0), EDGE_PX) / cv2.GaussianBlur(share, (0, 0), EDGE_PX)
    return np.where(inside, agreed, nearby)


def _neighbouring_pairs(mask: np.ndarray) -> np.ndarray:
    """2×N: the places, among the mask's pixels, of those that touch."""
    rows, columns = np.nonzero(mask)
    places = np.full(np.add(mask.shape, 1), -1)  # the spare row and column stand for all outside
    places[rows, columns] = np.arange(len(rows))
    pairs = np.hstack(
        [(places[rows, columns], places[rows + down, columns + across]) for down, across in NEIGHBOURS]
    )
    return pairs[:, pairs[1] >= 0]
