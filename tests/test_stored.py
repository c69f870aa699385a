"""Files that released versions wrote. They are never made again.

Each archive holds a config from `fit`, and exports with `--count 1 --size 64 --seed 3`. That of 0.2.0 also
holds the same sample saved, and a release of two samples under a licence that the Hub does not know.
"""

import json
import shutil
import tarfile
import tomllib
from pathlib import Path

import datasets
import numpy as np
import pytest
from PIL import Image
from torchvision.io import decode_image

from synth_fundus import GENERATOR_VERSION, Config, generate
from synth_fundus.builders.export import EXPORT
from synth_fundus.builders.release.recipe import read_recipe
from synth_fundus.settings.config_file import read_settings, settings_text
from synth_fundus.version import LAST_PACKAGE_OF_GENERATOR

STORED = Path(__file__).with_name("stored")
GENERATORS = {"0.1.0": 1, "0.2.0": 2}


@pytest.fixture
def unpack(tmp_path):
    def unpack(version):
        with tarfile.open(STORED / f"generator-{version}.tar.xz") as tar:
            tar.extractall(tmp_path, filter="data")

    return unpack


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_every_earlier_generator_names_its_package():
    assert set(LAST_PACKAGE_OF_GENERATOR) == set(range(1, GENERATOR_VERSION))


@pytest.mark.parametrize("version", GENERATORS)
def test_a_config_opens_whole_and_is_written_alike(unpack, tmp_path, version):
    unpack(version)
    text, settings = (tmp_path / "config.toml").read_text("utf-8"), read_settings(tmp_path / "config.toml")
    assert {"format_version": 1} | settings == tomllib.loads(text)
    assert Config.from_preset(**settings).exposure == tuple(settings["exposure"])
    assert generate(config=tmp_path / "config.toml").image.shape == (256, 256, 3)
    written = settings_text(settings, "Fitted.")
    assert tomllib.loads(written) == tomllib.loads(text)
    assert "\n\n# Brightness, relative\nexposure = [" in written


@pytest.mark.parametrize(
    ("version", "out", "options"),
    [
        ("0.1.0", "export", ""),
        ("0.2.0", "export", ""),
        ("0.2.0", "nnunet/Dataset501_SynthFundus", "--format nnunet"),
        ("0.2.0", "mmseg", "--format mmseg --label artery_vein"),
        ("0.2.0", "webdataset", "--format webdataset"),
    ],
)
def test_an_export_is_extended_or_names_the_package_that_can(run, unpack, tmp_path, version, out, options):
    unpack(version)
    folder, line = tmp_path / out, f"--count 2 --size 64 --seed 3 {options}"
    record, before = EXPORT.read_json((folder / "export.json").read_bytes(), out), contents(folder)
    assert (record["format"], record["seed"]) == (out.split("/")[0].replace("export", "folder"), 3)
    refusal = run(f"generate {out} {line}")
    if GENERATORS[version] != GENERATOR_VERSION:
        assert f"install synth-fundus {LAST_PACKAGE_OF_GENERATOR[GENERATORS[version]]}" in refusal
        assert contents(folder) == before
        return
    assert not refusal
    assert not run(f"generate fresh/{out} {line}")
    assert len(contents(folder)) == len(contents(tmp_path / "fresh" / out))
    for path in folder.rglob("*.png"):
        fresh = tmp_path / "fresh" / path.relative_to(tmp_path)
        assert decode_image(path).equal(decode_image(fresh))


@pytest.mark.skipif(GENERATOR_VERSION != 2, reason="another generator makes another sample")
def test_a_saved_sample_is_saved_over(unpack, tmp_path):
    unpack("0.2.0")
    sample = generate(3, size=64)
    sample.save(tmp_path / "sample")
    assert np.array_equal(decode_image(tmp_path / "sample/artery_vein.png")[0], sample.artery_vein)


def test_a_recipe_opens_whole_and_is_written_alike(unpack, tmp_path):
    unpack("0.2.0")
    path = tmp_path / "release/recipe.toml"
    assert read_recipe(path).description == 'Två ögon, "quoted".'
    assert tomllib.loads(read_recipe(path).toml()) == tomllib.loads(path.read_text("utf-8"))


@pytest.mark.parametrize("name", ["release", "release-format-1"])
def test_a_release_opens_whole(run, unpack, tmp_path, name):
    unpack("0.2.0")
    shutil.copytree(STORED / "release-format-1", tmp_path / "release-format-1")
    assert not run(f"verify {name} --pixels")
    rows = datasets.load_dataset(name, split="train", cache_dir=tmp_path / "cache")
    assert [np.array(row["vessels"]).shape for row in rows] == [(64, 64)] * 2


@pytest.mark.parametrize("later", [0, 1])
def test_a_releases_licence_is_mended_by_any_later_generator(run, unpack, tmp_path, monkeypatch, later):
    for module in ("recipe", "build"):
        name = f"synth_fundus.builders.release.{module}.GENERATOR_VERSION"
        monkeypatch.setattr(name, GENERATOR_VERSION + later)
    unpack("0.2.0")
    release = tmp_path / "release"
    before, recipe = contents(release), release / "recipe.toml"
    assert not run("build release/recipe.toml release")
    assert contents(release) == before
    recipe.write_bytes(recipe.read_bytes().replace(b'"in-house"', b'"other"  # ask us'))
    assert not run("build release/recipe.toml release")
    assert not run("verify release --pixels")
    assert "\nlicense: other\n" in (release / "README.md").read_text("utf-8")
    assert b"# ask us" in recipe.read_bytes()
    assert contents(release / "data").items() < before.items()
    old, new = (
        json.loads(before[release / "manifest.json"]),
        json.loads((release / "manifest.json").read_text()),
    )
    assert {key for key in old if old[key] != new[key]} == {"recipe", "files"}
    assert Image.open(release / "gallery.jpg").size == (256, 64)
    if later:
        (release / "data/train-00001-of-00002.parquet").unlink()
        assert "generator_version is 2" in run("build release/recipe.toml release")
        assert "generator_version is 2" in run("build release/recipe.toml new")
        assert not (tmp_path / "new").exists()
