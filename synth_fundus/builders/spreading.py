"""Spreads the making of samples over the cores. Threads stall on the interpreter's lock beyond a few."""

from collections.abc import Iterable

from ..generator import Source
from ..labels.table import FIELDS
from ..workers.processes import FORKS, may_start_processes

# Fewer samples are done sooner on threads. A forked worker is ready at once, and a spawned one in a second.
FEWEST_FOR_PROCESSES = 48 if FORKS else 500


def processes_pay(samples: int, workers: int) -> bool:
    return workers > 1 and samples >= FEWEST_FOR_PROCESSES and may_start_processes()


def compile_kernels(source: Source, fields: Iterable[str] = FIELDS) -> None:
    """Once, before workers start, so that each does not compile them for itself."""
    sick = {} if source.preset == "paper" else {"retinopathy_grade": 4}
    small = Source.checked(0, "train", source.preset, {"size": 64, **sick})
    for sample in (source.sample(0), small.sample(0)):
        for name in fields:
            getattr(sample, name)
