import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import skimage.data
from PIL import Image

import benchmarks_seg
import synth_fundus
from benchmarks_seg.data import synthetic
from benchmarks_seg.errors import BenchmarkError
from benchmarks_seg.model import retrain
from benchmarks_seg.model.weights import SHIPPED
from benchmarks_seg.settings import TASK_PROFILES
from benchmarks_seg.training.checkpoint import Checkpoint

VESSELS_ONLY = "--task", "vessels"


@pytest.fixture(scope="module")
def eye():
    return synth_fundus.generate(split="test", preset="drive", centre="macula", disease_share=0)


def strip(eye, top):
    """A quarter of the work of a whole photograph."""
    return eye.image[top : top + 128]


def dice(first, second):
    return 2 * np.sum(first & second) / (first.sum() + second.sum())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_command_writes_every_label_of_a_synthetic_eye(eye, cli, drawn, tmp_path):
    drawn.save(tmp_path / "my {eye}.png", eye.image)
    assert cli("predict", tmp_path / "my {eye}.png", "--out", tmp_path).exit_code == 0
    vessels, kinds, disc_cup, probability = (
        np.array(Image.open(tmp_path / folder / "my {eye}.png"))
        for folder in ("vessels", "artery_vein", "disc_cup", "probability/vessels")
    )
    assert dice(vessels == 1, eye.vessels == 1) > 0.7
    assert np.array_equal(kinds > 0, vessels)
    assert np.array_equal(probability > 127, vessels)
    assert np.mean((kinds == eye.artery_vein)[(kinds > 0) & (eye.artery_vein > 0)]) > 0.7
    assert dice(disc_cup > 0, eye.disc_cup > 0) > 0.85
    assert dice(disc_cup == 2, eye.disc_cup == 2) > 0.5
    record = json.loads((tmp_path / "landmarks/my {eye}.json").read_text())
    assert record["disc_xy"] == pytest.approx(eye.disc_xy, abs=12)
    assert record["fovea_xy"] == pytest.approx(eye.fovea_xy, abs=12)
    assert Image.open(tmp_path / "overlay/my {eye}.jpg").size == (565, 584)


def test_disc_and_fovea_of_a_real_eye_are_found():
    found = benchmarks_seg.predict(skimage.data.retina(), ["landmarks", "disc-cup"])
    assert found.disc_xy == pytest.approx((225, 640), abs=50)
    assert found.fovea_xy == pytest.approx((700, 700), abs=50)
    assert found.disc_cup[640, 225] > 0
    assert found.vessels is None


def test_no_landmark_is_reported_where_there_is_no_eye():
    found = benchmarks_seg.predict(np.full((200, 200, 3), 90, np.uint8), "landmarks")
    assert (found.disc_xy, found.fovea_xy) == (None, None)


def test_how_a_photograph_was_saved_does_not_matter(eye, drawn, tmp_path):
    image = strip(eye, 200)
    turned = Image.Exif()
    turned[0x0112] = 6
    drawn.save(tmp_path / "turned.png", np.rot90(image), exif=turned)
    with_alpha = np.dstack([image, np.full(image.shape[:2], 255, np.uint8)])
    drawn.save(tmp_path / "alpha.png", with_alpha)
    plain = benchmarks_seg.predict(image, "vessels").vessels
    for same in (tmp_path / "turned.png", str(tmp_path / "alpha.png"), with_alpha, Image.fromarray(image)):
        assert np.array_equal(benchmarks_seg.predict(same, "vessels").vessels, plain)
    drawn.save(tmp_path / "grey.tif", image[..., 1].astype(np.uint16) * 16)
    assert dice(benchmarks_seg.predict(tmp_path / "grey.tif", "vessels").vessels, plain) > 0.85


