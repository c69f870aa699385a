"""The command line. Commands import what they need, since torch alone takes seconds to load."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks_seg.data.public import Split
from benchmarks_seg.recipes import THRESHOLD
from benchmarks_seg.tasks import DEFAULT_TASK, TASKS
from synth_fundus.files.console import make_console_safe
from synth_fundus.files.errors import InputError

PROFILES = list(dict.fromkeys(profile for task in TASKS.values() for profile in task.profiles))
DEFAULT_SETS = TASKS[DEFAULT_TASK].sets
SET_KEYS = list(dict.fromkeys(public.key for task in TASKS.values() for public in task.sets))
DOWNLOADABLE = {public.key: public for task in TASKS.values() for public in task.sets if public.downloads}
EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

data_option = partial(click.option, "--data", envvar="FUNDUS_DATA", show_envvar=True, metavar="ROOT")
task_option = click.option("--task", type=click.Choice(list(TASKS)), default=DEFAULT_TASK)
say = partial(click.echo, err=True)


class Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        make_console_safe()
        return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except EOFError as error:  # click would call it an interrupt
            raise click.ClickException(f"a file ends too early ({error}); copy it again") from error
        except ModuleNotFoundError as error:
            raise click.ClickException(f"{error}; install synth-fundus[benchmark]") from error


@click.group(cls=Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
def main() -> None:
    """Train segmenters on real, synthetic and mixed data, score them, and apply the ones that ship."""


@main.command()
@data_option(type=EXISTING, help="Folder with the public sets, packed or not.")
@task_option
@click.option(
    "--out",
    type=FOLDER,
    help="Folder for the results.  [default: runs/PROFILE[-TASK], or runs/fine-tuned[-TASK]]",
)
@click.option("--profile", type=click.Choice(PROFILES), default="standard")
@click.option(
    "--experiments", default="", metavar="A,B", help="Some of real, synthetic, mixed.  [default: all]"
)
@click.option("--steps", type=click.IntRange(1), help="Training steps, in place of the profile's.")
@click.option("--batch-size", type=click.IntRange(1, 1024), help="Patches a step, in place of the profile's.")
@click.option("--network", help="default, deep, paper-small, paper-large, or smp's ARCHITECTURE:ENCODER.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="How often to train each experiment.")
@click.option("--first-seed", type=click.IntRange(0, 2**31), default=0)
@click.option("--preset", help="The generator's preset.  [default: the profile's]")
@click.option("--config", type=EXISTING, help="A TOML file of generator settings, laid over the preset.")
@click.option(
    "--real-images", type=click.IntRange(1), metavar="N", help="Train on the first N real photographs only."
)
@click.option("--tuning", is_flag=True, help="Score tuning images only; for choosing between settings.")
@click.option("--train-on", type=EXISTING, help="Your own images/ and labels/, in place of the public set's.")
@click.option(
    "--test-on", type=EXISTING, multiple=True, help="Your own images/ and labels/ to score as well."
)
@click.option("--init", metavar="shipped|RUN", help="Fine-tune this network, by default on mixed batches.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda", "mps"]), default="auto")
def run(out: Path | None, experiments: str, config: Path | None, **choices: Any) -> None:
    """Train the experiments and score them. Repeat the command to resume a run that was stopped."""
    from benchmarks_seg.data.synthetic import config_settings
    from benchmarks_seg.report.tables import run_tables
    from benchmarks_seg.report.terminal import print_tables
    from benchmarks_seg.runs.plan import Options, chosen_profile
    from benchmarks_seg.runs.run import run as run_benchmark
    from benchmarks_seg.runs.storage import run_folder

    out = out or run_folder(
        Path("runs"), "fine-tuned" if choices["init"] else choices["profile"], choices["task"]
    )
    options = Options(out, experiments=tuple(experiments.replace(",", " ").split()), **choices)
    if config:
        options = replace(
            options, settings=config_settings(config, options.preset or chosen_profile(options).preset)
        )
    results = run_benchmark(options, say)
    print_tables(run_tables(results))
    click.echo("\n".join(["", *results["notes"], f"Wrote report.html, results.md and results.json to {out}"]))


@main.command()
@click.argument("name", type=click.Choice(["few-images", "ablation"]))
@data_option(type=EXISTING, required=True, help="Folder with the public sets, packed or not.")
@task_option
@click.option("--out", type=FOLDER, help="Folder for the runs and study.md.  [default: runs/NAME[-TASK]]")
@click.option("--profile", type=click.Choice(["quick", "standard"]), default="quick")
@click.option("--steps", type=click.IntRange(1), help="Training steps, in place of the profile's.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="How often to train each experiment.")
def study(name: str, out: Path | None, **choices: Any) -> None:
    """What synthetic data adds to 1, 2, 5 and 20 real images, or what each family of effects contributes."""
    from benchmarks_seg.report.terminal import print_tables
    from benchmarks_seg.runs.plan import Options
    from benchmarks_seg.runs.storage import run_folder
    from benchmarks_seg.runs.studies import STUDIES

    out = out or run_folder(Path("runs"), name, choices["task"])
    print_tables([STUDIES[name](Options(out, **choices), say)])


@main.command()
@click.argument("photos", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--out", type=FOLDER, required=True, help="Folder for the results; nothing in it is replaced.")
@click.option(
    "--task",
    "tasks",
    type=click.Choice(list(TASKS)),
    multiple=True,
    help="Repeatable.  [default: all]",
)
@click.option(
    "--weights",
    type=EXISTING,
    multiple=True,
    metavar="RUN",
    help="Your own run or network, for its task. Repeatable.",
)
def predict(photos: tuple[Path, ...], out: Path, tasks: tuple[str, ...], weights: tuple[Path, ...]) -> None:
    """Find vessels, their kind, the disc, the cup, the fovea and lesions in photographs or folders of them.

    The shipped networks were trained on synthetic eyes alone. Nothing here is for diagnosis.
    """
    from benchmarks_seg.model.folder import predict_into

    written, failed = predict_into(out, photos, tasks or tuple(TASKS), weights, say)
    if failed:
        raise InputError(f"passed over {failed} of {written + failed} inputs; the reasons are above")
    click.echo(f"Wrote the results for {written} photograph{'s' * (written != 1)} to {out}")


@main.command()
@click.argument("run", type=EXISTING)
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT.onnx")
def export(run: Path, out: Path) -> None:
    """Write the network of a run, or a checkpoint, as ONNX. `predict --weights` then needs no torch."""
    from benchmarks_seg.model.trained import export as export_network
    from benchmarks_seg.model.trained import finished_checkpoint
    from benchmarks_seg.model.weights import network_files

    _check_new_onnx(out)
    path, *others = network_files(run)
    if others:
        raise InputError(f"{run} holds several networks; name one, such as {path}")
    export_network(finished_checkpoint(path), out)
    click.echo(f"Wrote {path} to {out}")


@main.command()
@click.option("--runs", type=FOLDER, default="runs", help="Folder of the runs, which are reused or resumed.")
@click.option("--out", type=FOLDER, help="Folder for the weights.  [default: RUNS/weights]")
@click.option("--profile", type=click.Choice(["quick", "standard"]), default="standard")
def retrain(runs: Path, out: Path | None, profile: str) -> None:
    """Train the networks of `predict` on synthetic data alone, and save their weights."""
    from benchmarks_seg.runs.retrain import retrain as retrain_networks

    for path in retrain_networks(runs, out or runs / "weights", profile, say):
        click.echo(path)


@main.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT.onnx")
def retrain_screening(out: Path) -> None:
    """Train the network with which `predict` refuses pictures that are no retina."""
    from benchmarks_seg.runs.screening import train_screening

    _check_new_onnx(out)
    train_screening(out)
    click.echo(out)


def _check_new_onnx(out: Path) -> None:
    if out.suffix.lower() != ".onnx" or out.exists():
        raise InputError(f"cannot write {out}; give a name that ends in .onnx and is not taken")


@main.command()
@click.argument("predictions", type=EXISTING)
@task_option
@click.option("--dataset", required=True, help=f"{', '.join(SET_KEYS)}, or your own labelled folder.")
@data_option(type=click.Path(path_type=Path), help="Folder with the public set.")
@click.option("--split", type=click.Choice(["test", "tuning", "all"]), default="test")
@click.option("--pattern", default="*", help="Which files of PREDICTIONS to take, such as '*_prob.png'.")
@click.option("--threshold", type=click.FloatRange(0, 1, min_open=True), default=THRESHOLD)
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def score(
    predictions: Path,
    task: str,
    dataset: str,
    data: Path | None,
    split: Split,
    pattern: str,
    threshold: float,
    as_json: bool,
) -> None:
    """Score a folder of masks or probability maps, each named after its photograph, or a CSV of landmarks."""
    from benchmarks_seg.report.tables import score_tables
    from benchmarks_seg.report.terminal import print_tables
    from benchmarks_seg.runs.score import named_set, score_folder

    chosen = TASKS[task]
    scores = score_folder(chosen, predictions, named_set(chosen, dataset, data, split), pattern, threshold)
    for note in scores["notes"]:
        say(note)
    if as_json:
        click.echo(json.dumps(scores, indent=1))
    else:
        tables = score_tables(chosen, scores["set"], {predictions.resolve().name: [scores]})
        print_tables([table for table in tables if table.rows])


@main.command()
@data_option(type=EXISTING, required=True, help="Folder with DRIVE, CHASE_DB1 or HRF.")
def realism(data: Path) -> None:
    """Compare statistics of real tuning images with those of the matching presets."""
    from benchmarks_seg.realism import realism_table
    from benchmarks_seg.report.terminal import print_tables

    print_tables([realism_table(data)])


@main.command()
@click.argument("folders", nargs=-1, required=True, type=EXISTING)
def likeness(folders: tuple[Path, ...]) -> None:
    """Measure how near real photographs lie to synthetic ones. Give a folder for each camera."""
    from benchmarks_seg.likeness import likeness_table
    from benchmarks_seg.report.terminal import print_tables

    print_tables([likeness_table(folders)])


@main.command()
@click.argument("sets", nargs=-1, type=click.Choice(list(DOWNLOADABLE), case_sensitive=False))
@data_option(type=FOLDER, required=True, help="Folder to save into.")
def download(sets: tuple[str, ...], data: Path) -> None:
    """Fetch the open sets and verify their checksums. With no set named, fetch them all."""
    from benchmarks_seg.data.download import download_set

    for key in sets or DOWNLOADABLE:
        for path in download_set(DOWNLOADABLE[key], data):
            click.echo(path)
    for public in DEFAULT_SETS:
        if not public.downloads:
            say(f"{public.title} cannot be fetched for you: {public.source} and put it in {data}")
