"""The one place where a stored file has its version checked, and is brought up to date as it is read."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

Content = dict[str, Any]
VERSION_KEY = "format_version"


@dataclass(frozen=True)
class StoredFormat:
    """One kind of stored file. Code behind `read` sees only today's shape of it."""

    what: str  # for messages: "a release's manifest"
    error: Callable[[str], Exception]
    remedy: str  # for a damaged file
    version: int = 1
    # upgrades[n] mends content of version n or earlier. Today's fills in keys added since its first release.
    upgrades: Mapping[int, Callable[[Content], Content]] = field(default_factory=dict)
    schema: Any = None  # a type that msgspec checks the upgraded content against, such as a TypedDict
    by_hand: bool = False  # people write it, and may leave its version out

    def stamped(self, content: Mapping[str, Any]) -> Content:
        """What to store."""
        return {VERSION_KEY: self.version, **content}

    def read(self, stored: object, where: object) -> Content:
        """Decoded content of any version up to ours, as we would store it. Errors call the file `where`."""
        if not isinstance(stored, dict):
            raise self._damaged(where, "it has no keys")
        content = dict(stored)
        version = content.pop(VERSION_KEY, 1 if self.by_hand else None)
        if type(version) is not int or version < 1:
            raise self._damaged(where, f"{VERSION_KEY} is {version!r:.40}, not an integer from 1")
        if version > self.version:
            raise self.error(
                f"{where} has {VERSION_KEY} {version}, and this package reads up to {self.version}: "
                "upgrade synth-fundus"
            )
        try:
            for step in sorted(step for step in self.upgrades if step >= version):
                content = self.upgrades[step](content)
            if self.schema:
                msgspec.convert(content, self.schema)
        except (AttributeError, KeyError, TypeError, msgspec.ValidationError) as error:
            raise self._damaged(where, error) from None
        return self.stamped(content)

    def read_json(self, text: str | bytes, where: object) -> Content:
        """Bytes may be UTF-8 or UTF-16, with or without a byte order mark."""
        try:
            stored = json.loads(text)
        except ValueError as error:
            raise self._damaged(where, error) from None
        return self.read(stored, where)

    def _damaged(self, where: object, cause: object) -> Exception:
        return self.error(f"{where} is damaged, or not {self.what} ({cause}): {self.remedy}")
