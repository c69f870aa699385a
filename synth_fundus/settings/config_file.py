"""Settings as a TOML file that people can read and edit."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..files.formats import VERSION_KEY, StoredFormat
from .checks import SettingError
from .config import SETTINGS

CONFIG = StoredFormat("a config file", SettingError, "correct it", by_hand=True)


def read_toml(kind: str, path: str | os.PathLike[str], stored: StoredFormat) -> dict[str, Any]:
    """The file's keys, brought up to date and less `format_version`. Errors call it a `kind`."""
    try:
        keys = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise SettingError(f"{kind} {path} cannot be read ({error.strerror}): check the path") from None
    except ValueError as error:
        raise SettingError(f"{kind} {path} is not TOML in UTF-8 ({error}): correct it") from None
    keys = stored.read(keys, f"{kind} {path}")
    del keys[VERSION_KEY]
    return keys


def read_settings(path: object) -> dict[str, Any]:
    """Read a config file, such as `synth-fundus fit` writes.

    Args:
        path: The path of a TOML file in UTF-8. See docs/settings.md#config-files.

    Returns:
        A dict of the file's settings, to pass as keywords. Their values are checked when they are used.

    Raises:
        SettingError: The file cannot be read, is not TOML, or holds no setting.
    """
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"config must be the path of a TOML file, not a {type(path).__name__}")
    settings = read_toml("config", path, CONFIG)
    if not settings:
        raise SettingError(f"config {path} holds no setting: fill it in, or leave config out")
    return settings


def settings_text(settings: Mapping[str, Any], heading: str) -> str:
    import tomlkit  # only `fit` needs it, and every import of the package comes through here

    document = tomlkit.document().add(tomlkit.comment(heading))
    document.update(CONFIG.stamped({}))
    for name, value in settings.items():
        document.add(tomlkit.nl()).add(tomlkit.comment(SETTINGS[name].metadata["help"])).add(name, value)
    return document.as_string()
