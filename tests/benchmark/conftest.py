"""Drawn stand-ins for the public sets, in their real layouts and file formats."""

import gzip
import io
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

from benchmarks_seg.cli import main
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks import vessels as sets

SIZE = (104, 112)


class Drawn:
    """Makes and saves small eyes: dark lines on an orange disc."""

    @staticmethod
    def eye(name):
        random = np.random.default_rng(list(name.encode()))
        fov = cv2.circle(np.zeros(SIZE, np.uint8), (56, 52), 48, 1, -1)
        vessels = np.zeros(SIZE, np.uint8)
        for width in (1, 1, 2, 3):
            cv2.line(vessels, (56, 52), random.integers(0, 104, 2).tolist(), 1, width)
        vessels *= fov
        image = np.multiply.outer(fov * (1 - 0.3 * vessels), (200, 110, 50)) + random.uniform(
            0, 6, (*SIZE, 3)
        )
        return image.astype(np.uint8), vessels * 255, fov * 255

    @staticmethod
    def save(path, pixels, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".gz":
            stream = io.BytesIO()
            Image.fromarray(pixels).save(stream, "PPM")
            path.write_bytes(gzip.compress(stream.getvalue()))
        else:
            Image.fromarray(pixels).save(path, **options)

    def files(self, root, names, *templates):
        """Templates for the photograph, then the label, then the field of view."""
        for name in names:
            for template, pixels in zip(templates, self.eye(name), strict=False):
                self.save(root / template.format(name), pixels)
        return root

    def drive(self, root):
        for folder, split in (("training", "tuning"), ("test", "test")):
            templates = (
                f"images/{{}}_{folder}.tif",
                "1st_manual/{}_manual1.gif",
                f"mask/{{}}_{folder}_mask.gif",
            )
            self.files(root / folder, sets.DRIVE.names(split), *templates)
        for name in sets.DRIVE.test:
            self.save(root / f"test/2nd_manual/{name}_manual2.gif", np.roll(self.eye(name)[1], 1, axis=0))
        return root

    def stare(self, root):
        return self.files(root, sets.STARE.test, "stare-images/{}.ppm.gz", "labels-ah/{}.ah.ppm.gz")

    def own(self, root, names):
        return self.files(root, names, "images/{}.png", "labels/{}.png")


@pytest.fixture
def drawn(monkeypatch):
    for public in (public for task in TASKS.values() for public in task.sets if public.size):
        monkeypatch.setitem(vars(public), "size", SIZE)
    return Drawn()


@pytest.fixture
def cli():
    def invoke(*arguments):
        runner = CliRunner(env={"FUNDUS_DATA": None})
        return runner.invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)

    return invoke


@pytest.fixture
def refusal(cli):
    """Runs a command that must fail, and returns its one line."""

    def invoke(*arguments):
        result = cli(*arguments)
        assert result.exit_code == 1, result.output
        (line,) = result.output.splitlines()
        return line

    return invoke


@pytest.fixture
def real_data():
    if not os.environ.get("FUNDUS_DATA"):
        pytest.skip("FUNDUS_DATA is not set")
    return Path(os.environ["FUNDUS_DATA"])


@pytest.fixture(autouse=True)
def one_torch_thread():
    """Thread pools of test processes that share cores spend their time waiting for each other."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
