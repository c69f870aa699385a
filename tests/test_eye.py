"""Eyes and cameras are independent, can be changed, and refuse what is invalid."""

import dataclasses
import pickle
from typing import get_args, get_type_hints

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synth_fundus import CLASSES, Lesion, SettingError, draw_camera, draw_eye, generate, photograph
from synth_fundus.settings.config import CAMERA_SETTINGS, RANGED_SETTINGS, SETTINGS

HEALTHY = dict.fromkeys(("disease_share", "tortuous_share", "beading_share", "young_share"), 0)
SICK = {"disease_share": 1, "young_share": 1, "artefact_share": 1}


@pytest.fixture(scope="module")
def eye():
    return draw_eye(**HEALTHY)


@pytest.fixture(scope="module")
def camera():
    return draw_camera(field_deg=50, centre="macula", artefact_share=0, jpeg_share=0, size=400)


def content(drawn):
    return pickle.dumps([getattr(drawn, field.name) for field in dataclasses.fields(drawn) if field.init])


@pytest.mark.parametrize("settings", [{}, SICK | {"shot": 2, "label_style": "traced"}, {"preset": "paper"}])
def test_generate_is_their_composition(settings):
    made = photograph(draw_eye(3, 1, **settings), draw_camera(3, 1, **settings), size=(150, 170))
    whole = generate(3, 1, size=(150, 170), **settings)
    assert (made.encode(), made.record()) == (whole.encode(), whole.record())


def test_neither_depends_on_the_settings_of_the_other():
    highest = {name: SETTINGS[name].metadata["limits"][1] for name in RANGED_SETTINGS}
    of_camera = {name: highest.pop(name) for name in CAMERA_SETTINGS} | {
        "centre": "disc",
        "shot": 4,
        "size": 64,
    }
    for index in range(4):
        assert content(draw_eye(0, index, **of_camera)) == content(draw_eye(0, index))
        assert content(draw_camera(0, index, eye="left", retinopathy_grade=4, **highest)) == content(
            draw_camera(0, index)
        )


def test_dust_stays_in_the_frame_when_the_eye_moves():
    dusty = draw_camera(artefact_share=1, jpeg_share=0, noise_levels=0, exposure=0.7, size=300)

    def specks(index, camera):
        eye = draw_eye(0, index, **HEALTHY)
        with_dust, clean = (photograph(eye, each).image[..., 1] for each in (camera, camera.replace(dust=[])))
        return np.abs(with_dust.astype(int) - clean)

    here, there = specks(0, dusty), specks(1, dusty.replace(gaze=dusty.gaze._replace(shift_x=3.0, roll=1.0)))
    for plain, other in ((here > 3, there), (there > 3, here)):  # faint rims depend on the light behind them
        assert np.count_nonzero(other[plain]) > 0.9 * plain.sum() > 0


def test_narrower_arteries_leave_the_veins(eye, camera):
    usual, narrow = photograph(eye, camera), photograph(eye.with_calibres(arteries=0.7), camera)
    assert np.array_equal(usual.artery_vein & 2, narrow.artery_vein & 2)
    assert 0.5 < (narrow.artery_vein & 1).sum() / (usual.artery_vein & 1).sum() < 0.8
    assert narrow.findings["avr"] == pytest.approx(0.7 * usual.findings["avr"], rel=0.03)


def test_a_changed_eye_states_only_what_still_holds(eye, camera):
    sample = photograph(eye.with_cup(0.85), camera)
    assert sample.findings["cup_disc_ratio"] == pytest.approx(0.85, abs=0.04)
    assert sample.metadata["seed"] is None
    assert sample.metadata["parameters"].keys() == CAMERA_SETTINGS
    assert photograph(eye, draw_camera(1, size=64)).metadata["seed"] is None


@pytest.mark.parametrize("kind", list(CLASSES["lesions"])[1:])
def test_one_lesion_can_be_added_and_removed(eye, camera, kind):
    sick = eye.with_lesion(Lesion(kind, x=-1.5, y=1.0, radius=0.3))
    before, after = photograph(eye, camera), photograph(sick, camera)
    assert after.instances["kind"].tolist() == [list(CLASSES["lesions"]).index(kind)]
    rows, columns = np.nonzero((before.image != after.image).any(axis=2))
    assert 0 < np.ptp(rows) < 50 and np.ptp(columns) < 50
    assert sick.without_lesion(-1).conditions == ()
    assert np.array_equal(photograph(sick.without_lesion(0), camera).image, before.image)


