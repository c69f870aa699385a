"""Runs, weights and landmarks that earlier releases wrote. Their weights repeat, to keep the files small."""

import json
import shutil
from pathlib import Path

import pytest

import benchmarks_seg
from benchmarks_seg.formats import LANDMARKS, RESULTS
from benchmarks_seg.report.page import markdown_report
from synth_fundus import generate

STORED = Path(__file__).parents[1] / "stored"


def unpack(release, folder):
    shutil.unpack_archive(STORED / f"benchmark-{release}.tar.xz", folder, filter="data")


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_stored_run_is_reported_and_scored_again_without_training(release, cli, tmp_path, monkeypatch):
    # Those releases took four looks, and a network of one step sees something else in each.
    monkeypatch.setattr("benchmarks_seg.networks.inference.FLIPS", ((), (0,), (1,), (0, 1)))
    unpack(release, tmp_path)
    path, checkpoint = tmp_path / "run/results.json", tmp_path / "run/checkpoints/real-seed0.safetensors"
    stored, weights = RESULTS.read_json(path.read_bytes(), path), checkpoint.read_bytes()
    (before,) = stored["experiments"]["real"]["runs"]
    assert f"{before['scores']['own1']['auc']:.4f}" in markdown_report(stored)

    data = "--train-on", tmp_path / "training", "--test-on", tmp_path / "test"
    assert cli("run", "--out", tmp_path / "run", "--experiments", "real", "--steps", 1, *data).exit_code == 0
    again = json.loads(path.read_bytes())
    (after,) = again["experiments"]["real"]["runs"]
    assert (checkpoint.read_bytes(), again["settings"]) == (weights, stored["settings"])
    # They also gave the network the surround, which shifted the field against its strides.
    assert after["scores"]["own1"]["auc"] == pytest.approx(before["scores"]["own1"]["auc"], abs=0.02)


def test_stored_weights_are_applied_and_landmarks_keep_their_keys(cli, drawn, tmp_path):
    unpack("0.2.0", tmp_path)
    image = generate(size=200).image
    own, shipped = (
        benchmarks_seg.predict(image, "vessels", *folder) for folder in ([tmp_path / "weights"], [])
    )
    assert own.vessels.shape == (200, 200)
    assert (own.vessels != shipped.vessels).any()

    drawn.save(tmp_path / "eye.png", image)
    cli("predict", tmp_path / "eye.png", "--out", tmp_path, "--task", "landmarks", "--task", "disc-cup")
    stored = LANDMARKS.read_json((tmp_path / "landmarks.json").read_bytes(), "landmarks.json")
    today = json.loads((tmp_path / "landmarks/eye.json").read_bytes())
    assert {key: type(today[key]) for key in stored} == {key: type(value) for key, value in stored.items()}
