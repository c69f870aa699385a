"""Four lesions of diabetic retinopathy. The answer is the probability of each, 4×H×W.

They may overlap, so the label has a bit for each. A set that only grades its eyes has the grade as its label.
"""

from collections.abc import Iterable
from statistics import mean
from typing import Any, NamedTuple

import cv2
import numpy as np

from benchmarks_seg.data import idrid
from benchmarks_seg.data.cases import Case, Labels, MapReader, Unlabelled
from benchmarks_seg.data.own import OwnLabels
from benchmarks_seg.data.public import ByPath, PublicSet
from benchmarks_seg.data.tables import read_table
from benchmarks_seg.drawing import BLACK, BLUE, ORANGE, WHITE, draw_outline, outcome_map, outlines_of
from benchmarks_seg.inputs import NEUTRAL, rescale_points, soft_mask
from benchmarks_seg.recipes import THRESHOLD, InferenceRecipe, TrainingRecipe, profiles_of
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.scoring.pooled import auc_and_average_precision, binned_average_precision, fine_histogram
from benchmarks_seg.tasks.base import Lesson, ScoreTable, Targets, Task, Wording, probability_map
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus import CLASSES, Sample
from synth_fundus.files.alignment import dark_lines
from synth_fundus.files.decoding import decode
from synth_fundus.files.errors import InputError
from synth_fundus.files.masks import IGNORED, Map, read_mask, shades_of
from synth_fundus.files.names import word
from synth_fundus.files.stored_file import DataFile


class Kind(NamedTuple):
    heading: str
    words: str  # that the names of its folders or files hold
    classes: tuple[str, ...]  # of a sample's `lesions`; a prediction uses the first


KINDS = {
    "microaneurysm": Kind("Microaneurysms", rf"microan|{word('mas?')}", ("microaneurysm",)),
    "haemorrhage": Kind(
        "Haemorrhages",
        rf"ha?emorrh|{word('he')}",
        ("blot_haemorrhage", "dot_haemorrhage", "flame_haemorrhage", "preretinal_haemorrhage"),
    ),
    "hard_exudate": Kind("Hard exudates", rf"(?<!soft)(?<!soft.)exudate|{word('ex')}", ("hard_exudate",)),
    "cotton_wool_spot": Kind(
        "Cotton-wool spots", rf"cotton|soft.?exudate|{word('se|cws')}", ("cotton_wool_spot",)
    ),
}
INDICES = {name: index for index, name in enumerate(CLASSES["lesions"])}
_OUR_INDICES = ", ".join(f"{INDICES[kind.classes[0]]} {name}" for name, kind in KINDS.items())
# What is this much brighter in green than its surroundings, out to a share of the frame's side, is no blood.
BRIGHTER_THAN_BLOOD, SURROUNDINGS_REACH = 1.04, 0.003
REFERABLE_GRADE = 2
MAX_LESION_SHARE = 0.5
FOCI_OF_KIND = 200  # each kind in a photograph gets as many patches as any other
# Look-alikes are sought among square places. A median over some of them removes the vessels, and a spot is
# what stands out from the mean over more.
PLACE_PX, VESSEL_PLACES, SPOT_PLACES = 6, 5, 15
EXTREME_PLACES, LOOK_ALIKE_FOCI = 300, 300


class Truth(NamedTuple):
    name: str
    shape: tuple[int, ...]
    marked: list[np.ndarray]  # the flat places of each kind's pixels; empty for a graded photograph
    ignored: np.ndarray  # likewise
    field_px: int
    grade: int | None


