"""Settings as a TOML file that people can read and edit."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .checks import SettingError
from .config import SETTINGS

FORMAT_VERSION = 1


def read_toml(kind: str, path: str | os.PathLike[str], format_version: int) -> dict[str, Any]:
    """The file's keys, less `format_version`. Errors call it a `kind`."""
    try:
        keys = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise SettingError(f"{kind} {path} cannot be read ({error.strerror}): check the path") from None
    except ValueError as error:
        raise SettingError(f"{kind} {path} is not TOML in UTF-8 ({error}): correct it") from None
    if (version := keys.pop("format_version", format_version)) != format_version:
        raise SettingError(
            f"{kind} {path} has format_version {version!r}, not {format_version}: correct it, or upgrade"
        )
    return keys


def read_settings(path: object) -> dict[str, Any]:
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"config must be the path of a TOML file, not a {type(path).__name__}")
    settings = read_toml("config", path, FORMAT_VERSION)
    if not settings:
        raise SettingError(f"config {path} holds no setting: fill it in, or leave config out")
    return settings


def settings_text(settings: Mapping[str, Any], heading: str) -> str:
    lines = [f"# {heading}", f"format_version = {FORMAT_VERSION}"]
    for name, value in settings.items():
        lines += ["", f"# {SETTINGS[name].metadata['help']}", f"{name} = {json.dumps(value)}"]
    return "\n".join(lines) + "\n"
