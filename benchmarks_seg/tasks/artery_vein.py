"""Artery or vein. The answer is the probability, H×W, that a vessel at that pixel is an artery."""

from collections.abc import Iterable

import numpy as np

from benchmarks_seg.data.cases import ARTERY, VEIN, AnatomyCase
from benchmarks_seg.data.synthetic import anatomy_case
from benchmarks_seg.report.figures import thumbnail
from benchmarks_seg.report.wording import OUTCOME_COLOURS
from benchmarks_seg.scoring.pooled import threshold_figures
from benchmarks_seg.settings import THRESHOLD, Recipe
from benchmarks_seg.tasks.base import AnatomyTask, Label, Scored, Source
from benchmarks_seg.training.inference import probability_map
from benchmarks_seg.training.inputs import network_input, soft_mask
from synth_fundus import Sample


class ArteryVein(AnatomyTask):
    outputs = 2  # artery against vein; and vessel against background, which only guides the training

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
        return probability_map(logits[0], fov.shape)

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
