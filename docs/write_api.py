"""Writes api.md from the signatures and Google-style docstrings of the public names. Run `make api`."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

PAGE = Path(__file__).with_name("api.md")
MODULES = ("synth_fundus", "synth_fundus.torch", "synth_fundus.disc_fit", "benchmarks_seg")
SIGNATURE_WIDTH = 100
INTRODUCTION = """\
<!-- Written by `make api`. Edit the docstrings, not this page. -->

# API reference

This page lists every public function, class and constant. Two other pages give the arguments of
[`load_dataset`](datasets.md) and the fields of a [`Lesion`](eyes.md#lesions)."""


class Docstring(NamedTuple):
    prose: str
    sections: dict[str, str]  # by heading, such as "Args"

    @classmethod
    def of(cls, value: Any) -> "Docstring":
        prose, *rest = re.split(
            r"^(Args|Attributes|Returns|Raises):\n", inspect.cleandoc(value.__doc__ or ""), flags=re.MULTILINE
        )
        return cls(prose.strip(), dict(zip(rest[::2], map(textwrap.dedent, rest[1::2]), strict=True)))

    def entries(self, heading: str) -> dict[str, str]:
        """The text of each `name: text` in a section."""
        _, *parts = re.split(r"^([*\w]+): ", self.sections.get(heading, ""), flags=re.MULTILINE)
        return dict(zip(parts[::2], map(one_line, parts[1::2]), strict=True))


def one_line(text: str) -> str:
    return " ".join(text.split())


def public_objects(module: Any) -> dict[str, Any]:
    """Functions first and then classes, without the constants."""
    named = [(name, value) for name in module.__all__ if callable(value := getattr(module, name))]
    return dict(sorted(named, key=lambda pair: inspect.isclass(pair[1])))


def public_members(name: str, value: Any) -> dict[str, Any]:
    """A class's methods and properties, without those that it inherits from another library."""
    members = {}
    for member_name, member in inspect.getmembers(value) if inspect.isclass(value) else ():
        function = member.fget if isinstance(member, property) else member
        is_ours = inspect.isroutine(function) and str(getattr(function, "__module__", "")).startswith(MODULES)
        if is_ours and not member_name.startswith("_"):
            members[f"{name}.{member_name}"] = member
    return members


def parameters(value: Any) -> dict[str, inspect.Parameter]:
    """By the name that a docstring gives each, such as `**settings`."""
    if isinstance(value, property) or (inspect.isclass(value) and issubclass(value, Exception)):
        return {}
    return {
        "*" * (each.kind == each.VAR_POSITIONAL) + "**" * (each.kind == each.VAR_KEYWORD) + name: each
        for name, each in inspect.signature(value).parameters.items()
        if name != "self"
    }


def help_texts(value: Any) -> dict[str, str]:
    """The fields of `Config` carry their own descriptions, which the command line shows too."""
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return {field.name: field.metadata["help"] + "." for field in fields if "help" in field.metadata}


def arguments(value: Any) -> dict[str, str]:
    return Docstring.of(value).entries("Args") | help_texts(value)


def signature(name: str, value: Any) -> str:
    """Without annotations, which print differently from one version of Python or NumPy to the next."""
    settings = help_texts(value)  # their defaults are in settings.md
    plain = [
        each.replace(annotation=each.empty, default=... if each.name in settings else each.default)
        for each in parameters(value).values()
    ]
    text = re.sub("Ellipsis|<factory>", "...", f"{name}{inspect.Signature(plain)}").replace("'", '"')
    return textwrap.fill(text, SIGNATURE_WIDTH, subsequent_indent="    ", break_on_hyphens=False)


def table(heading: str, rows: dict[str, str]) -> str:
    lines = [f"| `{name}` | {text} |" for name, text in rows.items()]
    return "\n".join([f"| {heading} | meaning |", "| --- | --- |", *lines]) if rows else ""


def describe(name: str, value: Any, level: int) -> Iterator[str]:
    docstring = Docstring.of(value)
    yield f"{'#' * level} `{name}`"
    if parameters(value) or inspect.isroutine(value):
        yield f"```text\n{signature(name, value)}\n```"  # ruff would reformat a Python block
    yield docstring.prose
    yield table("argument", arguments(value))
    if "Returns" in docstring.sections:
        yield f"**Returns:** {one_line(docstring.sections['Returns'])}"
    for error, cause in docstring.entries("Raises").items():
        yield f"**Raises `{error}`:** {cause}"
    for member_name, member in public_members(name, value).items():
        yield from describe(member_name, member, level + 1)


def render() -> str:
    contents, blocks = ["| module | functions and classes |", "| --- | --- |"], []
    for module in map(import_module, MODULES):
        docstring, objects = Docstring.of(module), public_objects(module)
        links = ", ".join(f"[`{name}`](#{name.lower()})" for name in objects)
        contents.append(f"| `{module.__name__}` | {links} |")
        blocks += [f"## `{module.__name__}`", docstring.prose]
        blocks.append(table("constant", docstring.entries("Attributes")))
        for name, value in objects.items():
            blocks += describe(name, value, level=3)
    page = "\n\n".join(filter(None, [INTRODUCTION, "\n".join(contents), *blocks]))
    page = re.sub(r"2\*\*(\d+)", r"2<sup>\1</sup>", page)
    return re.sub(r"docs/([\w-]+\.md)(#[\w-]+)?", r"[\1](\1\2)", page) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
