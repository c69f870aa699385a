"""The one error that users see."""

from collections.abc import Sequence


class BenchmarkError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


def first_few(names: Sequence[str], limit: int = 4) -> str:
    """A list of names that is short enough for a one-line message."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
