import tomllib

import cv2
import numpy as np
import pytest
from PIL import Image

from synth_fundus import SettingError, generate
from synth_fundus.fitting.files import read_file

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


def test_a_photograph_reads_the_same_however_it_was_saved(tmp_path):
    sample = generate(size=(300, 360))
    image = sample.image * sample.fov[..., None]
    cv2.imwrite(str(tmp_path / "deep.tif"), image[..., ::-1].astype(np.uint16) * 257)
    cv2.imwrite(str(tmp_path / "deep.png"), image[..., ::-1].astype(np.uint16) * 257)
    white_surround = image | (255 - 255 * sample.fov)[..., None]
    Image.fromarray(np.dstack([white_surround, 255 * sample.fov])).save(tmp_path / "alpha.png")
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(image)).save(tmp_path / "turned.png", exif=exif)
    for path in tmp_path.iterdir():
        assert np.array_equal(read_file(path), image), path.name


def test_unusable_photographs_are_named(run, tmp_path):
    image = generate(size=300).image
    for name, pixels in {
        "good": image,
        "grey": image[..., 1],
        "tiny": image[::4, ::4],
        "other": image[:280],
    }.items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:3000])
    for name in ("grey", "tiny", "other", "cut"):
        (line,) = run(f"fit good.png {name}.png").splitlines()
        assert f"{name}.png" in line
    assert not list(tmp_path.glob("camera*"))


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