def test_removing_a_lesion_leaves_the_others_as_they_were(camera):
    eye = draw_eye(retinopathy_grade=3)
    whole = photograph(eye, camera)
    gone = int(np.unique(whole.lesion_ids)[1])
    rest = photograph(
        eye.replace(lesions=[each for n, each in enumerate(eye.lesions) if n != gone - 1]), camera
    )
    assert np.array_equal(rest.image, photograph(eye.without_lesion(gone - 1), camera).image)
    assert (
        np.abs(
            np.argwhere((rest.image != whole.image).any(axis=2)) - np.argwhere(whole.lesion_ids == gone)[0]
        ).max()
        < 12
    )
    assert len(rest.instances["kind"]) == len(whole.instances["kind"]) - 1


@pytest.mark.parametrize("roots", [0, 1, 5])
def test_an_eye_takes_any_number_of_trees(eye, camera, roots):
    xy = [(x, 0.8 * root - 2) for root in range(roots) for x in (-3, 3)]
    parent = [node - 1 if node % 2 else -1 for node in range(2 * roots)]
    kind = [1 + node // 2 % 2 for node in range(2 * roots)]
    sample = photograph(eye.with_vessels(xy, parent, [0.06] * 2 * roots, kind), camera)
    area_mm2 = sample.vessels.sum() * (sample.metadata["um_per_pixel"] / 1000) ** 2
    assert area_mm2 == pytest.approx(roots * 6 * 0.12, rel=0.12)
    assert np.count_nonzero(sample.graph["parent"] < 0) == roots
    assert sample.findings["crae_um"] is None or roots


TREE = {"xy": [(0, 0), (1, 0), (1, 1)], "parent": [-1, 0, 1], "radius": [0.05] * 3, "kind": [1] * 3}
ZIGZAG = {
    "xy": [(-40, 0), (40, 0)] * 200,
    "parent": range(-1, 399),
    "radius": [0.05] * 400,
    "kind": [1] * 400,
}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda eye: eye.with_vessels(**TREE | {"parent": [-1, 2, 1]}), r"vessels.parent\[1\]"),
        (lambda eye: eye.with_vessels(**TREE | {"parent": [-1, 0, 2**32]}), r"vessels.parent\[2\]"),
        (lambda eye: eye.with_vessels(**TREE | {"parent": [-1, 0, 0.5]}), "vessels.parent"),
        (lambda eye: eye.with_vessels(**TREE | {"radius": [0.05, np.nan, 0.05]}), r"vessels.radius\[1\]"),
        (lambda eye: eye.with_vessels(**TREE | {"radius": [50] * 3}), "in mm"),
        (lambda eye: eye.with_vessels(**TREE | {"xy": [(0, 0), (1, 0), (1, np.inf)]}), r"vessels.xy\[2\]"),
        (lambda eye: eye.with_vessels(**TREE | {"xy": [0, 1, 2]}), "vessels.xy must have shape"),
        (lambda eye: eye.with_vessels(**TREE | {"kind": [1, 1, 2]}), r"vessels.kind\[2\]"),
        (lambda eye: eye.with_vessels(**TREE | {"kind": ["artery"] * 3}), "vessels.kind"),
        (lambda eye: eye.with_lesion(Lesion("wart", 0, 0, 0.1)), "kind must be one of microaneurysm"),
        (lambda eye: eye.with_lesion(Lesion("druse", 0, 0, -1)), "radius"),
        (lambda eye: eye.with_lesion(Lesion("druse", 0, 0, 0.1, along=(0, 0))), "along"),
        (lambda eye: eye.without_lesion(0), "no lesion"),
        (lambda eye: eye.with_cup(1.2), "ratio"),
        (lambda eye: eye.with_calibres(veins=3).with_calibres(veins=3), "veins must be small enough"),
        (lambda eye: eye.with_vessels(**ZIGZAG), "once its segments"),
        (lambda eye: eye.replace(conditions=None), "conditions must be a tuple"),
        (lambda eye: eye.replace(disc=eye.disc._replace(half_width=0)), "disc.half_width"),
        (lambda eye: eye.replace(tissue=eye.tissue._replace(colour=(1, 1))), "tissue.colour"),
        (lambda eye: eye.replace(tissue=eye.disc), "tissue"),
        (lambda eye: dataclasses.replace(eye, side="middle"), "side"),
        (lambda eye: eye.replace(lesion=[]), "did you mean 'lesions'"),
        (lambda eye: draw_camera().replace(optics=draw_camera().optics._replace(blur=np.nan)), "optics.blur"),
        (lambda eye: photograph(draw_camera(), eye), "eye must be"),
        (lambda eye: photograph(eye, draw_camera(), size=10), "size"),
    ],
)
def test_what_is_invalid_is_refused_by_name(eye, change, named):
    with pytest.raises(SettingError, match=named):
        change(eye)