class Lesions(Task):
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        maps = np.empty((len(KINDS), *fov.shape), np.float32)
        for kind, full_size in zip(logits, maps, strict=True):
            np.multiply(probability_map(kind, fov.shape), fov, out=full_size)
        return maps

    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        classes, marked = np.zeros(answer.shape[1:], np.uint8), answer.max(axis=0) >= THRESHOLD
        indices = np.array([INDICES[kind.classes[0]] for kind in KINDS.values()], np.uint8)
        classes[marked] = indices[answer[:, marked].argmax(axis=0)]
        return {"lesions": classes, "probabilities": dict(zip(KINDS, answer, strict=True))}

    def draw(self, picture: np.ndarray, found: Prediction) -> None:
        for kind, mask in zip(KINDS.values(), _masks(_bits(getattr(found, self.label))), strict=True):
            draw_outline(picture, mask, CLASSES["lesions"][kind.classes[0]])

    def figures(self, found: Prediction) -> list[float | None]:
        masks = _masks(_bits(getattr(found, self.label)))
        return [len(outlines_of(mask)) for mask in masks]

    def label_of(self, sample: Sample) -> np.ndarray:
        return _bits(sample.lesions)

    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets:
        masks = [soft_mask(mask, shape) for mask in _masks(case.labels.values)]
        foci = [_evenly(_centres(mask), FOCI_OF_KIND) for mask in masks if mask.any()]
        return Targets(cv2.merge(masks), soft_mask(case.counted(), shape), np.vstack(foci) if foci else None)

    def lesson(self, case: Case, recipe: InferenceRecipe) -> Lesson:
        image, targets = super().lesson(case, recipe)
        lesions = [] if targets.foci is None else [targets.foci]
        return Lesson(image, targets._replace(foci=np.vstack([*lesions, _look_alikes(image, targets)])))

    def read_answer(self, case: Unlabelled, read_probability: MapReader) -> np.ndarray:
        if "label" in case.files:
            return np.array(list(_masks(read_lesions(case).values)), np.float32)
        nothing = np.zeros(case.fov.shape, np.float32)
        return np.array(
            [
                case.read(kind, read_probability, dark_lines) if kind in case.files else nothing
                for kind in KINDS
            ]
        )

    def truth(self, case: Case) -> Truth:
        values, ignored = case.labels.values, case.labels.ignored
        marked = [np.flatnonzero(mask) for mask in _masks(values)] if values.ndim else []
        left_out = np.flatnonzero(() if ignored is None else ignored)
        grade = None if values.ndim else int(values)
        return Truth(case.name, case.fov.shape, marked, left_out, int(case.fov.sum()), grade)

    def evaluate(self, pairs: Iterable[tuple[Truth, np.ndarray]], threshold: float = THRESHOLD) -> Evaluation:
        histograms: dict[str, Any] = dict.fromkeys(KINDS, 0)  # of the lesion's pixels, and of all
        shares: dict[bool, list[float]] = {False: [], True: []}
        for truth, answer in pairs:
            if truth.grade is not None:  # microaneurysms alone are grade 1
                share = np.count_nonzero(answer[1:] >= threshold) / truth.field_px
                shares[truth.grade >= REFERABLE_GRADE].append(share)
            for kind, places, values in zip(
                KINDS, truth.marked, answer.reshape(len(KINDS), -1), strict=False
            ):
                counted = fine_histogram(values) - fine_histogram(values[truth.ignored])
                histograms[kind] += np.array([fine_histogram(values[places]), counted])
        scores = {
            f"{kind}_ap": binned_average_precision(*counts)
            for kind, counts in histograms.items()
            if np.ndim(counts) and counts[0].any()
        }
        if scores:
            scores["mean_ap"] = mean(scores.values())
        if all(shares.values()):
            scores["referable_auc"] = auc_and_average_precision(
                [np.sort(shares[True])], [np.sort(shares[False])]
            )[0]
        return Evaluation(scores)

    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Truth) -> np.ndarray:
        outcomes = (answer.max(axis=0) >= THRESHOLD).view(np.uint8)
        if truth.grade is not None:
            return outcome_map(3 * outcomes)
        outcomes.ravel()[np.concatenate(truth.marked)] |= 2
        return outcome_map(outcomes)


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]


def _centres(mask: np.ndarray) -> np.ndarray:
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.array(
        [(x + width / 2, y + height / 2) for x, y, width, height in map(cv2.boundingRect, outlines)]
    )


