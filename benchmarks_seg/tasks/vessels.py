"""Which pixels are vessel. The answer is that probability, H×W."""

from collections.abc import Iterable

import numpy as np

from benchmarks_seg.data.cases import Case
from benchmarks_seg.data.synthetic import vessel_case
from benchmarks_seg.inputs import network_input, soft_mask
from benchmarks_seg.report.figures import error_overlay
from benchmarks_seg.scoring.evaluator import Evaluation, Reference, evaluate
from benchmarks_seg.settings import THRESHOLD, Recipe
from benchmarks_seg.tasks.base import Source, Task, probability_map
from synth_fundus import Sample


class Vessels(Task[Case, Reference]):
    outputs = 1

    def case(self, sample: Sample) -> Case:
        return vessel_case(sample)

    def source(self, case: Case, recipe: Recipe) -> Source:
        image = network_input(case.image, case.fov, recipe)
        return Source(image, soft_mask(case.vessels, image.shape), soft_mask(case.fov, image.shape))

    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        return probability_map(logits[0], fov.shape) * fov

    def truth(self, case: Case) -> Reference:
        return Reference(case.name, case.vessels, case.fov)

    def evaluate(self, pairs: Iterable[tuple[Reference, np.ndarray]]) -> Evaluation:
        return evaluate(pairs)

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Reference) -> np.ndarray:
        vessels, fov = truth.masks()
        return error_overlay(vessels & fov, answer >= THRESHOLD)
