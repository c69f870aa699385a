"""Sections 3.1 and 3.2 of Magnusson et al., and the composition."""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from synth_fundus import Config, SettingError, draw_camera, draw_eye, generate
from synth_fundus.kernels.lane_access import lane_array
from synth_fundus.labels import geometry, regions
from synth_fundus.labels.vessels import vessels as vessel_mask
from synth_fundus.paper.appearance import render
from synth_fundus.paper.appearance.background import (
    BRIGHTNESS_AMPLITUDES,
    HUE_AMPLITUDES,
    WIDTH_MM,
    fovea_factor,
    perlin,
    quintic,
    texture_row,
)
from synth_fundus.paper.disc_fit import fit_disc
from synth_fundus.paper.disc_model import PUBLISHED, ChannelModel
from synth_fundus.paper.units import PIXEL_MM
from synth_fundus.render.view import to_retina, view_of
from synth_fundus.scene.graph import ARTERY, VEIN

H = 565


CAMERA = draw_camera(preset="paper", fringe_um=0)


def with_one_vessel(kind, width_px, opacity, x_px=-150):
    """A vertical vessel, and nothing else."""
    xy = np.c_[np.full(101, x_px), np.linspace(-100, 100, 101)] * PIXEL_MM
    eye = draw_eye(preset="paper", eye="right")
    eye = eye.with_vessels(xy, np.arange(-1, 100), [width_px / 2 * PIXEL_MM] * 101, [kind] * 101)
    return eye.replace(tissue=eye.tissue._replace(least_opacity=opacity, opacity_per_px=0))


@given(st.floats(0, 1), st.integers(-50, 50), st.integers(-50, 50))
def test_perlin_noise_has_unit_gradients_at_its_zeros_and_a_quintic_fade(t, x, y):
    assert quintic(t) == pytest.approx(6 * t**5 - 15 * t**4 + 10 * t**3)
    assert perlin(3, float(x), float(y)) == 0
    assert np.hypot(perlin(3, x + 1 / 64, float(y)), perlin(3, float(x), y + 1 / 64)) == pytest.approx(
        1 / 64, rel=0.01
    )


@pytest.mark.parametrize(
    ("ours", "stated"),
    [
        (HUE_AMPLITUDES, (1.31, 0.66, 0.33, 0.33, 0.25)),
        (BRIGHTNESS_AMPLITUDES, (0.3, 0.075, 0.038, 0.038, 0.028)),
    ],
)
def test_equation_1(ours, stated):
    view, row = view_of(draw_eye(preset="paper"), CAMERA), lane_array(CAMERA.size[1])
    texture_row(7, ours, view, 100, row)
    for column in range(0, H, 50):
        x, y = np.divide(to_retina(view, column, 100), WIDTH_MM)
        octaves = [perlin(7 + n, x * periods, y * periods) for n, periods in enumerate((8, 16, 32, 64, 128))]
        assert row[column] == pytest.approx(np.dot(octaves, stated), abs=1e-4)


@given(st.floats(-0.1, 0.1), st.floats(-0.1, 0.1))
def test_equations_2_and_3(x, y):
    d = min(1, (x * x + y * y) * 12**2)
    assert fovea_factor(x * WIDTH_MM, y * WIDTH_MM) == pytest.approx(
        0.5 + 0.5 * (3 * d - 2 * d**1.5), abs=1e-6
    )


@given(st.floats(1, 40), st.floats(-3, 3), st.integers(1, 6))
def test_equations_4_to_7(distance, phi, w):
    x, y = distance * np.cos(phi), distance * np.sin(phi)
    z, a, sigma = np.array([(254.2, 0.0207, 11.96), (155.0, 0.0404, 13.39), (90.9, 0.0461, 5.79)]).T
    rippled = (x + np.cos(w * phi)) ** 2 + (y + np.cos(w * phi)) ** 2
    cone = (0, 63.19, 2.09) * np.exp(-((x - 2) ** 2 + (y + 1) ** 2) / np.array([1, 8.05, 3.90]) ** 2)
    model = PUBLISHED._replace(cone_x=2.0, cone_y=-1.0, ripples=w)
    assert model.colours([x], [y])[0] == pytest.approx(
        z - 1 / (a + np.exp(-rippled / sigma**2)) + cone, abs=0.01
    )


