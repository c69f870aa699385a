"""Exports and the cache of `load_dataset` are made in processes, and come out the same."""

import os
import resource
import signal
import subprocess
import sys
import time

import datasets
import numpy as np
import pytest
from torch.utils.data import DataLoader

from synth_fundus import generate
from synth_fundus.builders import folder, hugging_face, spreading, tars
from synth_fundus.builders.export import FORMATS
from synth_fundus.generator import Source
from synth_fundus.workers.processes import WorkerError

COUNT = spreading.FEWEST_FOR_PROCESSES + 5
SMALL = {"size": 64, "num_samples": {"train": COUNT}}
UNGUARDED = f"""
import datasets, synth_fundus
from synth_fundus.builders import hugging_face
from synth_fundus.workers import processes
processes.FORKS, hugging_face.usable_cores = {{forks}}, lambda: 2
print("started")
splits = datasets.load_dataset("synth_fundus", size=64, num_samples=dict(train={COUNT}), cache_dir="cache")
rows = splits["train"]
print(len(rows), len(rows.cache_files))
"""


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(hugging_face, "usable_cores", lambda: 3)


@pytest.fixture
def in_workers(monkeypatch):
    """Makes every other process call a function before each sample."""

    def install(function):
        def sample(source, index, parent=os.getpid(), sample=Source.sample):  # noqa: B008
            if os.getpid() != parent:
                function(index)
            return sample(source, index)

        monkeypatch.setattr(Source, "sample", sample)

    return install


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("format", FORMATS)
def test_processes_write_the_bytes_that_one_worker_does(run, tmp_path, monkeypatch, in_workers, format):
    monkeypatch.setattr(tars, "MAX_SHARD_SAMPLES", 15)
    in_workers(lambda index: (tmp_path / f"{index}.made").touch())
    for workers in (1, 3):
        assert not run(f"generate {workers} --size 64 --count {COUNT} --format {format} --workers {workers}")
    assert contents(tmp_path / "1") == contents(tmp_path / "3")
    assert len(list(tmp_path.glob("*.made"))) == COUNT


def test_a_few_samples_start_no_process(run, in_workers):
    in_workers(lambda index: os._exit(1))
    assert not run("generate out --size 64 --count 8 --workers 3")


@pytest.mark.parametrize("format", ["folder", "webdataset"])
def test_a_worker_that_dies_is_named_and_loses_nothing(run, tmp_path, monkeypatch, in_workers, format):
    monkeypatch.setattr(tars, "MAX_SHARD_SAMPLES", 15)
    line = f"--size 64 --count {COUNT} --format {format} --workers"
    in_workers(lambda index: index == 20 and os._exit(1))
    assert "a worker died" in run(f"generate out {line} 2")
    assert not list(tmp_path.rglob("*.tar.unfinished"))
    assert not run(f"generate out {line} 1")
    assert not run(f"generate whole {line} 1")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_worker_s_error_leaves_no_sample_half_written(run, tmp_path, monkeypatch):
    def write(path, content, write_whole=folder.write_whole):
        if path.name == "000009.png" and path.parent.name == "image":
            raise OSError(28, "No space left on device", str(path))
        write_whole(path, content)

    monkeypatch.setattr(folder, "write_whole", write)
    assert "make room" in run("generate out --size 64 --count 500 --workers 3")
    images, masks = (sorted(os.listdir(tmp_path / "out" / name)) for name in ("image", "vessels"))  # noqa: PTH208
    assert images == masks
    assert 9 <= len(images) < 200


@pytest.mark.parametrize("options", [{}, {"max_shard_size": 200_000, "file_format": "parquet"}])
def test_processes_fill_the_cache_in_order(tmp_path, options):
    builder = hugging_face.SynthFundusBuilder(**SMALL, cache_dir=str(tmp_path), writer_batch_size=4)
    builder.download_and_prepare(**options)
    files = sorted(map(str, tmp_path.rglob(f"*-of-*.{options.get('file_format', 'arrow')}")))
    rows = (
        datasets.Dataset.from_parquet(files, cache_dir=tmp_path) if options else builder.as_dataset("train")
    )
    assert len(files) == len(builder.info.splits["train"].shard_lengths)
    assert len(files) > 3 if options else len(files) == 3
    assert [each["index"] for each in rows["metadata"]] == list(range(COUNT))
    assert np.array_equal(rows[40]["image"], generate(0, 40, size=64).image)
    if not options:
        assert builder.as_dataset("train[30:]")[0]["metadata"]["index"] == 30


def test_a_dead_worker_leaves_no_cache(tmp_path, in_workers):
    in_workers(lambda index: os._exit(1))
    with pytest.raises(WorkerError, match=r"a worker died.*num_proc"):
        datasets.load_dataset("synth_fundus", **SMALL, cache_dir=str(tmp_path))
    assert not list(tmp_path.rglob("*.arrow"))


@pytest.mark.parametrize("forks", [True, False])
def test_a_script_needs_no_guard(python, tmp_path, forks):
    (tmp_path / "script.py").write_text(UNGUARDED.format(forks=forks))
    assert python("script.py").stdout.split() == ["started", str(COUNT), "2"]


def test_a_disk_that_fills_in_a_worker_is_named(python, tmp_path):
    limit = (200_000,) * 2
    full = python(
        "-c",
        UNGUARDED.format(forks=True),
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert full.stderr.splitlines()[-1].startswith("OSError: cannot write to cache (")
    assert not list(tmp_path.rglob("*.arrow"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_the_workers_of_the_cache_end_with_their_parent(tmp_path, how):
    with subprocess.Popen(
        [sys.executable, "-c", UNGUARDED.format(forks=True).replace(f"train={COUNT}", "train=100_000")],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(tmp_path.rglob("*.arrow")):
            time.sleep(0.05)
        process.send_signal(how)
        process.communicate(timeout=30)  # the workers hold the pipe too
    assert process.returncode == -how


def test_a_worker_of_a_loader_fills_the_cache_without_processes(tmp_path):
    def load(_):
        return len(datasets.load_dataset("synth_fundus", **SMALL, split="train", cache_dir=str(tmp_path)))

    assert list(DataLoader([0], num_workers=1, collate_fn=load, multiprocessing_context="fork")) == [COUNT]
