import json
import shutil
from dataclasses import asdict
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks_seg.formats import RESULTS
from benchmarks_seg.tasks import TASKS
from synth_fundus import GENERATOR_VERSION, Config
from synth_fundus.cards.scores import card_rows, read_rows

SPEC = spec_from_file_location("write_scores", Path(__file__).parents[1] / "docs/write_scores.py")
SPEC.loader.exec_module(script := module_from_spec(SPEC))
FILES = ("SCORES_FILE", "README", "RESULTS_PAGE", "REALISM_PAGE")
PROFILE = TASKS["vessels"].profiles["standard"]
SYNTHETIC = {"preset": "realistic", "generator_version": GENERATOR_VERSION}


def test_the_pages_show_the_stored_scores():
    blocks, names = script.score_blocks(read_rows()), set()
    for page in (script.README, script.RESULTS_PAGE):
        assert page.read_text("utf-8") == script.filled(page, blocks), "run `make scores`"
        names |= {name for name, _ in script.BLOCK.findall(page.read_text("utf-8"))}
    assert names >= blocks.keys()


@pytest.fixture
def renew(tmp_path, monkeypatch):
    """Runs the script on copies of the pages."""
    for name in FILES:
        monkeypatch.setattr(script, name, Path(shutil.copy(getattr(script, name), tmp_path)))
    return lambda *folders: CliRunner().invoke(script.main, list(map(str, folders)), catch_exceptions=False)


def contents():
    return [getattr(script, name).read_text("utf-8") for name in FILES]


def finished_run(folder, titles=None, **changes):
    """Of the experiment `synthetic`, with two seeds."""
    titles = titles or {"drive": "DRIVE", "chase": "CHASE_DB1"}
    runs = [{"scores": {key: {"auc": 0.9, "dice": dice} for key in titles}} for dice in (0.6, 0.7)]
    settings = {
        "recipe": asdict(PROFILE.recipe),
        "experiments": [asdict(PROFILE.experiments[1])],
        "seeds": [0, 1],
        "training_data": None,
        "synthetic_data": SYNTHETIC,
    }
    results = {
        "settings": settings | changes,
        "environment": {"device": "cpu", "precision": "float32", "versions": {"torch": "2"}},
        "sets": {key: {"title": title, "images": list(range(20))} for key, title in titles.items()},
        "observers": {},
        "experiments": {"synthetic": {"runs": runs}},
    }
    folder.mkdir(parents=True)
    (folder / "results.json").write_text(json.dumps(RESULTS.stamped(results)))
    return folder


def test_a_run_renews_its_rows_everywhere_and_no_others(renew, tmp_path):
    before = read_rows(script.SCORES_FILE)
    assert not renew(finished_run(tmp_path / "run")).exit_code
    after = read_rows(script.SCORES_FILE)
    assert "| DRIVE, 20 images | AUC / Dice | 0.900 / 0.650 |" in script.README.read_text("utf-8")
    assert "| 0.9000 ±0.0000 | 0.6500 ±0.0707 |" in script.RESULTS_PAGE.read_text("utf-8")
    assert card_rows(after, GENERATOR_VERSION)[0].scores == {"auc": 0.9, "dice": 0.65}
    changed = {
        (row.set, row.name, row.generator) for row in before + after if row not in before or row not in after
    }
    assert changed == {(title, "synthetic", GENERATOR_VERSION) for title in ("DRIVE", "CHASE_DB1")}


def test_a_tracers_run_counts_for_that_tracers_set_alone(renew, tmp_path):
    tracer = {name: getattr(Config.from_preset("chase"), name)[0] for name in script.TRACER_SETTINGS}
    synthetic, before = SYNTHETIC | {"settings": tracer}, read_rows(script.SCORES_FILE)
    renew(finished_run(tmp_path / "run", start={"synthetic_only": True}, synthetic_data=synthetic))
    new = [(row.set, row.name) for row in read_rows(script.SCORES_FILE) if row not in before]
    assert new == [("CHASE_DB1", script.WITH_TRACER)]


@pytest.mark.parametrize(
    "changes",
    [
        {"titles": {"drive": "DRIVE (5 tuning images)"}},
        {"recipe": asdict(PROFILE.recipe) | {"steps": 400}},
        {"synthetic_data": SYNTHETIC | {"preset": "drive"}},
        {"training_data": {"images": ["21"]}},
    ],
)
def test_another_kind_of_run_is_refused_and_nothing_is_written(renew, tmp_path, changes):
    before = contents()
    refused = renew(finished_run(tmp_path / "good"), finished_run(tmp_path / "other", **changes))
    assert refused.exit_code and "other matches no row" in refused.output
    assert contents() == before


@pytest.mark.parametrize(
    ("run", "name"), [("whole", "ablation vessels"), ("synthetic", "few-images vessels")]
)
def test_a_study_renews_its_table(renew, tmp_path, run, name):
    study = finished_run(tmp_path / "study" / run).parent
    (study / "study.md").write_text("## A question: Dice\n\n| its table |\n")
    renew(study)
    block = dict(script.BLOCK.findall(script.RESULTS_PAGE.read_text("utf-8")))[name]
    caption = f"Dice, with generator {GENERATOR_VERSION}, 2,500 steps and the mean of 2 seeds:"
    assert block.strip() == f"{caption}\n\n| its table |"
