"""Intervals for the difference between two experiments that were scored on the same images."""

from collections.abc import Sequence

import numpy as np

from benchmarks_seg.scoring.evaluation import Evaluation

RESAMPLES = 2000
MIN_IMAGES = 5  # fewer give intervals that look far surer than they are


def paired_difference(
    first: Sequence[Evaluation], second: Sequence[Evaluation], image_count: int
) -> dict[str, dict[str, float]]:
    """First less second, each a mean over its seeds, with 95% intervals.

    Both sides get the same resampled images, so how hard an image is cancels out.
    """
    chances = np.full(image_count, 1 / image_count)
    weights = np.random.default_rng(0).multinomial(image_count, chances, RESAMPLES).astype(float)
    differences = {}
    for name in first[0].resamplers:
        exact = [np.mean([seed.scores[name] for seed in side]) for side in (first, second)]
        drawn = [
            np.mean([seed.resamplers[name](weights) for seed in side], axis=0) for side in (first, second)
        ]
        low, high = np.percentile(drawn[0] - drawn[1], [2.5, 97.5]).tolist()
        differences[name] = {"difference": float(exact[0] - exact[1]), "low": low, "high": high}
    return differences
