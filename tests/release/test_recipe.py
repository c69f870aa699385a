import codecs
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_fundus import GENERATOR_VERSION, Config
from synth_fundus.builders.release.recipe import MAX_SAMPLES, Recipe, read_recipe
from synth_fundus.builders.release.shards import plan_shards

SHIPPED = Path(__file__).parents[2] / "builders"


def test_shipped_recipes_pin_this_generator_and_keep_their_presets():
    recipes = {path.stem: read_recipe(path) for path in SHIPPED.glob("*.toml")}
    assert set(recipes) == {"sample", "standard", "high-resolution", "paper"}
    assert sum(recipes["standard"].splits.values()) == 10_000
    for name, recipe in recipes.items():
        assert f"generator_version = {GENERATOR_VERSION}\n" in (SHIPPED / f"{name}.toml").read_text()
        assert recipe.config == Config.from_preset(recipe.preset)


def test_the_manuals_recipe_reads(tmp_path):
    page = (SHIPPED.parent / "docs/releases.md").read_text()
    (tmp_path / "recipe.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert read_recipe(tmp_path / "recipe.toml").columns == ("image", "vessels", "fov", "metadata")


def test_windows_files_read_the_same(recipe):
    path = recipe(("seed", 'description = """Två\nrader"""\nseed'))
    clean = read_recipe(path)
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_recipe(path) == clean


def test_a_config_file_is_found_beside_the_recipe_and_written_into_it(recipe, tmp_path):
    (tmp_path / "camera.toml").write_text("haze = 0.5\nsize = 500")
    read = read_recipe(recipe(("[settings]", '[settings]\nconfig = "camera.toml"')))
    assert (read.config.haze, read.config.size) == ((0.5, 0.5), (64, 80))
    assert "haze = [0.5, 0.5]" in read.toml()


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Zl", "Zp"]), min_size=1, max_size=50))
def test_the_written_recipe_reads_back(tmp_path_factory, text):
    keys = {"name": "a", "version": "1", "description": f"{text}\n\t{text}", "authors": [text]}
    recipe = Recipe.checked(keys | {"splits": {"test": 1}, "settings": {"haze": 1e-7, "eye": "left"}})
    path = tmp_path_factory.mktemp("recipe") / "recipe.toml"
    path.write_text(recipe.toml(), "utf-8")
    assert read_recipe(path) == recipe


@given(st.lists(st.integers(1, MAX_SAMPLES), min_size=3, max_size=3), st.integers(64, 4096))
def test_shards_cover_the_splits_and_fit_one_hub_folder(counts, size):
    splits = dict(zip(("train", "validation", "test"), counts, strict=True))
    recipe = Recipe.checked({"name": "a", "version": "1", "splits": splits, "settings": {"size": size}})
    shards, ends = list(plan_shards(recipe)), dict.fromkeys(splits, 0)
    for shard in shards:
        assert shard.indices.start == ends[shard.split]
        ends[shard.split] = shard.indices.stop
    assert ends == splits
    assert len({shard.path for shard in shards}) == len(shards) <= 10_000


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("seed", "sede", "'sede': did you mean 'seed'"),
        ("disease_share", "desease_share", "'desease_share': did you mean 'disease_share'"),
        ("[splits]", "[split]", "'split': did you mean 'splits'"),
        ("test =", "val =", "'val'"),
        ("train = 7", "train = 0", "splits.train"),
        ("train = 7", 'train = "7"', "splits.train"),
        ("train = 7", "train = 1000000", "shard_samples"),
        ("[splits]\ntrain = 7\ntest = 2", "splits = 9", "splits must be a table"),
        ("train = 7\ntest = 2", "", "splits is missing or empty"),
        ("seed = 7", "seed = true", "seed"),
        ("seed = 7", "haze = 0", "haze is a setting: move it under [settings]"),
        ("disease_share = 1", 'preset = "paper"', "preset stands under [settings]"),
        ("seed = 7", 'preset = ["paper"]', "preset"),
        ("seed = 7", 'labels = ["vesels"]', "'vesels'"),
        ("seed = 7", 'labels = "vessels"', "labels must be a list"),
        ("seed = 7", 'license = "MIT License"', "license"),
        ("seed = 7", 'license = "cc-by4.0"', "does not know license 'cc-by4.0': write 'cc-by-4.0'"),
        ("seed = 7", 'license = "proprietary"', "'other'"),
        ("seed = 7", 'license = "mit\\n"', "license must be"),
        ("seed = 7", "description = 2026-01-01", "description must be"),
        ("seed = 7", 'format_version = "1"', "format_version is '1'"),
        ("shard_samples = 3", "shard_samples = 0", "shard_samples"),
        ("seed = 7", 'authors = ["a\\n```"]', "authors"),
        ('name = "tiny"', "", "name is missing"),
        ('"tiny"', '"../tiny"', "name"),
        ('"1.0.0"', "1.10", "version must be text in quotes"),
        ('"1.0.0"', "“1.0.0”", "line 2"),
        ("seed = 7", "format_version = 2", "upgrade"),
        ("seed = 7", "generator_version = 1", f"so set it to {GENERATOR_VERSION}"),
        ("seed = 7", "generator_version = 999\nnew_key = 1", "install synth-fundus later than"),
    ],
)
def test_a_bad_recipe_is_named_in_one_line(run, recipe, tmp_path, old, new, named):
    recipe((old, new))
    (line,) = run("build recipe.toml out").splitlines()
    assert named in line
    assert not (tmp_path / "out").exists()
