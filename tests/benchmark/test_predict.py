import csv
import json
import re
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
from benchmarks_seg.data.cases import Case, Labels
from benchmarks_seg.inputs import network_input
from benchmarks_seg.model.trained import load_trained
from benchmarks_seg.model.weights import SHIPPED, load_network, shipped
from benchmarks_seg.runs import retrain
from benchmarks_seg.tasks import TASKS
from synth_fundus.files.errors import InputError
from synth_fundus.files.finding import pictures_under

VESSELS_ONLY = "--task", "vessels"
# When the generator changes, retrain the shipped networks and measure their figures again.
TRAINED_ON_GENERATOR = dict.fromkeys(TASKS, 3)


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


def test_a_disc_without_a_cup_has_no_ratio():
    rim = np.pad(np.ones((9, 9), np.uint8), 4)
    assert TASKS["disc-cup"].record(benchmarks_seg.Prediction(rim, rim, disc_cup=rim)) == {
        "cup_disc_ratio": None
    }


def test_a_margin_only_moves_what_is_found(eye):
    tasks = ["disc-cup", "landmarks"]
    plain = benchmarks_seg.predict(eye.image, tasks)
    moved = benchmarks_seg.predict(np.pad(eye.image, ((30, 5), (20, 0), (0, 0)), constant_values=255), tasks)
    assert np.array_equal(moved.disc_cup, np.pad(plain.disc_cup, ((30, 5), (20, 0))))
    assert np.array_equal(moved.probabilities["cup"][30:-5, 20:], plain.probabilities["cup"])
    assert moved.fovea_xy == pytest.approx(np.add(plain.fovea_xy, (20, 30)))


def test_a_close_crop_is_refused_and_a_field_without_its_rim_is_not():
    eye = synth_fundus.generate(split="test", size=600, field_deg=45, centre="disc", disease_share=0)
    for reach in (60, 90):
        with pytest.raises(InputError, match="no whole field"):
            benchmarks_seg.predict(
                eye.image[300 - reach : 300 + reach, 300 - reach : 300 + reach], "disc-cup"
            )
    inner = np.s_[105:495, 105:495]
    assert (
        dice(benchmarks_seg.predict(eye.image[inner], "disc-cup").disc_cup > 0, eye.disc_cup[inner] > 0)
        > 0.85
    )


def test_a_large_photograph_is_worked_on_at_a_smaller_size(eye, monkeypatch):
    plain = benchmarks_seg.predict(eye.image, ["disc-cup", "landmarks"])
    monkeypatch.setattr("benchmarks_seg.model.predicting.MAX_WORKING_PIXELS", 200_000)
    found = benchmarks_seg.predict(eye.image, ["disc-cup", "landmarks"])
    assert dice(found.disc_cup > 0, plain.disc_cup > 0) > 0.96
    assert np.array_equal(found.probabilities["disc"] >= 0.5, found.disc_cup > 0)
    assert found.disc_xy == pytest.approx(plain.disc_xy, abs=1.5)


def test_a_large_photograph_keeps_more_of_its_fine_vessels(monkeypatch):
    eye = synth_fundus.generate(split="test", size=(400, 1200), aperture_fill=1.7, field_deg=60, blur_um=5)
    task, fov = TASKS["vessels"], eye.fov > 0
    truth = task.truth(Case("", None, fov, Labels(eye.vessels > 0)))

    def thin_recall():
        found = benchmarks_seg.predict(eye.image, "vessels").probabilities["vessels"]
        return task.evaluate([(truth, found)]).scores["thin_recall"]

    finer = thin_recall()
    monkeypatch.setattr("benchmarks_seg.tasks.vessels.FINE_FROM", 9)
    assert finer > thin_recall() + 0.02


def test_the_network_is_spared_a_wide_surround(eye):
    network, seen = load_network(shipped("landmarks")), []
    spy = network._replace(forward=lambda images: seen.append(images.shape[1:3]) or network.forward(images))
    image = network_input(eye.image, eye.fov > 0, network.recipe)
    wide = spy.logits(np.pad(image, ((90, 7), (300, 200), (0, 0)), constant_values=128))
    assert max(map(max, seen)) <= network.recipe.field_px + 32
    assert wide[:, 90:-7, 300:-200] == pytest.approx(network.logits(image), abs=1e-4)


def test_every_file_of_a_folder_is_done_or_mentioned(eye, cli, drawn, tmp_path):
    photos, long = tmp_path / "photos", "é" * 125
    for name in ("a.webp", "b.jfif", f"{long}.png", ".hidden.png", "sub/c.jp2"):
        drawn.save(photos / name, strip(eye, 200))
    (photos / "b.jfif").rename(photos / "1.2.840.5")
    for name in ("notes.txt", "phone.heic", "cut.zip"):
        (photos / name).write_text("no picture")
    result = cli("predict", photos, "x" * 300, "--out", tmp_path / "out", "--task", "landmarks")
    assert sorted(path.stem[:9] for path in (tmp_path / "out/fov").iterdir()) == [
        "1.2.840.5",
        "a",
        "c",
        "é" * 9,
    ]
    for mention in (".hidden.png", "notes.txt", "phone.heic", "cut.zip", "name is too long", "3 of 7"):
        assert mention in result.stderr


