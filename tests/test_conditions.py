import cv2
import numpy as np
import pytest

from synth_fundus import draw_eye, generate
from synth_fundus.scene.spots import LESION_COLOURS
from synth_fundus.settings.presets import PRESETS

KINDS = {name: index for index, name in enumerate(LESION_COLOURS, 1)}
ON_THE_DISC = ("flame_haemorrhage", "new_vessels", "preretinal_haemorrhage", "fibrosis")
NOTHING = dict.fromkeys(
    ("disease_share", "tortuous_share", "beading_share", "young_share", "artefact_share"), 0
)
CLEAR = NOTHING | {
    "field_deg": 55,
    "centre": "macula",
    "vignetting": 0.2,
    "blur_um": 7,
    "jpeg_share": 0,
    "exposure": 0.8,
}


def pair(index=0, **settings):
    return generate(0, index, **CLEAR), generate(0, index, **CLEAR | settings)


def green_change(healthy, sick):
    return np.log((sick.image[..., 1] + 10.0) / (healthy.image[..., 1] + 10.0))


@pytest.fixture(scope="module")
def sick_eyes():
    diseases = ["retinopathy"] * 14 + ["macular_degeneration", "myopia"] * 5
    return [
        pair(index, disease=disease, disease_share=1, severity=0.9) for index, disease in enumerate(diseases)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_each_lesion_is_labelled_where_it_shows(sick_eyes, kind):
    change = np.concatenate([green_change(*eyes)[eyes[1].lesions == KINDS[kind]] for eyes in sick_eyes])
    assert len(change) > 100
    sign = (
        -1
        if "haemorrhage" in kind or kind in ("microaneurysm", "new_vessels", "microvascular_abnormality")
        else 1
    )
    assert np.median(sign * change) > 0.08


def test_lesions_leave_the_vessels_and_the_rest_of_the_picture_alone():
    for index, disease in enumerate(["retinopathy"] * 7 + ["macular_degeneration"] * 2):
        healthy, sick = pair(index, disease=disease, disease_share=1, severity=0.55)  # no beading yet
        assert not healthy.lesions.any()
        assert np.array_equal(healthy.artery_vein, sick.artery_vein)
        far = cv2.dilate(sick.lesions, np.ones((19, 19))) == 0
        change = np.abs(green_change(healthy, sick))[far]
        assert (change > 0.04).mean() < 0.03  # lesions that are as faint as the fundus's own blotches
        assert (change > 0.15).mean() < 0.0003


def test_lesions_lie_where_they_do_in_real_eyes(sick_eyes):
    def distances_mm(kind, landmark):
        return np.concatenate(
            [
                np.hypot(*(np.argwhere(sick.lesions == KINDS[kind])[:, ::-1] - getattr(sick, landmark)).T)
                * sick.metadata["um_per_pixel"]
                / 1000
                for _, sick in sick_eyes
            ]
        )

    assert distances_mm("laser_scar", "fovea_xy").min() > 2.8
    assert np.median(distances_mm("druse", "fovea_xy")) < 3
    assert distances_mm("macular_atrophy", "fovea_xy").max() < 2.5
    assert distances_mm("peripapillary_atrophy", "disc_xy").max() < 2.3
    for _, sick in sick_eyes:
        assert np.isin(sick.lesions[sick.disc_cup > 0], (0, *(KINDS[name] for name in ON_THE_DISC))).all()


def test_severity_and_prevalence():
    def lesion_pixels(severity):
        return sum(
            pair(n, disease="retinopathy", disease_share=1, severity=severity)[1].lesions.astype(bool).sum()
            for n in range(4)
        )

    assert 0 < 5 * lesion_pixels(0.1) < lesion_pixels(0.9)
    sick = [
        bool(generate(0, n, size=64, **NOTHING | {"disease_share": 0.3}).metadata["conditions"])
        for n in range(150)
    ]
    assert np.mean(sick) == pytest.approx(0.3, abs=0.1)


def test_glaucoma_cups_the_disc_and_cataract_hides_vessels():
    _, glaucoma = pair(disease="glaucoma", disease_share=1, severity=1)
    assert np.sqrt((glaucoma.disc_cup == 2).sum() / (glaucoma.disc_cup > 0).sum()) == pytest.approx(
        0.9, abs=0.03
    )
    healthy, cataract = pair(disease="cataract", disease_share=1, severity=1)
    assert cataract.vessels.sum() < 0.9 * healthy.vessels.sum()


def test_tortuous_vessels_are_longer_and_beaded_veins_swell():
    def central_length(graph):
        return np.sqrt(graph.squared_lengths())[np.hypot(*graph.xy.T) < 7].sum()

    healthy, tortuous, beaded = (
        draw_eye(**NOTHING | share, severity=1).vessels
        for share in ({}, {"tortuous_share": 1}, {"beading_share": 1})
    )
    assert central_length(tortuous) > 1.05 * central_length(healthy)
    swelling = beaded.radius / healthy.radius
    assert (swelling[healthy.kind == 1] == 1).all()
    assert swelling.min() < 0.8 < 1.2 < swelling.max()


@pytest.mark.parametrize(
    ("share", "named"),
    [
        ("young_share", ["young_sheen"]),
        ("artefact_share", ["dust", "flare", "shadow", "defocus", "murk", "caption"]),
    ],
)
def test_artefacts_show_and_are_no_lesions(share, named):
    clean, flawed = pair(**{share: 1})
    assert flawed.metadata["conditions"] == named
    assert (np.abs(green_change(clean, flawed)) > 0.05).sum() > 500
    assert not flawed.lesions.any()


@pytest.mark.parametrize(
    ("preset", "size", "diameter"),
    [
        ("drive", (584, 565), 540),
        ("stare", (605, 700), 650),
        ("chase", (960, 999), 920),
        ("hrf", (2336, 3504), 3260),
    ],
)
def test_camera_presets_have_their_cameras_framing(preset, size, diameter):
    fov = generate(preset=preset).fov
    assert fov.shape == size == PRESETS[preset].settings["size"]
    assert int(fov.sum(1).max()) == pytest.approx(diameter, rel=0.01)
