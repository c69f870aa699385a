"""Decides, from the options and from the data that is there, what a run trains and what it scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks_seg.data.anatomy_sets import ANATOMY_SETS, anatomy_set
from benchmarks_seg.data.cases import CaseSet
from benchmarks_seg.data.catalog import PUBLIC_SETS
from benchmarks_seg.data.files import IMAGE_SUFFIXES, DataFile, list_images
from benchmarks_seg.data.layouts import own_set, public_set
from benchmarks_seg.data.synthetic import held_out_set
from benchmarks_seg.errors import BenchmarkError
from benchmarks_seg.settings import TASK_PROFILES, Experiment, Profile, Recipe
from benchmarks_seg.tasks import TASKS

DRIVE_HELD_OUT = 5  # with --tuning, this many of DRIVE's training images are scored and not trained on
CAUTIOUS_LEARNING_RATE = 0.002  # deep or unnormalised networks diverge at the default network's rate


@dataclass(frozen=True)
class Options:
    out: Path
    data: Path | None = None
    profile: str = "standard"
    experiments: tuple[str, ...] = ()  # none means all of the profile's
    steps: int | None = None
    network: str | None = None
    seeds: int = 1
    first_seed: int = 0
    preset: str = "realistic"
    tuning: bool = False
    train_on: Path | None = None
    test_on: tuple[Path, ...] = ()
    device: str = "auto"
    real_images: int | None = None  # train on only the first so many real photographs
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the generator, laid over the preset
    task: str = "vessels"


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    experiments: tuple[Experiment, ...]
    training: CaseSet | None  # the real photographs to train on, if an experiment needs them
    scored: tuple[CaseSet, ...]
    notes: tuple[str, ...]  # what was left out or stands in for something else, and the remedy
    has_real_scores: bool
    generator_settings: Mapping[str, Any]


def make_plan(options: Options) -> Plan:
    profile = _chosen_profile(options)
    experiments = _chosen_experiments(profile, options)
    settings = {**(profile.settings if options.preset == profile.preset else {}), **options.settings}
    training, scored = _vessel_sets(options) if options.task == "vessels" else (None, _anatomy_sets(options))
    notes = [note for cases in scored for note in cases.notes]

    needing_real = [experiment.name for experiment in experiments if experiment.real_patches]
    if training and needing_real:
        notes += training.notes
        if not training.loaders:
            remedy = "give --data a folder with DRIVE, or --train-on your own labelled photographs"
            if options.experiments:
                raise BenchmarkError(f"the experiment {needing_real[0]} needs real photographs; {remedy}")
            notes.append(
                f"Experiments left out for want of real photographs: {', '.join(needing_real)}; {remedy}."
            )
            experiments = tuple(experiment for experiment in experiments if not experiment.real_patches)

    scored = [cases for cases in scored if cases.loaders]
    has_real_scores = bool(scored)
    if not has_real_scores:
        split = "validation" if options.tuning else "test"
        scored = [held_out_set(options.preset, split, settings, TASKS[options.task].case)]
        notes.append(
            "No real photographs were scored. Scores on synthetic ones do not carry over to real eyes."
        )
    return Plan(
        _chosen_recipe(profile, options),
        experiments,
        training if any(experiment.real_patches for experiment in experiments) else None,
        tuple(scored),
        tuple(dict.fromkeys(notes)),
        has_real_scores,
        settings,
    )


def _chosen_profile(options: Options) -> Profile:
    if options.task not in TASK_PROFILES:
        raise BenchmarkError(f"there is no task {options.task!r}; choose from {', '.join(TASK_PROFILES)}")
    offered = TASK_PROFILES[options.task]
    if options.profile not in offered:
        raise BenchmarkError(
            f"task {options.task} has no profile {options.profile!r}; choose from {', '.join(offered)}"
        )
    return offered[options.profile]


def _chosen_recipe(profile: Profile, options: Options) -> Recipe:
    recipe = profile.recipe
    if options.network not in (None, "default", "deep"):
        recipe = replace(recipe, learning_rate=min(recipe.learning_rate, CAUTIOUS_LEARNING_RATE))
    return replace(recipe, steps=options.steps or recipe.steps)


def _chosen_experiments(profile: Profile, options: Options) -> tuple[Experiment, ...]:
    offered = {experiment.name: experiment for experiment in profile.experiments}
    if unknown := [name for name in options.experiments if name not in offered]:
        raise BenchmarkError(
            f"profile {options.profile} of task {options.task} has no experiment {unknown[0]!r}; "
            f"choose from {', '.join(offered)}"
        )
    return tuple(
        replace(experiment, network=options.network or experiment.network)
        for name, experiment in offered.items()
        if name in options.experiments or not options.experiments
    )


def _anatomy_sets(options: Options) -> list[CaseSet]:
    if options.train_on or options.test_on or options.real_images:
        raise BenchmarkError(
            f"task {options.task} trains on synthetic data alone and scores public sets; "
            "leave out --train-on, --test-on and --real-images"
        )
    files = list_images(options.data, {*IMAGE_SUFFIXES, ".csv"}) if options.data else []
    keys = [key for key, public in ANATOMY_SETS.items() if public.task == options.task]
    scored = [anatomy_set(files, key, "tuning" if options.tuning else "test") for key in keys]
    if options.data and not any(cases.loaders for cases in scored):
        raise BenchmarkError(f"{options.data}: {scored[0].notes[0]} Or name no data to score synthetic eyes.")
    return scored


def _vessel_sets(options: Options) -> tuple[CaseSet, list[CaseSet]]:
    """The real photographs to train on, and those to score."""
    files = list_images(options.data) if options.data else []
    scored = _public_scored_sets(files, options.tuning)
    has_public_data = any(public_set(files, key, "all").loaders for key in PUBLIC_SETS)
    if options.data and not (has_public_data or options.train_on or options.test_on):
        raise BenchmarkError(
            f"{options.data} holds no labelled photographs of DRIVE, STARE, CHASE_DB1 or HRF; check the "
            "path, give your own with --train-on and --test-on, or name no data to train on synthetic"
        )
    scored += [replace(own_set(folder), key=f"own{n}") for n, folder in enumerate(options.test_on, 1)]
    return _training_set(files, options), scored


def _training_set(files: list[DataFile], options: Options) -> CaseSet:
    if options.train_on:
        cases = own_set(options.train_on)
    else:
        names = PUBLIC_SETS["drive"].tuning
        cases = public_set(files, "drive", "tuning", names[:-DRIVE_HELD_OUT] if options.tuning else names)
    if options.real_images in (None, len(cases.loaders)) or not cases.loaders:
        return cases
    count = options.real_images or 0
    if not 0 < count < len(cases.loaders):
        raise BenchmarkError(f"--real-images must be from 1 to {len(cases.loaders)} for {cases.title}")
    first = dict(list(cases.loaders.items())[:count])
    return replace(cases, title=f"the first {count} of {cases.title}", loaders=first)


def _public_scored_sets(files: list[DataFile], tuning: bool) -> list[CaseSet]:
    if tuning:
        held_out = PUBLIC_SETS["drive"].tuning[-DRIVE_HELD_OUT:]
        others = [public_set(files, key, "tuning") for key in ("chase", "hrf")]
        return [public_set(files, "drive", "tuning", held_out), *others]
    scored = []
    for key, public in PUBLIC_SETS.items():
        cases = public_set(files, key, "test")
        # DRIVE's tuning images are the training set, so they can never stand in.
        if not cases.loaders and key != "drive" and (stand_in := public_set(files, key, "tuning")).loaders:
            note = f"{public.title} is scored on tuning images, which shaped the recipe: no test result."
            cases = replace(stand_in, notes=(*cases.notes, note, *stand_in.notes))
        scored.append(cases)
    return scored
