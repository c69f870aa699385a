"""Keeps the tables of scores in the README and the cards up to date. Run `make scores`.

A table stands between `<!-- table: NAME -->` and `<!-- end -->`. The scores of runs are stored in
synth_fundus/cards/scores.toml, because several pages quote them. The table of a study or of a comparison with
real photographs appears on one page only, and is written straight to that page.
"""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import click
import msgspec
import tomlkit

from benchmarks_seg.formats import RESULTS
from benchmarks_seg.report.tables import (
    NO_FIGURE,
    OBSERVER,
    RANKING_KEYS,
    Table,
    figure,
    seeds_by_experiment,
    task_of,
)
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import ScoreTable, Task
from synth_fundus import GENERATOR_VERSION, Config
from synth_fundus.cards.scores import SCORES_FILE, Row, read_rows
from synth_fundus.files.markdown import table

Results = dict[str, Any]

ROOT = Path(__file__).parents[1]
README, RESULTS_PAGE, REALISM_PAGE = ROOT / "README.md", ROOT / "cards/results.md", ROOT / "cards/realism.md"
BLOCK = re.compile(r"(?<=<!-- table: )(.*?) -->\n(.*?)(?=<!-- end -->)", re.DOTALL)
HEADER = "# Written by `make scores` from the folders of runs. See docs/architecture.md.\n"
STORED_PLACES = 6

WITH_TRACER = "synthetic, with its tracer"
TRACER_SETTINGS = ("tracer_width", "tracer_detail")
ROW_ORDER = ("real", "synthetic", WITH_TRACER, "mixed", "synthetic, then mixed", OBSERVER)
HEADLINES = (  # of the README: what is found, the task, the set, the measure, and its keys
    ("vessels", "vessels", "DRIVE", "AUC / Dice", ("auc", "dice")),
    ("vessels", "vessels", "STARE", "AUC / Dice", ("auc", "dice")),
    ("vessels", "vessels", "CHASE_DB1", "AUC / Dice", ("auc", "dice")),
    ("lesions", "lesions", "IDRiD", "mean average precision", ("mean_ap",)),
    ("disc / cup", "disc-cup", "Drishti-GS", "Dice", ("disc_dice", "cup_dice")),
    ("artery or vein", "artery-vein", "RITE", "balanced accuracy", ("balanced_accuracy",)),
    ("disc / fovea", "landmarks", "IDRiD", "share found", ("disc_within_radius", "fovea_within_radius")),
)


def _layouts(task: Task) -> list[ScoreTable]:
    """Without the scores over the whole frame, which only a run's own report gives."""
    return [layout for layout in task.wording.tables if not layout.section]


# From runs to rows


def read_results(folder: Path) -> Results:
    path = folder / "results.json"
    if not path.exists():
        raise click.ClickException(f"{folder} holds no finished run or study; finish it, or leave it out")
    return RESULTS.read_json(path.read_bytes(), path)


def is_documented_run(results: Results) -> bool:
    """Whether it was trained as cards/results.md says that its rows are."""
    task, settings = task_of(results), results["settings"]
    profile, real, synthetic = (
        task.profiles["standard"],
        settings["training_data"],
        settings["synthetic_data"],
    )
    if real and real["images"] != list(task.sets[0].tuning):
        return False
    if start := settings.get("start"):
        return start["synthetic_only"]
    return (
        settings["recipe"] == asdict(profile.recipe)
        and all(each in map(asdict, profile.experiments) for each in settings["experiments"])
        and (not synthetic or _config(synthetic) == Config.from_preset(profile.preset, **profile.settings))
    )


def _config(synthetic: Mapping[str, Any]) -> Config:
    return Config.from_preset(synthetic["preset"], **synthetic.get("settings", {}))


def _has_tracer_of(key: str, synthetic: Mapping[str, Any]) -> bool:
    """A set's preset has the set's key for its name."""
    given = synthetic.get("settings", {})
    return given.keys() >= set(TRACER_SETTINGS) and all(
        getattr(_config(synthetic), name) == getattr(Config.from_preset(key), name)
        for name in TRACER_SETTINGS
    )


