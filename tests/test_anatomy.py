import numpy as np
import pytest
from scipy.spatial import cKDTree

from synth_fundus import Config
from synth_fundus.anatomy import draw_scene
from synth_fundus.anatomy.choices import draw_choices
from synth_fundus.kernels.streams import Stream
from synth_fundus.scene.graph import ARTERY, VEIN


@pytest.fixture(scope="module")
def scenes():
    config = Config(disease_share=0, tortuous_share=0, beading_share=0)
    streams = [Stream("anatomy", index) for index in range(40)]
    return [draw_scene(config, draw_choices("realistic", config, stream), stream)[0] for stream in streams]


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
    return a[crossed] + 2, b[crossed] + 2


def test_two_trees_rooted_on_the_disc(scenes):
    for scene in scenes:
        graph, nodes = scene.vessels, np.arange(len(scene.vessels.parent))
        assert list(graph.kind[graph.parent < 0]) == [ARTERY, VEIN]
        assert (graph.parent < nodes).all()
        assert (graph.kind[2:] == graph.kind[graph.parent[2:]]).all()
        assert (np.hypot(*(graph.xy[:2] - (scene.disc.x, 0)).T) < 0.6 * scene.disc.half_width).all()
        assert np.bincount(graph.parent[2:]).max() == 2


def test_calibre_falls_downstream_and_follows_flow(scenes):
    for scene in scenes:
        graph = scene.vessels
        assert (graph.radius[2:] <= graph.radius[graph.parent[2:]]).all()
        assert 2000 * graph.radius[0] == pytest.approx(scene.choices.drawn["artery_diameter_um"], rel=1e-3)
        parent, wide, narrow = forks(graph)
        for kind, exponent in ((ARTERY, 2.6), (VEIN, 2.0)):
            large = (graph.kind[parent] == kind) & (graph.radius[narrow] > 0.04)
            flow = graph.radius**exponent
            assert np.allclose((flow[wide] + flow[narrow])[large], flow[parent][large], rtol=0.15)


def test_forks_open_naturally_and_nothing_recoils(scenes):
    angles, turns = [], []
    for scene in scenes:
        graph, heading = scene.vessels, headings(scene.vessels)
        _, wide, narrow = forks(graph)
        angles += list(np.degrees(np.arccos((heading[wide] * heading[narrow]).sum(1))))
        turns += list((heading * heading[graph.parent]).sum(1)[graph.parent > 1])
    assert 65 < np.median(angles) < 90
    assert np.mean(np.array(turns) < -0.5) < 0.0005


def test_vessels_cross_the_other_kind_and_hardly_their_own(scenes):
    own = other = 0
    for scene in scenes:
        a, b = crossings(scene.vessels)
        same = scene.vessels.kind[a] == scene.vessels.kind[b]
        own, other = own + same.sum(), other + (~same).sum()
    assert other > 50 * len(scenes)
    assert own < 0.01 * other


def test_the_fovea_is_free_ringed_by_fine_vessels_that_point_at_it(scenes):
    for scene in scenes:
        graph = scene.vessels
        distance = np.hypot(*graph.xy.T)
        assert 0.25 < distance.min() < 0.55
        assert graph.radius[distance < 1.2].max() < 0.03
        near = distance < 0.9
        assert (headings(graph)[near] * -graph.xy[near] / distance[near, None]).sum(1).mean() > 0.5


def test_arcades_pass_above_and_below_and_spare_the_line_beyond_the_fovea(scenes):
    for scene in scenes:
        graph = scene.vessels
        x, y = graph.xy.T
        for kind in (ARTERY, VEIN):
            for side in (-1, 1):
                level_with_fovea = (np.abs(x) < 0.3) & (y * side > 0) & (graph.kind == kind)
                assert 1.8 < abs(y[level_with_fovea][graph.radius[level_with_fovea].argmax()]) < 9
        crosses = (x < 0) & (y * y[graph.parent] < 0)
        assert graph.radius[crosses].max(initial=0) < 0.02
