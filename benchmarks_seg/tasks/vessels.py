"""Which pixels are vessel. The label is bool H×W, and the answer is that probability."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks_seg.data.cases import Case, Labels, MapReader, Unlabelled
from benchmarks_seg.data.own import OwnLabels
from benchmarks_seg.data.public import ByEnding, ByPath, PublicSet
from benchmarks_seg.drawing import BLACK, BLUE, ORANGE, WHITE, draw_classes, outcome_map
from benchmarks_seg.inputs import network_input, soft_mask
from benchmarks_seg.recipes import (
    EXPERIMENTS,
    THRESHOLD,
    Experiment,
    InferenceRecipe,
    Profile,
    TrainingRecipe,
)
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.scoring.pixels import Reference, evaluate
from benchmarks_seg.tasks.base import ScoreTable, Targets, Task, Wording, probability_map, share_of_field
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus import Sample
from synth_fundus.files.alignment import dark_lines
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import field_diameter_px
from synth_fundus.files.masks import IGNORED, read_mask

MAX_VESSEL_SHARE = 0.5
# A photograph of twice the network's scale gets a second, finer look. On tuning images, a larger zoom found
# more of HRF's vessels, but lost those of CHASE_DB1, which its narrow field magnifies already.
FINE_FROM, FINE_ZOOM = 2, 1.5
OVERLAY_COLOUR = (0, 255, 255)


class Vessels(Task):
    def inputs(self, image: np.ndarray, fov: np.ndarray, recipe: InferenceRecipe) -> list[np.ndarray]:
        zooms = (1, FINE_ZOOM) if field_diameter_px(fov) >= FINE_FROM * recipe.field_px else (1,)
        scaled = (replace(recipe, field_px=round(zoom * recipe.field_px)) for zoom in zooms)
        return [network_input(image, fov, each) for each in scaled]

    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        probability = probability_map(logits[0], fov.shape)
        return np.multiply(probability, fov, out=probability)

    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        return {"vessels": (answer >= THRESHOLD).view(np.uint8), "probabilities": {"vessels": answer}}

    def draw(self, picture: np.ndarray, found: Prediction) -> None:
        draw_classes(picture, getattr(found, self.label), [OVERLAY_COLOUR])

    def figures(self, found: Prediction) -> list[float | None]:
        return [share_of_field(getattr(found, self.label), found)]

    def label_of(self, sample: Sample) -> np.ndarray:
        return sample.vessels > 0

    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets:
        counted = case.counted()
        if not recipe.flatten:  # the field's dark rim then looks like a vessel, unless the loss counts it too
            counted = counted | ~case.fov
        return Targets(soft_mask(case.labels.values, shape), soft_mask(counted, shape))

    def read_answer(self, case: Unlabelled, read_probability: MapReader) -> np.ndarray:
        return case.read("label", read_probability, dark_lines)

    def truth(self, case: Case) -> Reference:
        return Reference(case.name, case.labels.values, case.fov, case.labels.ignored)

    def evaluate(
        self, pairs: Iterable[tuple[Reference, np.ndarray]], threshold: float = THRESHOLD
    ) -> Evaluation:
        return evaluate(pairs, threshold)

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Reference) -> np.ndarray:
        vessels, fov, counted = truth.masks()
        return outcome_map((2 * (vessels & fov).view(np.uint8) + (answer >= THRESHOLD)) * counted)


def read_vessels(case: Unlabelled) -> Labels:
    marks = case.read("label", read_mask, dark_lines)
    vessels, ignored = marks == 1, marks == IGNORED
    share = np.count_nonzero(vessels & case.fov) / np.count_nonzero(case.fov)
    if not 0 < share < MAX_VESSEL_SHARE:
        raise InputError(
            f"{case.files['label'][0].path} marks {share:.0%} of the field of view with its higher value; "
            "a label must show the vessels white on black, or as 1 on 0"
        )
    second = case.read("second", read_mask, dark_lines) == 1 if "second" in case.files else None
    return Labels(vessels, ignored if ignored.any() else None, second)


_STARE = "https://cecas.clemson.edu/~ahoover/stare/probing"
_STARE_NUMBERS = (1, 2, 3, 4, 5, 44, 77, 81, 82, 139, 162, 163, 235, 236, 239, 240, 255, 291, 319, 324)
_CHASE_NAMES = tuple(f"Image_{child:02}{eye}" for child in range(1, 15) for eye in "LR")
_HRF_NAMES = tuple(f"{number:02}_{group}" for number in range(1, 16) for group in ("dr", "g", "h"))

DRIVE = PublicSet(
    key="drive",
    title="DRIVE",
    tuning=tuple(f"{number:02}" for number in range(21, 41)),
    test=tuple(f"{number:02}" for number in range(1, 21)),
    locate=ByEnding(
        {
            **dict.fromkeys(("_training", "_test"), "image"),
            **dict.fromkeys(("_training_mask", "_test_mask"), "fov"),
            **{"_manual1": "label", "_manual2": "second"},
        },
        homes=r"(?<![a-z])drive(?![a-z])|^(datasets|training|test)\.zip$",
    ),
    read_labels=read_vessels,
    credit="Staal et al. 2004",
    source="register at https://drive.grand-challenge.org",
    test_label_source="the official download has none, so use a copy with test/1st_manual",
    size=(584, 565),
    ships_fov=True,
    comparable=True,
    published={  # Table 1 of the paper
        "paper: real, small net": {"se": 0.7448, "sp": 0.9796, "acc": 0.9493, "auc": 0.9609},
        "paper: real, large net": {"se": 0.56, "sp": 0.977, "acc": 0.9237, "auc": 0.7865},
        "paper: synthetic": {"se": 0.667, "sp": 0.9858, "acc": 0.9449, "auc": 0.9541},
        "paper: mixed": {"se": 0.8334, "sp": 0.9715, "acc": 0.9554, "auc": 0.9784},
    },
)
STARE = PublicSet(
    key="stare",
    title="STARE",
    tuning=(),
    test=tuple(f"im{number:04}" for number in _STARE_NUMBERS),
    locate=ByEnding({".ah": "label", ".vk": "second"}, homes=r"stare|^labels-(ah|vk)"),
    read_labels=read_vessels,
    credit="Hoover et al. 2000",
    source="run `python -m benchmarks_seg download stare --data ROOT`",
    size=(605, 700),
    comparable=True,
    published={  # Table 3 of the paper
        "paper: mixed": {"whole_frame": {"se": 0.818, "sp": 0.9705, "acc": 0.9589, "auc": 0.9421}}
    },
    downloads={
        f"{_STARE}/stare-images.tar": "5f7b509b6067cad4f1be84933145d783de9ec087b3eaaf4db0103dd0144dd433",
        f"{_STARE}/labels-ah.tar": "ebf2f1e17ca955f24579d9edd990e2dae79a5c82def69f0985d8e24f826ddd2f",
        f"{_STARE}/labels-vk.tar": "47474a701536b0cfdb369fdce012be36141e9f44d80387f0179446b5cb0f5576",
    },
)
CHASE = PublicSet(
    key="chase",
    title="CHASE_DB1",
    tuning=_CHASE_NAMES[:8],
    test=_CHASE_NAMES[8:],
    locate=ByEnding({"_1stho": "label", "_2ndho": "second"}, homes=r"chase"),
    read_labels=read_vessels,
    credit="Fraz et al. 2012",
    source="download it from https://researchdata.kingston.ac.uk/96/",
    size=(960, 999),
    comparable=True,
)
HRF = PublicSet(
    key="hrf",
    title="HRF",
    tuning=_HRF_NAMES[:15],
    test=_HRF_NAMES[15:],
    locate=ByEnding({"_mask": "fov"}, homes=r"hrf|^all(\.zip)?$"),
    read_labels=read_vessels,
    credit="Budai et al. 2013",
    source="run `python -m benchmarks_seg download hrf --data ROOT`",
    size=(2336, 3504),
    ships_fov=True,
    comparable=True,
    downloads={
        "https://www5.cs.fau.de/fileadmin/research/datasets/fundus-images/all.zip": (
            "a914d02cda161b7f33f25d0397c276d50e9a6cbc705e9b364a54f0adafed57e4"
        )
    },
)

FIVES = PublicSet(
    key="fives",
    title="FIVES",
    tuning=(),
    test=tuple(map(str, range(1, 201))),
    locate=ByPath({"image": "/test/original/{name}_[adgn]", "label": "/test/ground.truth/{name}_[adgn]"}),
    read_labels=read_vessels,
    credit="Jin et al. 2022",
    source="download it from figshare, and unpack it",
    comparable=True,
)
_LES_AV_NUMBERS = (
    12,
    15,
    33,
    34,
    37,
    42,
    49,
    53,
    90,
    111,
    119,
    224,
    240,
    275,
    279,
    304,
    318,
    367,
    370,
    486,
    529,
    586,
)
LES_AV_FILES = {"image": "les.?av.*/images/{name}", "fov": "les.?av.*/masks/{name}_mask"}
LES_AV = PublicSet(
    key="les-av",
    title="LES-AV",
    tuning=(),
    test=tuple(map(str, _LES_AV_NUMBERS)),
    locate=ByPath(LES_AV_FILES | {"label": "/vessel-segmentations/{name}"}),
    read_labels=read_vessels,
    credit="Orlando et al. 2018",
    source="download it from figshare",
    ships_fov=True,
    comparable=True,
)

# The paper gives neither its optimiser nor its loss nor its length of training. See docs/paper.md.
_PAPER = Profile(
    TrainingRecipe(
        steps=10_000,
        flatten=False,
        augmentation="basic",
        real_augmented_share=0.2,
        learning_rate=0.006,
        max_muon_side=64,
        label_style="exact",
        synthetic_target_blur_px=0.8,
        dice_weight=0,
        average_flips=False,
    ),
    (
        Experiment("real-small", 0, "paper-small"),
        Experiment("real", 0, "paper-large"),
        Experiment("synthetic", 32, "paper-large"),
        Experiment("mixed", 16, "paper-large"),
    ),
    preset="paper",
)
_FRAME_COLUMNS = {"se": "Se", "sp": "Sp", "acc": "Acc", "auc": "AUC", "dice": "Dice"}
_FIELD_COLUMNS = _FRAME_COLUMNS | {"mcc": "MCC", "ap": "AP", "cldice": "clDice", "thin_recall": "Thin"}

VESSELS = Vessels(
    name="vessels",
    label="vessels",
    outputs=1,
    profiles={
        "quick": Profile(TrainingRecipe(steps=400), EXPERIMENTS),
        "standard": Profile(TrainingRecipe(steps=2500), EXPERIMENTS),
        "paper": _PAPER,
    },
    wording=Wording(
        "Vessel segmentation benchmark",
        "Pixels are pooled over images at the labels' resolution, with threshold {threshold}. "
        "A set that ships no field-of-view mask gets a derived one. "
        "AP is average precision; Thin is the recall of thin vessels' centrelines. "
        "The paper is Magnusson et al. 2021.",
        {"background": BLACK, "marked wrongly": ORANGE, "missed": BLUE, "found": WHITE},
        (
            ScoreTable(_FIELD_COLUMNS, "inside the field of view"),
            ScoreTable(_FRAME_COLUMNS, "whole frame", "whole_frame"),
        ),
        ("auc", "dice"),
    ),
    figure_names=("vessel_share",),
    sets=(DRIVE, STARE, CHASE, HRF, FIVES, LES_AV),
    own=OwnLabels("vessels", {}, read_vessels),
)
