"""Scores probabilities of one class, one image at a time, at the labels' own resolution."""

from collections.abc import Iterable
from functools import partial

import cv2
import numpy as np

from benchmarks_seg.recipes import THRESHOLD
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.scoring.pooled import ScorePool, auc_and_average_precision, ratio, threshold_figures
from synth_fundus.files.field import field_diameter_px

THIN_SHARE_OF_FIELD = 1 / 200  # 2.7 px in DRIVE
ROC_POINTS = 200
# Histograms feed the ROC curves and the bootstrap. Even steps of logit resolve both tails.
BIN_EDGES = np.concatenate([[0], 1 / (1 + np.exp(-np.linspace(-14, 14, 2047))), [2]]).astype(np.float32)


class Reference:
    """What scoring needs to know of one label. It is worked out once for all predictions."""

    def __init__(
        self, name: str, vessels: np.ndarray, fov: np.ndarray, ignored: np.ndarray | None = None
    ) -> None:
        self.name, self.shape = name, fov.shape
        self._packed = np.packbits([vessels, fov, np.ones_like(fov) if ignored is None else ~ignored])
        self.centreline = np.flatnonzero(_skeleton(vessels & fov))
        to_edge = cv2.distanceTransform(vessels.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        widths = 2 * to_edge.ravel()[self.centreline] - 1
        self.thin_centreline = self.centreline[widths < THIN_SHARE_OF_FIELD * field_diameter_px(fov)]

    def masks(self) -> np.ndarray:
        """The vessels, the field of view and the pixels that count, as bool 3×H×W."""
        return np.unpackbits(self._packed, count=3 * np.prod(self.shape)).view(bool).reshape(3, *self.shape)


def evaluate(pairs: Iterable[tuple[Reference, np.ndarray]], threshold: float = THRESHOLD) -> Evaluation:
    """Pools (reference, probability) pairs. A pixel is marked if its probability reaches the threshold."""
    pools = [[ScorePool(), ScorePool()], [ScorePool(), ScorePool()]]  # [inside the field][label]
    names, confusions, histograms = [], [], []
    overlaps = np.zeros((3, 2), int)
    two_tone = True
    for reference, probability in pairs:
        vessels, fov, counted = reference.masks()
        marked = probability >= np.float32(threshold)
        confusion, histogram = np.zeros((2, 2, 2), int), []
        for inside, label in np.ndindex(2, 2):
            region = (fov == bool(inside)) & (vessels == bool(label)) & counted
            values = probability[region].astype(np.float32, copy=False)
            pools[inside][label].add(values)
            hits = np.count_nonzero(marked & region)
            confusion[inside, label] = len(values) - hits, hits
            if inside:
                values.sort()
                histogram.append(np.diff(np.searchsorted(values, BIN_EDGES)))
        names.append(reference.name)
        confusions.append(confusion)
        histograms.append(histogram)
        overlaps += _centreline_overlaps(reference, vessels, marked & fov & counted)
        two_tone = two_tone and not np.any(
            (probability > probability.min()) & (probability < probability.max())
        )

    counts = np.array(confusions)
    (outer_background, outer_vessel), (background, vessel) = [
        [pool.sorted() for pool in row] for row in pools
    ]
    recall, precision, thin_recall = ratio(overlaps[:, 0], overlaps[:, 1])
    image_dice = threshold_figures(counts[:, 1])["dice"]
    scores = {
        **_figures(counts[:, 1], [vessel], [background]),
        "cldice": float(ratio(2 * precision * recall, precision + recall)),
        "thin_recall": float(thin_recall),
        "whole_frame": _figures(counts.sum(axis=1), [vessel, outer_vessel], [background, outer_background]),
        "pixels": int(counts[:, 1].sum()),
        "binary": bool(two_tone),
        "image_dice": dict(zip(names, image_dice.tolist(), strict=True)),
    }
    binned: np.ndarray = np.array(histograms)
    resamplers = {"auc": partial(_resampled_auc, binned), "dice": partial(_resampled_dice, counts[:, 1])}
    return Evaluation(scores, _roc_curve(binned), resamplers)


def _skeleton(mask: np.ndarray) -> np.ndarray:
    from skimage.morphology import skeletonize  # only scoring needs it, and it is slow to load

    return skeletonize(mask)


def _roc_curve(histograms: np.ndarray) -> dict[str, list[float]]:
    counts = histograms.sum(axis=0)[:, ::-1]
    rates = np.pad(counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True), ((0, 0), (1, 0)))
    along = rates.sum(axis=0)
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], ROC_POINTS)))
    false_positive_rate, sensitivity = rates[:, kept].round(5).tolist()
    return {"false_positive_rate": false_positive_rate, "se": sensitivity}


def _resampled_auc(histograms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`histograms` is [image][label][bin of probability]."""
    background, vessel = histograms.astype(float).transpose(1, 0, 2)
    wins = vessel @ (background.cumsum(axis=1) - background / 2).T  # [vessel's image][background's image]
    pairs = (weights @ vessel.sum(axis=1)) * (weights @ background.sum(axis=1))
    return ((weights @ wins) * weights).sum(axis=1) / pairs


def _resampled_dice(confusions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`confusions` is [image][label][prediction]."""
    return threshold_figures(np.tensordot(weights, confusions, 1))["dice"]


def _figures(
    confusions: np.ndarray, vessel: list[np.ndarray], background: list[np.ndarray]
) -> dict[str, float]:
    auc, average_precision = auc_and_average_precision(vessel, background)
    figures = {name: float(value) for name, value in threshold_figures(confusions.sum(axis=0)).items()}
    mean_image_dice = float(threshold_figures(confusions)["dice"].mean())
    return figures | {"auc": auc, "ap": average_precision, "mean_image_dice": mean_image_dice}


def _centreline_overlaps(reference: Reference, vessels: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """(hits, length) of the label's centreline, the prediction's, and the label's thin part."""
    samples = (
        marked.ravel()[reference.centreline],
        vessels[_skeleton(marked)],
        marked.ravel()[reference.thin_centreline],
    )
    return np.array([(np.count_nonzero(sample), len(sample)) for sample in samples])
