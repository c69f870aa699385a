"""Labels and predictions as people save them are read rightly, or refused with their values."""

import json
import unicodedata

import matplotlib
import numpy as np
import pytest
from PIL import Image

from benchmarks_seg.runs.score import score_folder
from benchmarks_seg.tasks.vessels import VESSELS
from synth_fundus import generate
from synth_fundus.files.errors import InputError


def load(folder):
    return {name: load() for name, load in VESSELS.own_cases(folder).loaders.items()}


def scores(drawn, tmp_path, prediction, name="a.png"):
    drawn.save(tmp_path / "found" / name, prediction)
    return score_folder(VESSELS, tmp_path / "found", VESSELS.own_cases(drawn.own(tmp_path / "own", ["a"])))


@pytest.mark.parametrize(
    "templates",
    [
        ("Original/{}_A.png", "Ground truth/{}_A.png"),
        ("img_dir/train/{}.png", "ann_dir/train/{}.png"),
        ("imagesTr/eye_{}_0000.png", "labelsTr/eye_{}.png"),
        ("images/{}_training.tif", "1st_manual/{}_manual1.gif", "mask/{}_training_mask.gif"),
        ("images/img_{}.png", "masks/mask_{}.png"),
        ("images/image{}.png", "labels/label{}.png", "masks/{}.png"),
        ("img_{}.png", "mask_{}.png"),
        ("Image_{}L.png", "Image_{}L_1stHO.png"),
        ("{}.png", "masks/{}.png"),
        ("images/Müller {}.png", unicodedata.normalize("NFD", "labels/Müller {}.png")),
        (unicodedata.normalize("NFD", "images/Müller {}.png"), "labels/Müller {}_gt.png"),
        ("{}/images/eye.png", "{}/labels/eye.png"),
    ],
)
def test_usual_layouts_pair_each_label_with_its_photograph(drawn, tmp_path, templates):
    names = ["1", "11", "2"]
    cases = load(drawn.files(tmp_path, names, *templates))
    assert sorted((case.image.tobytes(), case.labels.values.tobytes()) for case in cases.values()) == sorted(
        (drawn.eye(name)[0].tobytes(), (drawn.eye(name)[1] > 0).tobytes()) for name in names
    )


@pytest.mark.parametrize("format", ["folder", "nnunet", "mmseg"])
def test_our_exports_are_labelled_folders(run, tmp_path, format):
    assert not run(f"generate out --count 2 --size 96 --format {format}")
    for index, case in enumerate(load(tmp_path / "out").values()):
        assert np.array_equal(case.labels.values, generate(0, index, size=96).vessels)
    if format != "folder":
        assert not run(f"generate other --count 1 --size 96 --format {format} --label disc_cup")
        with pytest.raises(InputError, match="--label vessels"):
            load(tmp_path / "other")


def test_a_label_without_a_photograph_is_mentioned(drawn, tmp_path):
    (drawn.own(tmp_path, ["a", "b"]) / "images/b.png").unlink()
    assert "b.png" in VESSELS.own_cases(tmp_path).notes[0]


@pytest.mark.parametrize("palette", [None, [0, 0, 0, 128, 0, 0, *[9] * 759, 224, 224, 192]])
def test_255_beside_0_and_1_is_left_out(drawn, tmp_path, palette):
    vessels = drawn.eye("a")[1] // 255
    label, wrong = vessels.copy(), vessels.copy()
    label[40:60, 20:40], wrong[40:60, 20:40] = 255, 1 - vessels[40:60, 20:40]
    picture = Image.fromarray(label)
    if palette:
        picture.putpalette(palette)
    picture.save(drawn.own(tmp_path / "own", ["a"]) / "labels/a.png")
    drawn.save(tmp_path / "found/a.png", wrong)
    (case,) = load(tmp_path / "own").values()
    found = score_folder(VESSELS, tmp_path / "found", VESSELS.own_cases(tmp_path / "own"))
    assert (found["dice"], found["whole_frame"]["acc"], found["pixels"]) == (1, 1, case.fov.sum() - 400)
    weights = VESSELS.targets(case, label.shape, VESSELS.profiles["quick"].recipe).weights
    assert np.array_equal(weights > 0, case.fov & (label != 255))


def coloured(name, values):
    return matplotlib.colormaps[name](values, bytes=True)


