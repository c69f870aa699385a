import hashlib
import json
import os
import resource
import signal
from importlib import metadata
from unittest.mock import MagicMock, Mock

import cv2
import datasets
import numpy as np
import pytest
from filelock import FileLock

from synth_fundus import generate
from synth_fundus.builders.release import build as building
from synth_fundus.builders.release import documents
from synth_fundus.labels.table import PICTURES
from synth_fundus.workers import processes

BUILD = ("-m", "synth_fundus", "build", "recipe.toml", "out", "--workers", "2")
LONGER = ("train = 7", "train = 120")
READER = """
import hashlib, sys
sys.modules["synth_fundus"] = None  # as if it were not installed
import datasets, numpy
for streaming in (False, True):
    splits = datasets.load_dataset("out", streaming=streaming, cache_dir="cache")
    for split, rows in splits.items():
        digest = hashlib.sha256()
        for row in rows:
            for name, feature in rows.features.items():
                if isinstance(feature, datasets.Image):
                    digest.update(numpy.array(row[name]).tobytes())
        print(split, row["metadata"]["index"], digest.hexdigest())
"""


def pixels_digest(split, indices):
    samples = (generate(7, index, split, size=(64, 80), disease_share=1) for index in indices)
    pixels = b"".join(getattr(sample, name).tobytes() for sample in samples for name in PICTURES)
    return hashlib.sha256(pixels).hexdigest()


def test_datasets_alone_reads_the_samples_of_generate(out, python):
    lines = [f"train 6 {pixels_digest('train', range(7))}", f"test 1 {pixels_digest('test', range(2))}"]
    assert python("-c", READER).stdout.splitlines() == lines * 2


def test_the_manifest_has_digests_of_files_and_pixels(out):
    manifest = json.loads((out / "manifest.json").read_text())
    for path, entry in (manifest["shards"] | manifest["files"]).items():
        assert entry["sha256"] == hashlib.sha256((out / path).read_bytes()).hexdigest()
    shard = manifest["shards"]["data/train-00001-of-00003.parquet"]
    assert shard["pixels_sha256"] == pixels_digest("train", range(3, 6))
    assert manifest["libraries"]["numpy"] == np.__version__


def test_its_own_recipe_rebuilds_it_with_any_workers(run, out, contents, tmp_path):
    assert not run("build out/recipe.toml again --workers 3")
    assert contents(tmp_path / "again") == contents(out)


@pytest.mark.parametrize("labels", [[], ["vessels", "fovea_xy"]])
def test_only_the_labels_asked_for_are_stored(run, recipe, tmp_path, labels):
    recipe(("seed = 7", f"labels = {labels}"), ("train = 7\n", ""))
    assert not run("build recipe.toml out")
    assert not run("verify out --pixels --regenerate 2")
    rows = datasets.load_dataset("out", split="test", cache_dir=tmp_path / "cache")
    assert rows.column_names == ["image", *labels, "metadata"]


def test_damage_is_mended_and_the_rest_is_left(run, out, contents):
    whole, intact = contents(out), out / "data/train-00002-of-00003.parquet"
    written = intact.stat().st_mtime_ns
    (out / "data/train-00000-of-00003.parquet").unlink()
    os.truncate(out / "data/test-00000-of-00001.parquet", 100)
    (out / "README.md").unlink()
    assert not run("build recipe.toml out")
    assert contents(out) == whole
    assert intact.stat().st_mtime_ns == written


