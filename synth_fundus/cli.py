"""The `synth-fundus` command."""

import errno
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from .builders import folder, sheet
from .config import SETTINGS, SPLITS, Config, SettingError, check_integer
from .config_file import settings_text
from .files import write_whole
from .fitting.comparison import comparison_sheet
from .fitting.files import find_photographs
from .fitting.search import fit_settings
from .generator import Source
from .parallel import MAX_WORKERS, usable_cores
from .pictures import encode_photograph
from .presets import PRESETS
from .version import GENERATOR_VERSION, __version__

Command = Callable[..., None]


def _numbers(kind: type, separators: str, example: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            numbers = [kind(part) for part in re.split(separators, text)]
        except ValueError:
            raise ValueError(f"{text!r} is not like {example}") from None
        return numbers[0] if len(numbers) == 1 else tuple(numbers)

    return parse


def _setting_option(name: str) -> Callable[[Command], Command]:
    rules, default = SETTINGS[name].metadata, getattr(Config(), name)
    kind: Any
    if "choices" in rules:
        kind, metavar, shown = str, "|".join(rules["choices"]), default
    elif "limits" in rules:
        kind, metavar, shown = (
            _numbers(float, "[,:]", "45 or 30,60"),
            "N|LOW,HIGH",
            "{},{}".format(*default),
        )
    else:
        kind, metavar, shown = (_numbers(int, "[xX×,]", "512 or 584x565"), "N|HxW", "{}x{}".format(*default))
    flag = "--" + name.replace("_", "-")
    return click.option(flag, type=kind, metavar=metavar, help=f"{rules['help']}.  [default: {shown}]")


def _source_options(command: Command) -> Command:
    options = [
        click.option("--seed", type=int, default=0),
        click.option("--split", default="train", metavar="|".join(SPLITS)),
        click.option("--preset", default="realistic", metavar="|".join(PRESETS)),
        click.option("--config", metavar="FILE", help="A TOML file of settings, such as `fit` writes."),
    ]
    return _with_options(_setting_options(command), options)


def _setting_options(command: Command) -> Command:
    workers = click.option(
        "--workers", type=int, default=usable_cores, show_default="all cores", callback=_check_workers
    )
    return _with_options(command, [workers, *map(_setting_option, SETTINGS)])


def _with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def _check_workers(_context: object, _option: object, workers: int) -> int:
    return check_integer("workers", workers, 1, MAX_WORKERS)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _source(seed: int, split: str, preset: str, **settings: Any) -> Source:
    return Source.checked(seed, split, preset, _given(settings))


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(f"{__version__} (generator version {GENERATOR_VERSION})", prog_name="synth-fundus")
def commands() -> None:
    """Synthetic retinal photographs with exact labels."""


@commands.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", type=int, required=True, help="How many samples OUT is to hold.")
@click.option("--format", type=click.Choice(["folder"]), default="folder", expose_value=False)
@_source_options
def generate(out: Path, count: int, workers: int, **source: Any) -> None:
    """Write photographs and labels to the folder OUT. Run it again to resume or extend."""
    count = check_integer("count", count, 1, folder.MAX_COUNT)
    made = folder.export_folder(_source(**source), out, count, workers)
    click.echo(f"{out}: {made} samples written, {count - made} already there")


@commands.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), default="preview.png")
@click.option("--count", type=int, default=8, help="How many samples to show.")
@_source_options
def preview(out: Path, count: int, workers: int, **source: Any) -> None:
    """Write a contact sheet of photographs beside their labels to OUT (preview.png)."""
    if out.suffix.lower() != ".png":
        raise SettingError(f"the sheet is a PNG: end its name in .png, unlike {out}")
    count = check_integer("count", count, 1, sheet.MAX_COUNT)
    sheet.write_sheet(_source(**source), out, count, workers)
    click.echo(f"{out}: {count} samples")


@commands.command()
@click.argument("photos", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="camera.toml")
@_setting_options
def fit(photos: tuple[Path, ...], out: Path, workers: int, **known: Any) -> None:
    """Estimate settings from a few unlabelled PHOTOS (files or folders) of one camera.

    Writes them for use with --config, and beside them a sheet that compares the result with the
    photographs. A setting given here is taken as known.
    """
    comparison = out.with_name(f"{out.stem}-comparison.png")
    for path in (out, comparison):
        if path.exists():
            raise FileExistsError(f"{path} exists: remove it, or choose another --out")
    paths = find_photographs(photos)
    settings = fit_settings(paths, _given(known), workers)
    write_whole(comparison, encode_photograph(comparison_sheet(paths, settings)))
    write_whole(out, settings_text(settings, f"Fitted to {len(paths)} photographs.").encode())
    click.echo(f"{out}: use it with --config. {comparison} holds your photographs: share it with care")


def _explain(error: OSError) -> str:
    if error.errno is None:
        return str(error)
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = "make room, then run the same command to resume" if full else "choose another place"
    return f"cannot write {error.filename or 'the output'} ({error.strerror}): {remedy}"


def main() -> None:
    """Every refusal is one line, without a usage text or a traceback."""
    try:
        sys.exit(commands.main(prog_name="synth-fundus", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), 2
    except click.ClickException as error:
        message, status = f"error: {error.format_message()}", 2
    except SettingError as error:
        message, status = f"error: {error}", 2
    except OSError as error:
        message, status = f"error: {_explain(error)}", 1
    except click.Abort:
        message, status = "interrupted: run the same command to resume", 130
    click.echo(message, err=True)
    sys.exit(status)