def test_layout_mirroring_and_the_five_ramps():
    samples = [generate(0, index, preset="paper") for index in range(30)]
    ends = np.array(list(bytes.fromhex("b66451dab375cd6836e5b177ddb061d25b56d25662cc7553bd321cd93823")))
    middles, ramps = ends.reshape(5, 2, 3).mean(1), set()
    for sample in samples:
        assert (
            np.abs(np.subtract(sample.fovea_xy, (282, 291.5))).max() < H / 30 + 6.5
        )  # the aperture's own play
        assert 71.9 < abs(sample.disc_xy[0] - sample.fovea_xy[0]) * 300 / H < 82.1
        assert (sample.disc_xy[0] < sample.fovea_xy[0]) == (sample.metadata["eye"] == "left")
        misses = np.abs(np.median(sample.image[sample.fov > sample.vessels], 0) - middles).max(1)
        assert misses.min() < 12
        ramps.add(misses.argmin())
    assert len(ramps) == 5
    assert 8 < sum(sample.metadata["eye"] == "left" for sample in samples) < 22


@pytest.mark.parametrize(("kind", "colour"), [(ARTERY, (150, 30, 10)), (VEIN, (110, 10, 5))])
@pytest.mark.parametrize("opacity", [0.5, 1.0])
def test_vessels_are_composited_over_the_background_with_a_core_of_a_third_of_their_opacity(
    kind, colour, opacity
):
    bare, painted = (render(with_one_vessel(kind, 30, alpha), CAMERA) for alpha in (0.0, opacity))
    x, y = np.rint(geometry.fovea_xy(bare)).astype(int) - (150, 0)
    for offset, alpha in {0: opacity / 3, 4: opacity / 3, 8: opacity, 13: opacity, 17: 0}.items():
        line = np.s_[y - 50 : y + 50, x + offset]
        expected = alpha * np.array(colour) + (1 - alpha) * bare.image[line]
        assert np.abs(expected - painted.image[line]).max() < 1.5


@pytest.mark.parametrize(("width", "mean_share"), [(0.6, 1), (0.65, 0.6 + 0.4 / 3)])
def test_the_finest_vessels_have_no_core(width, mean_share):
    bare, painted = (
        render(with_one_vessel(VEIN, width, alpha), CAMERA).image[250:330, 100:170, 1] for alpha in (0.0, 1.0)
    )
    assert (1 - (painted - 10.0) / (bare - 10.0)).sum(1).mean() == pytest.approx(width * mean_share, abs=0.02)


def test_contrast_and_clouds_are_those_of_the_authors_example():
    """In its green, vessels are 15% darker than the tissue round them, whose log deviates by 0.12."""
    contrasts, deviations = [], []
    for index in range(10):
        sample = generate(0, index, preset="paper")
        green, field = sample.image[..., 1].astype(np.float32), cv2.erode(sample.fov, np.ones((9, 9))) > 0
        tissue = field & (sample.vessels == 0)
        total, weight = (cv2.GaussianBlur(np.float32(each), (0, 0), 5) for each in (green * tissue, tissue))
        labelled = field & ~tissue
        contrasts.append(1 - np.mean(green[labelled] * weight[labelled] / total[labelled]))
        deviations.append(np.log(green[tissue]).std())
    assert np.mean(contrasts) == pytest.approx(0.15, abs=0.03)  # the colour ramp alone moves it by 0.02
    assert np.mean(deviations) == pytest.approx(0.12, abs=0.015)


def test_the_disc_is_composited_at_six_tenths():
    eye = with_one_vessel(ARTERY, 1, 0.0)
    lit, moved = (render(each, CAMERA) for each in (eye, eye.replace(disc=eye.disc._replace(x=8.0))))
    x, y = np.rint(geometry.disc_xy(lit)).astype(int)
    expected = 0.6 * eye.tissue.disc.colours([0], [0])[0].clip(0, 255) + 0.4 * moved.image[y, x]
    assert lit.image[y, x] == pytest.approx(expected, abs=2)


