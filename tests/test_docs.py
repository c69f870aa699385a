import re
from pathlib import Path

import pytest

from synth_fundus import Config
from synth_fundus.settings.config import RANGED_SETTINGS, SETTINGS

ROOT = Path(__file__).parents[1]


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
