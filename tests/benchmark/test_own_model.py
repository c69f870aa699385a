"""From a few labelled photographs to a model: fine-tuning, applying it and exporting it."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import benchmarks_seg
from benchmarks_seg.networks.checkpoint import Checkpoint
from benchmarks_seg.runs import start
from synth_fundus import generate

GUIDE = Path(__file__).parents[2] / "docs/own-model.md"


def test_the_guide(run, cli, refusal, tmp_path, monkeypatch):
    monkeypatch.setattr(start, "FINE_TUNING_STEPS", 2)
    for folder, seed in (("clinic/train", 1), ("clinic/test", 2), ("other", 3)):
        assert not run(f"generate {folder} --count 1 --size 200 --seed {seed} --split test --field-deg 45")
    (tmp_path / "new_photos").symlink_to(tmp_path / "clinic/test/images")
    (tmp_path / "clinic/test/image").rename(tmp_path / "clinic/test/images")
    commands = re.findall(r"^python -m benchmarks_seg (.*)", GUIDE.read_text(), re.MULTILINE)
    results = [cli(*shlex.split(command, comments=True)) for command in commands]
    assert [result.exit_code for result in results] == [0] * 6
    assert "not found" not in results[0].output
    assert "before fine-tuning" in results[0].stdout and "synthetic, then mixed" in results[0].stdout

    stored = json.loads((tmp_path / "my_vessels/results.json").read_text())
    before, after = stored["before"]["own1"], stored["experiments"]["mixed"]["runs"][0]["scores"]["own1"]
    assert 0.9 < before["auc"] != after["auc"] > 0.9
    assert json.loads(results[3].stdout)["dice"] == pytest.approx(after["dice"], abs=0.02)

    image, tasks = generate(size=200).image, ["vessels", "landmarks"]
    shipped, own, exported = (
        benchmarks_seg.predict(image, tasks, weights) for weights in ([], "my_vessels", ["my_vessels.onnx"])
    )
    assert own.confidence == shipped.confidence
    assert np.abs(own.probabilities["vessels"] - exported.probabilities["vessels"]).max() < 1e-3
    assert np.abs(own.probabilities["vessels"] - shipped.probabilities["vessels"]).max() > 0.01

    assert "is not taken" in refusal("export", "my_vessels", "my_vessels.onnx")
    assert "no network for the task lesions" in refusal(
        "run", "--task", "lesions", "--init", "my_vessels.onnx"
    )
    assert "with start.network" in refusal(*shlex.split(commands[0].replace("shipped", "my_vessels.onnx")))
    swapped = "--train-on", "clinic/test", "--test-on", "clinic/train", "--out", "swapped"
    for network in ("my_vessels", "my_vessels.onnx"):
        assert "--init was trained on" in refusal("run", "--init", network, *swapped)
    assert not cli(
        "run", "--init", "my_vessels.onnx", *swapped[:2], "--test-on", "other", "--out", "again"
    ).exit_code
    assert len(Checkpoint.load(tmp_path / "again/checkpoints/mixed-seed0.safetensors").real_sha256) == 2
    unused = "--weights", "my_vessels", "--task", "lesions"
    assert "add --task vessels" in refusal("predict", "new_photos", "--out", "x", *unused)
    (tmp_path / "cut.onnx").write_bytes((tmp_path / "my_vessels.onnx").read_bytes()[:999])
    assert "export it again" in cli("predict", "new_photos", "--out", "x", "--weights", "cut.onnx").stderr
    both = "--weights", "my_vessels", "--weights", "my_vessels.onnx"
    assert "both for vessels" in cli("predict", "new_photos", "--out", "x", *both).stderr
