import numpy as np
import pytest
from scipy.spatial import cKDTree

from synth_fundus import draw_eye
from synth_fundus.anatomy.branches import REGION_HALF_HEIGHT_MM, REGION_HALF_WIDTH_MM, REGION_X_MM
from synth_fundus.scene.graph import ARTERY, VEIN


@pytest.fixture(scope="module")
def eyes():
    return [draw_eye(0, index, disease_share=0, tortuous_share=0, beading_share=0) for index in range(40)]


def is_central(graph):
    """The periphery is only sketched."""
    return np.hypot(*((graph.xy - (REGION_X_MM, 0)) / (REGION_HALF_WIDTH_MM, REGION_HALF_HEIGHT_MM)).T) < 0.95


def headings(graph):
    step = graph.xy - graph.xy[graph.parent]
    return step / np.linalg.norm(step, axis=1, keepdims=True)


def forks(graph):
    """(parent, wider child, narrower child)"""
    order = np.lexsort((-graph.radius, graph.parent))[2:]
    twins = graph.parent[order[1:]] == graph.parent[order[:-1]]
    return graph.parent[order[1:][twins]], order[:-1][twins], order[1:][twins]


def crossings(graph):
    """Pairs of segments that cross."""
    start, end = graph.xy[graph.parent][2:], graph.xy[2:]
    a, b = cKDTree((start + end) / 2).query_pairs(0.25, output_type="ndarray").T

    def side(of, point):
        along, to = end[of] - start[of], point - start[of]
        return along[:, 0] * to[:, 1] - along[:, 1] * to[:, 0]

    crossed = (side(a, start[b]) * side(a, end[b]) < 0) & (side(b, start[a]) * side(b, end[a]) < 0)
    crossed &= is_central(graph)[a + 2]
    return a[crossed] + 2, b[crossed] + 2


def test_two_trees_rooted_on_the_disc(eyes):
    for eye in eyes:
        graph, nodes = eye.vessels, np.arange(len(eye.vessels.parent))
        assert list(graph.kind[graph.parent < 0]) == [ARTERY, VEIN]
        assert (graph.parent < nodes).all()
        assert (graph.kind[2:] == graph.kind[graph.parent[2:]]).all()
        assert (np.hypot(*(graph.xy[:2] - (eye.disc.x, 0)).T) < 0.8 * eye.disc.half_width).all()
        assert np.bincount(graph.parent[2:]).max() == 2


def test_calibre_falls_downstream_and_follows_flow(eyes):
    for eye in eyes:
        graph = eye.vessels
        assert (
            graph.radius[2:] <= 1.1 * graph.radius[graph.parent[2:]]
        ).all()  # calibres are a little uneven
        assert 2000 * graph.radius[0] == pytest.approx(eye.origin.parameters["artery_diameter_um"], rel=1e-3)
        parent, wide, narrow = forks(graph)
        for kind, exponent in ((ARTERY, 2.6), (VEIN, 2.0)):
            large = (graph.kind[parent] == kind) & (graph.radius[narrow] > 0.04)
            flow = graph.radius**exponent
            assert np.allclose((flow[wide] + flow[narrow])[large], flow[parent][large], rtol=0.3)


def test_forks_open_naturally_and_nothing_recoils(eyes):
    angles, turns = [], []
    for eye in eyes:
        graph, heading = eye.vessels, headings(eye.vessels)
        _, wide, narrow = forks(graph)
        angles += list(np.degrees(np.arccos((heading[wide] * heading[narrow]).sum(1))))
        turns += list((heading * heading[graph.parent]).sum(1)[graph.parent > 1])
    assert 65 < np.median(angles) < 90
    assert np.mean(np.array(turns) < -0.5) < 0.0005


def test_vessels_cross_the_other_kind_and_hardly_their_own(eyes):
    own = other = 0
    for eye in eyes:
        a, b = crossings(eye.vessels)
        same = eye.vessels.kind[a] == eye.vessels.kind[b]
        own, other = own + same.sum(), other + (~same).sum()
    assert other > 50 * len(eyes)
    assert own < 0.015 * other


def test_the_fovea_is_free_ringed_by_fine_vessels_that_point_at_it(eyes):
    for eye in eyes:
        graph = eye.vessels
        distance = np.hypot(*graph.xy.T)
        assert 0.25 < distance.min() < 0.55
        assert graph.radius[distance < 1.2].max() < 0.03
        near = distance < 0.9
        assert (headings(graph)[near] * -graph.xy[near] / distance[near, None]).sum(1).mean() > 0.5


def test_arcades_pass_above_and_below_and_spare_the_line_beyond_the_fovea(eyes):
    for eye in eyes:
        graph = eye.vessels
        x, y = graph.xy.T
        for kind in (ARTERY, VEIN):
            for side in (-1, 1):
                level_with_fovea = (np.abs(x) < 0.3) & (y * side > 0) & (graph.kind == kind)
                assert 1.5 < abs(y[level_with_fovea][graph.radius[level_with_fovea].argmax()]) < 9
        crosses = is_central(graph) & (x < 0) & (y * y[graph.parent] < 0)
        assert graph.radius[crosses].max(initial=0) < 0.02