def rows_of(results: Results, titles: set[str]) -> Iterator[Row]:
    """On the sets with these titles, so that a score on tuning images replaces none on test images."""
    task, settings = task_of(results), results["settings"]
    columns = [key for layout in _layouts(task) for key in layout.columns]
    synthetic = settings["synthetic_data"]

    def summary(seeds: Sequence[Mapping[str, Any]], measure: Any) -> dict[str, float]:
        keys = [key for key in columns if key in seeds[0]]
        return {key: round(measure([seed[key] for seed in seeds]), STORED_PLACES) for key in keys}

    for key, record in results["sets"].items():
        if record["title"] not in titles:
            continue
        place = {"task": task.name, "set": record["title"], "images": len(record["images"])}
        for name, seeds in seeds_by_experiment(results, key).items():
            if name == "synthetic, then synthetic" and _has_tracer_of(key, synthetic):
                name = WITH_TRACER
            if name not in ROW_ORDER:
                continue
            # A run does not record which generator trained the network that it starts from.
            generator = synthetic["generator_version"] if synthetic else GENERATOR_VERSION
            yield Row(
                **place,
                name=name,
                generator=0 if name == "real" else generator,
                steps=settings["recipe"]["steps"],
                seeds=len(seeds),
                environment="{device}, {precision}, torch {versions[torch]}".format(**results["environment"]),
                scores=summary(seeds, mean),
                deviations=summary(seeds, stdev) if len(seeds) > 1 else {},
            )
            if observer := results["observers"].get(key):
                scores = {k: v for k, v in summary([observer], mean).items() if k not in RANKING_KEYS}
                yield Row(**place, name=OBSERVER, scores=scores)


def with_run(rows: list[Row], folder: Path) -> list[Row]:
    """The rows of earlier generators stay if release cards quote them."""
    results = read_results(folder)
    titles = list(dict.fromkeys((row.task, row.set) for row in rows))
    wanted = {title for task, title in titles if task == task_of(results).name}
    new = list(rows_of(results, wanted)) if is_documented_run(results) else []
    if not new:
        raise click.ClickException(
            f"{folder} matches no row of the results; train and score it as cards/results.md says"
        )
    merged = {(row.task, row.set, row.name, row.is_on_cards and row.generator): row for row in rows + new}
    return sorted(
        merged.values(),
        key=lambda row: (titles.index((row.task, row.set)), ROW_ORDER.index(row.name), row.generator),
    )


def as_toml(rows: Sequence[Row]) -> str:
    entries = msgspec.to_builtins(rows)
    for entry in entries:
        for key in entry.keys() & {"scores", "deviations"}:
            values, entry[key] = entry[key], tomlkit.inline_table()
            entry[key].update(values)
    return f"{HEADER}\n{tomlkit.dumps({'row': entries})}"


# From rows to tables


def score_blocks(stored: Sequence[Row]) -> dict[str, str]:
    rows = list({(row.task, row.set, row.name): row for row in stored}.values())  # the latest generator's
    blocks = {"headlines": _headline_table(rows), "methods": _method_table(rows)}
    for task in TASKS.values():
        for layout in _layouts(task):
            scored = [row for row in rows if row.task == task.name and row.scores.keys() & layout.columns]
            blocks[f"{task.name} {layout.scope}".strip()] = _score_table(scored, layout.columns)
    return blocks


def _score_table(rows: Sequence[Row], columns: Mapping[str, str]) -> str:
    lines = []
    for title, first in {row.set: row for row in rows}.items():
        entries = [(row.name + _age(row), row.scores, row.deviations) for row in rows if row.set == title]
        for public in TASKS[first.task].sets:
            if public.title == title:
                entries += [(name, scores, {}) for name, scores in public.published.items()]
        heading = title if "(" in title else f"{title} ({first.images} test images)"
        for name, scores, deviations in entries:
            if scores.keys() & columns:
                cells = (
                    figure(k, scores[k], deviations.get(k)) if k in scores else NO_FIGURE for k in columns
                )
                lines.append([heading, name, *cells])
                heading = ""
    return table(["Scored on", "Trained on", *columns.values()], lines, text_columns=2)


