"""The optic disc and its cup. The answer is the probability of each, 2×H×W."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import mean
from typing import Any

import cv2
import numpy as np

from benchmarks_seg.data import idrid
from benchmarks_seg.data.cases import Case, Labels, MapReader, Unlabelled
from benchmarks_seg.data.classes import CUP, RIM, read_rim_and_cup
from benchmarks_seg.data.own import OwnLabels
from benchmarks_seg.data.public import ByPath, PublicSet
from benchmarks_seg.drawing import (
    ANSWER_COLOUR,
    LABEL_COLOUR,
    OUTLINE_LEGEND,
    draw_outline,
)
from benchmarks_seg.inputs import soft_mask
from benchmarks_seg.recipes import THRESHOLD, WIDE_PATCHES, InferenceRecipe, profiles_of
from benchmarks_seg.scoring.evaluation import Evaluation, resampled_mean
from benchmarks_seg.scoring.pooled import ratio
from benchmarks_seg.tasks.base import ScoreTable, Targets, Task, Truth, Wording, probability_map
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus.files.alignment import lit_areas
from synth_fundus.files.errors import InputError
from synth_fundus.files.masks import read_probability
from synth_fundus.files.names import word

PARTS = {"disc": word("dis[ck]s?|od|odsegsoftmap"), "cup": word("cups?|oc|cupsegsoftmap")}
MIN_AGREEMENT = 0.7  # three of Drishti-GS's four experts
OVERLAY_COLOUR = (0, 255, 0)
SMOOTHING_PX = 1.5  # σ at the network's scale; real outlines have no finer detail
# The network keeps a say within a pixel of the ellipse. Set on tuning images.
ELLIPSE_LOGITS_PER_PX, OWN_LOGIT_LIMIT, MIN_ROUNDED_PX = 1.5, 1.5, 12


class DiscCup(Task):
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        """An eye has one disc, and its one cup lies inside it."""
        disc, cup = (cv2.GaussianBlur(part, (0, 0), SMOOTHING_PX) for part in logits)
        disc = _surest_region(np.where(soft_mask(fov, disc.shape) > 0, disc, np.minimum(disc, -1)))
        cup = _surest_region(np.minimum(cup, disc))
        if _is_whole(disc > 0, fov):
            disc, cup = _rounded(disc), _rounded(cup)
        maps = np.empty((2, *fov.shape), np.float32)
        for part, full_size in zip((disc, cup), maps, strict=True):
            np.multiply(probability_map(part, fov.shape), fov, out=full_size)
        np.minimum(maps[0], maps[1], out=maps[1])
        return maps

    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        return {
            "disc_cup": (answer >= THRESHOLD).sum(axis=0, dtype=np.uint8),
            "probabilities": {"disc": answer[0], "cup": answer[1]},
        }

    def draw(self, picture: np.ndarray, found: Prediction) -> None:
        for mask in _masks(getattr(found, self.label)):
            draw_outline(picture, mask, OVERLAY_COLOUR)

    def record(self, found: Prediction) -> dict[str, Any]:
        disc, cup = _masks(getattr(found, self.label))
        return {"cup_disc_ratio": round(cup_disc_ratio(disc, cup), 2) if cup.any() else None}

    def figures(self, found: Prediction) -> list[float | None]:
        return list(self.record(found).values())

    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets:
        disc, cup, fov = (soft_mask(mask, shape) for mask in (*_masks(case.labels.values), case.counted()))
        left, top, width, height = cv2.boundingRect(disc)
        centre = np.array([(left + width / 2, top + height / 2)])
        return Targets(np.dstack([disc, cup]), fov, centre if width else None)

    def read_answer(self, case: Unlabelled, read_probability: MapReader) -> np.ndarray:
        if "label" in case.files:
            return np.array(_masks(case.read("label", read_rim_and_cup, lit_areas)), np.float32)
        return np.array([case.read(part, read_probability, lit_areas) for part in PARTS])

    def evaluate(self, pairs: Iterable[tuple[Truth, np.ndarray]], threshold: float = THRESHOLD) -> Evaluation:
        images, ratios = {}, []
        for label, answer in pairs:
            (disc, cup), (marked_disc, marked_cup) = _masks(label.values), answer >= threshold
            ratios.append((cup_disc_ratio(disc, cup), cup_disc_ratio(marked_disc, marked_cup)))
            images[label.name] = {
                "disc_dice": _dice(disc, marked_disc),
                "cup_dice": _dice(cup, marked_cup),
                "ratio_error": abs(ratios[-1][0] - ratios[-1][1]),
            }
        has_cups = any(true for true, _ in ratios)
        keys = ("disc_dice", "cup_dice", "ratio_error") if has_cups else ("disc_dice",)
        images = {name: {key: each[key] for key in keys} for name, each in images.items()}
        values = {key: [each[key] for each in images.values()] for key in keys}
        scores: dict[str, Any] = {key: mean(each) for key, each in values.items()}
        if has_cups:
            true, found = (each - each.mean() for each in np.transpose(ratios))
            scores["ratio_correlation"] = float(ratio(true @ found, np.sqrt((true @ true) * (found @ found))))
        return Evaluation(
            scores | {"images": images},
            resamplers={key: resampled_mean(each) for key, each in values.items()},
        )

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Truth) -> np.ndarray:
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


def _is_whole(region: np.ndarray, fov: np.ndarray) -> bool:
    """Neither the frame nor the rim of the field cuts it."""
    inside = cv2.erode(soft_mask(fov, region.shape), np.ones((5, 5), np.uint8), borderValue=0) > 0
    return bool(inside[region].all())


def _rounded(logits: np.ndarray) -> np.ndarray:
    """Draws the outline towards the ellipse of the same area, centre and shape. Vessels dent it otherwise."""
    rows, columns = np.nonzero(logits > 0)
    if len(rows) < MIN_ROUNDED_PX:
        return logits
    spread = np.cov(columns, rows) + np.eye(2) / 12  # a pixel's own
    (xx, xy), (_, yy) = np.linalg.inv(spread / np.sqrt(np.linalg.det(spread)))
    down, across = np.ogrid[: logits.shape[0], : logits.shape[1]]
    x, y = across - columns.mean(), down - rows.mean()
    inside_px = np.sqrt(len(rows) / np.pi) - np.sqrt(xx * x * x + 2 * xy * x * y + yy * y * y)
    own = logits.clip(-OWN_LOGIT_LIMIT, OWN_LOGIT_LIMIT)
    return (ELLIPSE_LOGITS_PER_PX * inside_px + own).astype(np.float32)


def read_disc(case: Unlabelled) -> Labels:
    """For a set that marks no cup."""
    return Labels(_agreed(case, "disc") * np.uint8(RIM))


def _agreed(case: Unlabelled, role: str) -> np.ndarray:
    agreed = case.read(role, read_probability, lit_areas) >= MIN_AGREEMENT
    if not 0 < agreed.mean() < 0.5:
        raise InputError(f"{case.files[role][0].path} shows no {role}; save it white on black")
    return agreed


def read_disc_and_cup(case: Unlabelled) -> Labels:
    """From one map of classes, or from a mask of each, which may say how many experts agree."""
    if "label" in case.files:
        classes = case.read("label", read_rim_and_cup, lit_areas)
        if classes.max() != CUP:
            raise InputError(f"{case.files['label'][0].path} lacks the disc or its cup; mark both")
        return Labels(classes)
    classes = np.zeros(case.fov.shape, np.uint8)
    for role, index in zip(PARTS, (RIM, CUP), strict=True):
        classes[_agreed(case, role)] = index
    return Labels(classes)


_DRISHTI_TRAINING = (
    *(2, 4, 8, 10, 12, 15, 16, 17, 18, 22, 24, 26, 31, 32, 33, 35, 36, 37, 38, 40, 41, 42, 44, 45, 46),
    *(47, 49, 51, 57, 58, 60, 61, 62, 63, 64, 66, 68, 69, 75, 76, 80, 81, 84, 88, 89, 90, 92, 94, 98, 101),
)
DRISHTI = PublicSet(
    key="drishti",
    title="Drishti-GS",
    tuning=tuple(f"drishtiGS_{number:03}" for number in _DRISHTI_TRAINING),
    test=tuple(f"drishtiGS_{number:03}" for number in range(1, 102) if number not in _DRISHTI_TRAINING),
    held_out=15,
    locate=ByPath({"image": "/{name}", "disc": "/{name}_odsegsoftmap", "cup": "/{name}_cupsegsoftmap"}),
    label_roles=tuple(PARTS),
    read_labels=read_disc_and_cup,
    credit="Sivaswamy et al. 2014",
    source="ask its makers at IIIT Hyderabad for it",
    comparable=True,
)
IDRID_DISCS = PublicSet(
    key="idrid",
    title="IDRiD",
    tuning=idrid.SEGMENTATION_TRAINING,
    test=idrid.SEGMENTATION_TESTING,
    locate=ByPath({"image": "/{name}", "disc": "/{name}_od"}),
    label_roles=("disc",),
    read_labels=read_disc,
    credit=idrid.CREDIT,
    source=idrid.source("A. Segmentation"),
    size=idrid.SIZE,
    comparable=True,
)

DISC_CUP = DiscCup(
    name="disc-cup",
    label="disc_cup",
    outputs=2,
    profiles=profiles_of(
        replace(
            WIDE_PATCHES,
            task="disc-cup",
            steps=4000,
            field_px=320,
            background_px=64,  # the disc is a broad patch of light, which flattening must leave in
            gain=64,
            upright=True,
            batch_size=12,
            patch_px=128,
            focus_share=0.7,
            new_photographs=2,
            dice_weight=0.5,
        ),
        "deep",
        size=(288, 336),
        aperture_fill=(1.01, 1.05),
        field_deg=(28, 55),
        cup_disc_ratio=(0.2, 0.86),
        exposure=(0.35, 1.2),
        disease_share=0.6,
    ),
    wording=Wording(
        "Optic disc and cup benchmark",
        "The whole photograph goes in. Figures are means over images at the labels' resolution, with "
        "threshold {threshold}. The ratio is the cup's height over the disc's. "
        "Its error is absolute, and its correlation is Pearson's.",
        OUTLINE_LEGEND,
        (
            ScoreTable(
                {
                    "disc_dice": "Disc Dice",
                    "cup_dice": "Cup Dice",
                    "ratio_error": "Ratio error",
                    "ratio_correlation": "Ratio correlation",
                }
            ),
        ),
        ("ratio_correlation", "cup_dice"),
    ),
    figure_names=("cup_disc_ratio",),
    sets=(DRISHTI, IDRID_DISCS),
    own=OwnLabels("disc_cup", PARTS, read_disc_and_cup),
)
