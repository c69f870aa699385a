"""Markdown in which a user's text stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore between letters or digits, as in CHASE_DB1, is never emphasis.
_INLINE_MARK = re.compile(r"[\\`*\[\]<>|#&~$]|(?<![^\W_])_|_(?![^\W_])")
# What would start a list or a rule. A figure like -0.5 starts neither.
_BLOCK_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=](?:[-= ]|$)))")


class Markup(str):
    """Our own Markdown, which `plain` and `table` leave as it is."""


def plain(text: object) -> str:
    """One line, in which nothing is read as markup or HTML: fit for a paragraph, heading, item or cell."""
    if isinstance(text, Markup):
        return text
    return _BLOCK_MARK.sub(r"\1\\", _INLINE_MARK.sub(r"\\\g<0>", " ".join(str(text).split())))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int | None = None) -> str:
    """Every cell goes through `plain`. Columns after `text_columns` hold figures, and align right."""
    left = len(header) if text_columns is None else text_columns
    rule = [Markup("---" if place < left else "---:") for place in range(len(header))]
    return "\n".join(f"| {' | '.join(map(plain, cells))} |" for cells in (header, rule, *rows))
