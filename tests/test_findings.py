"""Grades follow their rules, measurements give known answers, and a labelled lesion can be seen."""

import json
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from synth_fundus import Lesion, draw_camera, draw_eye, generate, photograph
from synth_fundus.labels.measurements import central_equivalent, measurements

PLAIN = dict.fromkeys(
    ("disease_share", "tortuous_share", "beading_share", "young_share", "artefact_share"), 0
)
CLEAR = PLAIN | {"field_deg": 60, "vignetting": 0.2, "blur_um": 7, "exposure": 0.8, "noise_levels": 0.8}


@pytest.fixture(scope="module")
def eye():
    drawn = draw_eye(**PLAIN)
    return drawn.replace(disc=drawn.disc._replace(x=4.34))  # the known curves are laid out for this place


def findings_with(eye, lesions, **settings):
    return photograph(
        eye.replace(lesions=lesions), draw_camera(**CLEAR | {"centre": "disc"} | settings)
    ).findings


def haemorrhages(eye, counts):
    """So many in each quadrant round the disc."""
    return [
        Lesion(
            "dot_haemorrhage",
            eye.disc.x + across * (1.2 + 0.4 * (n % 5)),
            down * (1.2 + 0.4 * (n // 5)),
            0.09,
        )
        for (across, down), count in zip([(1, 1), (1, -1), (-1, 1), (-1, -1)], counts, strict=True)
        for n in range(count)
    ]


def test_the_grade_follows_the_international_scale(eye):
    def one(kind, radius=0.2):
        return [Lesion(kind, 2, 1, radius)]

    for lesions, grade in [
        ([], 0),
        (one("druse"), 0),
        (one("microaneurysm", 0.05), 1),
        (one("microaneurysm", 0.003), 0),  # too small to see
        ([Lesion("new_vessels", -14, 0, 0.5)], 0),  # outside the field
        (one("hard_exudate"), 2),
        (haemorrhages(eye, (25, 25, 25, 20)), 2),
        (haemorrhages(eye, (21, 21, 21, 21)), 3),
        (one("microvascular_abnormality", 0.3), 3),
        (one("new_vessels", 0.6), 4),
        (one("fibrosis", 0.4), 4),
        (one("preretinal_haemorrhage"), 4),
    ]:
        assert findings_with(eye, lesions)["retinopathy_grade"] == grade, lesions[:1]
    beaded = draw_eye(**PLAIN | {"beading_share": 1, "severity": 1})
    assert [findings_with(beaded, each)["retinopathy_grade"] for each in ([], one("blot_haemorrhage"))] == [
        0,
        3,
    ]


@pytest.mark.parametrize("grade", range(5))
def test_an_eye_shows_the_grade_that_was_asked_for(grade):
    samples = [generate(5, index, retinopathy_grade=grade) for index in range(12)]
    assert {sample.findings["retinopathy_grade"] for sample in samples} == {grade}
    assert {"retinopathy" in sample.metadata["conditions"] for sample in samples} == {grade > 0}


def test_a_pair_of_grades_is_an_even_mix():
    grades = Counter(
        generate(0, n, retinopathy_grade=(1, 3), size=300, **CLEAR | {"field_deg": 45}).findings[
            "retinopathy_grade"
        ]
        for n in range(90)
    )
    assert sorted(grades) == [1, 2, 3]
    assert min(grades.values()) > 20


def test_macular_oedema_follows_idrids_rule(eye):
    diameter = eye.disc.half_width + eye.disc.half_height
    exudates = [[], *([Lesion("hard_exudate", 0, share * diameter + 0.1, 0.1)] for share in (1.1, 0.9))]
    assert [findings_with(eye, each, centre="macula")["macular_oedema"] for each in exudates] == [0, 1, 2]
    assert findings_with(eye, [], field_deg=20)["macular_oedema"] is None


def test_the_ratio_is_that_of_the_label_and_of_the_record_and_overlaps_in_glaucoma():
    samples = [generate(0, n, size=300, centre="disc", field_deg=30, disease="glaucoma") for n in range(120)]
    for sample in samples:
        disc, cup = ((sample.disc_cup >= index).any(axis=1).sum() for index in (1, 2))
        assert sample.findings["cup_disc_ratio"] == cup / disc
        assert sample.metadata["parameters"]["cup_disc_ratio"] == pytest.approx(cup / disc, abs=0.06)
    sick, ratios = ([sample.findings[key] for sample in samples] for key in ("glaucoma", "cup_disc_ratio"))
    assert 0.85 < roc_auc_score(sick, ratios) < 0.96
    camera = draw_camera(field_deg=20, centre="macula")
    unseen = photograph(draw_eye(), camera.replace(gaze=camera.gaze._replace(towards_disc=0.0))).findings
    assert (unseen["cup_disc_ratio"], unseen["glaucoma"]) == (None, None)
    assert json.loads(json.dumps(unseen)) == unseen


def test_the_record_holds_the_settings_as_they_are_in_the_picture():
    cloudy = generate(
        size=64, disease="cataract", disease_share=1, severity=1, haze=0.1, blur_um=5, jpeg_share=0
    )
    assert [
        cloudy.metadata["parameters"][key] for key in ("haze", "blur_um", "jpeg_quality")
    ] == pytest.approx([0.55, 23, 0])
    assert generate(size=64, **PLAIN).metadata["parameters"]["severity"] == 0


@pytest.mark.parametrize(
    "flaw", [{"blur_um": 100, "noise_levels": 2}, {"exposure": 0.1}, {"haze": 0.8, "noise_levels": 3}]
)
def test_quality_falls_with_any_flaw_at_any_size(flaw):
    for size in (128, 700):
        assert [generate(size=size, **CLEAR | each).findings["quality"] for each in ({}, flaw)] == [0, 2]
    assert generate(size=64, **CLEAR | {"artefact_share": 1}).findings["quality"] == 1


def test_knudtsons_formula():
    def join(a, b):
        return 0.88 * np.hypot(a, b)

    # Three pairs give 100.3, 103.4 and 110.1; the middle one waits a round.
    expected = join(join(join(110, 60), join(90, 70)), join(100, 62))
    assert central_equivalent([60, 110, 20, 62, 100, 70, 90], 0.88) == pytest.approx(expected)


def with_lines(eye, lines, radii, kinds):
    parent = np.arange(-1, sum(map(len, lines)) - 1)
    parent[np.cumsum([0, *map(len, lines)])[:-1]] = -1
    counts, points = list(map(len, lines)), np.concatenate(lines)
    return eye.with_vessels(
        np.column_stack([points.real, points.imag]),
        parent,
        np.repeat(radii, counts),
        np.repeat(kinds, counts),
    )


def test_spokes_of_known_calibre(eye):
    spokes = [eye.disc.x + np.linspace(0.1, 4, 40) * np.exp(2j * np.pi * n / 14) for n in range(14)]
    found = measurements(with_lines(eye, spokes, [0.05, 0.06] * 6 + [0.02] * 2, [1, 2] * 7))
    for key, width, factor in (("crae_um", 100, 0.88), ("crve_um", 120, 0.95)):
        pair = factor * np.hypot(width, width)
        assert found[key] == pytest.approx(factor * np.hypot(factor * np.hypot(pair, pair), pair))
    assert found["avr"] == found["crae_um"] / found["crve_um"]
    assert found["tortuosity"] == pytest.approx(1, abs=1e-3)


def test_a_vessel_that_winds_into_the_zone_twice_counts_once(eye):
    disc_radius = (eye.disc.half_width + eye.disc.half_height) / 2
    course = eye.disc.x + disc_radius * np.array([1j, 2.4j, 0.3 + 1.6j, 0.5 + 2.5j])
    assert measurements(with_lines(eye, [course], [0.05], [1]))["crae_um"] == pytest.approx(100)


def test_a_half_circle_on_a_flat_and_on_a_round_retina(eye):
    arc = with_lines(eye, [4 * np.exp(1j * np.linspace(0, np.pi, 200))], [0.05], [1])
    assert measurements(arc.replace(radius=np.inf))["tortuosity"] == pytest.approx(np.pi / 2, rel=1e-4)
    from_fovea = 2 * np.arctan(4 / 24)  # radians, at the centre of the eye
    assert measurements(arc)["tortuosity"] == pytest.approx(
        np.pi * np.sin(from_fovea) / (2 * from_fovea), rel=1e-4
    )


def test_the_dimensions_of_a_line_a_koch_curve_and_a_filled_square(eye):
    koch = np.array([-3, 8 + 0j])
    for _ in range(5):
        steps = np.diff(koch)[:, None] * [0, 1 / 3, 0.5 + 0.2887j, 2 / 3]
        koch = np.append(koch[:-1, None] + steps, koch[-1])
    left = eye.disc.x / 2 - 3.99
    square = [np.array([left, left + 7.98]) + 1j * y for y in np.arange(-3.95, 4, 0.1)]
    for lines, dimension in (([np.array([-3.5 + 0.3j, 8.3 + 0.3j])], 1), ([koch], 1.26), (square, 2)):
        found = measurements(with_lines(eye, lines, [0.02] * len(lines), [1] * len(lines)))
        assert found["fractal_dimension"] == pytest.approx(dimension, abs=0.06)


@pytest.mark.parametrize("index", range(6))
def test_instances_add_up_to_the_mask_and_each_changes_the_picture(index):
    eye, camera = draw_eye(1, index, retinopathy_grade=(2, 4), disease_share=1), draw_camera(1, index)
    sample, clean = photograph(eye, camera), photograph(eye.replace(lesions=[]), camera)
    change = np.abs(sample.image.astype(int) - clean.image).max(axis=2)
    faint = 0
    for lesion, kind, box, area in zip(
        np.unique(sample.lesion_ids)[1:], *sample.instances.values(), strict=True
    ):
        rows, columns = np.nonzero(sample.lesion_ids == lesion)
        assert [*box, area] == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1, len(rows)]
        assert (sample.lesions[rows, columns] == kind).all()
        faint += change[rows, columns].max() <= 2
    assert sample.instances["area_px"].sum() == np.count_nonzero(sample.lesions) > 0
    assert faint <= 0.02 * len(sample.instances["kind"])


def test_noise_hides_lesions_from_the_label():
    clear, noisy = (generate(retinopathy_grade=2, severity=0.5, noise_levels=noise) for noise in (0.5, 15))
    assert set(np.unique(noisy.lesion_ids)) < set(np.unique(clear.lesion_ids))
