import math
import re
import tomllib

import cv2
import numpy as np
import pytest
from PIL import Image

from synth_fundus import SettingError, draw_camera, draw_eye, generate, photograph
from synth_fundus.fitting.command import fit_camera
from synth_fundus.fitting.measures import measure
from synth_fundus.fitting.pairing import find_pairs
from synth_fundus.fitting.tracing import compared_widths, measure_tracing, read_tracing
from synth_fundus.fitting.trials import measure_trial

CAMERA = {
    "size": (400, 480),
    "field_deg": 35,
    "centre": "disc",
    "aperture_fill": 1.0,
    "exposure": 0.7,
    "green_gain": 1.3,
    "blue_gain": 0.5,
    "vignetting": 1.0,
    "noise_levels": 3.0,
    "blur_um": 28,
    "pigmentation": 0.5,
    "jpeg_share": 0,
    "disease_share": 0,
    "artefact_share": 0,
}


def test_fit_recovers_a_camera_and_its_file_drives_the_generator(run, tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/._0.png").write_bytes(b"litter")
    for index in range(10):
        Image.fromarray(generate(9, index, **CAMERA).image).save(
            tmp_path / f"photos/{index}.PNG", compress_level=1
        )
    assert not run("fit photos")
    fitted = tomllib.loads((tmp_path / "camera.toml").read_text())
    assert (fitted["size"], fitted["centre"]) == ([400, 480], "disc")
    assert "tracer_width" not in fitted
    tolerances = {
        "field_deg": 0.08,
        "aperture_fill": 0.02,
        "exposure": 0.1,
        "green_gain": 0.1,
        "blue_gain": 0.12,
    }
    for name, tolerance in (tolerances | {"vignetting": 0.3, "noise_levels": 0.2, "blur_um": 0.3}).items():
        assert np.mean(fitted[name]) == pytest.approx(CAMERA[name], rel=tolerance), name
    assert Image.open(tmp_path / "camera-comparison.png").size == (4 * 480, 4 * 400)
    assert "exists" in run("fit photos")
    assert not run("generate out --count 1 --config camera.toml")
    assert np.array_equal(Image.open(tmp_path / "out/image/000000.png"), generate(config="camera.toml").image)


def test_fit_takes_several_sizes_and_a_page_and_names_what_it_leaves_out(run, tmp_path, monkeypatch):
    monkeypatch.setattr("synth_fundus.fitting.search.ROUNDS", 2)
    camera = CAMERA | {"size": 300}
    image = generate(**camera).image
    on_page = np.pad(generate(0, 1, **camera).image, ((25, 25), (9, 9), (0, 0)), constant_values=255)
    usable = {"good": image, "page": on_page, "larger": generate(0, 2, **camera | {"size": (400, 450)}).image}
    for name, pixels in (usable | {"grey": image[..., 1], "tiny": image[::4, ::4]}).items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:3000])
    assert "cut.png is cut off" in run("fit cut.png grey.png")
    assert not list(tmp_path.glob("camera*"))

    said = []
    fit_camera([tmp_path], tmp_path / "camera.toml", {}, 1, said.append)
    assert [re.search(r"(\w+)\.png", line)[1] for line in said[:3]] == ["cut", "grey", "tiny"]
    text = (tmp_path / "camera.toml").read_text()
    assert "3 photographs" in text
    assert tomllib.loads(text)["size"] == [300, 300]
    assert tomllib.loads(text)["aperture_fill"] == pytest.approx([1, 1], abs=0.03)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, compress_level=1)


def test_fit_recovers_a_tracer_from_a_few_labels_of_thin_vessels(run, tmp_path):
    thin = {"artery_diameter_um": 135, "vein_diameter_um": 190}
    tracer = {"label_style": "traced", "tracer_width": 1.3, "tracer_detail": 0.3}
    for index in range(6):
        sample = generate(9, index, **CAMERA | thin | tracer | {"noise_levels": 1.5, "blur_um": 20})
        save(tmp_path / f"set/images/{index}.png", sample.image)
        save(tmp_path / f"set/mask/{index}.png", sample.fov * 255)
        if index < 4:
            save(tmp_path / f"set/labels/{index}.png", sample.vessels)
    assert not run("fit set --field-deg 35")
    text = (tmp_path / "camera.toml").read_text()
    fitted = tomllib.loads(text)
    assert "6 photographs, 4 of them with vessel labels" in text
    assert (fitted["label_style"], fitted["field_deg"]) == ("traced", 35)
    assert fitted["tracer_width"] == pytest.approx(1.3, rel=0.05)
    assert 0.18 < fitted["tracer_detail"] < 0.5


def test_a_label_measures_the_same_when_enlarged_or_partly_ignored():
    sample = generate(9, 0, **CAMERA | {"size": 540, "label_style": "traced", "blur_um": 15})
    plain = sample.image, sample.fov > 0, sample.vessels
    partly = sample.vessels.copy()
    partly[:, 440:] = 255
    image, fov, vessels = (
        cv2.resize(each, None, fx=4, fy=4) for each in (sample.image, sample.fov * 255, sample.vessels * 255)
    )
    enlarged = image, fov > 127, (vessels > 127).view(np.uint8)
    tracings = [read_tracing(*each) for each in (plain, enlarged, (*plain[:2], partly))]
    first, *others = (measure_tracing(each, compared_widths(tracings)) for each in tracings)
    for other in others:
        assert other["tracer_width"] == pytest.approx(first["tracer_width"], abs=0.04)
        assert other["tracer_detail"] == pytest.approx(first["tracer_detail"], abs=0.15)


