import re
import tomllib

import numpy as np
import pytest
from PIL import Image

from synth_fundus import SettingError, generate
from synth_fundus.fitting.command import fit_camera

CAMERA = {
    "size": (400, 480),
    "field_deg": 45,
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
    tolerances = {"aperture_fill": 0.02, "exposure": 0.1, "green_gain": 0.1, "blue_gain": 0.12}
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
    assert [re.search(r"(\w+)\.png", line)[1] for line in said] == ["cut", "grey", "tiny"]
    text = (tmp_path / "camera.toml").read_text()
    assert "3 photographs" in text
    assert tomllib.loads(text)["size"] == [300, 300]
    assert tomllib.loads(text)["aperture_fill"] == pytest.approx([1, 1], abs=0.03)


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
