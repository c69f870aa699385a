"""Every picture that we write, read by Pillow, torchvision and OpenCV."""

import io
import tarfile

import cv2
import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from PIL import Image
from torchvision.io import decode_image

from synth_fundus import generate
from synth_fundus.labels.table import CLASSES, PICTURES

SETTINGS = {"size": (200, 203), "disease": "retinopathy", "disease_share": 1, "severity": 1}
OPTIONS = "--count 1 --size 200x203 --disease retinopathy --disease-share 1 --severity 1"
RECIPE = """name = "a"
version = "1"
splits = { train = 1 }
settings = { size = [200, 203], disease = "retinopathy", disease_share = 1, severity = 1 }
"""


def written(format, run, folder):
    """Yields each field's name and PNG."""
    if format == "save":
        generate(**SETTINGS).save(folder)
        yield from ((name, (folder / f"{name}.png").read_bytes()) for name in PICTURES)
    elif format == "release":
        (folder / "recipe.toml").write_text(RECIPE)
        assert not run("build recipe.toml out")
        (row,) = pq.read_table(folder / "out/data").to_pylist()
        yield from ((name, row[name]["bytes"]) for name in PICTURES)
    elif format == "webdataset":
        assert not run(f"generate out --format webdataset {OPTIONS}")
        with tarfile.open(folder / "out/train-000000.tar") as tar:
            yield from ((name, tar.extractfile(f"train-000000.{name}.png").read()) for name in PICTURES)
    elif format == "folder":
        assert not run(f"generate out {OPTIONS}")
        yield from ((name, (folder / f"out/{name}/000000.png").read_bytes()) for name in PICTURES)
    else:
        for label in CLASSES:
            assert not run(f"generate {label} --format {format} --label {label} {OPTIONS}")
            for path in (folder / label).rglob("*.png"):
                yield "image" if path.parent.name.startswith("im") else label, path.read_bytes()


@pytest.mark.parametrize("format", ["folder", "nnunet", "mmseg", "webdataset", "save", "release"])
def test_three_libraries_read_the_sample(run, tmp_path, format):
    sample, pictures = generate(**SETTINGS), list(written(format, run, tmp_path))
    assert {name for name, _ in pictures} == set(PICTURES)
    for name, content in pictures:
        expected, encoded = getattr(sample, name), np.frombuffer(content, np.uint8)
        assert expected.any()
        assert np.array_equal(Image.open(io.BytesIO(content)), expected)
        assert np.array_equal(decode_image(torch.tensor(encoded)).permute(1, 2, 0).squeeze(), expected)
        read = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)
        if name == "image":
            assert np.array_equal(read[..., ::-1], expected)
        elif format in ("nnunet", "webdataset"):
            assert np.array_equal(read, expected)
        else:  # OpenCV gives a palette's colours, and each class has its own
            colours = list(CLASSES[name].values())
            assert len(set(colours)) == len(colours)
            assert np.array_equal(read[..., ::-1], np.array(colours)[expected])
