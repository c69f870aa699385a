"""Reads and checks every photograph of a plan before training, and keeps what later stages need."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from tqdm import tqdm

from benchmarks_seg.data.cases import Case, CaseSet, image_digest
from benchmarks_seg.drawing import thumbnail
from benchmarks_seg.runs.plan import Plan
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.tasks.base import Lesson
from benchmarks_seg.training.batches import photograph_count
from synth_fundus.files.errors import InputError

READERS = 2  # decoders release the GIL; each reader holds a full-size photograph

Kept = TypeVar("Kept")


class ScoredCase(NamedTuple):
    name: str
    truth: Any  # what the task keeps of the label
    inputs: list[np.ndarray]  # the photograph as the network takes it
    packed_fov: np.ndarray
    shape: tuple[int, ...]
    thumbnail: np.ndarray
    second: np.ndarray | None

    def fov(self) -> np.ndarray:
        return np.unpackbits(self.packed_fov, axis=1, count=self.shape[1]).view(bool)


@dataclass(frozen=True)
class ScoredSet:
    cases: list[ScoredCase]
    observer: Evaluation | None  # the second observer against the first
    record: dict[str, Any]


@dataclass(frozen=True)
class LoadedData:
    training: list[Lesson]
    training_record: dict[str, Any] | None
    scored: dict[str, ScoredSet]
    training_sha256: tuple[str, ...]  # of each real training photograph


def load_data(plan: Plan) -> LoadedData:
    lessons: list[Lesson] = []
    training_record = None
    trained_on: dict[bytes, str] = {}
    if plan.training:
        lessons, trained_on, training_record = _load(
            plan.training, partial(plan.task.lesson, recipe=plan.recipe)
        )
    scored = {}
    maybe_synthetic: dict[bytes, str] = {}
    synthetic_shape = plan.synthetic.sample(0).image.shape[:2]
    for case_set in plan.scored:
        cases, photographs, record = _load(case_set, partial(_scored_case, plan))
        described = {digest: f"{name} of {case_set.title}" for digest, name in photographs.items()}
        for digest in sorted(described.keys() & trained_on.keys()):
            raise _overlap(described[digest], trained_on[digest], "keep the two sets apart")
        for digest in described:
            if plan.start and digest.hex() in plan.start.checkpoint.real_sha256:
                raise InputError(
                    f"the network given to --init was trained on {described[digest]}; "
                    "score other photographs, or start from another network"
                )
        if case_set.own and any(case.shape == synthetic_shape for case in cases):
            maybe_synthetic |= described
        seconds = [(case.truth, case.second) for case in cases if case.second is not None]
        observer = plan.task.evaluate(seconds) if len(seconds) == len(cases) else None
        scored[case_set.key] = ScoredSet([case._replace(second=None) for case in cases], observer, record)
    if maybe_synthetic:
        _refuse_synthetic_training_photographs(plan, maybe_synthetic)
    return LoadedData(lessons, training_record, scored, tuple(digest.hex() for digest in trained_on))


def _refuse_synthetic_training_photographs(plan: Plan, scored: dict[bytes, str]) -> None:
    """Makes each photograph that training will see, since a copied file keeps no trace of its seed."""
    count = max(photograph_count(experiment, plan.recipe) for experiment in plan.experiments)
    series = [replace(plan.synthetic, seed=seed) for seed in plan.seeds]
    keys = [(cases, index) for index in range(count) for cases in series]
    pool = ThreadPoolExecutor(READERS)
    try:
        digests = pool.map(lambda key: image_digest(key[0].sample(key[1]).image), keys)
        bar = tqdm(digests, "Comparing with the synthetic training set", len(keys), leave=False, disable=None)
        for (cases, index), digest in zip(keys, bar, strict=True):
            if digest in scored:
                which = f"{index} of the generator's seed {cases.seed}"
                raise _overlap(scored[digest], which, "generate the scored ones with --split test")
    finally:
        pool.shutdown(cancel_futures=True)


def _overlap(scored: str, trained: str, remedy: str) -> InputError:
    return InputError(f"{scored} is also the training photograph {trained}; {remedy}")


def _scored_case(plan: Plan, case: Case) -> ScoredCase:
    return ScoredCase(
        case.name,
        plan.task.truth(case),
        plan.task.inputs(case.image, case.fov, plan.recipe),
        np.packbits(case.fov, axis=1),
        case.fov.shape,
        thumbnail(case.image),
        case.labels.second,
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
