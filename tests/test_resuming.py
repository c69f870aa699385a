"""Running `generate` again adds what is missing, and leaves what is there."""

import io
import json
import os
import tarfile

import pytest
from PIL import Image

from synth_fundus import generate
from synth_fundus.builders import folder as loose_files
from synth_fundus.builders.nnunet_ids import VARIABLES

NNUNET = "generate raw --format nnunet --size 64"
LAYOUTS = {
    "folder": ("out", "image/000001.png", "vessels/000001.png"),
    "mmseg": ("out", "img_dir/000001.png", "ann_dir/000001.png"),
    "nnunet": ("Dataset007_Eyes", "imagesTr/fundus_000001_0000.png", "labelsTr/fundus_000001.png"),
}


@pytest.fixture(autouse=True)
def no_nnunet_folders(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


def edit(path):
    picture = Image.open(path)
    picture.putpixel((0, 0), 1)
    picture.save(path)
    return path.read_bytes()


@pytest.mark.parametrize("format", LAYOUTS)
@pytest.mark.parametrize("loss", ["photograph", "emptied photograph", "records", "last record"])
def test_an_edited_mask_stays(run, tmp_path, format, loss):
    out, *names = LAYOUTS[format]
    line = f"generate {out} --format {format} --size 64 --count"
    run(f"{line} 2")
    photograph, mask, records = (tmp_path / out / name for name in (*names, "metadata.jsonl"))
    edited, whole = edit(mask), (photograph.read_bytes(), records.read_bytes())
    {
        "photograph": photograph.unlink,
        "emptied photograph": lambda: os.truncate(photograph, 0),
        "records": records.unlink,
        "last record": lambda: os.truncate(records, len(whole[1]) - 30),
    }[loss]()
    assert not run(f"{line} 2")
    assert (photograph.read_bytes(), records.read_bytes()) == whole
    assert mask.read_bytes() == edited


@pytest.mark.parametrize("end", ["", "\r\n", "\n\n"])
def test_an_edited_last_record_stays(run, tmp_path, end):
    run("generate out --size 64 --count 1")
    path = tmp_path / "out/metadata.jsonl"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"note": "mine"}) + end)
    assert not run("generate out --size 64 --count 2")
    records = [json.loads(line) for line in path.read_text().splitlines() if line]
    assert [(record["index"], record.get("note")) for record in records] == [(0, "mine"), (1, None)]


def members(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


@pytest.mark.parametrize(("prefix", "cut"), [("", False), ("./", False), ("", True)])
def test_edited_and_added_members_of_a_shard_stay(run, tmp_path, prefix, cut):
    line, path = "--format webdataset --size 64 --count", tmp_path / "out/train-000000.tar"
    run(f"generate out {line} 3")
    run(f"generate whole {line} 4")
    mine = {
        "train-000000.vessels.png": b"edited",
        "train-000001.note.txt": b"added",
        "train-000002.json": b"{}",
    }
    repacked = members(path) | mine
    del repacked["train-000000.fov.png"]
    with tarfile.open(path, "w") as tar:
        for name, content in (repacked | ({"cut.bin": bytes(50_000)} if cut else {})).items():
            header = tarfile.TarInfo(prefix + name)
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))
    if cut:
        os.truncate(path, path.stat().st_size - 30_000)
    assert not run(f"generate out {line} 4")
    assert members(path) == members(tmp_path / "whole/train-000000.tar") | mine
    keys = [name.split(".")[0] for name in members(path)]
    assert keys == sorted(keys)


def test_a_sample_is_saved_again_but_not_over_an_edited_mask(tmp_path):
    sample, mask = generate(size=64), tmp_path / "vessels.png"
    sample.save(tmp_path)
    sample.save(tmp_path)
    edited = edit(mask)
    with pytest.raises(FileExistsError, match="vessels"):
        sample.save(tmp_path)
    assert mask.read_bytes() == edited


def counts(folder):
    files = (len(list(folder.glob(f"{name}/*.png"))) for name in ("imagesTr", "labelsTr"))
    return json.loads((folder / "dataset.json").read_text())["numTraining"], *files


def test_nnunet_takes_a_free_id_and_finds_it_again(run, tmp_path, monkeypatch):
    for path in ("raw/Dataset501_Mine", "preprocessed/Dataset502_SynthFundus", "results/Dataset503_Old"):
        (tmp_path / path).mkdir(parents=True)
    monkeypatch.setenv("nnUNet_preprocessed", str(tmp_path / "preprocessed"))
    monkeypatch.setenv("nnUNet_results", str(tmp_path / "results"))
    assert not run(f"{NNUNET} --count 1")
    assert not run(f"{NNUNET} --count 1 --label fov")
    (tmp_path / "raw/Dataset501_Mine").rmdir()
    (tmp_path / "preprocessed/Dataset504_SynthFundus").mkdir()
    assert not run(f"{NNUNET} --count 2")
    assert not run(f"{NNUNET} --count 3 --label fov")
    assert {folder.name: counts(folder) for folder in (tmp_path / "raw").iterdir()} == {
        "Dataset504_SynthFundus": (2, 2, 2),
        "Dataset505_SynthFundus": (3, 3, 3),
    }


def test_an_id_that_another_data_set_has_is_refused_with_a_free_one(run, tmp_path):
    run(f"{NNUNET} --count 1")
    (tmp_path / "raw/Dataset501_Mine").mkdir()
    assert "call it Dataset502_Eyes" in run("generate raw/Dataset501_Eyes --format nnunet --count 1")
    assert "rename it Dataset502_SynthFundus" in run(f"{NNUNET} --count 2")
    (tmp_path / "raw/Dataset501_SynthFundus").rename(tmp_path / "raw/Dataset502_SynthFundus")
    assert not run(f"{NNUNET} --count 2")
    assert counts(tmp_path / "raw/Dataset502_SynthFundus") == (2, 2, 2)


def test_num_training_follows_added_and_removed_cases(run, tmp_path):
    run(f"{NNUNET} --count 5")
    folder = tmp_path / "raw/Dataset501_SynthFundus"
    for path in [*folder.glob("*/fundus_00000[23]*"), folder / "labelsTr/fundus_000004.png"]:
        path.unlink()
    assert not run(f"{NNUNET} --count 1")
    assert counts(folder) == (3, 3, 3)
    for name in ("imagesTr/my_eye_0000.png", "labelsTr/my_eye.png"):
        (folder / name).write_text("mine")
    assert not run(f"{NNUNET} --count 5")
    assert counts(folder) == (6, 6, 6)


@pytest.mark.parametrize("workers", [1, 3])
def test_num_training_is_never_wrong_while_an_export_is_interrupted(run, tmp_path, monkeypatch, workers):
    run(f"{NNUNET} --count 1")
    path = tmp_path / "raw/Dataset501_SynthFundus/dataset.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"description": "mine"}))

    def write(file, content, write_whole=loose_files.write_whole):
        assert not path.exists()  # so a kill leaves no wrong count
        if file.name == "fundus_000003_0000.png":
            raise KeyboardInterrupt
        write_whole(file, content)

    with monkeypatch.context() as patch:
        patch.setattr(loose_files, "write_whole", write)
        assert "interrupted" in run(f"{NNUNET} --count 30 --workers {workers}")
    (count,) = set(counts(path.parent))
    assert count >= 3
    path.rename(path.with_name(".dataset.json.aside"))  # as a kill leaves it
    assert not run(f"{NNUNET} --count 2")
    assert counts(path.parent) == (count,) * 3
    assert json.loads(path.read_text())["description"] == "mine"
