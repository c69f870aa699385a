"""Intervals for the difference between two experiments that were scored on the same images."""

from collections.abc import Sequence

import numpy as np

from benchmarks_seg.scoring.evaluator import Evaluation
from benchmarks_seg.scoring.pooled import threshold_figures

RESAMPLES = 2000
MIN_IMAGES = 5  # fewer give intervals that look far surer than they are


def paired_difference(
    first: Sequence[Evaluation], second: Sequence[Evaluation]
) -> dict[str, dict[str, float]]:
    """First less second, in pooled AUC and Dice, each a mean over its seeds, with 95% intervals.

    Both sides get the same resampled images, so how hard an image is cancels out.
    """
    count = len(first[0].confusions)
    weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
    differences = {}
    for name, resample in (("auc", resampled_auc), ("dice", resampled_dice)):
        exact = [np.mean([seed.scores[name] for seed in side]) for side in (first, second)]
        drawn = [np.mean([resample(seed, weights) for seed in side], axis=0) for side in (first, second)]
        low, high = np.percentile(drawn[0] - drawn[1], [2.5, 97.5]).tolist()
        differences[name] = {"difference": float(exact[0] - exact[1]), "low": low, "high": high}
    return differences


def resampled_auc(evaluation: Evaluation, weights: np.ndarray) -> np.ndarray:
    """The pooled AUC for each row of weights, which say how often each image was drawn."""
    background, vessel = evaluation.histograms.astype(float).transpose(1, 0, 2)
    wins = vessel @ (background.cumsum(axis=1) - background / 2).T  # [vessel's image][background's image]
    pairs = (weights @ vessel.sum(axis=1)) * (weights @ background.sum(axis=1))
    return ((weights @ wins) * weights).sum(axis=1) / pairs


def resampled_dice(evaluation: Evaluation, weights: np.ndarray) -> np.ndarray:
    return threshold_figures(np.tensordot(weights, evaluation.confusions, 1))["dice"]
