import json
from dataclasses import replace

import pytest
from PIL import Image

from benchmarks_seg.runs import studies
from benchmarks_seg.tasks import TASKS
from synth_fundus import generate


@pytest.fixture
def study(drawn, cli, tmp_path, monkeypatch):
    profile = TASKS["vessels"].profiles["quick"]
    recipe = replace(profile.recipe, steps=1, field_px=97, patch_px=32, average_flips=False)
    monkeypatch.setitem(TASKS["vessels"].profiles, "quick", replace(profile, recipe=recipe))
    return lambda name: cli(
        "study", name, "--data", drawn.drive(tmp_path / "data"), "--out", tmp_path / "out"
    )


def results(tmp_path, run):
    return json.loads((tmp_path / "out" / run / "results.json").read_text())


def test_few_images(study, tmp_path, monkeypatch):
    monkeypatch.setattr(studies, "REAL_IMAGE_COUNTS", (1, 2))
    monkeypatch.setattr("benchmarks_seg.runs.start.FINE_TUNING_STEPS", 1)
    assert "shipped, then 2 real" in study("few-images").stdout
    assert results(tmp_path, "shipped-2")["settings"]["start"]["synthetic_only"]
    two = results(tmp_path, "real-2")
    assert two["settings"]["training_data"]["images"] == ["21", "22"]
    scores = two["experiments"]["mixed"]["runs"][0]["scores"]["drive"]
    row = f"| 2 real + synthetic | {scores['auc']:.4f} / {scores['dice']:.3f} |"
    assert row in (tmp_path / "out/study.md").read_text()
    assert Image.open(tmp_path / "out/study.png").width > 300


def test_ablation_scores_no_test_image(study, tmp_path, monkeypatch):
    monkeypatch.setattr(studies, "FAMILIES", {"reflex": studies.FAMILIES["reflex"]})
    assert "without reflex" in study("ablation").stdout
    without = results(tmp_path, "no-reflex")
    assert without["settings"]["synthetic_data"]["settings"] == {"central_reflex": 0}
    assert without["sets"]["drive"]["images"] == ["36", "37", "38", "39", "40"]


@pytest.mark.parametrize("family", studies.FAMILIES)
def test_each_family_changes_the_training_data(family):
    def files(**settings):
        return [generate(0, n, size=96, **{"label_style": "traced", **settings}).encode() for n in range(3)]

    assert files(**studies.FAMILIES[family]) != files()
