import cv2
import numpy as np
import pytest

from benchmarks_seg.data.cases import Case, Labels
from benchmarks_seg.realism import statistics
from synth_fundus.files.photographs import Photograph


def case(vessels):
    image = np.where(vessels[..., None] > 0, np.uint8([180, 70, 40]), np.uint8([200, 90, 50]))
    return Case("drawn", Photograph(image, "drawn"), np.ones_like(vessels, bool), Labels(vessels > 0))


def test_straight_lines_of_known_calibre_and_contrast():
    vessels = np.zeros((540, 540), np.uint8)
    vessels[179:182] = vessels[:, 269:272] = 1
    measured = statistics(case(vessels))
    assert measured["vessel share, %"] == pytest.approx(100 * 6 / 540, rel=0.01)
    assert measured["centreline of calibre 2 to 4, %"] > 98
    assert measured["fractal dimension"] == pytest.approx(1, abs=0.05)
    assert measured["tortuosity, % over the chord"] == pytest.approx(0, abs=0.1)
    assert measured["forks and crossings per 10,000 of area"] == pytest.approx(1e4 / 540**2)
    assert measured["green contrast at calibre 2 to 4"] == pytest.approx(np.log(100 / 80), abs=0.002)
    assert (measured["red"], measured["green"], measured["blue"]) == (200, 90, 50)


def test_a_half_circle_is_half_pi_times_its_chord():
    vessels = cv2.ellipse(np.zeros((540, 540), np.uint8), (270, 270), (100, 100), 0, 0, 180, 1, 2)
    assert statistics(case(vessels))["tortuosity, % over the chord"] == pytest.approx(57, abs=2)


def test_the_command_sets_real_beside_synthetic(cli, refusal, drawn, tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks_seg.realism.SYNTHETIC_COUNT", 2)
    assert "no tuning images" in refusal("realism", "--data", tmp_path)
    drawn.drive(tmp_path / "DRIVE")
    printed = cli("realism", "--data", tmp_path).output
    assert "preset drive" in printed
    assert "fractal dimension" in printed
