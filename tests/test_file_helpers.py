import html
import io
import sys
from typing import TypedDict

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from synth_fundus.files.claims import FolderInUseError, check_resumable
from synth_fundus.files.console import make_console_safe
from synth_fundus.files.formats import StoredFormat
from synth_fundus.files.markdown import Markup, plain, table

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


@settings(max_examples=300)
@given(st.text("\\`*_[]()<>#|~&$!-+=.:;1a \n", min_size=1).filter(str.strip))
@example("1. <script>x</script> ![a](b) &amp;")
@example("--")
@example("- - -")
@example("1)")
def test_text_stays_text(text):
    shown = html.escape(" ".join(text.split()))
    assert MARKDOWN.render(plain(text)) == f"<p>{shown}</p>\n"
    assert f"<li>{shown}</li>" in MARKDOWN.render(f"- {plain(text)}")
    assert f"<td>{shown}</td>\n<td>x</td>" in MARKDOWN.render(table("ab", [(text, "x")]))


def test_a_table_aligns_figures_and_escapes_no_more_than_it_must():
    assert table(("set", "Dice", "gain"), [("CHASE_DB1", 0.5, "-0.1"), (Markup("`a`"), 1, "+2")], 1) == (
        "| set | Dice | gain |\n| --- | ---: | ---: |\n| CHASE_DB1 | 0.5 | -0.1 |\n| `a` | 1 | +2 |"
    )


@pytest.mark.parametrize(
    ("wanted", "named"),
    [
        ({"seeds": (0, 1, 2), "data": "new", "recipe": {"size": (1, 2), "limit": None}}, None),
        ({"seeds": [1]}, r"seeds \[0, 1\], not \[1\]"),
        ({"sets": ["a", "b"]}, "sets"),
        ({"recipe": {"size": [1, 2], "limit": 5}}, "recipe.limit None, not 5"),
        ({"recipe": {"limit": None}}, r"recipe.size \[1, 2\], not None"),
        ({"new": 1}, "new None, not 1"),
    ],
)
def test_work_resumes_only_as_it_was_begun(tmp_path, wanted, named):
    stored = {"seeds": [0, 1], "sets": ["a"], "data": None, "recipe": {"size": [1, 2], "limit": None}}
    if named:
        with pytest.raises(FolderInUseError, match=named):
            check_resumable(tmp_path, "a run", stored, wanted, may_grow=["seeds"])
    else:
        check_resumable(tmp_path, "a run", stored, wanted, may_grow=["seeds"])


def test_a_folder_without_a_record_may_hold_only_litter(tmp_path):
    for name in (".gitattributes", "Thumbs.db"):
        (tmp_path / name).touch()
    check_resumable(tmp_path, "a run", None, {})
    (tmp_path / "mine").touch()
    with pytest.raises(FolderInUseError, match="not a run of ours"):
        check_resumable(tmp_path, "a run", None, {})


class Note(TypedDict):
    text: str


NOTE = StoredFormat(
    "a note",
    ValueError,
    "write it again",
    version=2,
    upgrades={1: lambda old: {"text": old["words"]}, 2: lambda old: {"colour": "black"} | old},
    schema=Note,
)


@pytest.mark.parametrize(
    "text", ['{"format_version": 1, "words": "a"}', '{"format_version": 2, "text": "a"}']
)
def test_every_version_reads_as_the_current_one(text):
    assert NOTE.read_json(text, "x") == {"format_version": 2, "colour": "black", "text": "a"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"format_version": 3}', "upgrade synth-fundus"),
        ('{"format_version": true}', "format_version is True"),
        ('{"text": "a"}', "format_version is None"),
        ('{"format_version": 1}', "words"),
        ('{"format_version": 2, "text": 1}', r"\$.text.*write it again"),
        ("[]", "not a note"),
        ("", "damaged"),
    ],
)
def test_what_cannot_be_read_is_named(text, named):
    with pytest.raises(ValueError, match=named):
        NOTE.read_json(text, "x")


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [
        ("cp1252", r"sigma × \u773c \udcff"),
        ("ascii", r"sigma x \u773c \udcff"),
        ("utf-8", r"σ × 眼 \udcff"),
    ],
)
def test_any_console_shows_any_text(monkeypatch, encoding, shown):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    make_console_safe()
    print("σ × 眼 \udcff", end="", flush=True)
    assert sys.stdout.buffer.getvalue().decode(encoding) == shown
