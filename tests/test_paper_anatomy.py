"""Section 3.3 of Magnusson et al., rule by rule. Lengths are the paper's pixels; H is its image width."""

import math
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from synth_fundus import draw_eye
from synth_fundus.kernels.streams import Stream
from synth_fundus.paper.anatomy import growth, regions
from synth_fundus.paper.anatomy.drawing import to_graph
from synth_fundus.paper.anatomy.paths import baseline, trace_path
from synth_fundus.paper.anatomy.spline import through
from synth_fundus.paper.anatomy.targets import Landmarks, second_level_target
from synth_fundus.paper.units import PIXEL_MM
from synth_fundus.scene.graph import ARTERY, VEIN

H = 565
LANDMARKS = Landmarks(145.0, 0.0, 0.0)


@pytest.fixture(scope="module")
def eyes():
    return [growth.grow(LANDMARKS, Stream(index)) for index in range(8)]


def degrees_between(a, b):
    return abs(math.degrees(np.angle(complex(*a) / complex(*b))))


def test_four_arteries_and_four_veins_run_from_the_disc_out_of_the_image(eyes):
    for branches in eyes:
        for kind in (ARTERY, VEIN):
            main = [branch for branch in branches if branch.level == 1 and branch.kind == kind]
            corners = sorted(
                (x > LANDMARKS.disc_x, x < 0, y > 0) for x, y in (branch.target for branch in main)
            )
            assert corners == [
                (False, True, False),
                (False, True, True),
                (True, False, False),
                (True, False, True),
            ]
            for branch in main:
                assert tuple(branch.xy[0]) == (LANDMARKS.disc_x, 0)
                assert (np.abs(branch.xy[-1]) > (H / 2, 584 / 2)).any()


def test_branching_levels_and_limits(eyes, monkeypatch):
    branches = [branch for eye in eyes for branch in eye]
    forks = sum(len(branch.knots) - 2 for branch in branches if branch.level == 1)
    assert sum(branch.level == 2 for branch in branches) / forks == pytest.approx(0.5, abs=0.05)
    assert {branch.level for branch in branches} == {1, 2, 3, 4, 5}
    assert max(map(len, eyes)) <= 400
    monkeypatch.setattr(growth, "MAX_BRANCHES", 50)
    assert len(growth.grow(LANDMARKS, Stream(0))) == 50
    monkeypatch.setattr(growth, "COVERAGE", 0.25)
    assert 8 < len(growth.grow(LANDMARKS, Stream(0))) < 50


def test_second_level_left_of_the_disc_heads_left_and_to_or_from_the_fovea():
    x, y = np.array(
        [second_level_target(LANDMARKS, (50.0, -120.0), (0.0, 0.0), Stream(n)) for n in range(400)]
    ).T
    to_fovea = np.abs(y) <= 30
    assert (x < 50).all()
    assert to_fovea.mean() == pytest.approx(0.5, abs=0.07)
    assert ((-120 - y[~to_fovea] >= 40) & (-120 - y[~to_fovea] <= 0.3 * H)).all()


@given(st.integers(0, 999))
def test_second_level_right_of_the_disc_turns_30_to_70_degrees(seed):
    way = np.subtract(second_level_target(LANDMARKS, (180.0, 90.0), (250.0, 330.0), Stream(seed)), (180, 90))
    assert 30 <= degrees_between(way, (70, 240)) <= 70
    assert 40 <= np.hypot(*way) <= 0.3 * H


def free_target(*walls, parent_target=(200.0, 0.0)):
    """The third heuristic at the origin, on a parent along the x axis."""
    tree = regions.empty_tree_image()
    for wall in ([(-280, 0), (280, 0)], *walls):
        for start, end in pairwise(wall):
            regions.mark_vessel(LANDMARKS, np.linspace(start, end, 600), tree)
    found, *target = regions.free_region_target(
        LANDMARKS, tree, tree.ravel(), (0.0, 0.0), (1.0, 0.0), parent_target, regions.flood_space(), 1
    )
    return target if found else None


