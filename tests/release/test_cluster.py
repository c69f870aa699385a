import os
import socket
import subprocess
import sys

import pytest
from distributed import LocalCluster

from synth_fundus import GENERATOR_VERSION
from synth_fundus.builders.release.shards import check_worker
from synth_fundus.workers import processes

WORKER = """
import asyncio, sys, distributed
exec(sys.argv[2])
async def work():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": "."}
    async with distributed.Worker(sys.argv[1], nthreads=1, name=sys.argv[3], **options) as worker:
        await worker.finished()
asyncio.run(work())
"""


@pytest.fixture
def cluster():
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


@pytest.fixture
def join(cluster, start):
    def join(name, setup=""):
        arguments = (cluster.scheduler_address, setup, name)
        return start("-c", WORKER, *arguments, stderr=subprocess.DEVNULL)

    return join


def build_on(cluster):
    return f"build recipe.toml out --scheduler {cluster.scheduler_address}"


def test_a_worker_killed_midway_changes_nothing(
    run, recipe, cluster, join, start, wait_until, contents, tmp_path
):
    recipe(("train = 7", "train = 90"))
    doomed, _ = join("doomed"), join("steady")
    wait_until(lambda: len(cluster.scheduler.workers) == 2)
    (state,) = (worker for worker in cluster.scheduler.workers.values() if worker.name == "doomed")
    build = start("-m", "synth_fundus", *build_on(cluster).split())
    wait_until(lambda: build.poll() is not None or (any(tmp_path.glob("out/data/*")) and state.processing))
    doomed.kill()
    assert not (tmp_path / "out/manifest.json").exists()
    printed = build.communicate(timeout=200)[1]
    assert build.returncode == 0, printed
    assert not run("build recipe.toml local")
    assert contents(tmp_path / "out") == contents(tmp_path / "local")


def test_a_worker_of_another_generator_is_refused(run, recipe, cluster, join, tmp_path):
    recipe()
    join("old", "from synth_fundus import version; version.GENERATOR_VERSION = 1")
    for _ in ("joining after the build began", "there from the start"):
        assert f"has generator version 1, not {GENERATOR_VERSION}" in run(build_on(cluster))
    assert not any(tmp_path.glob("out/data/*"))


def test_a_worker_without_the_package_is_named(run, recipe, cluster, join, wait_until):
    recipe()
    join("bare", "sys.modules['synth_fundus'] = None")
    wait_until(lambda: cluster.scheduler.workers)
    assert "install the same synth-fundus on every node" in run(build_on(cluster))


def test_a_worker_must_see_the_folder(tmp_path):
    with pytest.raises(processes.WorkerError, match="all nodes share"):
        check_worker(GENERATOR_VERSION, tmp_path / "elsewhere/.unfinished")


def test_a_missing_scheduler_or_extra_is_named(run, recipe, monkeypatch):
    recipe()
    monkeypatch.setattr(processes, "CONNECT_S", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        line = f"build recipe.toml out --scheduler tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "no Dask scheduler answers" in run(line)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "`cluster` extra" in run(line)


def test_a_local_worker_that_dies_is_named():
    with pytest.raises(processes.WorkerError, match="a worker died"), processes.local_processes(1) as pool:
        pool.submit(os._exit, 1).result()
