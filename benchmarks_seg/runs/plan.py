"""Decides, from the options and from the data that is there, what a run trains and what it scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks_seg.data.cases import CaseSet
from benchmarks_seg.data.public import PublicSet
from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.data.tables import TABLE_SUFFIXES
from benchmarks_seg.recipes import FINE_TUNING_EXPERIMENT, Experiment, Profile, TrainingRecipe
from benchmarks_seg.runs.start import Start, load_start
from benchmarks_seg.tasks import DEFAULT_TASK, TASKS
from benchmarks_seg.tasks.base import Task
from synth_fundus.files.errors import InputError
from synth_fundus.files.finding import pictures_under
from synth_fundus.files.stored_file import DataFile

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
    preset: str | None = None  # none means the profile's
    tuning: bool = False
    train_on: Path | None = None
    test_on: tuple[Path, ...] = ()
    device: str = "auto"
    real_images: int | None = None  # train on only the first so many real photographs
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the generator, laid over the preset
    task: str = DEFAULT_TASK
    batch_size: int | None = None
    init: str | None = None  # "shipped", or the path of a run or of a network, to fine-tune


@dataclass(frozen=True)
class Plan:
    task: Task
    recipe: TrainingRecipe
    experiments: tuple[Experiment, ...]
    seeds: range
    synthetic: SyntheticCases  # to train on, with the first seed
    training: CaseSet | None  # the real photographs to train on, if an experiment needs them
    scored: tuple[CaseSet, ...]
    notes: tuple[str, ...]  # what was left out or stands in for something else, and the remedy
    has_real_scores: bool
    start: Start | None


def make_plan(options: Options) -> Plan:
    task, profile = TASKS[options.task], chosen_profile(options)
    if start := load_start(options.init, task.name) if options.init else None:
        if options.network not in (None, start.checkpoint.network):
            raise InputError(f"--init has the network {start.checkpoint.network}; leave out --network")
        chosen = options.experiments or (FINE_TUNING_EXPERIMENT,)
        options = replace(options, experiments=chosen, network=start.checkpoint.network)
        profile = replace(profile, recipe=start.recipe(profile.recipe))
    recipe, experiments = _chosen_recipe(profile, options), _chosen_experiments(profile, options)
    preset = options.preset or profile.preset
    settings = {**(profile.settings if preset == profile.preset else {}), **options.settings}
    synthetic = SyntheticCases(task.label_of, preset, settings, recipe.label_style, options.first_seed)
    training, scored = _real_sets(task, options)
    notes = [note for cases in scored for note in cases.notes]

    needing_real = [experiment.name for experiment in experiments if experiment.real_patches]
    if needing_real:
        notes += training.notes
        if not training.loaders:
            title = task.sets[0].title
            remedy = f"give --data a folder with {title}, or --train-on your own labelled photographs"
            if options.experiments:
                raise InputError(f"the experiment {needing_real[0]} needs real photographs; {remedy}")
            notes.append(
                f"Experiments left out for want of real photographs: {', '.join(needing_real)}; {remedy}."
            )
            experiments = tuple(experiment for experiment in experiments if not experiment.real_patches)

    scored = [cases for cases in scored if cases.loaders]
    _check_batch(recipe, experiments)
    has_real_scores = bool(scored)
    if not has_real_scores:
        split = "validation" if options.tuning else "test"
        scored = [replace(synthetic, seed=0, split=split, label_style="traced").held_out()]
        notes.append(
            "No real photographs were scored. Scores on synthetic ones do not carry over to real eyes."
        )
    return Plan(
        task,
        recipe,
        experiments,
        range(options.first_seed, options.first_seed + options.seeds),
        synthetic,
        training if any(experiment.real_patches for experiment in experiments) else None,
        tuple(scored),
        tuple(dict.fromkeys(notes)),
        has_real_scores,
        start,
    )


def chosen_profile(options: Options) -> Profile:
    offered = TASKS[options.task].profiles
    if options.profile not in offered:
        raise InputError(
            f"task {options.task} has no profile {options.profile!r}; choose from {', '.join(offered)}"
        )
    return offered[options.profile]


def _chosen_recipe(profile: Profile, options: Options) -> TrainingRecipe:
    recipe = profile.recipe
    if options.network not in (None, "default", "deep"):
        recipe = replace(recipe, learning_rate=min(recipe.learning_rate, CAUTIOUS_LEARNING_RATE))
    return replace(
        recipe, steps=options.steps or recipe.steps, batch_size=options.batch_size or recipe.batch_size
    )


def _check_batch(recipe: TrainingRecipe, experiments: tuple[Experiment, ...]) -> None:
    for each in experiments:
        if recipe.patches(each.real_patches) + recipe.patches(each.synthetic_patches) != recipe.batch_size:
            raise InputError(
                f"the experiment {each.name} cannot halve a batch of {recipe.batch_size}; "
                "give an even --batch-size"
            )


def _chosen_experiments(profile: Profile, options: Options) -> tuple[Experiment, ...]:
    offered = {experiment.name: experiment for experiment in profile.experiments}
    if unknown := [name for name in options.experiments if name not in offered]:
        raise InputError(
            f"profile {options.profile} of task {options.task} has no experiment {unknown[0]!r}; "
            f"choose from {', '.join(offered)}"
        )
    return tuple(
        replace(experiment, network=options.network or experiment.network)
        for name, experiment in offered.items()
        if name in options.experiments or not options.experiments
    )


def _real_sets(task: Task, options: Options) -> tuple[CaseSet, list[CaseSet]]:
    """The real photographs to train on, and those to score."""
    files = pictures_under(options.data, TABLE_SUFFIXES) if options.data else []
    has_public_data = any(public.cases(files, "all").loaders for public in task.sets)
    has_own_data = options.train_on or options.test_on
    if options.data and not (has_public_data or has_own_data):
        titles = " or ".join(public.title for public in task.sets)
        raise InputError(
            f"{options.data} holds no labelled photographs of {titles}; check the path, "
            "give your own with --train-on and --test-on, or name no data to score synthetic eyes"
        )
    trained_on = task.sets[0]
    scored = [
        _scored_public_set(public, files, options.tuning, public is trained_on)
        for public in task.sets
        if (public.tuning or not options.tuning) and (options.data or not has_own_data)
    ]
    scored += [replace(task.own_cases(folder), key=f"own{n}") for n, folder in enumerate(options.test_on, 1)]
    if options.train_on:
        return _first_cases(task.own_cases(options.train_on), options.real_images), scored
    names = trained_on.tuning[: -trained_on.held_out] if options.tuning else trained_on.tuning
    return _first_cases(trained_on.cases(files, "tuning", names), options.real_images), scored


def _first_cases(cases: CaseSet, count: int | None) -> CaseSet:
    if count is None or count == len(cases.loaders) or not cases.loaders:
        return cases
    if not 0 < count < len(cases.loaders):
        raise InputError(f"--real-images must be from 1 to {len(cases.loaders)} for {cases.title}")
    first = dict(list(cases.loaders.items())[:count])
    return replace(cases, title=f"the first {count} of {cases.title}", loaders=first)


def _scored_public_set(public: PublicSet, files: list[DataFile], tuning: bool, trained_on: bool) -> CaseSet:
    if tuning:
        return public.cases(files, "tuning", public.tuning[-public.held_out :] if trained_on else None)
    cases = public.cases(files, "test")
    if cases.loaders or trained_on or not (stand_in := public.cases(files, "tuning")).loaders:
        return cases
    note = f"{public.title} is scored on tuning images, which shaped the recipe: no test result."
    return replace(stand_in, notes=(*cases.notes, note, *stand_in.notes))
