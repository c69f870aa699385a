"""The error for a user's file or folder that cannot be used."""

from collections.abc import Sequence


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


def first_few(items: Sequence[object], limit: int = 4) -> str:
    """A list that is short enough for a one-line message."""
    rest = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + rest
