"""Series of runs that answer one question each. Every run has its own folder, and resumes."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from benchmarks_seg.recipes import FINE_TUNING_EXPERIMENT
from benchmarks_seg.report.page import markdown_table
from benchmarks_seg.report.tables import Table, task_of
from benchmarks_seg.runs.plan import Options
from benchmarks_seg.runs.run import run
from benchmarks_seg.runs.start import SHIPPED_NAME
from synth_fundus.files.whole import write_whole

Results = dict[str, Any]
Curves = dict[str, tuple[dict[int, Results], str]]  # by name: the runs by count, and their experiment
Say = Callable[[str], None]

REAL_IMAGE_COUNTS = (1, 2, 5, 20)
# The settings that switch each family of effects off.
FAMILIES: Mapping[str, Mapping[str, Any]] = {
    "disease": {"disease_share": 0, "tortuous_share": 0, "beading_share": 0},
    "artefacts": {"artefact_share": 0, "young_share": 0},
    "tissue": {"choroid_contrast": 0, "fibre_sheen": 0, "texture": 0},
    "reflex": {"central_reflex": 0},
    "lighting": {"vignetting": 0, "haze": 0},
    "sensor": {"noise_levels": 0, "sharpening": 0, "fringe_um": 0, "tone_contrast": 0, "jpeg_share": 0},
    "tracing": {"label_style": "exact"},
}


def ablation(options: Options, say: Say) -> Table:
    """Synthetic data alone, less one family of effects at a time. Only tuning images are scored."""
    options = replace(options, experiments=("synthetic",), tuning=True)
    whole = run(replace(options, out=options.out / "whole"), say)
    rows = [_row("all effects", whole, "synthetic")]
    for family, settings in FAMILIES.items():
        results = run(replace(options, out=options.out / f"no-{family}", settings=settings), say)
        rows.append(_row(f"without {family}", results, "synthetic"))
    return _write_table("What each family of effects contributes", whole, rows, options)


def few_images(options: Options, say: Say) -> Table:
    """A few real photographs: alone, mixed with synthetic ones, and to fine-tune the shipped network."""

    def trained(folder: str, **changes: Any) -> Results:
        return run(replace(options, out=options.out / folder, **changes), say)

    counted = {  # the largest first, since the data may be too few for it
        count: trained(f"real-{count}", experiments=("real", "mixed"), real_images=count)
        for count in reversed(REAL_IMAGE_COUNTS)
    }
    alone = trained("synthetic", experiments=("synthetic",))
    tuned = {count: trained(f"shipped-{count}", init=SHIPPED_NAME, real_images=count) for count in counted}
    curves: Curves = {
        "{} real": (counted, "real"),
        "{} real + synthetic": (counted, "mixed"),
        "shipped, then {} real": (tuned, FINE_TUNING_EXPERIMENT),
    }
    write_whole(options.out / "study.png", _plot(curves, alone))
    rows = [_row("synthetic alone", alone, "synthetic")]
    for count in REAL_IMAGE_COUNTS:
        rows += [_row(name.format(count), runs[count], each) for name, (runs, each) in curves.items()]
    return _write_table("What synthetic data adds to a few real images", alone, rows, options)


STUDIES = {"ablation": ablation, "few-images": few_images}


def _sets(results: Results) -> dict[str, str]:
    """The titles, by key, of those that have the task's main scores."""
    scores = next(iter(results["experiments"].values()))["runs"][0]["scores"]
    main = task_of(results).wording.headline[-1]
    return {key: record["title"] for key, record in results["sets"].items() if main in scores[key]}


def _score(results: Results, experiment: str, key: str, measure: str) -> float:
    return mean(each["scores"][key][measure] for each in results["experiments"][experiment]["runs"])


def _row(name: str, results: Results, experiment: str) -> list[str]:
    def cell(key: str, measure: str) -> str:
        places = 1 if measure.endswith("_px") else 4 if measure == "auc" else 3
        return f"{_score(results, experiment, key, measure):.{places}f}"

    measures = task_of(results).wording.headline
    return [name, *(" / ".join(cell(key, measure) for measure in measures) for key in _sets(results))]


def _write_table(question: str, results: Results, rows: list[list[str]], options: Options) -> Table:
    wording = task_of(results).wording
    measures = " / ".join(wording.tables[0].columns[measure] for measure in wording.headline)
    table = Table(
        f"{question}: {measures} {wording.tables[0].scope}".strip(), ["", *_sets(results).values()], rows
    )
    write_whole(options.out / "study.md", "\n".join([*markdown_table(table), ""]).encode())
    return table


def _plot(curves: Curves, alone: Results) -> bytes:
    sets, wording = _sets(alone), task_of(alone).wording
    measure = wording.headline[-1]
    figure = Figure(figsize=(3.2 * len(sets), 3.2), layout="constrained")
    panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
    for axes, (key, title) in zip(panels, sets.items(), strict=True):
        for name, (runs, experiment) in curves.items():
            scores = [_score(results, experiment, key, measure) for results in runs.values()]
            axes.plot(list(runs), scores, "o-", label=name.replace("{} ", ""))
        axes.axhline(_score(alone, "synthetic", key, measure), color="C3", ls="--", label="synthetic alone")
        if observer := alone["observers"].get(key):
            axes.axhline(observer[measure], color="k", ls=":", label="second observer")
        axes.set(xscale="log", xlabel="Real training images", title=title)
        axes.set_xticks(REAL_IMAGE_COUNTS, map(str, REAL_IMAGE_COUNTS))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set(ylabel=wording.tables[0].columns[measure])
    panels[0].legend()
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110)
    return stream.getvalue()
