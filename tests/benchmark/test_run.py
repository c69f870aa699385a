import json
import re
import shutil
from dataclasses import asdict, replace

import pytest

from benchmarks_seg.data import synthetic
from benchmarks_seg.runs import storage
from benchmarks_seg.runs.plan import Options, make_plan
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks import vessels as sets
from synth_fundus.files.errors import InputError


@pytest.fixture
def run_command(tmp_path, monkeypatch):
    profile = TASKS["vessels"].profiles["standard"]
    recipe = replace(profile.recipe, steps=1, field_px=97, average_flips=False)
    monkeypatch.setitem(TASKS["vessels"].profiles, "standard", replace(profile, recipe=recipe))
    return "run", "--out", tmp_path / "out"


def read_results(tmp_path):
    return json.loads((tmp_path / "out/results.json").read_text())


def test_run_trains_three_experiments_and_reports_them(drawn, cli, run_command, tmp_path):
    data = drawn.stare(drawn.drive(tmp_path / "data"))
    own = drawn.own(tmp_path / "<b>my|[red]eyes*", ["<i>a", "b"])
    result = cli(*run_command, "--data", data, "--test-on", own)
    results = read_results(tmp_path)
    assert list(results["experiments"]) == ["real", "synthetic", "mixed"]
    assert list(results["sets"]) == ["drive", "stare", "own1"]
    assert results["settings"]["training_data"]["images"] == list(sets.DRIVE.tuning)
    assert results["sets"]["drive"]["images"] == list(sets.DRIVE.test)
    assert [row["set"] for row in results["differences"]] == ["drive"] * 3 + ["stare"] * 3
    assert 0 < results["observers"]["drive"]["dice"] < 1

    markdown, page = ((tmp_path / "out" / name).read_text() for name in ("results.md", "report.html"))
    auc = results["experiments"]["mixed"]["runs"][0]["scores"]["stare"]["auc"]
    for report in (result.stdout, markdown, page):
        for expected in (f"{auc:.4f}", "second observer", "paper: mixed", "CHASE_DB1", "whole frame"):
            assert expected in report
    assert "<b>my|[red]eyes*" in result.stdout
    assert r"\<b\>my\|\[red\]eyes\*" in markdown
    assert "<b>" not in page
    assert "<i>" not in page
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}


def test_run_without_real_data_says_what_is_left_out(cli, run_command, tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic, "HELD_OUT_COUNT", 2)
    output = cli(*run_command).stdout
    results = read_results(tmp_path)
    assert (list(results["experiments"]), list(results["sets"])) == (["synthetic"], ["synthetic"])
    for expected in ("real, mixed", "drive.grand-challenge.org", "download stare", "No real photographs"):
        assert expected in output
    assert "CC0" in (tmp_path / "out/report.html").read_text()


def test_run_may_gain_seeds_but_not_change(drawn, cli, refusal, run_command, tmp_path):
    training, test = drawn.own(tmp_path / "training", ["a"]), drawn.own(tmp_path / "test", ["b"])
    command = *run_command, "--experiments", "real", "--train-on", training, "--test-on", test
    cli(*command)
    (first,) = read_results(tmp_path)["experiments"]["real"]["runs"]
    assert " ±." in cli(*command, "--seeds", 2).stdout
    results = read_results(tmp_path)
    again, second = results["experiments"]["real"]["runs"]
    assert again == first
    assert second["scores"] != first["scores"]

    assert "with seeds" in refusal(*command)
    assert "with recipe.steps" in refusal(*command, "--seeds", 2, "--steps", 2)
    drawn.own(training, ["c"])
    assert "with training_data" in refusal(*command, "--seeds", 2)
    assert read_results(tmp_path) == results


def test_real_images_takes_the_first_of_the_training_set(drawn, tmp_path):
    options = Options(tmp_path / "out", drawn.drive(tmp_path), real_images=2)
    assert list(make_plan(options).training.loaders) == ["21", "22"]
    with pytest.raises(InputError, match="from 1 to 15"):
        make_plan(replace(options, real_images=16, tuning=True))


