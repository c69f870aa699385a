"""A whole run: read the data, train every experiment with every seed, score, and write the results."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import skimage.data

import synth_fundus
from benchmarks_seg.data.cases import image_digest
from benchmarks_seg.drawing import thumbnail
from benchmarks_seg.formats import RUN, checkpoint_name
from benchmarks_seg.model.outputs import draw_findings
from benchmarks_seg.model.predicting import apply_networks
from benchmarks_seg.model.trained import runnable
from benchmarks_seg.model.weights import load_networks
from benchmarks_seg.networks.architectures import count_parameters
from benchmarks_seg.networks.checkpoint import Checkpoint
from benchmarks_seg.networks.device import choose_device, to_device
from benchmarks_seg.networks.inference import Network
from benchmarks_seg.recipes import THRESHOLD, Experiment
from benchmarks_seg.report.figures import Gallery
from benchmarks_seg.report.page import html_report, markdown_report
from benchmarks_seg.report.tables import BEFORE
from benchmarks_seg.runs.loading import LoadedData, ScoredSet, load_data
from benchmarks_seg.runs.plan import Options, Plan, make_plan
from benchmarks_seg.runs.results import Outcome, collect_results
from benchmarks_seg.runs.storage import check_folder, claim_folder, write_json
from benchmarks_seg.scoring.evaluation import Evaluation
from benchmarks_seg.training.batches import Batches
from benchmarks_seg.training.trainer import train
from synth_fundus.files.field import derive_fov
from synth_fundus.files.whole import write_whole

ILLUSTRATED_IMAGES = 2  # the first of each set, so that nobody picks them


def run(options: Options, say: Callable[[str], None] = print) -> dict[str, Any]:
    """Returns what it writes to results.json. Whatever is wrong with the input comes out before training."""
    device = choose_device(options.device)
    plan = make_plan(options)
    settings = _settings(options, plan)
    check_folder(options.out, settings)
    networks = {experiment.network for experiment in plan.experiments}
    parameters = {name: count_parameters(name, plan.task.outputs) for name in networks}
    synthetic_record = _synthetic_record(plan)
    data = load_data(plan)
    settings |= {"training_data": data.training_record, "synthetic_data": synthetic_record}
    with claim_folder(options.out, settings):
        for note in plan.notes:
            say(note)
        gallery: Gallery = {}
        before, start = {}, plan.start.network if plan.start else None
        if start is not None:
            before = _evaluate(runnable(to_device(start, device), plan.recipe), data, plan, BEFORE, gallery)
        outcomes: dict[str, list[Outcome]] = {experiment.name: [] for experiment in plan.experiments}
        for experiment, seed in product(plan.experiments, plan.seeds):
            say(f"Training {experiment.name} with seed {seed}: {plan.recipe.steps} steps on {device}")
            batches = Batches(data.training, replace(plan.synthetic, seed=seed), experiment, plan.recipe)
            checkpoint = checkpoint_name(experiment.name, seed)
            path = options.out / checkpoint
            was_finished = path.exists() and not Checkpoint.load(path).optimizer
            network, progress = train(batches, path, device, start)
            if not was_finished:
                _note_real_photographs(path, experiment, plan, data)
            shown = gallery if seed == options.first_seed else {}
            evaluations = _evaluate(runnable(network, plan.recipe), data, plan, experiment.name, shown)
            outcomes[experiment.name].append(Outcome(seed, checkpoint, progress, evaluations))
        results = collect_results(settings, plan, data, parameters, outcomes, device)
        if before:
            results["before"] = {key: evaluation.scores for key, evaluation in before.items()}
        write_json(options.out / "results.json", results)
        write_whole(options.out / "results.md", markdown_report(results).encode())
        write_whole(options.out / "report.html", html_report(results, gallery).encode())
    return results


def _note_real_photographs(path: Path, experiment: Experiment, plan: Plan, data: LoadedData) -> None:
    """So that no run that starts from this checkpoint scores them."""
    earlier = plan.start.checkpoint.real_sha256 if plan.start else ()
    seen = tuple(sorted({*earlier, *(data.training_sha256 if experiment.real_patches else ())}))
    if seen:
        replace(Checkpoint.load(path), real_sha256=seen).save(path)


def _settings(options: Options, plan: Plan) -> dict[str, Any]:
    settings = {
        "profile": options.profile,
        "tuning": options.tuning,
        "recipe": asdict(plan.recipe),
        "experiments": [asdict(experiment) for experiment in plan.experiments],
        "seeds": list(plan.seeds),
        "batch_size": plan.recipe.batch_size,
        "patch_px": plan.recipe.patch_px,
        "threshold": THRESHOLD,
        "scored_sets": [cases.title for cases in plan.scored],
    }
    return RUN.stamped(settings | ({"start": plan.start.record} if plan.start else {}))


def _synthetic_record(plan: Plan) -> dict[str, Any] | None:
    """The first photograph's digest keeps a run from resuming on a generator that has been edited since."""
    if not any(experiment.synthetic_patches for experiment in plan.experiments):
        return None
    return {
        "preset": plan.synthetic.preset,
        "generator_version": synth_fundus.GENERATOR_VERSION,
        "first_image_sha256": image_digest(plan.synthetic.sample(0).image).hex(),
    } | ({"settings": plan.synthetic.settings} if plan.synthetic.settings else {})


def _evaluate(
    network: Network, data: LoadedData, plan: Plan, caption: str, gallery: Gallery
) -> dict[str, Evaluation]:
    if not plan.has_real_scores:
        _show_real_example(network, plan, caption, gallery)
    return {
        key: plan.task.evaluate(_predict_set(network, scored, plan, caption, gallery))
        for key, scored in data.scored.items()
    }


def _predict_set(
    network: Network, scored: ScoredSet, plan: Plan, caption: str, gallery: Gallery
) -> Iterator[tuple[Any, np.ndarray]]:
    """Yields the answers one by one, each after its truth, and adds the first few to the gallery."""
    for place, case in enumerate(scored.cases):
        answer = plan.task.answer(network.logits(*case.inputs), case.fov())
        if place < ILLUSTRATED_IMAGES:
            row = gallery.setdefault(f"{scored.record['title']}: {case.name}", {})
            row.setdefault("photograph", case.thumbnail)
            row[caption] = plan.task.picture(case.thumbnail, answer, case.truth)
        yield case.truth, answer


def _show_real_example(network: Network, plan: Plan, caption: str, gallery: Gallery) -> None:
    """Shows a network on one real eye when there is no real set to score."""
    photograph = thumbnail(skimage.data.retina())
    networks = load_networks(plan.task.needs) | {plan.task.name: network}
    found = apply_networks(networks, photograph, derive_fov(photograph))
    row = gallery.setdefault("scikit-image's retina (Mikael Häggström, CC0), which has no label", {})
    row.setdefault("photograph", photograph)
    row[caption] = draw_findings(photograph.copy(), found, [plan.task.name])