def test_what_cannot_be_a_photograph_is_refused(eye):
    for photograph, reason in [
        (eye.image.transpose(2, 0, 1), "H×W×3"),
        (np.full((99, 99), np.nan), "finite"),
        (eye.image[:40], "under 64 px"),
        (np.zeros((99, 99), np.uint8), "no field of view"),
        (np.pad(eye.image[::6, ::6, 0], 200), "crop it"),
    ]:
        with pytest.raises(BenchmarkError, match=reason):
            benchmarks_seg.predict(photograph, "vessels")
    with pytest.raises(BenchmarkError, match="disc-cup"):
        benchmarks_seg.predict(eye.image, "disc")


def test_unreadable_files_do_not_stop_the_rest(eye, cli, drawn, tmp_path):
    drawn.save(tmp_path / "good.png", strip(eye, 200))
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:999])
    (tmp_path / "scan.dcm").write_text("DICM")
    photos = [tmp_path / name for name in ("cut.png", "absent.png", "scan.dcm", "good.png")]
    result = cli("predict", *photos, "--out", tmp_path / "out", *VESSELS_ONLY)
    assert result.exit_code == 1
    for expected in (
        "cut.png is cut off",
        "absent.png cannot be opened",
        "scan.dcm is in no known format",
        "3 of 4",
    ):
        assert expected in result.stderr
    assert [path.name for path in (tmp_path / "out/vessels").iterdir()] == ["good.png"]


def test_no_file_is_replaced_and_a_repeat_adds_none(eye, cli, drawn, tmp_path):
    for folder, top in (("left", 200), ("right", 300), ("vessels", 0)):
        drawn.save(tmp_path / folder / "eye.png", strip(eye, top))
    before = contents(tmp_path)
    command = "predict", tmp_path, "--out", tmp_path, *VESSELS_ONLY
    assert "saved as eye-3" in cli(*command).stderr
    after = contents(tmp_path)
    assert before.items() < after.items()
    records = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("landmarks/*"))]
    assert [record["photograph"] for record in records] == [
        str(tmp_path / side / "eye.png") for side in ("left", "right")
    ]
    cli(*command)
    assert contents(tmp_path) == after


def test_importing_the_package_does_not_import_torch():
    check = "import sys, benchmarks_seg.cli; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_shipped_weights_are_small_and_saw_only_synthetic_eyes():
    paths = list(SHIPPED.glob("*.safetensors"))
    assert sum(path.stat().st_size for path in paths) < 4_000_000
    checkpoints = [Checkpoint.load(path) for path in paths]
    assert {each.recipe.task for each in checkpoints} == set(TASK_PROFILES)
    assert {each.synthetic_data["preset"] for each in checkpoints} == {"realistic"}


def test_retraining_reuses_finished_runs(eye, cli, refusal, drawn, tmp_path, monkeypatch):
    quick = TASK_PROFILES["landmarks"]["quick"]
    monkeypatch.setitem(
        TASK_PROFILES["landmarks"], "quick", replace(quick, recipe=replace(quick.recipe, steps=1))
    )
    monkeypatch.setattr(retrain, "TASK_PROFILES", {"landmarks": TASK_PROFILES["landmarks"]})
    monkeypatch.setattr(synthetic, "HELD_OUT_COUNT", 1)
    command = "retrain", "--runs", tmp_path, "--profile", "quick"
    assert "Training synthetic" in cli(*command).stderr
    first = contents(tmp_path)
    assert "Training" not in cli(*command).stderr
    assert contents(tmp_path) == first

    own = benchmarks_seg.predict(eye.image, "landmarks", tmp_path / "weights")
    assert own.confidence != benchmarks_seg.predict(eye.image, "landmarks").confidence
    assert "vessels.safetensors is missing" in refusal(
        "predict", "a.png", "--out", tmp_path, "--weights", tmp_path / "weights"
    )
    monkeypatch.setattr(synth_fundus, "GENERATOR_VERSION", 0)
    assert "differs in synthetic_data" in refusal(*command)
