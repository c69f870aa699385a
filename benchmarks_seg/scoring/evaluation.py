"""What every task makes of a set's answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# From rows of weights, which say how often each image was drawn, to the score of each row.
Resampler = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, Any]  # as they go into results.json
    roc: dict[str, list[float]] | None = None
    resamplers: Mapping[str, Resampler] = field(default_factory=dict)  # of the scores that get intervals


def resampled_mean(values: list[float]) -> Resampler:
    """For a score that is a mean over images."""
    return lambda weights: weights @ np.array(values) / len(values)
