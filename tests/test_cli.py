import io
import json
import resource
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import numpy as np
import pytest
from filelock import FileLock
from PIL import Image

from synth_fundus import cli, generate
from synth_fundus.labels.table import PICTURES


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def test_files_hold_the_samples_of_generate(run, tmp_path):
    assert not run("generate out --count 3 --seed 5 --size 80x96 --field-deg 40,50 --eye left")
    sample = generate(5, 2, size=(80, 96), field_deg=(40, 50), eye="left")
    for name in PICTURES:
        assert np.array_equal(Image.open(tmp_path / "out" / name / "000002.png"), getattr(sample, name))
    records = [json.loads(line) for line in (tmp_path / "out/metadata.jsonl").read_text().splitlines()]
    assert len(records) == 3
    assert records[2] == {"file_name": "image/000002.png", **sample.record()}


def test_damage_is_mended_and_workers_do_not_matter(run, tmp_path):
    run("generate whole --count 9 --size 64 --workers 1")
    run("generate out --count 5 --size 64 --workers 3")
    (tmp_path / "out/fov/000001.png").unlink()
    (tmp_path / "out/image/000002.png").write_bytes(b"")
    records = tmp_path / "out/metadata.jsonl"
    records.write_bytes(records.read_bytes()[:-40])
    assert not run("generate out --count 9 --size 64")
    assert not run("generate out --count 2 --size 64")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_export_resumes(run, tmp_path, how):
    command = [sys.executable, "-m", "synth_fundus", "generate", "out", "--size", "64", "--count", "5000"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (tmp_path / "out/image/000010.png").exists():
            time.sleep(0.01)
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    count = max(int(path.stem) for path in (tmp_path / "out/image").glob("0*.png")) + 40
    assert not run(f"generate out --size 64 --count {count}")
    run(f"generate whole --size 64 --count {count}")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_full_disk_is_named_and_loses_nothing(python, run, tmp_path):
    line = "generate out --count 2 --size 256"
    full = python(
        "-m",
        "synth_fundus",
        *line.split(),
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000,) * 2),
    )
    assert full.returncode == 1
    assert full.stderr.strip().splitlines()[-1].endswith("make room, then run the same command to resume")
    assert not list((tmp_path / "out/image").iterdir())
    assert not run(line)


def test_nothing_else_is_overwritten(run, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.png").write_text("mine")
    run("generate out --count 1 --size 64")
    before = contents(tmp_path)
    assert "not an export of ours" in run("generate mine --count 1")
    assert "seed 0, not 1" in run("generate out --count 1 --size 64 --seed 1")
    assert "size [64, 64], not [584, 565]" in run("generate out --count 1")
    assert "not a contact sheet of ours" in run("preview mine/notes.png")
    with FileLock(tmp_path / "out/.lock"):
        assert "another export" in run("generate out --count 2 --size 64")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--seed -1", "seed"),
        ("--seed 1.5", "seed"),
        ("--preset nope", "preset"),
        ("--hase 1", "--haze"),
        ("--haze nan", "haze"),
        ("--field-deg 60,30", "reversed"),
        ("--size 99999", "size"),
        ("--size big", "584x565"),
        ("--workers 0", "workers"),
        ("--count 0", "count"),
    ],
)
@pytest.mark.parametrize("command", ["generate out --count 1", "preview"])
def test_bad_input_is_named_in_one_line(run, tmp_path, command, options, named):
    (line,) = run(f"{command} {options}").splitlines()
    assert named in line
    assert not list(tmp_path.iterdir())


def test_preview_shows_the_samples_and_replaces_itself(run, tmp_path):
    assert not run("preview --size 64")
    assert not run("preview --size 64 --seed 1 --count 3")
    sheet = np.array(Image.open(tmp_path / "preview.png"))
    assert sheet.shape == (128, 256, 3)
    assert np.array_equal(sheet[64:, :64], generate(1, 2, size=64).image)


def test_importing_is_light(python):
    code = "import sys, synth_fundus.cli; print({'torch', 'datasets'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == "set()"


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_help_and_errors_fit_any_console(run, monkeypatch, encoding):
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), encoding))
    for command in cli.commands.commands:
        assert run(f"{command} --help") is None
    assert run("generate 眼 --count 1 --size 64") is None
    assert run("verify 眼") is not None
    assert b"--blur-um" in sys.stdout.buffer.getvalue()
    assert b"has no manifest.json" in sys.stderr.buffer.getvalue()


@pytest.mark.parametrize(("error", "said"), [(KeyboardInterrupt, "interrupted"), (EOFError, "error: a file")])
def test_only_an_interrupt_is_called_one(run, monkeypatch, error, said):
    monkeypatch.setattr(cli, "export", Mock(side_effect=error))
    assert run("generate out --count 1").strip().startswith(said)
