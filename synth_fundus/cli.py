"""The `synth-fundus` command."""

import errno
import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from .builders import sheet
from .builders.export import FORMATS, export
from .files.console import make_console_safe
from .fitting.command import fit_camera
from .generator import Source
from .labels.table import CLASSES
from .settings.checks import SettingError, check_integer
from .settings.options import given, setting_options, source_options, workers_option
from .version import GENERATOR_VERSION, __version__


def given_source(seed: int, split: str, preset: str, **settings: Any) -> Source:
    return Source.checked(seed, split, preset, given(settings))


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(f"{__version__} (generator version {GENERATOR_VERSION})", prog_name="synth-fundus")
def commands() -> None:
    """Synthetic retinal photographs with exact labels."""


@commands.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", type=int, required=True, help="How many samples OUT is to hold.")
@click.option("--format", type=click.Choice(FORMATS), default="folder")
@click.option("--label", metavar="|".join(CLASSES), help="For nnunet and mmseg.  [default: vessels]")
@source_options
def generate(out: Path, count: int, format: str, label: str | None, workers: int, **source: Any) -> None:
    """Write photographs and labels to the folder OUT. Run it again to resume or extend."""
    folder, made = export(given_source(**source), out, count, workers, format, label)
    click.echo(f"{folder}: {made} samples written, {count - made} already there")


@commands.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), default="preview.png")
@click.option("--count", type=int, default=8, help="How many samples to show.")
@source_options
def preview(out: Path, count: int, workers: int, **source: Any) -> None:
    """Write a contact sheet of photographs beside their labels to OUT (preview.png)."""
    if out.suffix.lower() != ".png":
        raise SettingError(f"the sheet is a PNG: end its name in .png, unlike {out}")
    count = check_integer("count", count, 1, sheet.MAX_COUNT)
    sheet.write_sheet(given_source(**source), out, count, workers)
    click.echo(f"{out}: {count} samples")


@commands.command()
@click.argument("photos", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="camera.toml")
@click.option(
    "--labels",
    metavar="DIR",
    type=click.Path(readable=False, path_type=Path),
    help="Vessel labels of some of the photographs, if they lie elsewhere.",
)
@setting_options
def fit(photos: tuple[Path, ...], out: Path, labels: Path | None, workers: int, **known: Any) -> None:
    """Estimate settings from a few PHOTOS (files or folders) of one camera.

    Writes them for use with --config, and beside them a sheet that compares the result with the
    photographs. Vessel labels among the files, as in images/ beside labels/, also give the width and
    detail of traced labels. A setting given here is taken as known.
    """
    comparison = fit_camera(photos, out, given(known), workers, partial(click.echo, err=True), labels)
    click.echo(f"{out}: use it with --config. {comparison} holds your photographs: share it with care")


# The commands for releases import what they need themselves: `datasets` would slow every other one.
@commands.command()
@click.argument("recipe", type=click.Path(path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Make the shards on this Dask cluster.")
def build(recipe: Path, out: Path, workers: int, scheduler: str | None) -> None:
    """Build the data set of a TOML RECIPE in the folder OUT. Run it again to resume or mend."""
    from .builders.release.build import build
    from .builders.release.recipe import read_recipe

    checked = read_recipe(recipe)
    made = build(checked, out, workers, scheduler)
    click.echo(f"{out}: {made} samples written, {sum(checked.splits.values()) - made} already there")


@commands.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pixels", is_flag=True, help="Also decode every picture, and check the digests of pixels.")
@click.option("--regenerate", metavar="N", default=0, help="Also make N samples again, and compare them.")
@workers_option
def verify(out: Path, pixels: bool, regenerate: int, workers: int) -> None:
    """Check the data set in OUT, and name each missing, cut, altered or stray file."""
    from .builders.release.verify import verify

    manifest = verify(out, workers, pixels, check_integer("regenerate", regenerate))
    count = sum(manifest["recipe"]["splits"].values())
    click.echo(f"{out}: sound; {count} samples, {min(regenerate, count)} of them made again and equal")
    click.echo(f"pixels_sha256 {manifest['pixels_sha256']}")


@commands.command()
@click.argument("out", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("repo")
@click.option("--public", is_flag=True, help="If REPO is new, let everyone see it.")
@click.option("--dry-run", is_flag=True, help="Verify, and say what would be done, but change nothing.")
@workers_option
def publish(out: Path, repo: str, public: bool, dry_run: bool, workers: int) -> None:
    """Verify the data set in OUT, upload it to REPO (OWNER/NAME) on the Hub, and tag its version."""
    from .builders.release.publish import publish

    publish(out, repo, workers, click.echo, public=public, dry_run=dry_run)


def _explain(error: OSError) -> str:
    if error.errno is None:
        return str(error)
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = "make room, then run the same command to resume" if full else "choose another place"
    return f"cannot write {error.filename or 'the output'} ({error.strerror}): {remedy}"


def main() -> None:
    """Every refusal is one line, without a usage text or a traceback."""
    make_console_safe()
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
    except click.Abort as abort:
        message, status = "interrupted: run the same command to resume", 130
        if isinstance(cause := abort.__cause__, EOFError):  # click takes it for Ctrl-D, but we ask nothing
            message, status = f"error: a file or connection ended too early ({cause!r}): check the input", 1
    click.echo(message, err=True)
    sys.exit(status)