TWO_TONES = {
    "1 and 2": lambda vessels: vessels + np.uint8(1),
    "0 and 2": lambda vessels: vessels * np.uint8(2),
    "255 in 16 bits": lambda vessels: vessels * np.uint16(255),
    "1 in 16 bits": lambda vessels: vessels.astype(np.uint16),
    "red": lambda vessels: vessels[..., None] * np.uint8([200, 0, 0]),
    "viridis": lambda vessels: coloured("viridis", vessels * 1.0),
    "jet": lambda vessels: coloured("jet", vessels * 1.0),
}


@pytest.mark.parametrize("name", TWO_TONES)
def test_two_tones_are_a_mask_as_label_and_as_prediction(drawn, tmp_path, name):
    vessels = drawn.eye("a")[1] > 0
    assert scores(drawn, tmp_path, TWO_TONES[name](vessels))["dice"] == 1
    drawn.save(tmp_path / "own/labels/a.png", TWO_TONES[name](vessels))
    assert np.array_equal(load(tmp_path / "own")["a"].labels.values, vessels)


@pytest.mark.parametrize("values", [(0, 1, 2), (0, 1, 2, 3), (0, 1, 2, 255), (0, 128, 255), (1, 2, 255)])
def test_a_label_of_several_classes_is_refused_with_its_values(drawn, tmp_path, values):
    vessels = drawn.eye("a")[1] > 0
    classes = vessels * (1 + np.arange(112) % (len(values) - 1))
    drawn.save(drawn.own(tmp_path, ["a"]) / "labels/a.png", np.uint8(values)[classes])
    with pytest.raises(InputError, match=f"a.png .* {', '.join(map(str, values))};"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda probability: coloured("jet", probability), "colour-mapped"),
        (lambda probability: coloured("hot", probability), "colour-mapped"),
        (lambda probability: np.uint8(2.5 * probability), "classes 0, 1, 2;"),
        (lambda probability: np.uint8(100 * probability), "up to 100 only"),
        (lambda probability: np.uint16(4095 * probability), "up to 4095 only"),
    ],
)
def test_a_prediction_that_is_no_probability_is_refused(drawn, tmp_path, save, message):
    with pytest.raises(InputError, match=message):
        scores(
            drawn,
            tmp_path,
            save(drawn.eye("a")[1] / 255 * np.linspace(0.3, 1, 104)[:, None] ** (np.arange(112) % 2)),
        )


def test_probabilities_from_0_to_255_in_16_bits_are_read_as_in_8(drawn, tmp_path):
    levels = np.uint8(drawn.eye("a")[1] * np.linspace(0.3, 1, 112))
    assert scores(drawn, tmp_path, levels.astype(np.uint16)) == scores(drawn, tmp_path, levels)


@pytest.mark.parametrize("drawn_upright", [True, False])
@pytest.mark.parametrize(
    ("orientation", "turns", "width"), [(3, 2, 112), (6, 1, 112), (6, 1, 104), (8, 3, 104)]
)
def test_a_mask_is_laid_the_way_that_fits_a_rotated_photograph(
    drawn, cli, tmp_path, orientation, turns, width, drawn_upright
):
    image, vessels, _ = (pixels[:, :width] for pixels in drawn.eye("a"))
    exif = Image.Exif()
    exif[274] = orientation
    drawn.save(tmp_path / "images/a.png", np.rot90(image, turns), exif=exif)
    drawn.save(tmp_path / "labels/a.png", np.rot90(vessels, 0 if drawn_upright else turns))
    assert np.array_equal(load(tmp_path)["a"].labels.values, vessels > 0)
    assert json.loads(cli("score", tmp_path / "labels", "--dataset", tmp_path, "--json").stdout)["dice"] == 1


def test_a_mask_that_fits_a_rotated_photograph_neither_way_is_refused(drawn, tmp_path):
    exif = Image.Exif()
    exif[274] = 3
    image, vessels, _ = drawn.eye("a")
    drawn.save(tmp_path / "images/a.png", image, exif=exif)
    drawn.save(tmp_path / "labels/a.png", np.roll(vessels, 25, axis=0))
    with pytest.raises(InputError, match="EXIF"):
        load(tmp_path)


def test_a_white_surround_is_outside_the_field(drawn, tmp_path):
    image, _, fov = drawn.eye("a")
    drawn.save(drawn.own(tmp_path, ["a"]) / "images/a.png", image | ~fov[..., None])
    found = score_folder(VESSELS, tmp_path / "labels", VESSELS.own_cases(tmp_path))
    assert found["pixels"] == pytest.approx(np.count_nonzero(fov), rel=0.02)