def test_config_reaches_the_generator_and_the_record(cli, refusal, run_command, tmp_path, monkeypatch):
    monkeypatch.setattr(synthetic, "HELD_OUT_COUNT", 1)
    config = tmp_path / "camera.toml"
    config.write_text("size = 96\nhaze = [0.1, 0.2]\n", "utf-8-sig")
    cli(*run_command, "--config", config)
    results = read_results(tmp_path)
    assert results["settings"]["synthetic_data"]["settings"] == {"size": 96, "haze": [0.1, 0.2]}
    assert results["experiments"]["synthetic"]["runs"][0]["scores"]["synthetic"]["pixels"] < 96**2
    assert "with synthetic_data" in refusal(*run_command)
    config.write_text("hase = 0.1")
    assert "did you mean 'haze'" in refusal(*run_command, "--config", config)


def test_bad_input_is_refused_before_anything_is_written(drawn, refusal, run_command, tmp_path):
    own = drawn.own(tmp_path / "own", ["a"])
    assert "holds no labelled photographs" in refusal(*run_command, "--data", own)
    assert "also the training photograph" in refusal(*run_command, "--train-on", own, "--test-on", own)
    assert "needs real photographs" in refusal(*run_command, "--experiments", "mixed")
    assert "choose from real, synthetic, mixed" in refusal(*run_command, "--experiments", "fake")
    assert "realistic" in refusal(*run_command, "--preset", "no-such-preset")
    data = drawn.stare(drawn.drive(tmp_path / "data"))
    (data / "stare-images/im0324.ppm.gz").write_bytes(b"\x1f\x8b")
    assert "im0324.ppm.gz is cut off" in refusal(*run_command, "--data", data)
    assert not (tmp_path / "out").exists()
    assert "not a run of ours" in refusal("run", "--out", own)


def test_a_synthetic_training_photograph_cannot_be_scored(cli, refusal, run_command, run, tmp_path):
    (tmp_path / "small.toml").write_text("size = 96")
    command = *run_command, "--config", tmp_path / "small.toml", "--experiments", "synthetic", "--seeds", 2
    assert not run("generate seen --count 3 --size 96 --seed 1")
    for first in (tmp_path / "seen").glob("*/000000.png"):
        first.unlink()
    line = refusal(*command, "--test-on", tmp_path / "seen")
    assert "000001 of seen (2 own images) is also the training photograph 1 of the generator's seed 1" in line
    assert not run("generate unseen --count 1 --size 96 --split test")
    assert cli(*command, "--test-on", tmp_path / "unseen").exit_code == 0


def test_two_runs_cannot_share_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_WAIT_S", 0)
    record = {"format_version": 1, "recipe": asdict(TASKS["vessels"].profiles["quick"].recipe)}
    with storage.claim_folder(tmp_path, record), pytest.raises(FileExistsError, match="another run"):
        storage.claim_folder(tmp_path, record).__enter__()


def test_drive_without_test_labels_is_trained_on_but_not_scored(drawn, tmp_path):
    shutil.rmtree(drawn.stare(drawn.drive(tmp_path)) / "test/1st_manual")
    plan = make_plan(Options(tmp_path / "out", tmp_path))
    assert [cases.title for cases in plan.scored] == ["STARE"]
    assert len(plan.experiments) == 3
    assert "DRIVE's test images have no labels" in plan.notes[0]


def test_tuning_images_are_never_called_a_test_set(drawn, tmp_path):
    drawn.files(tmp_path, sets.HRF.tuning, "images/{}.jpg", "manual1/{}.tif", "mask/{}_mask.tif")
    plan = make_plan(Options(tmp_path / "out", tmp_path))
    assert [(cases.title, cases.standard) for cases in plan.scored] == [("HRF (15 tuning images)", False)]
    assert any("no test result" in note for note in plan.notes)


def test_tuning_run_scores_neither_test_nor_training_images(drawn, tmp_path):
    drawn.files(drawn.stare(drawn.drive(tmp_path)), sets.CHASE.names("all"), "{}.jpg", "{}_1stHO.png")
    plan = make_plan(Options(tmp_path / "out", tmp_path, tuning=True))
    assert [cases.key for cases in plan.scored] == ["drive", "chase"]
    for cases in plan.scored:
        assert set(cases.loaders) <= set(getattr(sets, cases.key.upper()).tuning) - set(plan.training.loaders)


def test_paper_profile_has_the_papers_four_experiments(drawn, tmp_path):
    plan = make_plan(Options(tmp_path / "out", drawn.drive(tmp_path), profile="paper"))
    assert [(each.network, each.real_patches) for each in plan.experiments] == [
        ("paper-small", 32),
        ("paper-large", 32),
        ("paper-large", 0),
        ("paper-large", 16),
    ]
