"""`predict` refuses what is no retina, and gives no place or ratio for what it cannot see."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data

import benchmarks_seg
from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.inputs import resize
from benchmarks_seg.model.screening import is_retina
from benchmarks_seg.model.visibility import without_unseen_disc
from benchmarks_seg.model.weights import load_network
from benchmarks_seg.runs.screening import train_screening
from benchmarks_seg.tasks import TASKS
from synth_fundus import draw_camera, draw_eye, generate, photograph
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import derive_fov
from synth_fundus.files.photographs import read_photograph, reduced

SIDE = 300
ROUND = cv2.circle(np.zeros((SIDE, SIDE), np.uint8), (150, 150), 145, 1, -1)
SAMPLES = ("astronaut", "chelsea", "coffee", "moon", "immunohistochemistry", "page", "grass", "camera")
OTHERS = {name: getattr(skimage.data, name) for name in SAMPLES} | {
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8),
    "orange": lambda: np.full((SIDE, SIDE, 3), (180, 90, 40), np.uint8),
}


def passes(image):
    return is_retina(image, derive_fov(image))


@pytest.mark.parametrize("name", OTHERS)
def test_other_pictures_are_refused_even_behind_a_round_mask(name):
    picture = read_photograph(OTHERS[name]()).image
    masked = resize(picture, ROUND.shape).clip(40) * ROUND[..., None]
    for task in TASKS:
        with pytest.raises(InputError, match="no fundus photograph"):
            benchmarks_seg.predict(masked, task)
    with pytest.raises(InputError, match=r"no fundus photograph|no whole field"):
        benchmarks_seg.predict(picture)


def test_the_command_names_what_it_refuses_and_writes_nothing_for_it(cli, drawn, tmp_path):
    drawn.save(tmp_path / "astronaut.png", skimage.data.astronaut())
    result = cli("predict", tmp_path / "astronaut.png", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "astronaut.png is no fundus photograph" in result.stderr
    assert not list(tmp_path.glob("out/**/*"))


def test_a_real_retina_passes_however_poorly_it_was_photographed():
    image = reduced(skimage.data.retina(), 500)
    poor = {
        "dark": image // 4,
        "hazy": (0.3 * image + 110 * derive_fov(image)[..., None]).astype(np.uint8),
        "blurred": cv2.GaussianBlur(image, (0, 0), 2.5),
        "blue": image[..., ::-1].copy(),
        "green channel": image[..., [1, 1, 1]].copy(),
        "small": reduced(image, 128),
        "compressed": cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 20])[1], 1),
    }
    assert [name for name, each in poor.items() if not passes(each)] == []


@pytest.mark.parametrize("preset", ["realistic", "drive", "stare", "chase", "hrf", "paper"])
def test_samples_of_every_preset_pass(preset):
    assert sum(passes(generate(0, index, "test", preset, size=SIDE).image) for index in range(8)) >= 7


def test_tuning_photographs_pass(real_data):
    paths = [*real_data.glob("DRIVE/training/images/*"), *real_data.glob("ORVS/images/*")]
    assert paths
    assert [path.name for path in paths if not passes(reduced(read_photograph(path).image, 600))] == []


@pytest.mark.parametrize(("unseen", "seen", "shift_mm"), [("disc", "fovea", -4), ("fovea", "disc", 7)])
def test_what_is_out_of_view_is_null(unseen, seen, shift_mm):
    settings, right = {"size": SIDE, "field_deg": 40, "centre": "macula", "disease_share": 0}, 0
    for index in range(6):
        camera = draw_camera(0, index, **settings)
        camera = camera.replace(gaze=camera.gaze._replace(towards_disc=0, x=0, y=0, shift_x=shift_mm))
        found = benchmarks_seg.predict(
            photograph(draw_eye(0, index, **settings), camera).image, ["disc-cup", "landmarks"]
        )
        right += (
            getattr(found, f"{unseen}_xy") is None
            and getattr(found, f"{seen}_xy") is not None
            and found.disc_cup.any() == (seen == "disc")
        )
    assert right >= 4


def test_a_disc_that_is_painted_over_gets_no_ratio(cli, drawn, tmp_path):
    image = reduced(skimage.data.retina(), 470)
    hidden = (
        cv2.circle(image.copy(), (75, 213), 60, image[213, 150].tolist(), -1) * derive_fov(image)[..., None]
    )
    for name, each in (("clear", image), ("hidden", hidden)):
        drawn.save(tmp_path / f"photos/{name}.png", each)
    assert cli("predict", tmp_path / "photos", "--out", tmp_path, "--task", "disc-cup").exit_code == 0
    clear, hidden = (json.loads(path.read_text()) for path in sorted(tmp_path.glob("landmarks/*")))
    assert clear["cup_disc_ratio"] > 0
    assert hidden["cup_disc_ratio"] is None


@pytest.mark.parametrize(
    ("x", "landmark", "is_kept"),
    [
        (100, (100, 150), True),
        (24, (24, 150), True),
        (8, (12, 150), False),
        (100, (200, 150), False),
        (100, None, False),
    ],
)
def test_an_outline_needs_its_landmark_and_most_of_its_disc(x, landmark, is_kept):
    disc = cv2.circle(np.zeros_like(ROUND), (x, 150), 20, 1, -1) * ROUND
    found = benchmarks_seg.Prediction(ROUND, ROUND, disc_cup=disc, disc_xy=landmark)
    assert np.array_equal(without_unseen_disc(found).disc_cup, disc * is_kept)


def test_only_synthetic_landmarks_are_covered_in_training(monkeypatch):
    monkeypatch.setattr("benchmarks_seg.tasks.landmarks.HIDDEN_SHARE", 1)
    task = TASKS["landmarks"]
    case = SyntheticCases(task.label_of, settings={"size": 200, "field_deg": 50}).case(0)
    hidden, plain = (
        task.lesson(each, task.profiles["standard"].recipe)
        for each in (case, replace(case, is_synthetic=False))
    )
    assert not hidden.targets.values.any()
    for spot in np.moveaxis(plain.targets.values, 2, 0):
        assert np.mean(hidden.image[spot > 127] != plain.image[spot > 127]) > 0.5


def test_the_screening_network_can_be_trained_again(tmp_path):
    train_screening(tmp_path / "new.onnx", steps=4)
    logits = load_network(tmp_path / "new.onnx").forward(np.full((2, 160, 160, 3), 128, np.uint8))
    assert logits.shape == (2, 1, 1, 1)
    assert np.isfinite(logits).all()


@pytest.mark.parametrize(
    ("disc", "fovea", "is_given"),
    [
        (0.9, (150, 150, 0.4), True),
        (0, (150, 150, 0.4), False),
        (0, (150, 150, 0.9), True),
        (0.9, (8, 150, 0.9), False),
    ],
)
def test_a_fovea_at_the_edge_or_a_doubtful_one_without_a_disc_is_null(disc, fovea, is_given):
    answer, found = np.array([(230, 150, disc), fovea]), benchmarks_seg.Prediction(ROUND, ROUND)
    assert bool(TASKS["landmarks"].findings(answer, found)["fovea_xy"]) == is_given
