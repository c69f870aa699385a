"""One eye, photographed twice."""

import pickle

import cv2
import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from synth_fundus import SettingError, correspondence, draw_eye, generate


def matched_nodes(first, second):
    """Where the dense map takes the nodes of the first graph, and where the second graph has them."""
    xy, at = correspondence(first, second), [first.graph["y"], first.graph["x"]]
    found = np.column_stack([map_coordinates(xy[..., axis], at, order=1, cval=np.nan) for axis in (0, 1)])
    seen = ~np.isnan(found[:, 0])
    return found[seen], np.column_stack([second.graph["x"], second.graph["y"]])[seen], seen


@pytest.mark.parametrize(
    "settings",
    [{}, {"overlap": 0.25, "centre": "disc", "field_deg": 60}, {"size": (700, 1100)}, {"preset": "paper"}],
)
def test_the_map_follows_the_nodes_of_the_graph(settings):
    for index in range(2):
        first, second = (generate(0, index, shot=shot, **settings) for shot in (0, 1))
        found, true, _ = matched_nodes(pickle.loads(pickle.dumps(first)), second)
        assert len(found) > 200
        assert np.abs(found - true).max() < 0.02


def test_the_map_lays_one_picture_on_the_other():
    first, second = (
        generate(1, shot=shot, overlap=0.6, artefact_share=0, retinopathy_grade=3) for shot in (0, 1)
    )
    xy = correspondence(first, second)
    assert (xy.dtype, xy.shape) == (np.float32, (584, 565, 2))
    assert np.isnan(xy[first.fov == 0]).all()
    seen = ~np.isnan(xy[..., 0])
    for label in ("vessels", "lesions"):
        ours, theirs = (
            getattr(first, label) > 0,
            cv2.remap(getattr(second, label), xy, None, cv2.INTER_NEAREST) > 0,
        )
        assert 2 * np.sum(ours & theirs & seen) / np.sum(ours * seen + 1.0 * theirs * seen) > 0.78


def test_two_views_of_a_sphere_differ_by_more_than_an_affine_map():
    first, second = (generate(shot=shot, overlap=0.5, field_deg=60) for shot in (0, 1))
    _, true, seen = matched_nodes(first, second)
    before = np.column_stack([first.graph["x"], first.graph["y"], np.ones(len(seen))])[seen]
    assert np.abs(before @ np.linalg.lstsq(before, true)[0] - true).max() > 5


@pytest.mark.parametrize("overlap", [0.25, 0.6, 0.95])
def test_the_overlap_is_as_set_and_vessels_fill_the_second_field(overlap):
    for index in range(4):
        first, second = (
            generate(0, index, shot=shot, overlap=overlap, aperture_fill=0.9, size=300) for shot in (0, 3)
        )
        assert np.sum(~np.isnan(correspondence(first, second)[..., 0])) / first.fov.sum() == pytest.approx(
            overlap, abs=0.06
        )
        nodes = np.column_stack([second.graph["x"], second.graph["y"]]) - 150
        inside = nodes[np.hypot(*nodes.T) < 130]
        assert np.bincount(2 * (inside[:, 0] > 0) + (inside[:, 1] > 0), minlength=4).min() > 5


def test_each_shot_has_its_own_noise_light_and_magnification_and_the_same_truth():
    shots = [
        generate(shot=shot, noise_levels=5, jpeg_share=0, size=200, aperture_fill=0.6) for shot in range(3)
    ]
    grains = [shot.image[:30, :, 1].ravel() for shot in shots]
    assert np.abs(np.corrcoef(grains) - np.eye(3)).max() < 0.1
    for name in ("exposure", "field_deg"):
        assert len({shot.metadata["parameters"][name] for shot in shots}) == 3
    assert len({(shot.findings["crae_um"], shot.findings["tortuosity"]) for shot in shots}) == 1


def test_photographs_of_two_eyes_have_no_correspondence():
    with pytest.raises(SettingError, match="different eyes, with index 0 and 1"):
        correspondence(generate(size=64), generate(0, 1, size=64))
    with pytest.raises(SettingError, match="different eyes, with preset"):
        correspondence(generate(size=64), generate(size=64, preset="paper"))
    sample = generate(size=64)
    with pytest.raises(SettingError, match="a single row"):
        correspondence({"fov": [sample.fov] * 2, "metadata": [sample.metadata] * 2}, sample)
    with pytest.raises(SettingError, match="second must be a sample"):
        correspondence(generate(size=64), np.zeros((64, 64)))


@pytest.mark.parametrize("disease", ["retinopathy", "macular_degeneration"])
def test_a_higher_severity_keeps_every_lesion_of_a_lower_one(disease):
    for index in range(6):
        stages = [
            set(
                draw_eye(
                    0, index, disease=disease, disease_share=1, tortuous_share=0.5, severity=severity
                ).lesions
            )
            for severity in (0.05, 0.3, 0.65, 0.85, 1)
        ]
        assert stages[0] < stages[1] < stages[2] <= stages[3] <= stages[4]


def test_a_higher_grade_keeps_them_too():
    for index in range(6):
        none, *stages = (
            set(draw_eye(0, index, disease_share=0, retinopathy_grade=g).lesions) for g in range(5)
        )
        assert set() == none < stages[0] < stages[1] < stages[2] < stages[3]


def test_a_grade_leaves_the_rest_of_the_eye_as_it_is():
    for disease in ("macular_degeneration", "glaucoma", "cataract"):
        settings = {"disease": disease, "disease_share": 1, "tortuous_share": 1}
        without, *graded = (draw_eye(retinopathy_grade=grade, **settings) for grade in (0, 1, 4))
        for eye in graded:
            assert set(without.lesions) < set(eye.lesions)
            assert (eye.disc, eye.tissue, eye.cataract) == (without.disc, without.tissue, without.cataract)
            assert np.array_equal(eye.vessels.xy, without.vessels.xy)
