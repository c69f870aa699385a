"""How single lesions look and are labelled."""

import numpy as np
import pytest

from synth_fundus import Lesion, draw_camera, draw_eye, generate, photograph

PLAIN = dict.fromkeys(
    ("disease_share", "tortuous_share", "beading_share", "young_share", "artefact_share"), 0
)
CLEAR = PLAIN | {"field_deg": 45, "centre": "macula", "blur_um": 8, "noise_levels": 0.5, "jpeg_share": 0}


@pytest.fixture(scope="module")
def eye():
    return draw_eye(**PLAIN)


@pytest.fixture(scope="module")
def camera():
    return draw_camera(**CLEAR)


def test_traced_labels_are_a_little_more_generous_and_leave_the_picture_alone():
    exact, traced = (
        generate(retinopathy_grade=3, size=900, label_style=style) for style in ("exact", "traced")
    )
    assert np.array_equal(exact.image, traced.image)
    assert 1.1 < np.count_nonzero(traced.lesions) / np.count_nonzero(exact.lesions) < 1.6
    assert (traced.lesions[exact.lesions > 0] > 0).mean() > 0.94


@pytest.mark.parametrize("torsion", [-0.4, 0.0, 0.4])
def test_pooled_blood_is_level_however_the_eye_is_turned(eye, camera, torsion):
    upright = camera.replace(gaze=camera.gaze._replace(roll=0.0))
    slopes = []
    for key in range(8):
        pool = Lesion("preretinal_haemorrhage", 2, 0, 1.2, key=key)
        mask = photograph(eye.replace(torsion=torsion, lesions=[pool]), upright).lesions > 0
        columns = np.flatnonzero(mask.any(axis=0))[12:-12]
        slopes.append(np.ptp(mask[:, columns].argmax(axis=0)) / len(columns))
    assert 3 <= np.sum(np.less(slopes, 0.04)) < 8  # the others have clotted


def test_pooled_blood_hides_the_disc_and_its_vessels(eye, camera):
    before = photograph(eye, camera)
    after = photograph(eye.with_lesion(Lesion("preretinal_haemorrhage", eye.disc.x, -1.6, 3)), camera)
    spreads = [np.log(each.image[before.disc_cup > 0, 1] + 10.0).std() for each in (before, after)]
    assert spreads[1] < 0.35 * spreads[0]


def test_laser_scars_reach_the_far_periphery_all_round():
    treated = next(
        scars
        for index in range(30)
        if len(
            scars := [
                each for each in draw_eye(0, index, retinopathy_grade=4).lesions if each.kind == "laser_scar"
            ]
        )
    )
    places = np.array([complex(scar.x, scar.y) for scar in treated])
    for turn in np.exp(2j * np.pi * np.arange(8) / 8):
        assert 16 < (places * turn).real.max() < 20.5


def test_severe_eyes_differ_in_their_signs():
    eyes = [draw_eye(0, index, retinopathy_grade=3) for index in range(30)]
    assert 5 < sum("beaded_veins" in eye.conditions for eye in eyes) < 25
    dots = [eye.lesions.are(["dot_haemorrhage"]).sum() for eye in eyes]
    assert min(dots) < 40 < 100 < max(dots)


def test_what_pooled_blood_hides_is_neither_labelled_nor_measured(eye, camera):
    clear = photograph(eye, camera)
    hidden = photograph(eye.with_lesion(Lesion("preretinal_haemorrhage", eye.disc.x, 0, 1.5)), camera)
    blood = hidden.lesions > 0
    assert clear.vessels[blood].any()
    assert np.array_equal(hidden.artery_vein, clear.artery_vein * ~blood)
    assert clear.findings["cup_disc_ratio"]
    assert hidden.findings["cup_disc_ratio"] is None
