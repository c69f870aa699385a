"""Reads and checks every photograph of a plan before training, and keeps what later stages need."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from tqdm import tqdm

from benchmarks_seg.data.cases import AnatomyCase, Case, CaseSet
from benchmarks_seg.errors import BenchmarkError
from benchmarks_seg.inputs import network_input
from benchmarks_seg.plan import Plan
from benchmarks_seg.report.figures import thumbnail
from benchmarks_seg.scoring.evaluator import Evaluation, evaluate
from benchmarks_seg.settings import Recipe
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import Source

READERS = 2  # decoders release the GIL; each reader holds a full-size photograph

Kept = TypeVar("Kept")


class ScoredCase(NamedTuple):
    name: str
    truth: Any  # what the task keeps of the label
    image: np.ndarray  # as the network takes it
    packed_fov: np.ndarray
    width: int
    thumbnail: np.ndarray
    second: np.ndarray | None

    def fov(self) -> np.ndarray:
        return np.unpackbits(self.packed_fov, axis=1, count=self.width).view(bool)


@dataclass(frozen=True)
class ScoredSet:
    cases: list[ScoredCase]
    observer: Evaluation | None  # the second observer against the first
    record: dict[str, Any]


@dataclass(frozen=True)
class LoadedData:
    training: list[Source]
    training_record: dict[str, Any] | None
    scored: dict[str, ScoredSet]


def load_data(plan: Plan) -> LoadedData:
    sources: list[Source] = []
    training_record = None
    trained_on: dict[bytes, str] = {}
    if plan.training:
        sources, trained_on, training_record = _load(
            plan.training, lambda case: TASKS[plan.recipe.task].source(case, plan.recipe)
        )
    scored = {}
    for case_set in plan.scored:
        cases, photographs, record = _load(case_set, lambda case: _scored_case(case, plan.recipe))
        if both := sorted(photographs.keys() & trained_on.keys()):
            raise BenchmarkError(
                f"{photographs[both[0]]} of {case_set.title} is also the training photograph "
                f"{trained_on[both[0]]}; keep the two sets apart"
            )
        seconds = [(case.truth, case.second) for case in cases if case.second is not None]
        observer = evaluate(seconds) if len(seconds) == len(cases) else None
        scored[case_set.key] = ScoredSet([case._replace(second=None) for case in cases], observer, record)
    return LoadedData(sources, training_record, scored)


def _scored_case(case: Case | AnatomyCase, recipe: Recipe) -> ScoredCase:
    return ScoredCase(
        case.name,
        TASKS[recipe.task].truth(case),
        network_input(case.image, case.fov, recipe),
        np.packbits(case.fov, axis=1),
        case.fov.shape[1],
        thumbnail(case.image),
        case.second if isinstance(case, Case) else None,
    )


def _load(
    case_set: CaseSet, keep: Callable[[Case], Kept]
) -> tuple[list[Kept], dict[bytes, str], dict[str, Any]]:
    """What `keep` makes of each case, their names by their photographs' digests, and the set's record."""

    def load_one(load: Callable[[], Case]) -> tuple[Kept, bytes, bytes]:
        case = load()
        return keep(case), *case.digests()

    names = list(case_set.loaders)
    with ThreadPoolExecutor(READERS) as pool:
        loading = pool.map(load_one, case_set.loaders.values())
        bar = tqdm(loading, f"Reading {case_set.title}", len(names), leave=False, disable=None)
        kept, photographs, labels = zip(*bar, strict=True)
    record = {
        "title": case_set.title,
        "standard": case_set.standard,
        "images": names,
        "sha256": hashlib.sha256(b"".join(photographs + labels)).hexdigest(),
    }
    return list(kept), dict(zip(photographs, names, strict=True)), record
