"""The content of every report, as plain text that each format escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from benchmarks_seg.data.anatomy_sets import ANATOMY_SETS, AnatomySet
from benchmarks_seg.data.catalog import PUBLIC_SETS, PublicSet
from benchmarks_seg.report.wording import Wording, wording_of
from benchmarks_seg.settings import BATCH_SIZE

Scores = dict[str, Any]

INSIDE_COLUMNS = {
    "se": "Se",
    "sp": "Sp",
    "acc": "Acc",
    "auc": "AUC",
    "dice": "Dice",
    "mcc": "MCC",
    "ap": "AP",
    "cldice": "clDice",
    "thin_recall": "Thin",
}
FRAME_COLUMNS = {key: INSIDE_COLUMNS[key] for key in ("se", "sp", "acc", "auc", "dice")}
RANKING_KEYS = ("auc", "ap")
NO_FIGURE = "–"

# Magnusson et al. 2021: Table 1 is DRIVE inside the field of view, Table 3 is STARE over the whole frame.
PAPER_ROWS: dict[str, dict[str, Scores]] = {
    "drive": {
        "paper: real, small net": {"se": 0.7448, "sp": 0.9796, "acc": 0.9493, "auc": 0.9609},
        "paper: real, large net": {"se": 0.56, "sp": 0.977, "acc": 0.9237, "auc": 0.7865},
        "paper: synthetic": {"se": 0.667, "sp": 0.9858, "acc": 0.9449, "auc": 0.9541},
        "paper: mixed": {"se": 0.8334, "sp": 0.9715, "acc": 0.9554, "auc": 0.9784},
    },
    "stare": {"paper: mixed": {"whole_frame": {"se": 0.818, "sp": 0.9705, "acc": 0.9589, "auc": 0.9421}}},
}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the rest hold figures


def run_tables(results: dict[str, Any]) -> list[Table]:
    if (wording := wording_of(results)).columns:
        return [*(_anatomy_table(results, key, wording) for key in results["sets"]), _training_table(results)]
    inside, frames = [], []
    for key, record in results["sets"].items():
        rows = _seeds_by_experiment(results, key)
        if key in results["observers"]:
            rows["second observer"] = [results["observers"][key]]
        if record["standard"]:
            rows |= {name: [scores] for name, scores in PAPER_ROWS.get(key, {}).items()}
        inside_table, frame_table = score_tables(record["title"], rows)
        inside.append(inside_table)
        frames.append(frame_table)
    tables = [*inside, _difference_table(results), *frames, _training_table(results)]
    return [table for table in tables if table.rows]


def score_tables(title: str, rows: dict[str, list[Scores]]) -> tuple[Table, Table]:
    """Inside the field of view and over the whole frame. A row has one set of scores for each seed."""
    inside, frame = [], []
    for name, seeds in rows.items():
        hidden = RANKING_KEYS if all(seed.get("binary") for seed in seeds) else ()
        if "se" in seeds[0]:
            inside.append([name, *_cells(seeds, INSIDE_COLUMNS, hidden)])
        if "whole_frame" in seeds[0]:
            frame.append([name, *_cells([seed["whole_frame"] for seed in seeds], FRAME_COLUMNS, hidden)])
    return (
        Table(f"{title}, inside the field of view", ["", *INSIDE_COLUMNS.values()], inside),
        Table(f"{title}, whole frame", ["", *FRAME_COLUMNS.values()], frame),
    )


def method(results: dict[str, Any]) -> list[str]:
    """How the figures were obtained, in sentences that can travel with the tables."""
    settings, environment = results["settings"], results["environment"]
    recipe, seeds = settings["recipe"], settings["seeds"]
    mirrors = "two" if recipe.get("upright") else "four"
    sentences = [
        f"Profile {settings['profile']}: {recipe['steps']} steps of {settings['batch_size']} patches of "
        f"{settings['patch_px']}×{settings['patch_px']} px, with the field of view scaled to "
        f"{recipe['field_px']} px. The last step's weights are scored"
        + (f", averaged over {mirrors} mirror images." if recipe["average_flips"] else "."),
        f"Seed {seeds[0]}."
        if len(seeds) == 1
        else f"Mean ± standard deviation over seeds {seeds[0]} to {seeds[-1]}.",
        wording_of(results).protocol.format(**settings),
    ]
    if settings["tuning"]:
        sentences.insert(0, "Tuning run: no public test image was scored.")
    if real := settings["training_data"]:
        sentences.append(f"Real training data: {real['title']}.")
    if synthetic := settings["synthetic_data"]:
        sentences.append(
            "Synthetic data: preset {preset}, generator version {generator_version}.".format(**synthetic)
        )
        if changed := synthetic.get("settings"):
            listed = ", ".join(f"{name} = {value}" for name, value in changed.items())
            sentences.append(f"Settings laid over the preset: {listed}.")
    sentences.append(
        "Run on {device}, {threads} threads, {precision}, torch {versions[torch]}.".format(**environment)
    )
    known: dict[str, PublicSet | AnatomySet] = {**PUBLIC_SETS, **ANATOMY_SETS}
    if credited := [known[key] for key in results["sets"] if key in known]:
        credits = "; ".join(f"{public.title}, {public.credit}" for public in credited)
        paper = " The paper is Magnusson et al. 2021." if results["sets"].keys() & PUBLIC_SETS else ""
        sentences.append(f"Photographs and labels: {credits}.{paper}")
    return sentences


def _seeds_by_experiment(results: dict[str, Any], key: str) -> dict[str, list[Scores]]:
    return {
        name: [run["scores"][key] for run in experiment["runs"]]
        for name, experiment in results["experiments"].items()
    }


def _anatomy_table(results: dict[str, Any], key: str, wording: Wording) -> Table:
    rows = [
        [name, *_cells(seeds, wording.columns, ())]
        for name, seeds in _seeds_by_experiment(results, key).items()
    ]
    return Table(results["sets"][key]["title"], ["", *wording.columns.values()], rows)


def _cells(seeds: Sequence[Scores], columns: dict[str, str], hidden: Sequence[str]) -> list[str]:
    shown = seeds[0].keys() - set(hidden)
    return [_figure([seed[key] for seed in seeds], key) if key in shown else NO_FIGURE for key in columns]


def _figure(values: Sequence[float], key: str) -> str:
    places = 1 if key.endswith("_px") else 4
    return f"{mean(values):.{places}f}" + (f" ±{stdev(values):.{places}f}" if len(values) > 1 else "")


def _difference_table(results: dict[str, Any]) -> Table:
    rows = [
        [
            results["sets"][row["set"]]["title"],
            f"{row['first']} − {row['second']}",
            *("{difference:+.4f} ({low:+.4f} to {high:+.4f})".format(**row[key]) for key in ("auc", "dice")),
        ]
        for row in results["differences"]
    ]
    title = "Differences inside the field of view, with 95% paired bootstrap intervals over images"
    return Table(title, ["Set", "Experiments", "AUC", "Dice"], rows, text_columns=2)


def _training_table(results: dict[str, Any]) -> Table:
    rows = []
    for experiment in results["settings"]["experiments"]:
        outcome = results["experiments"][experiment["name"]]
        synthetic = experiment["synthetic_patches"] * results["settings"]["batch_size"] // BATCH_SIZE
        rows.append(
            [
                experiment["name"],
                experiment["network"],
                f"{outcome['parameters']:,}",
                f"{results['settings']['batch_size'] - synthetic} + {synthetic}",
                *(
                    f"{mean(run[key] for run in outcome['runs']):.1f}"
                    for key in ("seconds", "seconds_waiting_for_data")
                ),
            ]
        )
    header = ["", "Network", "Parameters", "Real + synthetic patches", "Seconds", "Of which waiting for data"]
    return Table("Training", header, rows, text_columns=2)
