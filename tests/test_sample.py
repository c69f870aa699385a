import copy
import io
import json
import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from synth_fundus import generate
from synth_fundus.labels.table import CLASSES, FIELDS, PICTURES
from synth_fundus.settings.config import RANGED_SETTINGS, SETTINGS
from synth_fundus.settings.presets import PRESETS

sides = st.integers(64, 400)
extremes = st.fixed_dictionaries(
    {}, optional={n: st.sampled_from(SETTINGS[n].metadata["limits"]) for n in RANGED_SETTINGS}
)


def check_fields(sample, size):
    assert (sample.image.shape, sample.image.dtype) == ((*size, 3), np.uint8)
    for name, classes in CLASSES.items():
        label = getattr(sample, name)
        assert (label.shape, label.dtype) == (size, np.uint8)
        assert label.max() < len(classes)
        assert not label[sample.fov == 0].any()
    assert ((sample.artery_vein > 0) == sample.vessels).all()
    assert all(np.isfinite(column).all() for column in sample.graph.values())
    assert json.loads(json.dumps(sample.metadata)) == sample.metadata


@given(
    st.integers(0, 2**63 - 1),
    sides,
    sides,
    st.sampled_from(["exact", "traced"]),
    st.sampled_from(list(PRESETS)),
)
def test_fields_agree_at_any_size(seed, height, width, style, preset):
    check_fields(generate(seed, preset=preset, size=(height, width), label_style=style), (height, width))


@given(extremes)
def test_fields_agree_at_the_limits_of_the_settings(settings):
    check_fields(generate(size=96, **settings), (96, 96))


@pytest.mark.parametrize("size", [(64, 4096), (4096, 64), (2336, 3504)])
def test_the_largest_frames(size):
    sample = generate(size=size)
    check_fields(sample, size)
    assert sample.vessels.any()


def test_another_size_is_the_same_eye():
    small, large = generate(3, size=400), generate(3, size=1200)
    assert np.allclose((np.array(small.disc_xy) + 0.5) * 3, np.array(large.disc_xy) + 0.5)
    assert np.allclose((small.graph["x"] + 0.5) * 3, large.graph["x"] + 0.5, atol=0.01)
    shrunk = cv2.resize(large.image, (400, 400), interpolation=cv2.INTER_AREA)
    assert np.abs(shrunk.astype(int) - small.image).mean() < 2


@pytest.mark.parametrize("index", range(5))
def test_labels_lie_on_what_they_mark(index):
    sample = generate(
        1,
        index,
        field_deg=50,
        centre="macula",
        vignetting=0.2,
        fringe_um=0,
        disease_share=0,
        artefact_share=0,
        cup_disc_ratio=0.6,  # the stems may cover a small one
    )
    green = np.log(sample.image[..., 1] + np.float32(10))
    darkness = cv2.GaussianBlur(green, (0, 0), 5) - green
    inner = cv2.erode(sample.fov, np.ones((31, 31)), borderValue=0) > 0
    shifts = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    fit = {shift: darkness[(np.roll(sample.vessels, shift, (0, 1)) > 0) & inner].mean() for shift in shifts}
    assert max(fit, key=fit.get) == (0, 0)
    assert (
        darkness[inner & (sample.artery_vein == 2)].mean()
        > darkness[inner & (sample.artery_vein == 1)].mean()
    )
    rim, cup = (green[(sample.disc_cup == part) & (sample.vessels == 0)] for part in (1, 2))
    assert np.percentile(cup, 90) > np.median(rim)  # beside the stems it is red
    disc, light = np.uint8(sample.disc_cup > 0), sample.image.sum(axis=2)
    beside = cv2.dilate(disc, np.ones((31, 31))) > cv2.dilate(disc, np.ones((15, 15)))
    assert light[(sample.disc_cup == 1) & (sample.vessels == 0)].mean() > light[beside].mean()
    assert np.allclose(np.argwhere(sample.disc_cup).mean(0)[::-1], sample.disc_xy, atol=2)
    x, y = map(round, sample.fovea_xy)
    assert green[y - 4 : y + 5, x - 4 : x + 5].mean() < green[y - 60 : y + 61, x - 60 : x + 61].mean()
    assert sample.image[cv2.dilate(sample.fov, np.ones((15, 15))) == 0].mean() < 15


@pytest.mark.parametrize("style", ["exact", "traced"])
@pytest.mark.parametrize("index", range(4))
def test_each_labelled_tree_is_in_one_piece_but_for_the_aperture(index, style):
    sample = generate(2, index, centre="disc", label_style=style)
    outside = np.pad(
        cv2.dilate(1 - generate(2, index, centre="disc").fov, np.ones((3, 3))), 1, constant_values=1
    )
    for kind in (1, 2):
        tree = np.pad(sample.artery_vein & kind, 1) > 0
        assert cv2.connectedComponents((tree | outside).astype(np.uint8))[0] == 2


