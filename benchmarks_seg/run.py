"""A whole run: read the data, train every experiment with every seed, score, and write the results."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np
import skimage.data
from torch import nn

import synth_fundus
from benchmarks_seg.data.synthetic import synthetic_case
from benchmarks_seg.inputs import network_input
from benchmarks_seg.loading import ScoredSet, load_data
from benchmarks_seg.plan import Options, Plan, make_plan
from benchmarks_seg.report.figures import Gallery, marked_overlay, thumbnail
from benchmarks_seg.report.page import html_report, markdown_report
from benchmarks_seg.results import Outcome, collect_results
from benchmarks_seg.settings import RESULTS_FORMAT_VERSION, THRESHOLD, Recipe
from benchmarks_seg.storage import check_folder, claim_folder, write_json
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.training.device import choose_device
from benchmarks_seg.training.inference import logit_maps
from benchmarks_seg.training.networks import count_parameters
from benchmarks_seg.training.patches import Batches
from benchmarks_seg.training.trainer import train
from synth_fundus.files.photographs import derive_fov
from synth_fundus.files.whole import write_whole

ILLUSTRATED_IMAGES = 2  # the first of each set, so that nobody picks them


def run(options: Options, say: Callable[[str], None] = print) -> dict[str, Any]:
    """Returns what it writes to results.json. Whatever is wrong with the input comes out before training."""
    device = choose_device(options.device)
    plan = make_plan(options)
    settings = _settings(options, plan)
    check_folder(options.out, settings)
    task, networks = TASKS[options.task], {each.network for each in plan.experiments}
    parameters = {name: count_parameters(name, task.outputs) for name in networks}
    synthetic_record = _synthetic_record(options, plan)
    data = load_data(plan)
    settings |= {"training_data": data.training_record, "synthetic_data": synthetic_record}
    with claim_folder(options.out, settings):
        for note in plan.notes:
            say(note)
        gallery: Gallery = {}
        outcomes: dict[str, list[Outcome]] = {experiment.name: [] for experiment in plan.experiments}
        for experiment, seed in product(plan.experiments, settings["seeds"]):
            say(f"Training {experiment.name} with seed {seed}: {plan.recipe.steps} steps on {device}")
            batches = Batches(
                data.training, experiment, plan.recipe, options.preset, seed, plan.generator_settings
            )
            checkpoint = checkpoint_name(experiment.name, seed)
            network, progress = train(batches, options.out / checkpoint, device)
            shown = gallery if seed == options.first_seed else {}
            if options.task == "vessels" and not plan.has_real_scores:
                _segment_example(network, plan.recipe, experiment.name, shown)
            evaluations = {
                key: task.evaluate(_predict_set(network, scored, plan.recipe, experiment.name, shown))
                for key, scored in data.scored.items()
            }
            outcomes[experiment.name].append(Outcome(seed, checkpoint, progress, evaluations))
        results = collect_results(settings, plan, data, parameters, outcomes, device)
        write_json(options.out / "results.json", results)
        write_whole(options.out / "results.md", markdown_report(results).encode())
        write_whole(options.out / "report.html", html_report(results, gallery).encode())
    return results


def checkpoint_name(experiment: str, seed: int) -> str:
    return f"checkpoints/{experiment}-seed{seed}.safetensors"


def _settings(options: Options, plan: Plan) -> dict[str, Any]:
    return {
        "format_version": RESULTS_FORMAT_VERSION,
        "profile": options.profile,
        "tuning": options.tuning,
        "recipe": asdict(plan.recipe),
        "experiments": [asdict(experiment) for experiment in plan.experiments],
        "seeds": list(range(options.first_seed, options.first_seed + options.seeds)),
        "batch_size": plan.recipe.batch_size,
        "patch_px": plan.recipe.patch_px,
        "threshold": THRESHOLD,
        "scored_sets": [cases.title for cases in plan.scored],
    }


def _synthetic_record(options: Options, plan: Plan) -> dict[str, Any] | None:
    """The first photograph's digest keeps a run from resuming on a generator that has been edited since."""
    if not any(experiment.synthetic_patches for experiment in plan.experiments):
        return None
    settings = plan.generator_settings
    first = synthetic_case(options.preset, options.first_seed, "train", 0, plan.recipe.label_style, settings)
    return {
        "preset": options.preset,
        "generator_version": synth_fundus.GENERATOR_VERSION,
        "first_image_sha256": first.digests()[0].hex(),
    } | ({"settings": settings} if settings else {})


def _predict_set(
    network: nn.Module, scored: ScoredSet, recipe: Recipe, caption: str, gallery: Gallery
) -> Iterator[tuple[Any, np.ndarray]]:
    """Yields the answers one by one, each after its truth, and adds the first few to the gallery."""
    task = TASKS[recipe.task]
    for place, case in enumerate(scored.cases):
        answer = task.answer(logit_maps(network, case.image, recipe), case.fov())
        if place < ILLUSTRATED_IMAGES:
            row = gallery.setdefault(f"{scored.record['title']}: {case.name}", {})
            row.setdefault("photograph", case.thumbnail)
            row[caption] = task.picture(case.thumbnail, answer, case.truth)
        yield case.truth, answer


def _segment_example(network: nn.Module, recipe: Recipe, caption: str, gallery: Gallery) -> None:
    """Shows a vessel network on one real eye when there is no real set to score."""
    photograph = skimage.data.retina()
    fov = derive_fov(photograph)
    logits = logit_maps(network, network_input(photograph, fov, recipe), recipe)
    row = gallery.setdefault("scikit-image's retina (Mikael Häggström, CC0), which has no label", {})
    row.setdefault("photograph", thumbnail(photograph))
    row[caption] = marked_overlay(TASKS["vessels"].answer(logits, fov) >= THRESHOLD)
