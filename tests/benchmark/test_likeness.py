import numpy as np
import pytest
from PIL import Image

from benchmarks_seg.likeness import distance_ratios, likeness_table
from synth_fundus import generate


def at_angles(*degrees):
    return 3 * np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_the_ratio_is_of_cosine_distances_to_the_nearest():
    ratios = distance_ratios({"a": at_angles(0), "b": at_angles(90, 90)}, at_angles(-60, 90, 180))
    assert ratios == pytest.approx([0.5, 0])


def test_a_camera_unlike_ours_lies_far_from_us(tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks_seg.likeness.SYNTHETIC_COUNT", 12)
    for name, blue in (("usual", 1), ("blue", 3.5), ("bluer", 4)):
        (tmp_path / name).mkdir()
        for index in range(2):
            sample = generate(5, index, preset="drive", centre="disc", blue_gain=blue, disease_share=0)
            Image.fromarray(sample.image).save(tmp_path / name / f"{index}.png")
    table = likeness_table(sorted(tmp_path.iterdir()), lambda images: images.mean(axis=(1, 2)))
    blue, _, usual, _ = (float(row[1]) for row in table.rows)
    assert usual < 1 < blue


def test_one_camera_or_an_empty_folder_is_refused(refusal, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "at least two cameras" in refusal("likeness", tmp_path)
    assert "no photograph" in refusal("likeness", tmp_path, tmp_path / "empty")