def _age(row: Row) -> str:
    return f" (generator {row.generator})" if row.generator not in (0, GENERATOR_VERSION) else ""


def _headline_table(rows: Sequence[Row]) -> str:
    lines = []
    for found, task, title, measure, keys in HEADLINES:
        named = {row.name: row for row in rows if (row.task, row.set.split(" (")[0]) == (task, title)}
        cells = [
            " / ".join(f"{row.scores[key]:.3f}" for key in keys) + _age(row) if row else NO_FIGURE
            for row in (named["synthetic"], named.get("real"))
        ]
        lines.append([found, f"{title}, {named['synthetic'].images} images", measure, *cells])
    return table(["label", "real test set", "measure", "trained on synthetic", "trained on real"], lines, 3)


def _method_table(rows: Sequence[Row]) -> str:
    lines = dict.fromkeys(
        (
            row.task,
            row.name,
            row.generator or NO_FIGURE,
            f"{row.steps:,}",
            row.seeds,
            row.environment,
            row.remark,
        )
        for row in rows
        if row.seeds
    )
    return table(["Task", "Trained on", "Generator", "Steps", "Seeds", "Computed with", "Remark"], lines)


# Tables that stand on one page only


def study_block(folder: Path) -> tuple[str, str]:
    """Its name and its content."""
    study, reference = ("ablation", "whole") if (folder / "whole").exists() else ("few-images", "synthetic")
    settings = read_results(folder / reference)["settings"]
    title, _, scores = (folder / "study.md").read_text("utf-8").partition("\n\n")
    seeds = "one seed" if len(settings["seeds"]) == 1 else f"the mean of {len(settings['seeds'])} seeds"
    caption = (
        f"{title.partition(': ')[2]}, with generator {settings['synthetic_data']['generator_version']}, "
        f"{settings['recipe']['steps']:,} steps and {seeds}:"
    )
    return f"{study} {settings['recipe']['task']}", f"{caption}\n\n{scores.strip()}"


def comparison_block(measured: Table) -> str:
    scores = table(measured.header, measured.rows, measured.text_columns)
    return f"Measured with generator {GENERATOR_VERSION}:\n\n{scores}"


# Pages


def filled(page: Path, blocks: Mapping[str, str]) -> str:
    return BLOCK.sub(
        lambda found: f"{found[1]} -->\n\n{blocks.get(found[1], found[2].strip())}\n\n",
        page.read_text("utf-8"),
    )


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--realism", type=click.Path(exists=True, path_type=Path), help="The folder of the public sets."
)
@click.option(
    "--likeness", type=click.Path(exists=True, path_type=Path), help="A folder with a folder for each camera."
)
def main(folders: Sequence[Path], realism: Path | None, likeness: Path | None) -> None:
    """Take the scores from the folders of finished runs and studies, and rewrite the pages' tables."""
    rows, blocks, plots = read_rows(SCORES_FILE), {}, {}
    for folder in folders:
        if not (folder / "study.md").exists():
            rows = with_run(rows, folder)
            continue
        name, blocks[name] = study_block(folder)
        if f"<!-- table: {name} -->" not in RESULTS_PAGE.read_text("utf-8"):
            raise click.ClickException(f"{RESULTS_PAGE} has no place for {folder}; add the table `{name}`")
        if (folder / "study.png").exists():
            plots[RESULTS_PAGE.with_name(f"{name.replace(' ', '-')}.png")] = folder / "study.png"
    if realism:
        from benchmarks_seg.realism import realism_table

        blocks["realism"] = comparison_block(realism_table(realism))
    if likeness:
        from benchmarks_seg.likeness import likeness_table

        measured = likeness_table(sorted(filter(Path.is_dir, likeness.iterdir())))
        for line in measured.rows:
            line[0] = Path(line[0]).name
        blocks["likeness"] = comparison_block(measured)

    blocks |= score_blocks(rows)
    SCORES_FILE.write_text(as_toml(rows), "utf-8")
    for page in (README, RESULTS_PAGE, REALISM_PAGE):
        page.write_text(filled(page, blocks), "utf-8")
    for target, plot in plots.items():
        shutil.copyfile(plot, target)


if __name__ == "__main__":
    main()
