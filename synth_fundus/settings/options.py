"""The command-line options that commands share: the seed, every setting and the workers."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import click

from ..workers.threads import MAX_WORKERS, usable_cores
from .checks import check_integer
from .config import SETTINGS, SPLITS, Config
from .presets import PRESETS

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
    elif name == "disc_model":
        kind, metavar, shown = _numbers(float, ",", "254.2,0.0207,11.96,..."), "N,N,...", "the authors'"
    elif "whole" in rules:
        kind, metavar, shown = _numbers(int, "[,:]", "3 or 0,4"), "N|LOW,HIGH", "unset"
    elif name == "shot":
        kind, metavar, shown = int, "N", default
    else:
        kind, metavar, shown = (_numbers(int, "[xX×,]", "512 or 584x565"), "N|HxW", "{}x{}".format(*default))
    flag = "--" + name.replace("_", "-")
    return click.option(flag, type=kind, metavar=metavar, help=f"{rules['help']}.  [default: {shown}]")


def source_options(command: Command) -> Command:
    options = [
        click.option("--seed", type=int, default=0),
        click.option("--split", default="train", metavar="|".join(SPLITS)),
        click.option("--preset", default="realistic", metavar="|".join(PRESETS)),
        click.option("--config", metavar="FILE", help="A TOML file of settings, such as `fit` writes."),
    ]
    return _with_options(setting_options(command), options)


def setting_options(command: Command) -> Command:
    return _with_options(command, [workers_option, *map(_setting_option, SETTINGS)])


def workers_option(command: Command) -> Command:
    return click.option(
        "--workers", type=int, default=usable_cores, show_default="all cores", callback=_check_workers
    )(command)


def _with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def _check_workers(_context: object, _option: object, workers: int) -> int:
    return check_integer("workers", workers, 1, MAX_WORKERS)


def given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}