def _look_alikes(image: np.ndarray, targets: Targets) -> np.ndarray:
    """Bright and dark places that are no lesion: broad ones like the disc, and spots like dust."""
    size = tuple(max(1, side // PLACE_PX) for side in image.shape[1::-1])
    green, lesions = (
        cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (image[..., 1], targets.values)
    )
    is_clear = cv2.dilate(lesions.max(axis=2), np.ones((VESSEL_PLACES,) * 2, np.uint8)) == 0
    level = cv2.medianBlur(green, VESSEL_PLACES) - np.float32(NEUTRAL)
    spots = level - cv2.blur(level, (SPOT_PLACES,) * 2)
    extremes = []
    for contrast in (level, -level, spots, -spots):
        count = min(EXTREME_PLACES, contrast.size)
        extremes.append(np.sort(np.argpartition(-contrast * is_clear, count - 1, axis=None)[:count]))
    rows, columns = np.divmod(_evenly(np.concatenate(extremes), LOOK_ALIKE_FOCI), size[0])
    return rescale_points(np.column_stack([columns, rows]), green.shape, image.shape)


def _bits(classes: np.ndarray) -> np.ndarray:
    by_class = np.zeros(256, np.uint8)
    for bit, kind in enumerate(KINDS.values()):
        by_class[[INDICES[name] for name in kind.classes]] = 1 << bit
    return cv2.LUT(classes, by_class)


def _masks(bits: np.ndarray) -> Iterable[np.ndarray]:
    return (bits & (1 << bit) > 0 for bit in range(len(KINDS)))


def read_lesions(case: Unlabelled) -> Labels:
    """From one map of classes, or from a mask for each kind that the eye has."""
    bits, ignored = np.zeros(case.fov.shape, np.uint8), np.zeros(case.fov.shape, bool)
    if "label" in case.files:
        classes = case.read("label", _read_classes, dark_lines)
        _require_our_indices(case, classes)
        bits, ignored = _bits(classes), classes == IGNORED
    for bit, kind in enumerate(KINDS):
        if kind in case.files:
            marks = case.read(kind, read_mask, dark_lines)
            if np.count_nonzero(marks == 1) > MAX_LESION_SHARE * marks.size:
                raise InputError(f"{case.files[kind][0].path} is mostly marked; save lesions white on black")
            bits |= (marks == 1).view(np.uint8) << bit
            ignored |= marks == IGNORED
    return Labels(bits * ~ignored, ignored if ignored.any() else None)


def _require_our_indices(case: Unlabelled, classes: np.ndarray) -> None:
    """Other tools number the four kinds from 1 to 4. Ours are all blood up to there, and blood is dark."""
    present = np.flatnonzero(np.bincount(classes.ravel())[1:IGNORED]) + 1
    if present.max(initial=0) > len(KINDS):
        return
    green, reach = case.photograph.image[..., 1], 1 + round(SURROUNDINGS_REACH * max(classes.shape))
    for index in present:
        marked = (classes == index).view(np.uint8)
        around = cv2.dilate(marked, np.ones((2 * reach + 1,) * 2, np.uint8)) & (classes == 0) & case.fov
        if around.any() and cv2.mean(green, marked)[0] > BRIGHTER_THAN_BLOOD * cv2.mean(green, around)[0]:
            raise InputError(
                f"{case.files['label'][0].path} gives bright lesions the index {index}, which is a "
                f"{list(INDICES)[index]} here; renumber them as in a sample's `lesions` ({_OUR_INDICES}), "
                "or give each kind a folder"
            )


def _read_classes(file: DataFile) -> Map:
    picture = decode(file)
    indices = Map(picture.pixels, picture.orientation)
    if indices.values.ndim == 2 and _are_indices(indices.values):  # whatever its palette
        return indices._replace(values=indices.values.astype(np.uint8))
    shades = shades_of(picture)
    if shades.values.ndim == 3:
        is_class = [(shades.values == colour).all(axis=2) for colour in CLASSES["lesions"].values()]
        if np.any(is_class, axis=0).all():
            return shades._replace(values=np.argmax(is_class, axis=0).astype(np.uint8))
    elif _are_indices(shades.values):
        return shades._replace(values=shades.values.astype(np.uint8))
    raise InputError(
        f"{file.path} does not say which lesion is which; use the indices or the colours of a sample's "
        f"`lesions`, or give each kind a folder: {', '.join(KINDS)}"
    )


def _are_indices(values: np.ndarray) -> bool:
    """0 and 255 alone name no kind."""
    present = set(np.unique(values).tolist())
    return present <= {*INDICES.values(), IGNORED} and (present == {0} or bool(present - {0, IGNORED}))


def _read_grade(case: Unlabelled) -> Labels:
    table = read_table(case.files["label"][0])
    (grade,) = table.numbers(case.name, [table.column("retinopathy") or 1])
    if grade not in range(5):
        raise InputError(f"{table.file.path} gives {case.name} the grade {grade:g}; use the original")
    return Labels(np.array(int(grade)))


_ENDINGS = dict(zip(KINDS, ("ma", "he", "ex", "se"), strict=True))
IDRID_LESIONS = PublicSet(
    key="idrid",
    title="IDRiD",
    tuning=idrid.SEGMENTATION_TRAINING,
    test=idrid.SEGMENTATION_TESTING,
    held_out=14,
    locate=ByPath({"image": "/{name}", **{kind: f"/{{name}}_{end}" for kind, end in _ENDINGS.items()}}),
    label_roles=("microaneurysm", "hard_exudate"),  # an eye without one of the others has no file for it
    read_labels=read_lesions,
    credit=idrid.CREDIT,
    source=idrid.source("A. Segmentation"),
    size=idrid.SIZE,
    comparable=True,
)
_TRAINED_ON = ("IDRiD_088", "IDRiD_089", "IDRiD_091")  # these eyes are among the lesions' tuning images too
IDRID_GRADES = PublicSet(
    key="idrid-grades",
    title="IDRiD grading",
    tuning=idrid.TRAINING,
    test=tuple(name for name in idrid.TESTING if name not in _TRAINED_ON),
    locate=idrid.WithTables({"label": "grading_{}.labels"}),
    read_labels=_read_grade,
    credit=idrid.CREDIT,
    source=idrid.source("B. Disease Grading"),
    size=idrid.SIZE,
)

_RECIPE = TrainingRecipe(
    task="lesions",
    steps=2400,
    field_px=1024,
    background_px=96,  # a large haemorrhage must stay darker than its surroundings
    gain=180,
    mirror_border=False,
    average_flips=False,
    learning_rate=0.015,
    dice_weight=0.3,
    augmentation="blue",  # hue tells blood from dust and pigment
    batch_size=24,
    focus_share=0.75,
)
LESIONS = Lesions(
    name="lesions",
    label="lesions",
    outputs=len(KINDS),
    profiles=profiles_of(
        _RECIPE,
        "default",
        size=(768, 1024),
        aperture_fill=1.155,  # a field of 1024 px, which needs no resampling
        field_deg=(36, 52),
        retinopathy_grade=(1, 4),
        # Photographs that are fit to be graded.
        exposure=(0.65, 1.15),
        green_gain=(0.7, 1.2),
        haze=(0.02, 0.16),
        blur_um=(4, 19),
        # More of what looks like a lesion: dust, sheen, wide veins, dark maculas and mottling.
        artefact_share=0.25,
        young_share=0.35,
        vein_diameter_um=(210, 330),
        macula_contrast=(0.5, 1.8),
        texture=(1, 4),
    ),
    wording=Wording(
        "Lesion benchmark",
        "Average precision is over the pixels of all images, at the labels' resolution. "
        "The AUC is that of the share of the field in which lesions other than microaneurysms are found, "
        "with threshold {threshold}.",
        {"background": BLACK, "marked wrongly": ORANGE, "missed": BLUE, "found": WHITE},
        (
            ScoreTable(
                {f"{name}_ap": kind.heading for name, kind in KINDS.items()} | {"mean_ap": "Mean"},
                "average precision",
            ),
            ScoreTable({"referable_auc": "AUC"}, "grade 2 or worse"),
        ),
        ("mean_ap",),
    ),
    figure_names=tuple(f"{kind}_count" for kind in KINDS),
    sets=(IDRID_LESIONS, IDRID_GRADES),
    own=OwnLabels(
        "lesion", {name: kind.words for name, kind in KINDS.items()}, read_lesions, may_be_absent=True
    ),
)
