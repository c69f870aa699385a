"""What lies over what: in the cup, at crossings, and in the camera."""

import numpy as np
import pytest

from synth_fundus import SettingError, draw_camera, draw_eye, generate, photograph
from synth_fundus.scene.colour import GREEN
from synth_fundus.scene.disc_shape import cup_distance, in_disc_radii
from synth_fundus.scene.graph import ARTERY, VEIN

HEALTHY = dict.fromkeys(("disease_share", "tortuous_share", "beading_share", "young_share"), 0)
EVEN = HEALTHY | dict.fromkeys(("choroid_contrast", "texture", "fibre_sheen", "central_reflex"), 0)
CLEAR = {
    **dict.fromkeys(("artefact_share", "vignetting", "haze", "noise_levels", "jpeg_share", "fringe_um"), 0),
    **{"size": 600, "centre": "disc", "field_deg": 30, "blur_um": 4, "sharpening": 0, "tone_contrast": 0},
    **{"exposure": 0.5, "green_gain": 1, "blue_gain": 1},
}


def with_lines(eye, *lines):
    """Each is (start, end, radius, kind), with 21 nodes."""
    xy = np.vstack([np.linspace(start, end, 21) for start, end, _, _ in lines])
    parent = np.where(np.arange(len(xy)) % 21, np.arange(len(xy)) - 1, -1)
    return eye.with_vessels(xy, parent, *(np.repeat([line[n] for line in lines], 21) for n in (2, 3)))


def green_at(eye, graph_of, node):
    """In log intensity, where that node of another eye's vessels lies."""
    camera = draw_camera(**CLEAR)
    graph = photograph(graph_of, camera).graph
    return np.log(
        float(photograph(eye, camera).image[round(graph["y"][node]), round(graph["x"][node]), GREEN])
    )


def darkness(eye, lines, node):
    return green_at(
        with_lines(eye, ((-9, 0), (-9, 1), 0.01, VEIN)), with_lines(eye, *lines), node
    ) - green_at(with_lines(eye, *lines), with_lines(eye, *lines), node)


@pytest.mark.parametrize("index", range(3))
def test_a_vein_hides_the_pallor_of_the_cup(index):
    eye = draw_eye(0, index, cup_disc_ratio=0.5, vessel_contrast=1.5, **EVEN)
    veined = with_lines(eye, ((eye.disc.x, -2), (eye.disc.x, 2), 0.07, VEIN))
    bare = with_lines(eye, ((-9, 0), (-9, 1), 0.01, VEIN))

    def pallor(of):
        look = of.tissue.disc
        flat, pale = (
            of.replace(tissue=of.tissue._replace(disc=look._replace(cup=(n, n, n)))) for n in (0, 0.5)
        )
        return green_at(pale, veined, 10) - green_at(flat, veined, 10)

    assert pallor(bare) > 0.2
    assert pallor(veined) < 0.45 * pallor(bare)


def test_at_a_crossing_the_artery_is_most_often_on_top():
    on_top = []
    for index in range(16):
        eye = draw_eye(0, index, **EVEN)
        eye = eye.replace(tissue=eye.tissue._replace(artery_contrast=0.6))
        x = eye.disc.x
        artery, vein = ((x - 1, 2.5), (x + 1, 2.5), 0.05, ARTERY), ((x, 1.5), (x, 3.5), 0.07, VEIN)
        light, dark, both = (darkness(eye, lines, 10) for lines in ([artery], [vein], [artery, vein]))
        assert 0.9 * light < both < 1.1 * dark
        on_top.append(both < (light + dark) / 2)
    assert 8 <= sum(on_top) < 16


def test_a_fine_vessel_fades_towards_its_tip_and_a_stem_towards_its_root():
    tips, roots = [], []
    for index in range(6):
        eye = draw_eye(0, index, vessel_contrast=2.5, **EVEN)
        x = eye.disc.x
        fine, stem = [((x - 1, 2.5), (x + 1, 2.5), 0.008, VEIN)], [((x, 0), (x, 2), 0.06, VEIN)]
        tips.append(darkness(eye, fine, 19) / darkness(eye, fine, 10))
        roots.append(darkness(eye, stem, 0) / darkness(eye, stem, 6))
    assert np.mean(tips) < 0.7
    assert np.mean(roots) < 0.7


def test_large_vessels_bend_most_in_the_cup():
    inside, outside = [], []
    for index in range(20):
        eye = draw_eye(0, index, cup_disc_ratio=0.6, **HEALTHY)
        graph = eye.vessels
        step = (graph.xy - graph.xy[graph.parent]) @ (1, 1j)
        nodes = np.flatnonzero((graph.parent == np.arange(len(step)) - 1) & (graph.radius > 0.04))[2:]
        for node in nodes:
            distance = cup_distance(eye.disc, *in_disc_radii(eye.disc, *graph.xy[node]))
            (inside if distance < 1.1 else outside).append(abs(np.angle(step[node] / step[node - 1])))
    assert np.median(inside) > 1.8 * np.median(outside)


def test_a_notch_thins_the_rim_at_one_pole_and_leaves_the_ratio():
    samples = [generate(0, index, cup_disc_ratio=0.72, **HEALTHY, **CLEAR) for index in range(16)]
    shares = []
    for sample in samples:
        disc, cup = (np.flatnonzero((sample.disc_cup >= part).any(axis=1)) for part in (1, 2))
        assert sample.findings["cup_disc_ratio"] == pytest.approx(0.72, abs=0.05)
        shares.append((disc[-1] - cup[-1]) / (len(disc) - len(cup)))
    assert min(shares) < 0.25
    assert sum(0.35 < share < 0.65 for share in shares) >= 4


@pytest.mark.parametrize("size", [64, (584, 565), (700, 1100)])
def test_a_caption_stays_outside_the_field(size):
    eye, camera = draw_eye(), draw_camera(size=size, label_style="traced", artefact_share=0)
    plain, captioned = (photograph(eye, camera.replace(caption=text)) for text in ("", "ID 0123\n08:15"))
    changed = (plain.image != captioned.image).any(axis=2)
    assert not changed[plain.fov > 0].any()
    assert changed.any()


@pytest.mark.parametrize("text", ["é", "1" * 13, "1\n2\n3\n4", None])
def test_a_caption_that_cannot_be_drawn_is_refused(text):
    with pytest.raises(SettingError, match="caption must be at most 3 lines"):
        draw_camera().replace(caption=text)


@pytest.mark.parametrize("settings", [{}, {"artefact_share": 1}, {"fringe_um": 400, "blur_um": 100}])
def test_no_light_is_lost_by_shading_only_the_aperture(settings, monkeypatch):
    images = [generate(0, index, size=(300, 420), **settings).image for index in range(6)]
    monkeypatch.setattr("synth_fundus.render.optics.SPAN_MARGIN_PX", 1000)
    for index, image in enumerate(images):
        assert np.array_equal(image, generate(0, index, size=(300, 420), **settings).image)
