import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
import webdataset
from PIL import Image
from skimage.io import imread

from synth_fundus import generate
from synth_fundus.builders import tars
from synth_fundus.labels.table import CLASSES


def test_nnunet_gets_class_indices_in_a_folder_that_it_finds(run, tmp_path):
    assert not run("generate raw --format nnunet --label artery_vein --count 2 --size 64")
    folder, sample = tmp_path / "raw/Dataset501_SynthFundus", generate(0, 1, size=64)
    # nnU-Net reads with scikit-image, which would turn a palette into colours.
    assert np.array_equal(imread(folder / "labelsTr/fundus_000001.png"), sample.artery_vein)
    assert np.array_equal(imread(folder / "imagesTr/fundus_000001_0000.png"), sample.image)
    described = json.loads((folder / "dataset.json").read_text())
    assert described["labels"] == {"background": 0, "artery": 1, "vein": 2, "crossing": 3}
    assert described["numTraining"] == 2


def test_nnunets_description_counts_all_cases_and_keeps_edits(run, tmp_path):
    line, path = (
        "generate Dataset007_Eyes --format nnunet --size 64",
        tmp_path / "Dataset007_Eyes/dataset.json",
    )
    run(f"{line} --count 1")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"description": "mine"}))
    assert not run(f"{line} --count 3")
    assert not run(f"{line} --count 2")
    assert json.loads(path.read_text()).items() >= {"numTraining": 3, "description": "mine"}.items()


def test_mmseg_finds_pairs_through_the_description(run, tmp_path):
    assert not run("generate out --format mmseg --count 2 --size 64")
    described, sample = json.loads((tmp_path / "out/dataset.json").read_text()), generate(0, 1, size=64)
    for key, expected in (("img_path", sample.image), ("seg_map_path", sample.vessels)):
        assert np.array_equal(
            Image.open(tmp_path / "out" / described["data_prefix"][key] / "000001.png"), expected
        )
    assert described["metainfo"]["classes"] == ["background", "vessel"]


def test_webdataset_reads_every_field(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tars, "MAX_SHARD_SAMPLES", 2)
    assert not run("generate out --format webdataset --count 3 --size 64 --split test")
    rows = list(webdataset.WebDataset("out/test-{000000..000001}.tar", shardshuffle=False).decode("pil"))
    assert [row["__key__"] for row in rows] == ["test-000000", "test-000001", "test-000002"]
    sample = generate(0, 2, "test", size=64)
    assert np.array_equal(rows[2]["image.png"], sample.image)
    for label in CLASSES:
        assert np.array_equal(rows[2][f"{label}.png"].convert("L"), getattr(sample, label))
    assert np.array_equal(rows[2]["graph.npz"]["parent"], sample.graph["parent"])
    assert rows[2]["json"] == sample.record()


def test_tars_are_mended_and_extended_but_never_shortened(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tars, "MAX_SHARD_SAMPLES", 3)
    line = "--format webdataset --size 64 --count"
    run(f"generate whole {line} 8 --workers 1")
    run(f"generate out {line} 4 --workers 3")
    os.truncate(tmp_path / "out/train-000000.tar", 3000)
    assert not run(f"generate out {line} 8")
    assert not run(f"generate out {line} 7")
    out, whole = (
        [path.read_bytes() for path in sorted(tmp_path.glob(f"{n}/*.tar"))] for n in ("out", "whole")
    )
    assert len(out) == 3
    assert out == whole


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--format folder", "format 'mmseg', not 'folder'"),
        ("--format mmseg --label fov", "label 'vessels', not 'fov'"),
        ("--format mmseg --label veins", "label must be one of"),
        ("--format webdataset --label fov", "leave --label out"),
    ],
)
def test_formats_and_labels_are_not_mixed(run, options, named):
    run("generate out --format mmseg --count 1 --size 64")
    assert named in run(f"generate out --count 1 --size 64 {options}")


def test_an_export_that_names_no_format_resumes_as_a_folder(run, tmp_path):
    run("generate out --count 1 --size 64")
    path = tmp_path / "out/export.json"
    path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "format"}))
    assert "format 'folder', not 'mmseg'" in run("generate out --count 2 --size 64 --format mmseg")
    assert not run("generate out --count 2 --size 64")
    assert (tmp_path / "out/image/000001.png").exists()


def test_the_manuals_example_reads_classes(tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs/formats.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names := {})
    assert np.array_equal(names["vessels"], generate(0, 1, size=64).vessels)
