import os
import subprocess
import sys

import pytest
from hypothesis import settings

from synth_fundus import cli

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def python(tmp_path):
    """Runs a fresh interpreter outside the checkout."""

    def run(*arguments, check=True, preexec_fn=None, **environment):
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            preexec_fn=preexec_fn,
            timeout=280,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs `synth-fundus` in this process. Returns what a refusal printed, or None."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["synth-fundus", *line.split()])
        with pytest.raises(SystemExit) as end:
            cli.main()
        printed = capsys.readouterr().err
        return printed if end.value.code else None

    return run
