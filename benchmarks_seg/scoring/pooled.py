"""Exact figures over the pixels of many images taken together."""

from collections.abc import Iterator, Sequence

import numpy as np

CHUNK = 1 << 20
DROPPED_BITS = 13  # of a float32, which leaves 10 of its fraction
FINE_BINS = 1 + (int(np.float32(1).view(np.int32)) >> DROPPED_BITS)


class ScorePool:
    """The probabilities of one class of pixels, at four bytes a pixel."""

    def __init__(self) -> None:
        self._bytes = bytearray()  # grows in place, where concatenating arrays would need twice the memory

    def add(self, probabilities: np.ndarray) -> None:
        self._bytes += probabilities.astype(np.float32, copy=False).data

    def sorted(self) -> np.ndarray:
        probabilities = np.frombuffer(self._bytes, np.float32)
        probabilities.sort()
        return probabilities


def auc_and_average_precision(
    vessel: Sequence[np.ndarray], background: Sequence[np.ndarray]
) -> tuple[float, float]:
    """Each class's probabilities come as one or more sorted arrays. Ties count half in the AUC."""
    vessel_count, background_count = sum(map(len, vessel)), sum(map(len, background))
    doubled_wins, precision_sum = 0, 0.0
    for levels, counts in _distinct_levels(vessel):
        below = _count_before(background, levels, "left")
        doubled_wins += int(counts @ (below + _count_before(background, levels, "right")))
        found = vessel_count - _count_before(vessel, levels, "left")
        precision_sum += float((counts * found / (found + background_count - below)).sum())
    return doubled_wins / (2 * vessel_count * background_count), precision_sum / vessel_count


def _distinct_levels(pools: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for pool in pools:
        for start in range(0, len(pool), CHUNK):
            yield np.unique(pool[start : start + CHUNK], return_counts=True)


def _count_before(pools: Sequence[np.ndarray], levels: np.ndarray, side: str) -> np.ndarray:
    return np.sum([np.searchsorted(pool, levels, side) for pool in pools], axis=0)  # type: ignore[call-overload]


def threshold_figures(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """From counts whose last two axes are [label][prediction]. What is undefined counts as 0."""
    (tn, fp), (fn, tp) = np.moveaxis(confusion.astype(float), (-2, -1), (0, 1))
    return {
        "se": ratio(tp, tp + fn),
        "sp": ratio(tn, tn + fp),
        "acc": ratio(tp + tn, tp + tn + fp + fn),
        "dice": ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole == 0, 1, whole)


def fine_histogram(probabilities: np.ndarray) -> np.ndarray:
    """For pixels that are too many to keep. A bin spans a thousandth of its value, or less."""
    bins = np.ascontiguousarray(probabilities, np.float32).view(np.int32) >> DROPPED_BITS
    return np.bincount(bins.clip(0, out=bins), minlength=FINE_BINS)


def binned_average_precision(marked: np.ndarray, every: np.ndarray) -> float:
    """From the histograms of the label's pixels and of all pixels."""
    precision = ratio(marked[::-1].cumsum(), every[::-1].cumsum())
    return float(precision @ marked[::-1] / marked.sum())