def box(left, right, depth):
    return [(left, 0), (left, depth), (right, depth), (right, 0)]


TINY = box(-20, 20, -40)  # under 1% of the image


def test_deeper_levels_head_for_the_centre_of_the_largest_region_beside_the_parent():
    assert free_target(box(-40, 80, 100), box(-40, 40, -80)) == pytest.approx([20, 50], abs=4)
    assert free_target(box(-20, 20, 40), box(-40, 40, -80)) == pytest.approx([0, -40], abs=4)
    assert free_target(box(-20, 20, 40), TINY) is None


def test_the_window_grows_to_two_thirds_of_the_width():
    assert free_target(TINY) == pytest.approx([0, H / 6], abs=4)


def test_the_window_stops_growing_when_two_regions_merge():
    leaky = [[(-32, 0), (-32, 70)], [(32, 0), (32, 70), (-16, 70)]]
    assert free_target(*leaky, TINY) == pytest.approx([0, 35], abs=5)


def test_a_candidate_must_be_in_sight_and_not_along_the_parent():
    assert free_target(box(-40, 40, 120), [(-25, 20), (25, 20)], TINY) is None
    assert free_target(box(-40, 40, 120), TINY, parent_target=(30.0, 100.0)) is None
    assert free_target(box(-40, 40, 120), TINY, parent_target=(50.0, 100.0)) is not None


@given(st.floats(-20, 10), st.floats(10, 47), st.sampled_from([-1, 1]))
def test_equation_8_turns_round_the_fovea_towards_the_target(epsilon, step, side):
    theta = side * step / (145 + epsilon)
    chord = 145 * np.exp(1j * theta) - 145
    assert complex(*baseline((145.0, 0.0), (-300.0, side * 100.0), step, epsilon)) == pytest.approx(
        chord / abs(chord)
    )
    assert baseline((0.0, 100.0), (-300.0, 100.0), step, epsilon) == pytest.approx((-1, 0))


@given(st.integers(0, 999), st.integers(1, 5))
def test_a_path_curls_within_30_degrees_until_it_arrives(key, level):
    points, target = np.empty((128, 2)), (-150.0, 120.0)
    points = points[: trace_path(LANDMARKS, (-20.0, 60.0), target, level, key, points)]
    steps, remaining = np.diff(points, axis=0), target - points
    assert ((np.hypot(*steps.T) * level / H > 0.01669) & (np.hypot(*steps.T) * level / H < 0.08331)).all()
    assert 5 < max(map(degrees_between, steps, remaining)) < 30.001
    assert list(np.hypot(*remaining.T) < 0.03 * H) == [False] * len(steps) + [True]


@given(st.integers(2, 12))
def test_the_spline_is_the_natural_cubic_one(count):
    points = np.random.default_rng(count).uniform(5, 30, (count, 2)).cumsum(0)
    xy, knots = through(points)
    along = np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()]
    assert np.allclose(
        xy, CubicSpline(along, points, bc_type="natural")(np.interp(range(len(xy)), knots, along))
    )


def test_equation_9_and_fading_tips_on_a_connected_graph(eyes):
    graph = to_graph(eyes[0])
    opacity = draw_eye(preset="paper").tissue.opacities(graph.radius)
    assert np.hypot(*(graph.xy - graph.xy[graph.parent])[2:].T).max() < 4 * PIXEL_MM
    first = 2
    for branch in eyes[0]:
        nodes = slice(first, first := first + len(branch.xy) - 1)
        alpha, d = {1: (2, 2), 2: (2, 1.2)}.get(branch.level, (1, 0.5))
        half_pixels = 2 * cv2.arcLength(branch.xy[1:].astype(np.float32), closed=False)
        width = 2 * graph.radius[nodes] / PIXEL_MM
        assert (width[0], width[-1]) == pytest.approx((alpha * half_pixels / 565 + d, d), abs=1e-3)
        assert opacity[nodes] == pytest.approx((10 + 20 * width) / 255)