def test_an_eye_is_frozen_and_keeps_no_array_of_its_user(eye, camera):
    radius = np.full(3, 0.05)
    own = eye.with_vessels(**TREE | {"radius": radius})
    radius[:] = np.nan
    for twin in (own, pickle.loads(pickle.dumps(own))):
        assert twin.vessels.radius.tolist() == [0.05] * 3
        with pytest.raises(ValueError, match="read-only"):
            twin.vessels.parent[0] = 9
    with pytest.raises(dataclasses.FrozenInstanceError):
        own.side = "left"


def at_limits(part, draw):
    """With each of its numbers as it is, or at either limit."""

    def value(name, hint):
        if not hasattr(hint, "__metadata__"):
            return at_limits(getattr(part, name), draw)
        kind, *limits = get_args(hint)
        ends = limits if kind in (float, int) else [(end,) * 3 for end in limits]
        return draw(st.sampled_from([getattr(part, name), *ends]))

    return type(part)(*(value(*item) for item in get_type_hints(type(part), include_extras=True).items()))


@given(st.data())
def test_whatever_is_accepted_can_be_photographed(data):
    eye, camera = draw_eye(retinopathy_grade=4, **SICK), draw_camera(size=80, **SICK)
    eye = eye.replace(
        **{name: at_limits(getattr(eye, name), data.draw) for name in ("disc", "tissue", "cataract")}
    )
    parts = ("gaze", "framing", "lighting", "optics", "sensor", "tracer")
    sample = photograph(
        eye, camera.replace(**{name: at_limits(getattr(camera, name), data.draw) for name in parts})
    )
    assert all(np.isfinite(column).all() for column in sample.graph.values())
    assert all(value is None or np.isfinite(value) for value in sample.findings.values())
    assert sample.instances["area_px"].sum() == np.count_nonzero(sample.lesions)


def test_the_papers_eye_takes_any_vessels_and_lesions_but_no_cup_that_it_would_not_draw():
    eye, camera = draw_eye(preset="paper"), draw_camera(preset="paper")
    before = photograph(eye, camera)
    after = photograph(eye.with_calibres(3, 3).with_lesion(Lesion("dot_haemorrhage", 0, 2, 0.3)), camera)
    assert after.vessels.sum() > 2 * before.vessels.sum()
    assert after.image[..., 1][after.vessels > 0].mean() < before.image[..., 1][after.vessels > 0].mean()
    assert len(after.instances["kind"]) == 1
    with pytest.raises(ValueError, match="takes its disc and cup from disc_model"):
        eye.with_cup(0.8)


def test_the_finest_tips_do_not_keep_an_eye_from_being_narrowed(eye):
    narrow = eye.with_calibres(0.3, 0.3).with_calibres(0.3, 0.3)
    assert narrow.vessels.radius.max() == pytest.approx(0.09 * eye.vessels.radius.max())


@pytest.mark.parametrize(("ratio", "stated"), [(0.2, [False] * 2), (0.6, [False, True]), (0.9, [True] * 2)])
def test_a_cup_that_leaves_no_doubt_decides_glaucoma(eye, camera, ratio, stated):
    eyes = eye, draw_eye(disease="glaucoma", disease_share=1)
    assert [photograph(each.with_cup(ratio), camera).findings["glaucoma"] for each in eyes] == stated


@pytest.mark.parametrize("kind", list(CLASSES["lesions"])[1:])
def test_every_kind_of_lesion_is_stretched_the_way_that_it_is_told(eye, camera, kind):
    for along, axis in (((1, 0), 1), ((0, 1), 0)):
        lesion = Lesion(kind, x=-1, y=0, radius=0.5, strength=2, stretch=4, along=along)
        spread = np.argwhere(photograph(eye.with_lesion(lesion), camera).lesions).std(axis=0)
        assert spread[axis] > 2 * spread[1 - axis]


def test_a_lesion_takes_the_elements_of_an_array(eye):
    lesion = Lesion("druse", np.array(1.0), np.float32(0.5), np.int64(1), along=np.array([0, 2]))
    assert eye.with_lesion(lesion).lesions[0] == Lesion("druse", 1, 0.5, 1, along=(0, 1))


def test_a_shadow_that_reaches_into_the_field_rules_out_good_quality(eye):
    camera = draw_camera(artefact_share=0, noise_levels=0, haze=0, blur_um=5, exposure=1, size=64)

    def quality(x):
        shadow = camera.lighting.shadow._replace(x=x, y=0, radius=0.6, strength=1)
        shaded = camera.replace(lighting=camera.lighting._replace(shadow=shadow))
        return photograph(eye, shaded).findings["quality"]

    assert (quality(1.1), quality(2)) == (1, 0)
