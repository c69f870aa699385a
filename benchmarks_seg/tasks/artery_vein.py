"""Artery or vein. The answer is the probability, H×W, that a vessel at that pixel is an artery."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from benchmarks_seg.data.cases import Case, Labels, MapReader, Unlabelled
from benchmarks_seg.data.classes import ARTERY, VEIN, read_vessel_kinds
from benchmarks_seg.data.own import OwnLabels
from benchmarks_seg.data.public import ByPath, PublicSet
from benchmarks_seg.drawing import (
    BLUE,
    ORANGE,
    WHITE,
    draw_classes,
    outcome_map,
)
from benchmarks_seg.inputs import soft_mask
from benchmarks_seg.recipes import THRESHOLD, WIDE_PATCHES, InferenceRecipe, profiles_of
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.scoring.pooled import ratio, threshold_figures
from benchmarks_seg.tasks.base import (
    ScoreTable,
    Targets,
    Task,
    Truth,
    Wording,
    probability_map,
    share_of_field,
    sigmoid,
)
from benchmarks_seg.tasks.prediction import Prediction
from benchmarks_seg.tasks.vessels import DRIVE, HRF, LES_AV, LES_AV_FILES, VESSELS
from synth_fundus.files.alignment import dark_lines
from synth_fundus.files.errors import InputError
from synth_fundus.files.masks import read_mask
from synth_fundus.files.names import word

PARTS = {"artery": word("arter(y|ies)"), "vein": word("veins?")}
OVERLAY_COLOURS = ((255, 255, 0), (0, 110, 255))  # they show on a retina, where red would not
MIN_VESSEL_PROBABILITY = 0.2
COUPLING = 1e4  # of neighbours with equal logits; they then agree over about its root, in pixels
LOGIT_STEP = 0.05  # between neighbours, that weakens their coupling by a factor e
NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))
EDGE_PX = 1.2  # σ over which a vessel's kind reaches beyond the vessel that was found


class ArteryVein(Task):
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        return probability_map(agree_along_vessels(logits[0], sigmoid(logits[1])), fov.shape)

    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        vessel = found.probabilities["vessels"]
        artery = answer * vessel
        return {
            "artery_vein": np.where(answer >= THRESHOLD, np.uint8(ARTERY), np.uint8(VEIN))
            * (vessel >= THRESHOLD),
            "probabilities": {"artery": artery, "vein": vessel - artery},
        }

    def draw(self, picture: np.ndarray, found: Prediction) -> None:
        draw_classes(picture, getattr(found, self.label), OVERLAY_COLOURS)

    def figures(self, found: Prediction) -> list[float | None]:
        return [share_of_field(getattr(found, self.label) == kind, found) for kind in (ARTERY, VEIN)]

    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets:
        kinds = case.labels.values
        artery, vein, vessel, fov = (
            soft_mask(mask, shape) for mask in (kinds == ARTERY, kinds == VEIN, kinds > 0, case.counted())
        )
        # Halfway off the vessels, so that resampling favours neither kind at their edges.
        kind = 127 + artery // 2 - vein // 2
        return Targets(np.dstack([kind, vessel]), np.dstack([np.maximum(artery, vein), fov]))

    def read_answer(self, case: Unlabelled, read_probability: MapReader) -> np.ndarray:
        """Where a prediction names no kind, that of the nearest pixel that has one counts."""
        from scipy.ndimage import distance_transform_edt  # slow to load

        if "label" in case.files:
            kinds = _read_kinds(case)
            artery, vein = ((kinds == kind).astype(np.float32) for kind in (ARTERY, VEIN))
        else:
            artery, vein = (case.read(part, read_probability, dark_lines) for part in PARTS)
        nearest = tuple(distance_transform_edt(artery == vein, return_distances=False, return_indices=True))
        return ratio(artery, artery + vein)[nearest]

    def evaluate(self, pairs: Iterable[tuple[Truth, np.ndarray]], threshold: float = THRESHOLD) -> Evaluation:
        confusions = {
            label.name: [
                np.bincount(answer[label.values == kind] >= threshold, minlength=2) for kind in (VEIN, ARTERY)
            ]
            for label, answer in pairs
        }
        counts = np.array(list(confusions.values()))
        pooled, each = threshold_figures(counts.sum(axis=0)), threshold_figures(counts)
        return Evaluation(
            {
                "balanced_accuracy": float(pooled["se"] + pooled["sp"]) / 2,
                "artery_recall": float(pooled["se"]),
                "vein_recall": float(pooled["sp"]),
                "pixels": int(counts.sum()),
                "images": {
                    name: {"balanced_accuracy": float(figure)}
                    for name, figure in zip(confusions, (each["se"] + each["sp"]) / 2, strict=True)
                },
            },
            resamplers={"balanced_accuracy": partial(_resampled_accuracy, counts)},
        )

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Truth) -> np.ndarray:
        """Arteries are what is sought, and a vein that is called a vein counts as found too."""
        artery, vein, marked = truth.values == ARTERY, truth.values == VEIN, answer >= THRESHOLD
        return outcome_map(np.select([vein & marked, artery & ~marked, artery | vein], [1, 2, 3]))


def _resampled_accuracy(counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
    figures = threshold_figures(np.tensordot(weights, counts, 1))
    return (figures["se"] + figures["sp"]) / 2


def agree_along_vessels(logits: np.ndarray, vessel: np.ndarray) -> np.ndarray:
    """Averages the logits along connected vessels, but not across their sudden changes at crossings.

    This is weighted least squares on the graph of vessel pixels. It carries a trunk's kind into
    branches that are too thin to show their own.
    """
    from scipy import sparse  # slow to load, so that is left until another network is at work
    from scipy.sparse.linalg import spsolve

    inside = vessel > MIN_VESSEL_PROBABILITY
    own, weight = logits[inside].astype(float), vessel[inside].astype(float)
    if not len(own):
        return logits
    first, second = _neighbouring_pairs(inside)
    strength = weight[first] * weight[second] * np.exp(-np.abs(own[first] - own[second]) / LOGIT_STEP)
    links = sparse.coo_array((COUPLING * strength, (first, second)), (len(own),) * 2)
    links = links + links.T
    system = sparse.diags_array(weight + links.sum(axis=0)) - links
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


def read_kinds(case: Unlabelled) -> Labels:
    kinds = _read_kinds(case)
    if not (np.any(kinds == ARTERY) and np.any(kinds == VEIN)):
        file = case.files.get("label") or case.files["artery"]
        raise InputError(f"{file[0].path} lacks red arteries or blue veins; mark both, or use 1 and 2 on 0")
    return Labels(kinds)


def _read_kinds(case: Unlabelled) -> np.ndarray:
    if "label" in case.files:
        return case.read("label", read_vessel_kinds, dark_lines)
    artery, vein = (case.read(part, read_mask, dark_lines) == 1 for part in PARTS)
    return artery * np.uint8(ARTERY) + vein * np.uint8(VEIN)


RITE = PublicSet(
    key="rite",
    title="RITE",
    tuning=DRIVE.tuning,
    test=DRIVE.test,
    locate=ByPath(
        {"image": "/images/{name}_(training|test)", "label": "/av/{name}_(training|test)"}, DRIVE.locate
    ),
    read_labels=read_kinds,
    credit="Hu et al. 2013",
    source="ask its makers at the University of Iowa for it",
)
HRF_AV = PublicSet(
    key="hrf-av",
    title="HRF-AV",
    tuning=HRF.tuning,
    test=HRF.test,
    locate=ByPath({"label": "/{name}_avmanual"}, HRF.locate),
    read_labels=read_kinds,
    credit="Budai et al. 2013 and Hemelings et al. 2019",
    source="put the folder HRF_AV_GT of Hemelings et al. 2019 beside HRF",
)
LES_AV_KINDS = replace(
    LES_AV, locate=ByPath(LES_AV_FILES | {"label": "/arteries-and-veins/{name}"}), read_labels=read_kinds
)

ARTERY_VEIN = ArteryVein(
    name="artery-vein",
    label="artery_vein",
    outputs=2,  # artery against vein, and vessel against background
    needs=(VESSELS.name,),
    profiles=profiles_of(
        replace(WIDE_PATCHES, task="artery-vein", steps=10_000, field_px=448, augmentation="uneven"),
        "deep",
        field_deg=(42, 60),  # zooming covers the narrower fields
        artefact_share=0.05,
    ),
    wording=Wording(
        "Artery and vein benchmark",
        "Every pixel that is labelled artery or vein is classified, whether or not a vessel would be found "
        "there. Pixels are pooled over images; crossings and uncertain pixels are left out.",
        {"vein called artery": ORANGE, "artery called vein": BLUE, "right": WHITE},
        (
            ScoreTable(
                {
                    "balanced_accuracy": "Balanced accuracy",
                    "artery_recall": "Arteries",
                    "vein_recall": "Veins",
                }
            ),
        ),
        ("balanced_accuracy",),
    ),
    figure_names=("artery_share", "vein_share"),
    sets=(RITE, HRF_AV, LES_AV_KINDS),
    own=OwnLabels("artery_vein", PARTS, read_kinds),
)
