"""How fast `build` is on this machine: `python -m synth_fundus.builders.release.speed`."""

import os
import sys
import tempfile
import time
from pathlib import Path

import click


def _build(count: int, workers: int) -> tuple[float, int]:
    """Samples a second of the whole command, start-up included, and its largest process's peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder, "recipe.toml")
        recipe.write_text(f'name = "speed"\nversion = "1"\n[splits]\ntrain = {count}\n')
        arguments = ["-m", "synth_fundus", "build", str(recipe), f"{folder}/out", "--workers", str(workers)]
        silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        start = time.perf_counter()
        process = os.posix_spawn(
            sys.executable, [sys.executable, *arguments], os.environ, file_actions=silence
        )
        _, status, usage = os.wait4(process, 0)
        seconds = time.perf_counter() - start
    if status:
        raise click.ClickException("the build failed, as it says above")
    return count / seconds, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)


@click.command(context_settings={"show_default": True})
@click.option("--count", type=click.IntRange(1), default=1000, help="Built with one worker, then with all.")
@click.option(
    "--large-count", type=click.IntRange(1), default=10_000, help="Takes 0.5 MB a sample in TMPDIR."
)
@click.option("--workers", type=click.IntRange(1), default=2)
def main(count: int, large_count: int, workers: int) -> None:
    """Time `synth-fundus build` on default samples, and measure its memory."""
    _build(min(count, 48), 1)  # compiles the kernels
    click.echo("| what | measured |\n| --- | --- |")
    rates = []
    for samples, processes in ((count, 1), (count, workers), (large_count, workers)):
        rate, megabytes = _build(samples, processes)
        rates.append(rate)
        click.echo(
            f"| build, {samples:,} samples, --workers {processes} | {rate:.0f} a second, "
            f"{rate / rates[0]:.2f}× one worker; peak memory {megabytes} MB a process |"
        )


if __name__ == "__main__":
    main()