def test_what_is_no_label_of_the_vessels_is_refused(run, tmp_path):
    sample, other = (generate(9, index, **CAMERA) for index in range(2))
    masks = other.vessels, 1 - sample.vessels, sample.fov, 0 * sample.fov, np.minimum(sample.disc_cup, 1)
    for mask in masks:
        assert read_tracing(sample.image, sample.fov > 0, mask) is None
    save(tmp_path / "photos/a.png", sample.image)
    for name, (pixels, named) in {
        "other/a.png": (other.vessels, "does not follow the vessels"),
        "small/a.png": (sample.vessels[::2, ::2], "original size"),
        "misnamed/b.png": (sample.vessels, "name each after its photograph"),
    }.items():
        save(tmp_path / name, pixels)
        assert named in run(f"fit photos --labels {name.split('/')[0]}")
    assert "does not exist" in run("fit photos --labels nowhere")
    assert not list(tmp_path.glob("camera*"))


@pytest.mark.parametrize(
    ("photo", "label", "others", "option"),
    [
        ("images/a.jpg", "labels/a.png", "fov/a.png", None),
        ("images/a.jpg", "masks/a_mask.png", "", None),
        ("images/21_training.tif", "1st_manual/21_manual1.gif", "mask/21_training_mask.gif", None),
        ("Image_01L.jpg", "Image_01L_1stHO.png", "Image_01L_2ndHO.png", None),
        ("Image_01L.jpg", "Image_01L_1stHO.png", "Image_01L_2ndHO.png", "."),
        ("stare-images/im0001.ppm", "labels-ah/im0001.ah.ppm", "labels-vk/im0001.vk.ppm", None),
        ("images/01_dr.JPG", "manual1/01_dr.tif", "mask/01_dr_mask.tif", None),
        ("image/000000.png", "vessels/000000.png", "artery_vein/000000.png fov/000000.png", None),
        ("a.jpg", "mine/a.png", "", "mine"),
        ("images/a.jpg", "../elsewhere/a.png", "labels/a.png", "../elsewhere"),
        ("labelled/a.jpg", None, "", None),
    ],
)
def test_labels_are_found_in_the_usual_layouts(tmp_path, photo, label, others, option):
    root = tmp_path / "set"
    for name in filter(None, (photo, label, *others.split())):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    [pair] = find_pairs([root], option and root / option, print)
    assert pair.photograph.path == root / photo
    assert [file.path for file in pair.labels] == ([(root / label).resolve()] if label else [])


def test_without_a_disc_the_angle_is_left_to_the_preset(tmp_path, monkeypatch):
    monkeypatch.setattr("synth_fundus.fitting.search.ROUNDS", 1)
    for index in range(3):
        eye, camera = draw_eye(9, index, **CAMERA), draw_camera(9, index, **CAMERA | {"centre": "macula"})
        away = camera.replace(gaze=camera.gaze._replace(shift_x=-4.0))
        save(tmp_path / f"{index}.png", photograph(eye, away).image)
    said = []
    fit_camera([tmp_path], tmp_path / "camera.toml", {}, 1, said.append)
    assert "--field-deg" in said[0]
    assert "field_deg" not in tomllib.loads((tmp_path / "camera.toml").read_text())


@pytest.mark.parametrize("field_deg", [30, 45, 60])
def test_the_disc_and_the_fovea_are_measured_as_they_are_labelled(field_deg):
    errors = []
    for index in range(12):
        sample = generate(9, index, **CAMERA | {"size": 400, "centre": "macula", "field_deg": field_deg})
        found = measure(sample.image, sample.fov > 0)
        height, distance = sample.disc_cup.any(axis=1).sum(), math.dist(sample.disc_xy, sample.fovea_xy)
        if "fovea_distance" in found:
            errors.append(
                np.subtract(
                    [found["disc_size"], found["fovea_distance"]], np.log([height / 400, distance / 200])
                )
            )
    assert len(errors) >= 4
    assert (np.median(np.abs(errors), axis=0) < (0.09, 0.05)).all()  # a bias that `fit` cancels


def test_miniatures_measure_as_the_full_size_does(monkeypatch):
    monkeypatch.setattr("synth_fundus.fitting.trials.SAMPLES", 3)
    settings = CAMERA | {"size": (900, 1000), "blur_um": 12, "sharpening": 0.3}
    full = measure_trial(settings, None, 0, 1)
    monkeypatch.setattr("synth_fundus.fitting.trials.LARGEST_FRAME_PX", 1)
    monkeypatch.setattr("synth_fundus.fitting.trials.FULL_SIZE_PX_A_ROUND", 1)
    small = measure_trial(settings, None, 0, 1)
    for name in ("aperture_fill", "exposure", "blue_gain", "vessel_contrast", "blur_um", "texture"):
        assert small[name] == pytest.approx(full[name], abs=0.05), name


def test_config_files_as_people_save_them(tmp_path):
    path = tmp_path / "camera.toml"
    path.write_bytes("size = 64\r\nhaze = [0.1, 0.2]  # µ\r\neye = 'left'\r\n".encode("utf-8-sig"))
    assert np.array_equal(
        generate(config=path, eye="right").image, generate(size=64, haze=(0.1, 0.2), eye="right").image
    )
    for text, named in {
        "hase = 1": "'haze'",
        "haze = ": "line 1|end of",
        "format_version = 2": "upgrade",
        "": "no setting",
    }.items():
        path.write_text(text)
        with pytest.raises(SettingError, match=named):
            generate(config=path)
    with pytest.raises(SettingError, match="cannot be read"):
        generate(config=tmp_path / "none.toml")
