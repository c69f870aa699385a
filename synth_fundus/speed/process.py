"""The time and memory of a fresh Python process."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

Rows = Iterator[tuple[str, ...]]  # a table, its header first


class Cost(NamedTuple):
    seconds: float
    megabytes: int  # the peak of its largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes} MB"


def measure(*arguments: object, **environment: str) -> Cost:
    command = [sys.executable, *map(str, arguments)]
    with tempfile.NamedTemporaryFile() as log:
        to_log = [(os.POSIX_SPAWN_DUP2, log.fileno(), stream) for stream in (1, 2)]
        start = time.perf_counter()
        process = os.posix_spawn(sys.executable, command, os.environ | environment, file_actions=to_log)
        _, status, usage = os.wait4(process, 0)
        seconds = time.perf_counter() - start
        if status:
            raise click.ClickException(f"{' '.join(command)} failed:\n{Path(log.name).read_text()}")
    return Cost(seconds, usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))
