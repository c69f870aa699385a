import inspect
import json
import re
import runpy
import shlex
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import onnx
import pytest

from benchmarks_seg.formats import METADATA_KEY
from benchmarks_seg.model.weights import SHIPPED, shipped
from benchmarks_seg.tasks import TASKS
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


def test_the_readme_runs_in_order_outside_the_checkout(python, tmp_path):
    tour = (ROOT / "README.md").read_text().partition("## What you can do")[2]
    script = ["import subprocess, sys"]
    for language, code in re.findall(r"```(\w+)\n(.*?)```", tour, re.DOTALL):
        if language == "sh":
            arguments = shlex.split(code.replace("synth-fundus", "python -m synth_fundus"))[1:]
            code = f"subprocess.run([sys.executable, *{arguments}], check=True)"
        script.append(code)
    script.append("assert grade == 2 and len(boxes) and images.shape == (32, 3, 128, 128)")
    script.append("assert (image == next(iter(rows))['image']).all()")
    python("-c", "\n".join(script), HF_DATASETS_CACHE=str(tmp_path))
    assert (tmp_path / "found/overlay/image.jpg").exists()


def test_the_readme_quotes_the_speed_page():
    lines = [line.strip("| ").split(" | ") for line in (ROOT / "docs/speed.md").read_text().splitlines()]
    header = next(cells for cells in lines if cells[:2] == ["preset", "size"])
    row = dict(
        zip(header, next(cells for cells in lines if cells[:2] == ["`realistic`", "584×565"]), strict=True)
    )
    time, ratio = row["image and vessels"].removesuffix("×").split(", ")
    readme = (ROOT / "README.md").read_text()
    assert f"its vessel labels takes {time}, which is {ratio} times" in readme
    assert f"With every label, it takes {row['every field'].split(', ')[0]}." in readme


def test_the_model_card_describes_the_shipped_networks():
    card = (SHIPPED / "README.md").read_text()
    for task in TASKS:
        metadata = onnx.load(shipped(task)).metadata_props
        record = json.loads(next(each.value for each in metadata if each.key == METADATA_KEY))
        ending = f"{record['recipe']['field_px']:,} px | {record['synthetic_data']['generator_version']} |"
        assert re.search(rf"^\| `{task}.onnx` .* {re.escape(ending)}$", card, re.MULTILINE), task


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
