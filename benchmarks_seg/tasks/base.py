"""What the rest of the benchmark needs to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks_seg.data.cases import Case, CaseSet, MapReader, Unlabelled
from benchmarks_seg.data.own import OwnLabels, own_set
from benchmarks_seg.data.public import PublicSet
from benchmarks_seg.drawing import Colour
from benchmarks_seg.inputs import network_input, resize
from benchmarks_seg.recipes import THRESHOLD, InferenceRecipe, Profile
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus import Sample


class Targets(NamedTuple):
    """What a network is to learn from one case, at the network's scale."""

    values: np.ndarray  # uint8 H×W, or H×W×outputs, from 0 to 255
    weights: np.ndarray  # likewise: how much a pixel counts in the loss; the last is the field of view
    foci: np.ndarray | None = None  # rows of x and y: what the recipe's focused patches show


class Lesson(NamedTuple):
    """A case that is ready to have patches cut from it."""

    image: np.ndarray  # uint8 H×W×3, as the network takes it
    targets: Targets


class Truth(NamedTuple):
    """What scoring keeps of a case, unless its task has a smaller form."""

    name: str
    values: np.ndarray
    shape: tuple[int, ...]  # of the photograph


class ScoreTable(NamedTuple):
    columns: Mapping[str, str]  # headings by score
    scope: str = ""  # follows the set's name in the title
    section: str | None = None  # the key under which these scores are nested


@dataclass(frozen=True)
class Wording:
    title: str
    protocol: str  # a template for the run's settings
    legend: Mapping[str, Colour]  # of the pictures
    tables: tuple[ScoreTable, ...]  # the first holds the main scores
    headline: tuple[str, ...]  # those of them that a study lists; it draws the last


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    name: str
    label: str  # the field of a sample that it is about
    outputs: int  # maps of logits
    needs: tuple[str, ...] = ()  # tasks whose findings it builds on
    profiles: dict[str, Profile]
    wording: Wording
    figure_names: tuple[str, ...]  # its columns in the table that `predict` writes
    sets: tuple[PublicSet, ...]  # the real experiments train on the tuning images of the first
    own: OwnLabels

    def own_cases(self, folder: Path) -> CaseSet:
        return own_set(folder, self.label, self.own)

    # Applying a network

    def inputs(self, image: np.ndarray, fov: np.ndarray, recipe: InferenceRecipe) -> list[np.ndarray]:
        """The arguments of a network's `logits`."""
        return [network_input(image, fov, recipe)]

    @abstractmethod
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        """From logits at the network's scale, outputs×h×w, to the photograph's own pixels."""

    @abstractmethod
    def findings(self, answer: np.ndarray, found: Prediction) -> dict[str, Any]:
        """The fields of a prediction that the answer sets, and any further `probabilities`."""

    @abstractmethod
    def draw(self, picture: np.ndarray, found: Prediction) -> None:
        """Adds the findings to the overlay."""

    def record(self, found: Prediction) -> dict[str, Any]:
        """The findings that are numbers, for JSON."""
        return {}

    @abstractmethod
    def figures(self, found: Prediction) -> list[float | None]:
        """The values of `figure_names`."""

    # Training it

    def label_of(self, sample: Sample) -> np.ndarray:
        return getattr(sample, self.label)

    @abstractmethod
    def targets(self, case: Case, shape: tuple[int, ...], recipe: InferenceRecipe) -> Targets: ...

    def lesson(self, case: Case, recipe: InferenceRecipe) -> Lesson:
        image = network_input(case.image, case.fov, recipe)
        return Lesson(image, self.targets(case, image.shape[:2], recipe))

    # Scoring it

    @abstractmethod
    def read_answer(self, case: Unlabelled, read_probability: MapReader) -> np.ndarray:
        """From the files of someone's prediction, which have the roles of `own`."""

    def truth(self, case: Case) -> Any:
        return Truth(case.name, case.labels.values, case.fov.shape)

    @abstractmethod
    def evaluate(self, pairs: Iterable[tuple[Any, np.ndarray]], threshold: float = THRESHOLD) -> Evaluation:
        """Scores each truth against its answer."""

    @abstractmethod
    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Any) -> np.ndarray:
        """The answer's errors, at the size of `photograph`, which is a thumbnail."""


def probability_map(logits: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Enlarged before the sigmoid, which keeps edges smooth, and in place, since the map may be large."""
    enlarged = resize(logits, shape)
    return sigmoid(enlarged, out=enlarged)


def sigmoid(logits: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """SciPy's takes long to load."""
    odds_against = np.negative(logits, out=out)
    np.exp(odds_against.clip(max=80, out=odds_against), out=odds_against)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def share_of_field(mask: np.ndarray, found: Prediction) -> float:
    return round(np.count_nonzero(mask) / np.count_nonzero(found.fov), 5)
