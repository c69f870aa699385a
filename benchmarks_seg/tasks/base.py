"""What the trainer and the report need to know of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch

from benchmarks_seg.data.cases import AnatomyCase, Case
from benchmarks_seg.inputs import resize
from benchmarks_seg.scoring.evaluator import Evaluation
from benchmarks_seg.settings import Recipe
from synth_fundus import Sample

Labelled = TypeVar("Labelled", Case, AnatomyCase)
Truth = TypeVar("Truth")


class Source(NamedTuple):
    """A case at the network's scale, ready to have patches cut from it."""

    image: np.ndarray  # uint8 H×W×3
    targets: np.ndarray  # uint8 H×W, or H×W×outputs, from 0 to 255
    weights: np.ndarray  # likewise: how much a pixel counts in the loss; the last is the field of view
    focus: tuple[float, float] | None = None  # x and y of what the recipe's focused patches show


@dataclass(frozen=True)
class Scored:
    scores: dict[str, Any]  # as they go into results.json


class Task(ABC, Generic[Labelled, Truth]):
    outputs: int  # maps of logits

    @abstractmethod
    def case(self, sample: Sample) -> Labelled:
        """A synthetic photograph with this task's labels."""

    @abstractmethod
    def source(self, case: Labelled, recipe: Recipe) -> Source: ...

    @abstractmethod
    def answer(self, logits: np.ndarray, fov: np.ndarray) -> np.ndarray:
        """From logits at the network's scale, outputs×h×w, to the photograph's own pixels."""

    @abstractmethod
    def truth(self, case: Labelled) -> Truth:
        """What scoring keeps of a case."""

    @abstractmethod
    def evaluate(self, pairs: Iterable[tuple[Truth, np.ndarray]]) -> Evaluation | Scored:
        """Scores each truth against its answer."""

    @abstractmethod
    def picture(self, photograph: np.ndarray, answer: np.ndarray, truth: Truth) -> np.ndarray:
        """The answer's errors, at the size of `photograph`, which is a thumbnail."""


class Label(NamedTuple):
    name: str
    values: np.ndarray
    shape: tuple[int, ...]  # of the photograph


class AnatomyTask(Task[AnatomyCase, Label]):
    def truth(self, case: AnatomyCase) -> Label:
        return Label(case.name, case.label, case.fov.shape)


def probability_map(logits: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return torch.from_numpy(resize(logits, shape)).sigmoid_().numpy()
