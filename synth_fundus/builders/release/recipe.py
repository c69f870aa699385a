"""A recipe: all that decides a release, as a TOML file."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from ...generator import Source
from ...settings.checks import SettingError, check_choice, check_integer, check_names
from ...settings.config import SETTINGS, SPLITS, Config
from ...settings.config_file import read_settings, read_toml
from ...version import GENERATOR_VERSION, LAST_PACKAGE_OF_GENERATOR, __version__
from ..arrow import FIELDS

FORMAT_VERSION = 1
OPTIONAL_FIELDS = tuple(name for name in FIELDS if name not in ("image", "metadata"))
MAX_SAMPLES = 1_000_000  # of a split
MAX_SHARDS = 9_000  # the Hub takes 10,000 files a folder
SHARD_PIXELS = 66_000_000  # 200 samples, or 90 MB, at the default size
# Enough shards to keep workers busy to the end, but no files of a few rows.
FEWEST_SHARDS, SMALLEST_SHARD = 48, 8

_PRINTABLE = r"[^\x00-\x1f\x7f-\x9f\u2028\u2029]"
_TEXTS = {
    "name": (r"[A-Za-z0-9][A-Za-z0-9._-]{0,95}", 'up to 96 letters, digits and ._-, like "my-eyes"'),
    "version": (r"[0-9]+([.-][A-Za-z0-9]+){0,5}", 'like "1.0.0"'),
    "license": (r"[a-z0-9][a-z0-9.+-]{0,39}", 'one of the Hub\'s identifiers, like "cc-by-4.0"'),
    "description": (rf"({_PRINTABLE}|[\n\t]){{0,10000}}", "up to 10,000 printable characters"),
    "authors": (rf"{_PRINTABLE}{{1,200}}", "names of up to 200 printable characters"),
}


@dataclass(frozen=True)
class Recipe:
    """Checked, and with nothing left to a default that a later package might change."""

    name: str
    version: str
    description: str
    authors: list[str]
    license: str
    generator_version: int
    seed: int
    preset: str
    labels: list[str]
    shard_samples: int
    splits: dict[str, int]
    settings: dict[str, Any]

    @classmethod
    def checked(cls, keys: Mapping[str, Any]) -> "Recipe":
        _check_generator(keys.get("generator_version", GENERATOR_VERSION))
        _check_keys(keys)
        preset, settings = keys.get("preset", "realistic"), keys.get("settings", {})
        config, splits = Config.from_preset(preset, **settings), _check_splits(keys["splits"])
        labels = [
            check_choice("each of labels", label, OPTIONAL_FIELDS)
            for label in _list("labels", keys.get("labels", list(OPTIONAL_FIELDS)))
        ]
        return cls(
            name=_text("name", keys["name"]),
            version=_text("version", keys["version"]),
            description=_text("description", keys.get("description", "")).strip(),
            authors=[_text("authors", author) for author in _list("authors", keys.get("authors", []))],
            license=_text("license", keys.get("license", "mit")),
            generator_version=GENERATOR_VERSION,
            seed=check_integer("seed", keys.get("seed", 0)),
            preset=preset,
            labels=[label for label in OPTIONAL_FIELDS if label in labels],
            shard_samples=_shard_samples(keys.get("shard_samples"), sum(splits.values()), config.size),
            splits=splits,
            settings={name: getattr(config, name) for name in SETTINGS if name in settings},
        )

    @cached_property
    def config(self) -> Config:
        return Config.from_preset(self.preset, **self.settings)

    @property
    def columns(self) -> tuple[str, ...]:
        return ("image", *self.labels, "metadata")

    def source(self, split: str) -> Source:
        return Source(self.seed, split, self.preset, self.config)

    def identity(self) -> dict[str, Any]:
        """The recipe and every setting that follows from it, as they read back from JSON."""
        return json.loads(json.dumps({"recipe": asdict(self), "config": asdict(self.config)}))

    def toml(self) -> str:
        keys = {"format_version": FORMAT_VERSION, **asdict(self)}
        tables = {name: keys.pop(name) for name in ("splits", "settings")}
        return _assignments(keys) + "".join(f"\n[{name}]\n{_assignments(tables[name])}" for name in tables)


_KEYS = tuple(key.name for key in fields(Recipe))


def read_recipe(path: Path) -> Recipe:
    keys = read_toml("recipe", path, FORMAT_VERSION)
    try:
        if isinstance(settings := keys.get("settings"), dict) and "config" in settings:
            config_file = path.parent / str(settings.pop("config"))
            keys["settings"] = read_settings(config_file) | settings
        return Recipe.checked(keys)
    except SettingError as error:
        raise SettingError(f"recipe {path}: {error}") from None


def _assignments(keys: Mapping[str, Any]) -> str:
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in keys.items())


def _check_generator(pinned: object) -> None:
    pinned = check_integer("generator_version", pinned, 1)
    if pinned != GENERATOR_VERSION:
        package = LAST_PACKAGE_OF_GENERATOR.get(pinned, f"later than {__version__}")
        raise SettingError(
            f"generator_version is {pinned}, but synth-fundus {__version__} has generator version "
            f"{GENERATOR_VERSION}: install synth-fundus {package} to make those pixels"
        )


def _check_keys(keys: Mapping[str, Any]) -> None:
    if misplaced := [name for name in keys if name in SETTINGS]:
        raise SettingError(f"{misplaced[0]} is a setting: move it under [settings]")
    check_names(keys, (*_KEYS, "format_version"))
    for table in ("splits", "settings"):
        if not isinstance(keys.get(table, {}), dict):
            raise SettingError(f"{table} must be a table: write [{table}], and its keys on the lines below")
        if misplaced := [name for name in keys.get(table, {}) if name in _KEYS]:
            raise SettingError(f"{misplaced[0]} stands under [{table}]: move it above the first table")
    for name, example in (("name", 'name = "my-eyes"'), ("version", 'version = "1.0.0"')):
        if name not in keys:
            raise SettingError(f"{name} is missing: add a line like {example}")
    if not keys.get("splits"):
        raise SettingError("splits is missing or empty: add [splits], and below it a line like train = 1000")


def _check_splits(splits: Mapping[str, Any]) -> dict[str, int]:
    for split in splits:
        check_choice("a key of splits", split, SPLITS)
    return {
        split: check_integer(f"splits.{split}", splits[split], 1, MAX_SAMPLES)
        for split in SPLITS
        if split in splits
    }


def _shard_samples(given: object, total: int, size: tuple[int, int]) -> int:
    fewest = -(-total // MAX_SHARDS)
    if given is not None:
        return check_integer("shard_samples", given, fewest, MAX_SAMPLES)
    spread = max(-(-total // FEWEST_SHARDS), SMALLEST_SHARD)
    return max(fewest, min(spread, SHARD_PIXELS // (size[0] * size[1])))


def _list(name: str, value: object) -> list[Any]:
    if not isinstance(value, list):
        raise SettingError(f'{name} must be a list: write {name} = ["...", "..."]')
    return value


def _text(name: str, value: object) -> str:
    pattern, wanted = _TEXTS[name]
    if not isinstance(value, str) or not re.fullmatch(pattern, value):
        raise SettingError(f"{name} must be text in quotes, {wanted}, not {value!r:.60}")
    return value
