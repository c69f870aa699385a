import json
import os
import shutil

import pyarrow.parquet as pq
import pytest

from synth_fundus.builders.release.manifest import file_entry

FIRST, SECOND, THIRD = (f"data/train-0000{number}-of-00003.parquet" for number in range(3))


def edit_manifest(out, edit):
    manifest = json.loads((out / "manifest.json").read_text())
    edit(manifest)
    (out / "manifest.json").write_text(json.dumps(manifest))


def test_a_sound_release_passes_among_notes_and_hidden_files(run, out):
    for name in ("NOTES.md", ".gitattributes", "data/.DS_Store", "data/Thumbs.db"):
        (out / name).write_text("x")
    assert not run("verify out --pixels --regenerate 100")


def test_every_fault_is_named(run, out):
    shutil.copy(out / FIRST, out / "data/train-00003-of-00003.parquet")
    (out / FIRST).unlink()
    size = (out / SECOND).stat().st_size
    os.truncate(out / SECOND, 1000)
    flipped = bytearray((out / THIRD).read_bytes())
    flipped[500] ^= 1
    (out / THIRD).write_bytes(flipped)
    assert run("verify out").splitlines()[1:] == [
        f"  {FIRST}: missing",
        f"  {SECOND}: cut to 1000 of {size} bytes",
        f"  {THIRD}: altered",
        "  data/train-00003-of-00003.parquet: stray",
    ]


@pytest.mark.parametrize("column", ["vessels", "disc_xy", "graph"])
def test_regenerating_finds_what_a_matching_manifest_hides(run, out, column):
    table, other = pq.read_table(out / SECOND), pq.read_table(out / FIRST)
    pq.write_table(table.set_column(table.column_names.index(column), column, other[column]), out / SECOND)
    edit_manifest(out, lambda manifest: manifest["shards"][SECOND].update(file_entry(out / SECOND)))
    assert not run("verify out")
    assert f"{SECOND}: {column} of train sample 4 is not" in run("verify out --regenerate 3")
    assert (f"{SECOND}: its pixels" in (run("verify out --pixels") or "")) == (column == "vessels")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda manifest: manifest.update(format_version=2), "upgrade"),
        (lambda manifest: manifest.pop("shards"), "damaged"),
        (lambda manifest: manifest["shards"].update({"../x": manifest["shards"][FIRST]}), "damaged"),
        (lambda manifest: manifest["shards"].pop(THIRD), "manifest.json: altered"),
        (lambda manifest: manifest["recipe"].update(seed=8), "manifest.json: altered"),
    ],
)
def test_a_bad_manifest_is_named(run, out, edit, named):
    edit_manifest(out, edit)
    assert named in run("verify out")


def test_a_folder_without_a_release_is_named(run):
    assert "no manifest.json" in run("verify .")


def test_another_generators_release_is_checked_but_not_regenerated(run, out, monkeypatch):
    monkeypatch.setattr("synth_fundus.builders.release.recipe.GENERATOR_VERSION", 999)
    assert not run("verify out --pixels")
    assert "install synth-fundus" in run("verify out --regenerate 1")
