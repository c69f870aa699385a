import shutil
import signal
import subprocess
import sys
import time

import pytest

from synth_fundus import generate
from synth_fundus.builders.release.build import build
from synth_fundus.builders.release.recipe import read_recipe

RECIPE = """name = "tiny"
version = "1.0.0"
seed = 7
shard_samples = 3

[splits]
train = 7
test = 2

[settings]
size = [64, 80]
disease_share = 1
"""


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Holds recipe.toml and its release, `out`. Not to be changed."""
    folder = tmp_path_factory.mktemp("built")
    (folder / "recipe.toml").write_text(RECIPE)
    generate(size=64, disease_share=1)  # forked workers then need not load the kernels
    build(read_recipe(folder / "recipe.toml"), folder / "out", workers=1)
    return folder


@pytest.fixture
def out(built, tmp_path):
    """A copy of that release, with its recipe beside it."""
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    return tmp_path / "out"


@pytest.fixture
def recipe(tmp_path):
    """Writes recipe.toml, with each `old` text of the tiny recipe replaced by its `new` one."""

    def write(*changes):
        text = RECIPE
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "recipe.toml").write_text(text, "utf-8")
        return tmp_path / "recipe.toml"

    return write


@pytest.fixture
def contents():
    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return read


@pytest.fixture
def start(tmp_path):
    """Starts Python in a process group of its own, as a shell would, and kills it after the test."""
    processes = []

    def popen(*arguments, stderr=subprocess.PIPE):
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        processes.append(process)
        return process

    yield popen
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 200
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    return wait