def test_the_graph_is_the_label():
    sample = generate(4)
    x, y = (np.rint(sample.graph[axis]).astype(int) for axis in "xy")
    seen = (
        sample.graph["visible"]
        & (x >= 0)
        & (x < 565)
        & (y >= 0)
        & (y < 584)
        & (sample.graph["radius"] > 0.75)
    )
    x, y, kind = x[seen], y[seen], sample.graph["kind"][seen]
    assert len(x) > 300
    assert ((sample.artery_vein[y, x] & kind > 0) == sample.fov[y, x]).all()


@pytest.mark.parametrize("style", ["exact", "traced"])
def test_a_label_is_the_same_whenever_it_is_computed_and_whatever_becomes_of_the_others(style):
    settings = {
        "size": 200,
        "label_style": style,
        "disease": "retinopathy",
        "disease_share": 1,
        "severity": 1,
    }
    sample, backwards = generate(**settings), generate(**settings)
    generate(1, **settings)  # paints over the thread's planes
    masks = {name: getattr(sample, name).copy() for name in CLASSES}
    for name in reversed(CLASSES):
        assert masks[name].any()
        assert np.array_equal(getattr(backwards, name), masks[name])
        getattr(backwards, name).fill(0)


def test_a_label_is_computed_when_it_is_first_asked_for(monkeypatch):
    calls = []
    monkeypatch.setitem(FIELDS, "fov", FIELDS["fov"]._replace(compute=calls.append))
    sample = generate(size=64)
    assert (sample.vessels.shape, len(calls)) == ((64, 64), 0)
    assert (sample.fov, sample.fov, len(calls)) == (None, None, 1)
    with pytest.raises(AttributeError):
        sample.vessels = None


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda sample: pickle.loads(pickle.dumps(sample))])
def test_a_copy_is_whole(duplicate):
    twin, sample = duplicate(generate(size=64)), generate(size=64)
    assert vars(twin).keys() == FIELDS.keys()
    assert (twin.encode(), twin.record()) == (sample.encode(), sample.record())


def test_a_label_holds_only_what_can_be_seen():
    clear, murky = generate(5, noise_levels=0.5), generate(5, noise_levels=8)
    assert (murky.vessels <= clear.vessels).all()
    assert murky.vessels.sum() < 0.8 * clear.vessels.sum()


def test_tracing_moves_only_labels_and_only_a_little():
    exact, traced = generate(6), generate(6, label_style="traced")
    assert (exact.image == traced.image).all()
    assert 0 <= (traced.fov.astype(int) - exact.fov).mean() < 0.015
    assert (
        0.7 < 2 * (exact.vessels & traced.vessels).sum() / (exact.vessels.sum() + traced.vessels.sum()) < 0.95
    )


def test_vessel_share_is_that_of_real_sets():
    samples = [generate(7, index) for index in range(20)]
    assert 0.08 < np.mean([sample.vessels.sum() / sample.fov.sum() for sample in samples]) < 0.13


def test_eye_and_centre():
    left, right = generate(eye="left"), generate(eye="right")
    assert left.disc_xy[0] < left.fovea_xy[0]
    assert right.disc_xy[0] > right.fovea_xy[0]
    assert np.allclose(generate(centre="disc", field_deg=45).disc_xy, (282, 292), atol=55)
    assert np.allclose(generate(centre="macula", field_deg=45).fovea_xy, (282, 292), atol=55)


def test_saving_keeps_everything_and_replaces_nothing_else(tmp_path):
    sample = generate(size=128)
    sample.save(tmp_path / "eye")
    sample.save(str(tmp_path / "eye"))
    with pytest.raises(FileExistsError, match="another folder"):
        generate(1, size=128).save(tmp_path / "eye")
    for name in PICTURES:
        assert (np.array(Image.open(tmp_path / "eye" / f"{name}.png")) == getattr(sample, name)).all()
    assert Image.open(tmp_path / "eye/vessels.png").convert("L").getextrema() == (0, 255)
    assert (np.load(tmp_path / "eye/graph.npz")["parent"] == sample.graph["parent"]).all()
    assert json.loads((tmp_path / "eye/metadata.json").read_text())["fovea_xy"] == list(sample.fovea_xy)


def test_a_notebook_shows_the_photograph_beside_its_labels():
    sample = generate(size=128)
    shown = np.array(Image.open(io.BytesIO(sample._repr_png_())))
    assert shown.shape == (128, 256, 3)
    assert (shown[:, :128] == sample.image).all()
