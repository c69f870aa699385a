import inspect
import re
import runpy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from synth_fundus import Config, Lesion
from synth_fundus.settings.config import RANGED_SETTINGS, SETTINGS

ROOT = Path(__file__).parents[1]
API = SimpleNamespace(**runpy.run_path(str(ROOT / "docs/write_api.py")))


@pytest.mark.parametrize(
    "page", ["samples", "settings", "datasets", "pytorch", "disease", "eyes", "findings", "paper", "predict"]
)
def test_examples_run(page, python, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text(), re.DOTALL)
    assert blocks
    python("-c", "\n".join(blocks), HF_DATASETS_CACHE=str(tmp_path))


def test_the_settings_page_is_current():
    page = (ROOT / "docs/settings.md").read_text()
    rows = {
        cells[0].strip("`"): cells[1:]
        for line in page.splitlines()
        if len(cells := line[2:].split(" | ")) == 5
    }
    for name, setting in SETTINGS.items():
        assert rows[name][0] == setting.metadata["help"]
    for name in RANGED_SETTINGS:
        for cell, ends in zip(
            rows[name][1:3], (SETTINGS[name].metadata["limits"], getattr(Config(), name)), strict=True
        ):
            assert {float(end) for end in cell.split(" to ")} == set(ends)


def test_links_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("cards/*.md")):
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_links_to_sections_lead_to_a_heading():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("cards/*.md")):
        for target, section in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text()):
            headings = re.findall(
                r"^#+ (.*)", (page.parent / (target or page.name)).read_text(), re.MULTILINE
            )
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            assert section in anchors, f"{page.name}: {target}#{section}"


def test_the_api_page_is_current():
    assert API.PAGE.read_text(encoding="utf-8") == API.render(), "run `make api`"


@pytest.mark.parametrize("module_name", API.MODULES)
def test_every_public_name_and_argument_is_documented(module_name):
    module = import_module(module_name)
    objects = API.public_objects(module)
    assert {*objects, *API.Docstring.of(module).entries("Attributes")} == set(module.__all__)
    for owner in objects:
        for name, value in {owner: objects[owner], **API.public_members(owner, objects[owner])}.items():
            docstring = API.Docstring.of(value)
            assert docstring.prose, name
            if value is not Lesion:  # eyes.md has its fields
                assert list(API.arguments(value)) == list(API.parameters(value)), name
            if inspect.isroutine(value):
                returns = inspect.signature(value).return_annotation is not None
                assert ("Returns" in docstring.sections) == returns, name


def test_the_eyes_page_has_every_field_of_a_lesion():
    section = (ROOT / "docs/eyes.md").read_text().partition("### Lesions")[2].partition("\n#")[0]
    first_cells = "".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
    assert tuple(re.findall(r"`(\w+)`", first_cells)) == Lesion._fields