def test_shipped_networks_segment_real_tuning_eyes(real_data):
    files = pictures_under(real_data)
    for task, key, least in (("vessels", "dice", 0.77), ("artery-vein", "balanced_accuracy", 0.84)):
        task = TASKS[task]
        network = load_network(shipped(task.name))
        cases = [load() for load in task.sets[0].cases(files, "tuning", ["36", "37", "38"]).loaders.values()]
        logits = [network.logits(network_input(case.image, case.fov, network.recipe)) for case in cases]
        pairs = [
            (task.truth(case), task.answer(each, case.fov)) for case, each in zip(cases, logits, strict=True)
        ]
        assert task.evaluate(pairs).scores[key] > least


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
        (np.pad((eye.image[..., 0] * eye.fov)[::6, ::6], 200), "crop it"),
        (eye.image / 127.5 - 1, "never negative"),
        (np.full((200, 200, 3), 90, np.uint8), "no whole field"),
    ]:
        with pytest.raises(InputError, match=reason):
            benchmarks_seg.predict(photograph, "vessels")
    with pytest.raises(InputError, match="disc-cup"):
        benchmarks_seg.predict(eye.image, "disc")


def test_unreadable_files_do_not_stop_the_rest(eye, cli, drawn, tmp_path):
    drawn.save(tmp_path / "good.png", strip(eye, 200))
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:999])
    (tmp_path / "scan.xyz").write_text("no picture")
    photos = [tmp_path / name for name in ("cut.png", "absent.png", "scan.xyz", "good.png")]
    result = cli("predict", *photos, "--out", tmp_path / "out", *VESSELS_ONLY)
    assert result.exit_code == 1
    for expected in (
        "cut.png is cut off",
        "absent.png cannot be opened",
        "scan.xyz is in no known format",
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


def test_predict_needs_nothing_of_the_benchmark_extra(eye, drawn, tmp_path):
    drawn.save(tmp_path / "eye.png", strip(eye, 200))
    absent = ["torch", "albumentations", "onnx", "safetensors", "skimage", "matplotlib", "rich", "pooch"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); import benchmarks_seg.cli as c; c.main()"
    )
    subprocess.run(
        [sys.executable, "-c", script, "predict", tmp_path / "eye.png", "--out", tmp_path], check=True
    )
    assert (tmp_path / "lesions/eye.png").exists()


def test_the_table_has_a_row_a_photograph_and_keeps_names_as_text(eye, cli, drawn, tmp_path):
    out, names = tmp_path / "out", ['=1+1,"é"', "name"]
    for name in names * 2:
        drawn.save(tmp_path / f"{name}.png", eye.image)
        cli("predict", tmp_path / f"{name}.png", "--out", out, "--task", "landmarks")
    first, second = csv.DictReader((out / "predictions.csv").read_text("utf-8-sig").splitlines())
    assert (first["name"], second["name"], second["width"], second["vessel_share"]) == (
        "'" + names[0],
        "name",
        "565",
        "",
    )
    assert float(second["fovea_x"]) == json.loads((out / "landmarks/name.json").read_text())["fovea_xy"][0]
    (out / "predictions.csv").write_text("mine")
    cli("predict", tmp_path / "name.png", "--out", out, "--task", "landmarks")
    assert (out / "predictions.csv").read_text() == "mine"
    assert len((out / "predictions-2.csv").read_bytes().splitlines()) == 2


def test_shipped_weights_are_small_and_saw_only_synthetic_eyes():
    paths = list(SHIPPED.glob("*.onnx"))
    assert sum(path.stat().st_size for path in paths) < 4_200_000
    seen = {each.recipe.task: each.synthetic_data for each, _ in map(load_trained, paths)}
    assert {each["preset"] for each in seen.values()} == {"realistic"}
    assert {task: each["generator_version"] for task, each in seen.items()} == TRAINED_ON_GENERATOR
    for task, generator in TRAINED_ON_GENERATOR.items():
        assert re.search(rf"`{task}.onnx` .* \| {generator} \|\n", (SHIPPED / "README.md").read_text())


def test_retraining_reuses_finished_runs(eye, cli, refusal, drawn, tmp_path, monkeypatch):
    quick = TASKS["landmarks"].profiles["quick"]
    monkeypatch.setitem(
        TASKS["landmarks"].profiles, "quick", replace(quick, recipe=replace(quick.recipe, steps=1))
    )
    monkeypatch.setattr(retrain, "TASKS", {"landmarks": TASKS["landmarks"]})
    monkeypatch.setattr(synthetic, "HELD_OUT_COUNT", 1)
    command = "retrain", "--runs", tmp_path, "--profile", "quick"
    assert "Training synthetic" in cli(*command).stderr
    first = contents(tmp_path)
    monkeypatch.setattr(retrain, "export", lambda *_: None)  # which is slow
    assert "Training" not in cli(*command).stderr
    assert contents(tmp_path) == first

    own = benchmarks_seg.predict(eye.image, "landmarks", tmp_path / "weights")
    assert own.confidence != benchmarks_seg.predict(eye.image, "landmarks").confidence
    assert "holds no network" in refusal("predict", "a.png", "--out", tmp_path, "--weights", tmp_path)
    monkeypatch.setattr(synth_fundus, "GENERATOR_VERSION", 0)
    assert "with synthetic_data.generator_version" in refusal(*command)
