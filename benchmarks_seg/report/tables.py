"""The content of every report, as plain text that each format escapes in its own way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from benchmarks_seg.recipes import BATCH_SIZE
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import ScoreTable, Task

Scores = dict[str, Any]

RANKING_KEYS = ("auc", "ap")
NO_FIGURE = "–"
INTERVAL = "{difference:+.4f} ({low:+.4f} to {high:+.4f})"
BEFORE, OBSERVER = "before fine-tuning", "second observer"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the rest hold figures


def task_of(results: dict[str, Any]) -> Task:
    return TASKS[results["settings"]["recipe"]["task"]]


def run_tables(results: dict[str, Any]) -> list[Table]:
    task, main, further = task_of(results), [], []
    published = {public.key: public.published for public in task.sets}
    for key, record in results["sets"].items():
        rows = {BEFORE: [results["before"][key]]} if "before" in results else {}
        rows |= seeds_by_experiment(results, key)
        if key in results["observers"]:
            rows[OBSERVER] = [results["observers"][key]]
        if record["standard"]:
            rows |= {name: [dict(scores)] for name, scores in published[key].items()}
        first, *others = score_tables(task, record["title"], rows)
        main.append(first)
        further += others
    tables = [*main, _difference_table(results), *further, _training_table(results)]
    return [table for table in tables if table.rows]


def score_tables(task: Task, title: str, rows: dict[str, list[Scores]]) -> list[Table]:
    """A row has one set of scores for each seed."""
    return [_score_table(layout, title, rows) for layout in task.wording.tables]


def _score_table(layout: ScoreTable, title: str, rows: dict[str, list[Scores]]) -> Table:
    lines = []
    for name, seeds in rows.items():
        hidden = RANKING_KEYS if all(seed.get("binary") for seed in seeds) else ()
        sections = [seed.get(layout.section, {}) if layout.section else seed for seed in seeds]
        if sections[0].keys() & layout.columns:
            lines.append([name, *_cells(sections, layout.columns, hidden)])
    return Table(", ".join(filter(None, (title, layout.scope))), ["", *layout.columns.values()], lines)


def method(results: dict[str, Any]) -> list[str]:
    """How the figures were obtained, in sentences that can travel with the tables."""
    settings, environment = results["settings"], results["environment"]
    recipe, seeds = settings["recipe"], settings["seeds"]
    sentences = [
        f"Profile {settings['profile']}: {recipe['steps']} steps of {settings['batch_size']} patches of "
        f"{settings['patch_px']}×{settings['patch_px']} px, with the field of view scaled to "
        f"{recipe['field_px']} px. The last step's weights are scored"
        + (", averaged with a flipped copy." if recipe["average_flips"] else "."),
        f"Seed {seeds[0]}."
        if len(seeds) == 1
        else f"Mean ± standard deviation over seeds {seeds[0]} to {seeds[-1]}.",
        task_of(results).wording.protocol.format(**settings),
    ]
    if settings["tuning"]:
        sentences.insert(0, "Tuning run: no public test image was scored.")
    if start := settings.get("start"):
        seen = ", which saw only synthetic eyes" * start["synthetic_only"]
        sentences.append(f"Training started from the network {start['network']}{seen}.")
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
    if credited := [public for public in task_of(results).sets if public.key in results["sets"]]:
        credits = "; ".join(f"{public.title}, {public.credit}" for public in credited)
        sentences.append(f"Photographs and labels: {credits}.")
    return sentences


def seeds_by_experiment(results: dict[str, Any], key: str) -> dict[str, list[Scores]]:
    start = results["settings"].get("start")
    earlier = ("synthetic, then " if start["synthetic_only"] else "fine-tuned, ") if start else ""
    return {
        earlier + name: [run["scores"][key] for run in experiment["runs"]]
        for name, experiment in results["experiments"].items()
    }


def _cells(seeds: Sequence[Scores], columns: Mapping[str, str], hidden: Sequence[str]) -> list[str]:
    shown = seeds[0].keys() - set(hidden)
    return [_over_seeds(seeds, key) if key in shown else NO_FIGURE for key in columns]


def _over_seeds(seeds: Sequence[Scores], key: str) -> str:
    values = [seed[key] for seed in seeds]
    return figure(key, mean(values), stdev(values) if len(values) > 1 else None)


def figure(key: str, value: float, deviation: float | None) -> str:
    places = 1 if key.endswith("_px") else 4
    return f"{value:.{places}f}" + ("" if deviation is None else f" ±{deviation:.{places}f}")


def _difference_table(results: dict[str, Any]) -> Table:
    main = task_of(results).wording.tables[0]
    keys = [key for key in main.columns if any(key in row for row in results["differences"])]
    rows = [
        [
            results["sets"][row["set"]]["title"],
            f"{row['first']} − {row['second']}",
            *(INTERVAL.format(**row[key]) if key in row else NO_FIGURE for key in keys),
        ]
        for row in results["differences"]
        if keys
    ]
    title = f"Differences {main.scope}".strip() + ", with 95% paired bootstrap intervals over images"
    return Table(title, ["Set", "Experiments", *(main.columns[key] for key in keys)], rows, text_columns=2)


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
