"""Markdown and BibTeX in which a user's text stays text."""

import re
from collections.abc import Iterable, Sequence

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def plain(text: str) -> str:
    """Keeps the paragraphs, and lets nothing in them be read as markup or HTML."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))
    escaped = (re.sub(r"[\\`*_\[\]<>#|~&$]", r"\\\g<0>", paragraph) for paragraph in paragraphs)
    return "\n\n".join(re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", paragraph) for paragraph in escaped)


def tex(text: str) -> str:
    return re.sub(r"[\\~^{}%&$#_]", lambda found: _TEX.get(found[0], "\\" + found[0]), text)


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (heads, ["---"] * len(heads), *rows)
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