@pytest.mark.parametrize(("width", "labelled"), [(0.5, 1.2), (5, 5.5)])
def test_labels_are_a_tenth_wider_than_their_vessels_and_at_least_1_2_pixels(width, labelled):
    widths = [
        vessel_mask(render(with_one_vessel(VEIN, width, 0.1, -150 + n / 20), CAMERA))[292].sum()
        for n in range(20)
    ]
    assert np.mean(widths) == pytest.approx(labelled, abs=0.06)


@pytest.mark.parametrize("x_px", [-130, -240])
def test_red_and_blue_move_in_opposite_senses_with_the_cube_of_the_radius(x_px):
    optics = CAMERA.optics._replace(fringe_radial=Config.from_preset("paper").fringe_um[1] / 1000)
    camera = CAMERA.replace(optics=optics)
    bare, painted = (render(with_one_vessel(VEIN, 6, alpha, x_px), camera) for alpha in (0, 1))
    columns = round(geometry.fovea_xy(bare)[0]) + x_px + np.arange(-8, 9)
    before, after = (each.image[282:302, columns].astype(float) for each in (bare, painted))
    opacity = ((before - after) / (before - (110, 10, 5))).mean(0)
    red, green, blue = bare.view.centre_x - columns @ opacity / opacity.sum(0)
    shift = 0.04 * green**3 / H**2
    assert (green - red, blue - green) == pytest.approx((shift, shift), rel=0.08, abs=0.03)
    outside = bare.image[regions.fov(bare) == 0]  # the aperture's edge moves too
    assert outside[:, 2].sum() > 5 * outside[:, 1].sum() > 5 * outside[:, 0].sum()


def test_the_fit_recovers_a_disc_from_under_its_vessels():
    truth = PUBLISHED._replace(red=ChannelModel(240.0, 0.015, 9.0, 0.0, 1.0), cone_x=-3.0)
    rows, columns = np.indices((300, 600))
    image = truth.colours((columns.ravel() - 404) / 2, (rows.ravel() - 147) / 2).reshape(300, 600, 3)
    vessels = abs(columns - 410 - (rows - 150) / 4) < 5
    image[vessels] = (120, 20, 10)
    fit = fit_disc(image.round().astype(np.uint8), vessels, (400, 150))
    assert fit.centre_xy == pytest.approx((404, 147), abs=0.2)
    assert [*fit.model.red, *fit.model.green, fit.model.cone_x] == pytest.approx(
        [*truth.red, *truth.green, -3], rel=0.02
    )
    with pytest.raises(SettingError, match="disc_xy"):
        fit_disc(image.astype(np.uint8), vessels, (150, 400))
    with pytest.raises(SettingError, match="vessels"):
        fit_disc(image.astype(np.uint8), vessels.T, (400, 150))


@pytest.mark.skipif("FUNDUS_DATA" not in os.environ, reason="needs real photographs")
def test_the_fit_describes_a_real_disc():
    folder = Path(os.environ["FUNDUS_DATA"], "DRIVE/training")
    image = np.array(Image.open(folder / "images/25_training.tif"))
    fit = fit_disc(image, Image.open(folder / "1st_manual/25_manual1.gif"), (455, 275))
    assert np.hypot(*np.subtract(fit.centre_xy, (462, 270))) < 12
    assert fit.rms_error < 0.5 * image[205:335, 400:520].std((0, 1)).mean()


@pytest.mark.skipif("FUNDUS_DATA" not in os.environ, reason="needs real photographs")
def test_the_fit_does_not_take_uneven_lighting_for_the_disc():
    folder = Path(os.environ["FUNDUS_DATA"], "DRIVE/training")
    image = np.array(Image.open(folder / "images/32_training.tif"))
    fit = fit_disc(image, Image.open(folder / "1st_manual/32_manual1.gif"), (485, 283))
    assert np.sqrt(np.count_nonzero(generate(preset="paper", disc_model=fit).disc_cup) / np.pi) < 55
