"""Where independent tasks run: local processes or a Dask cluster, both as a standard `Executor`."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType

import cv2

CONNECT_S = 10
MAX_WINDOWS_PROCESSES = 61  # Python refuses a larger pool there
FORKS = sys.platform == "linux"  # Windows cannot fork, and the system libraries of macOS do not survive it


class WorkerError(OSError):
    """Workers cannot be reached, have died, or are not fit for the tasks."""


class _ProcessWithoutScript(SpawnProcess):
    """Python runs the user's script again in a spawned process, unless it cannot find the script."""

    def start(self) -> None:
        script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script


class _SpawnWithoutScript(SpawnContext):
    Process = _ProcessWithoutScript


def may_start_processes() -> bool:
    """A daemon may not, and the workers of a DataLoader are daemons."""
    return not multiprocessing.current_process().daemon


@contextmanager
def local_processes(
    workers: int, remedy: str = "resume with the same command and fewer --workers"
) -> Iterator[Executor]:
    """They end with the block, even in mid task, and with this process, even if it is killed."""
    if sys.platform == "win32":
        workers = min(workers, MAX_WINDOWS_PROCESSES)
    stop, stopper = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork") if FORKS else _SpawnWithoutScript()
    pool = ProcessPoolExecutor(workers, mp_context=context, initializer=_start_worker, initargs=(stop,))
    with stop, stopper, pool:
        try:
            yield pool
        except BrokenExecutor:
            raise WorkerError(f"a worker died, perhaps for want of memory: {remedy}") from None
        except BaseException:
            stopper.send(None)
            raise


def _start_worker(stop: Connection) -> None:
    def end_on_cue() -> None:
        parent = multiprocessing.parent_process()
        wait([stop, parent.sentinel] if parent else [stop])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    cv2.setNumThreads(0)
    gc.freeze()  # a collection would copy every page of objects that a forked worker shares with its parent
    threading.Thread(target=end_on_cue, daemon=True).start()


@contextmanager
def dask_cluster(address: str, check_worker: Callable[[], None]) -> Iterator[Executor]:
    """`check_worker` runs at once on each worker that is there. Dask repeats the tasks of one that dies."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise WorkerError("--scheduler needs Dask: install this package with its `cluster` extra") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its tracebacks would bury our line
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError):
        raise WorkerError(
            f"no Dask scheduler answers at {address}: start one, and give its address as tcp://HOST:PORT"
        ) from None
    with client:
        try:
            if not client.run(check_worker):
                print(f"waiting for workers to join {address}", file=sys.stderr)
            yield client.get_executor(pure=False)
        except (KilledWorker, CancelledError):
            raise WorkerError(
                "the scheduler was lost, or workers keep dying: see their logs, then run the same command"
            ) from None
        except OSError:
            raise
        except Exception as error:  # a node that cannot import a task reports it under many types
            raise WorkerError(
                f"the cluster cannot run a task ({error!r:.300}): install the same synth-fundus on every node"
            ) from None
