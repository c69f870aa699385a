"""Series of vessel runs that answer one question each. Every run has its own folder, and resumes."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import mean
from typing import Any

from matplotlib.figure import Figure

from benchmarks_seg.report.page import markdown_table
from benchmarks_seg.report.tables import Table
from benchmarks_seg.runs.plan import Options
from benchmarks_seg.runs.run import run
from synth_fundus.files.whole import write_whole

Results = dict[str, Any]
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
    """A few real photographs, with and without synthetic ones."""
    counted = {
        count: run(
            replace(
                options, out=options.out / f"real-{count}", experiments=("real", "mixed"), real_images=count
            ),
            say,
        )
        for count in reversed(REAL_IMAGE_COUNTS)  # the largest first, since the data may be too few for it
    }
    alone = run(replace(options, out=options.out / "synthetic", experiments=("synthetic",)), say)
    write_whole(options.out / "study.png", _plot(counted, alone))
    rows = [_row("synthetic alone", alone, "synthetic")]
    for count in REAL_IMAGE_COUNTS:
        rows.append(_row(f"{count} real", counted[count], "real"))
        rows.append(_row(f"{count} real + synthetic", counted[count], "mixed"))
    return _write_table("What synthetic data adds to a few real images", alone, rows, options)


STUDIES = {"ablation": ablation, "few-images": few_images}


def _score(results: Results, experiment: str, key: str, measure: str) -> float:
    return mean(each["scores"][key][measure] for each in results["experiments"][experiment]["runs"])


def _row(name: str, results: Results, experiment: str) -> list[str]:
    scores = [[_score(results, experiment, key, each) for each in ("auc", "dice")] for key in results["sets"]]
    return [name, *(f"{auc:.4f} / {dice:.3f}" for auc, dice in scores)]


def _write_table(question: str, results: Results, rows: list[list[str]], options: Options) -> Table:
    header = ["", *(record["title"] for record in results["sets"].values())]
    table = Table(f"{question}: AUC / Dice inside the field of view", header, rows)
    write_whole(options.out / "study.md", "\n".join([*markdown_table(table), ""]).encode())
    return table


def _plot(counted: dict[int, Results], alone: Results) -> bytes:
    sets = alone["sets"]
    figure = Figure(figsize=(3.2 * len(sets), 3.2), layout="constrained")
    panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
    for axes, (key, record) in zip(panels, sets.items(), strict=True):
        for experiment, label in (("real", "real"), ("mixed", "real + synthetic")):
            dice = [_score(results, experiment, key, "dice") for results in counted.values()]
            axes.plot(list(counted), dice, "o-", label=label)
        axes.axhline(_score(alone, "synthetic", key, "dice"), color="C2", ls="--", label="synthetic alone")
        if observer := alone["observers"].get(key):
            axes.axhline(observer["dice"], color="k", ls=":", label="second observer")
        axes.set(xscale="log", xlabel="Real training images", title=record["title"])
        axes.set_xticks(REAL_IMAGE_COUNTS, map(str, REAL_IMAGE_COUNTS))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="Dice")
    panels[0].legend(loc="lower right")
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110)
    return stream.getvalue()
