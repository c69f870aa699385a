"""A user's own fit in place of the authors' disc, in every interface."""

import json

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from synth_fundus import Config, SettingError, generate
from synth_fundus.builders.release.recipe import read_recipe
from synth_fundus.disc_fit import fit_disc
from synth_fundus.paper.disc_model import PUBLISHED, DiscModel
from synth_fundus.settings.disc_model import DISC_MODEL_LIMITS

SMALL_AND_PALE = (250, 0.01, 7, 230, 0.01, 7, 20, 4, 210, 0.01, 7, 20, 4)


@pytest.fixture(scope="module")
def fit():
    rows, columns = np.indices((100, 300))
    levels = DiscModel.from_parameters(SMALL_AND_PALE).colours(columns.ravel() - 200, rows.ravel() - 50)
    return fit_disc(levels.reshape(100, 300, 3).round().astype(np.uint8), np.zeros((100, 300)), (198, 52))


def test_the_disc_takes_the_size_and_colour_of_the_fit_and_nothing_else_changes(fit):
    usual, own = generate(preset="paper"), generate(preset="paper", disc_model=fit)
    assert np.sqrt(np.count_nonzero(own.disc_cup) / np.pi) == pytest.approx(7 * 2.15 * 565 / 300, rel=0.06)
    cup = (own.disc_cup == 2) & (own.vessels == 0)
    assert (own.image[cup, 2].mean() - usual.image[cup, 2].mean()) == pytest.approx(0.6 * (220 - 91), abs=10)
    rows, columns = np.indices(own.fov.shape)
    away = np.hypot(columns - own.disc_xy[0], rows - own.disc_xy[1]) > 85
    assert np.array_equal(own.image[away], usual.image[away])
    assert np.array_equal(own.vessels, usual.vessels)


def test_the_default_is_the_authors_fit():
    usual, named = (generate(preset="paper", size=96, disc_model=model) for model in (None, PUBLISHED))
    assert np.array_equal(usual.image, named.image)


def test_every_interface_gives_the_same_pixels(fit, run, tmp_path):
    expected = generate(preset="paper", size=64, disc_model=fit).image
    fit.save(tmp_path / "disc.toml")
    with pytest.raises(FileExistsError, match="exists: remove it"):
        fit.save(tmp_path / "disc.toml")
    numbers = ",".join(map(str, fit.parameters))
    for out, option in (("file", "--config disc.toml"), ("numbers", f"--disc-model {numbers}")):
        assert not run(f"generate {out} --preset paper --count 1 --size 64 --workers 1 {option}")
        assert np.array_equal(Image.open(tmp_path / out / "image/000000.png"), expected)
    assert "config.disc_model" in run("generate file --preset paper --count 1 --size 64")

    rows = datasets.load_dataset("synth_fundus", "paper", size=64, disc_model=fit, streaming=True)
    assert np.array_equal(next(iter(rows["train"]))["image"], expected)

    path = tmp_path / "recipe.toml"
    tables = '[splits]\ntrain = 1\n[settings]\nsize = 64\nconfig = "disc.toml"\n'
    path.write_text(f'name = "own"\nversion = "1"\npreset = "paper"\n{tables}')
    path.write_text(read_recipe(path).toml())  # as a release stores it, with the numbers written out
    assert np.array_equal(read_recipe(path).source("train").sample(0).image, expected)


def test_an_export_from_before_the_setting_resumes(run, tmp_path):
    run("generate out --count 1 --size 64 --workers 1")
    record = json.loads((tmp_path / "out/export.json").read_text())
    del record["config"]["disc_model"]
    (tmp_path / "out/export.json").write_text(json.dumps(record))
    assert not run("generate out --count 2 --size 64 --workers 1")


@pytest.mark.parametrize(
    ("preset", "value", "message"),
    [
        ("realistic", SMALL_AND_PALE, "choose preset 'paper'"),
        ("paper", SMALL_AND_PALE[1:], "its 13 parameters"),
        ("paper", "disc.toml", "a fit from fit_disc"),
        ("paper", (250, 0, *SMALL_AND_PALE[2:]), "red a of disc_model must be a number from 0.002 to 1"),
        *(("paper", (*SMALL_AND_PALE[:-1], bad), "blue sigma_k") for bad in (float("nan"), True, "4")),
    ],
)
def test_a_bad_model_is_refused_on_entry(preset, value, message):
    with pytest.raises(SettingError, match=message):
        Config.from_preset(preset, disc_model=value)


@given(st.tuples(*map(st.sampled_from, DISC_MODEL_LIMITS.values())))
def test_models_at_the_limits_give_a_disc_with_a_rim(parameters):
    assert (generate(preset="paper", size=300, disc_model=parameters).disc_cup == 1).any()