def test_nothing_else_is_overwritten(run, out, recipe, contents, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/README.md").write_text("mine")
    (out / "README.md").write_text("edited")
    before = contents(out)
    assert "not a release of ours" in run("build recipe.toml mine")
    assert "README.md was changed" in run("build recipe.toml out")
    recipe(("seed = 7", "seed = 8"))
    assert "seed 7, not 8" in run("build recipe.toml out")
    recipe(("test = 2", ""))
    assert "test 2, not None" in run("build recipe.toml out")
    assert contents(out) == before
    assert list((tmp_path / "mine").iterdir()) == [tmp_path / "mine/README.md"]


def test_a_second_build_is_turned_away(run, out):
    with FileLock(out / ".lock"):
        assert "another build" in run("build recipe.toml out")


@pytest.mark.parametrize(
    ("send", "how", "said"), [(os.kill, signal.SIGKILL, ""), (os.killpg, signal.SIGINT, "interrupted")]
)
def test_an_interrupted_build_resumes(run, recipe, start, wait_until, contents, tmp_path, send, how, said):
    recipe(LONGER)
    process = start(*BUILD)
    wait_until(lambda: process.poll() is not None or any(tmp_path.glob("out/data/*")))
    send(process.pid, how)
    printed = process.communicate(timeout=60)[1]  # ends only when the workers have ended too
    assert said in printed
    assert "Traceback" not in printed
    assert "unfinished build" in run("verify out")
    with pytest.raises(FileNotFoundError, match="unfinished"):
        datasets.load_dataset("out", streaming=True)

    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("out/data/*")}
    recipe(LONGER, ("seed = 7", "seed = 8"))
    assert "seed 7, not 8" in run("build recipe.toml out")
    recipe(LONGER)
    assert not run("build recipe.toml out")
    assert not run("build recipe.toml whole")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert finished == {path: path.stat().st_mtime_ns for path in finished}


def test_a_full_disk_is_named_and_leaves_no_shard(python, run, recipe, built, contents, tmp_path):
    recipe()
    full = python(
        *BUILD, check=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000,) * 2)
    )
    assert full.returncode == 1
    assert full.stderr.strip().endswith("make room, then run the same command to resume")
    assert set(contents(tmp_path / "out")) == {"README.md", ".unfinished/build.json"}
    assert not run("build recipe.toml out")
    assert contents(tmp_path / "out") == contents(built / "out")


@pytest.mark.parametrize("streaming", [False, True])
def test_a_missing_shard_stops_datasets(run, out, tmp_path, streaming):
    (out / "data/train-00001-of-00003.parquet").unlink()
    with pytest.raises(FileNotFoundError, match="train-00001-of-00003"):
        datasets.load_dataset("out", streaming=streaming, cache_dir=tmp_path / "cache")


def test_the_cards_text_is_mended_without_making_a_sample(run, out, recipe, contents, tmp_path, monkeypatch):
    words = 'description = "Mended."\nauthors = ["A lab"]\nlicense = "cc-by-4.0"\nseed'
    recipe(("seed", words), ("tiny", "small"), ("1.0.0", "1.0.1"))
    assert not run("build recipe.toml fresh")
    monkeypatch.setattr(building, "make_shard", None)

    def write(path, content, write_whole=documents.write_whole):
        if path.name == "manifest.json":
            raise KeyboardInterrupt
        write_whole(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(documents, "write_whole", write)
        assert "interrupted" in run("build recipe.toml out")
    assert not run("build recipe.toml out")
    assert contents(out) == contents(tmp_path / "fresh")


def test_libraries_may_come_in_packages_of_other_names(run, recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(metadata.Distribution, "from_name", Mock(side_effect=metadata.PackageNotFoundError))
    recipe(("train = 7\n", ""))
    assert not run("build recipe.toml out")
    libraries = json.loads((tmp_path / "out/manifest.json").read_text())["libraries"]
    assert libraries["opencv-python-headless"] == cv2.__version__


@pytest.mark.parametrize(("platform", "started"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_processes_than_it_allows(monkeypatch, platform, started):
    monkeypatch.setattr(processes, "ProcessPoolExecutor", pool := MagicMock())
    monkeypatch.setattr(processes, "sys", Mock(platform=platform))
    with processes.local_processes(128):
        assert pool.call_args.args == (started,)
