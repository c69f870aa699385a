"""A recipe: all that decides a release, as a TOML file."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomlkit
from msgspec import Meta

from ...files.formats import VERSION_KEY, StoredFormat
from ...generator import Source
from ...labels.table import FIELDS, STORED
from ...settings.checks import MAX_INTEGER, SettingError, check_choice, check_integer, check_names, refusal
from ...settings.config import SETTINGS, SPLITS, Config
from ...settings.config_file import read_settings, read_toml
from ...version import GENERATOR_VERSION, LAST_PACKAGE_OF_GENERATOR, __version__

RECIPE_FORMAT = StoredFormat("a recipe", SettingError, "correct it", by_hand=True)
CARD_KEYS = ("name", "version", "description", "authors", "license")  # no shard depends on these
FIRST_GENERATOR_WITH_BUILD = 2
OPTIONAL_FIELDS = tuple(name for name in STORED if name not in ("image", "metadata"))
MAX_SAMPLES = 1_000_000  # of a split
MAX_SHARDS = 9_000  # the Hub takes 10,000 files a folder
SHARD_PIXELS = 66_000_000  # 200 samples, or 90 MB, at the default size
# Enough shards to keep workers busy to the end, but no files of a few rows.
FEWEST_SHARDS, SMALLEST_SHARD = 48, 8

_PRINTABLE = r"[^\x00-\x1f\x7f-\x9f\u2028\u2029]"


def _text(pattern: str, wanted: str) -> Meta:
    return Meta(pattern=rf"\A(?:{pattern})\Z", description=f"text in quotes, {wanted}")


_TABLE = Meta(description="a table: its name in brackets, and its keys on the lines below")
_Author = Annotated[str, _text(rf"{_PRINTABLE}{{1,200}}", "a name")]


class Recipe(msgspec.Struct, frozen=True, kw_only=True):
    """Each type says what its key must be. `checked` leaves nothing to a default that might change later."""

    name: Annotated[
        str, _text(r"[A-Za-z0-9][A-Za-z0-9._-]{0,95}", 'up to 96 letters, digits and ._-, like "my-eyes"')
    ]
    version: Annotated[str, _text(r"[0-9]+([.-][A-Za-z0-9]+){0,5}", 'like "1.0.0"')]
    description: Annotated[
        str, _text(rf"({_PRINTABLE}|[\n\t]){{0,10000}}", "up to 10,000 printable characters")
    ] = ""
    authors: Annotated[
        list[_Author],
        Meta(description='a list of names of up to 200 printable characters, like ["...", "..."]'),
    ] = msgspec.field(default_factory=list)
    license: Annotated[
        str, _text(r"[a-z0-9][a-z0-9.+-]{0,39}", 'one of the Hub\'s identifiers, like "cc-by-4.0"')
    ] = "mit"
    generator_version: Annotated[int, Meta(ge=1, description="an integer from 1")]
    seed: Annotated[int, Meta(ge=0, le=MAX_INTEGER, description="an integer from 0 to 2**63 - 1")] = 0
    preset: Annotated[str, Meta(description='text in quotes, like "realistic"')] = "realistic"
    labels: Annotated[list[str], Meta(description='a list, like ["vessels", "fov"]')]
    shard_samples: Annotated[int, Meta(ge=1, description="an integer from 1")] = 0  # 0: we choose
    splits: Annotated[dict[str, Any], _TABLE]
    settings: Annotated[dict[str, Any], _TABLE] = msgspec.field(default_factory=dict)

    @classmethod
    def checked(cls, keys: Mapping[str, Any]) -> "Recipe":
        """An earlier generator's recipe passes if its keys still do: its release's card can be mended."""
        pinned = check_integer("generator_version", keys.get("generator_version", GENERATOR_VERSION), 1)
        if not FIRST_GENERATOR_WITH_BUILD <= pinned <= GENERATOR_VERSION:
            raise _other_generator(pinned)
        try:
            labels = [name for name in OPTIONAL_FIELDS if FIELDS[name].since <= pinned]
            return cls(**_typed({"labels": labels, **keys, "generator_version": pinned}))._completed()
        except SettingError as error:
            if pinned == GENERATOR_VERSION:
                raise
            raise SettingError(f"{error}; also, {_other_generator(pinned)}") from None

    def _completed(self) -> "Recipe":
        config, splits = self.config, _check_splits(self.splits)
        for label in self.labels:
            check_choice("each of labels", label, OPTIONAL_FIELDS)
        return msgspec.structs.replace(
            self,
            description=self.description.strip(),
            labels=[label for label in OPTIONAL_FIELDS if label in self.labels],
            shard_samples=_shard_samples(self.shard_samples, sum(splits.values()), config.size),
            splits=splits,
            settings={name: getattr(config, name) for name in SETTINGS if name in self.settings},
        )

    def check_generator(self) -> None:
        """For whatever makes pixels."""
        if self.generator_version != GENERATOR_VERSION:
            raise _other_generator(self.generator_version)

    @property
    def config(self) -> Config:
        return Config.from_preset(self.preset, **self.settings)

    @property
    def columns(self) -> tuple[str, ...]:
        return ("image", *self.labels, "metadata")

    def source(self, split: str) -> Source:
        return Source(self.seed, split, self.preset, self.config)

    def identity(self) -> dict[str, Any]:
        """The recipe and every setting that follows from it, as they read back from JSON."""
        return json.loads(json.dumps({"recipe": msgspec.to_builtins(self), "config": asdict(self.config)}))

    def toml(self, edited: str = "") -> str:
        """Written over the `edited` text of this same recipe, it keeps the comments there."""
        document = tomlkit.parse(edited)
        for name, value in RECIPE_FORMAT.stamped(self.identity()["recipe"]).items():
            if document.get(name) != value:
                document[name] = value
        return document.as_string()


def read_recipe(path: Path) -> Recipe:
    keys = read_toml("recipe", path, RECIPE_FORMAT)
    try:
        if isinstance(settings := keys.get("settings"), dict) and "config" in settings:
            config_file = path.parent / str(settings.pop("config"))
            keys["settings"] = read_settings(config_file) | settings
        return Recipe.checked(keys)
    except SettingError as error:
        raise SettingError(f"recipe {path}: {error}") from None


def _other_generator(pinned: int) -> SettingError:
    here = f"set it to {GENERATOR_VERSION} to build this generator's pixels"
    if pinned < FIRST_GENERATOR_WITH_BUILD:
        remedy = f"no package can `build` with that generator, so {here}"
    else:
        package = LAST_PACKAGE_OF_GENERATOR.get(pinned, f"later than {__version__}")
        remedy = f"install synth-fundus {package} to make those pixels, or {here}"
    return SettingError(
        f"generator_version is {pinned}, but synth-fundus {__version__} has generator version "
        f"{GENERATOR_VERSION}: {remedy}"
    )


def _typed(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Key by key, so that a refusal can say what would do."""
    _check_places(keys)
    typed = {}
    for key in msgspec.structs.fields(Recipe):
        wanted = key.type.__metadata__[0].description
        if key.name in keys:
            try:
                typed[key.name] = msgspec.convert(keys[key.name], key.type)
            except msgspec.ValidationError:
                raise refusal(key.name, wanted, keys[key.name]) from None
        elif key.required:
            raise SettingError(f"{key.name} is missing: add it, as {wanted}")
    return typed


def _check_places(keys: Mapping[str, Any]) -> None:
    known = (*Recipe.__struct_fields__, VERSION_KEY)
    if misplaced := [name for name in keys if name in SETTINGS]:
        raise SettingError(f"{misplaced[0]} is a setting: move it under [settings]")
    check_names(keys, known)
    for table, members in keys.items():
        if isinstance(members, dict) and (misplaced := [name for name in members if name in known]):
            raise SettingError(f"{misplaced[0]} stands under [{table}]: move it above the first table")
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


def _shard_samples(given: int, total: int, size: tuple[int, int]) -> int:
    fewest = -(-total // MAX_SHARDS)
    if given:
        return check_integer("shard_samples", given, fewest, MAX_SAMPLES)
    spread = max(-(-total // FEWEST_SHARDS), SMALLEST_SHARD)
    return max(fewest, min(spread, SHARD_PIXELS // (size[0] * size[1])))
