"""The masks of the vessels: which of them can be seen, and the pixels that those cover."""

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.lane_access import lane_array, load, store
from ..kernels.lanes import LANES, count_from, keep_loops_small, where
from ..kernels.numerics import f32, lerp, smoothstep
from ..kernels.streams import noise
from ..render.photograph import Photograph, VesselRules
from ..render.strokes import (
    CLARITY,
    KIND,
    RADIUS,
    X,
    Y,
    cut_strokes,
    nearest_on_line,
    stroke_box,
    stroke_line,
)
from ..scene.camera import TracerHabits
from ..scene.keys import TracerNoise
from .lesions import behind_blood
from .once import once_per_photograph
from .regions import aperture

THINNEST_RADIUS_PX = 0.5  # keeps a label connected
NARROWEST_VISIBLE_RADIUS_PX = 0.15

# A tracer's errors at DRIVE's scale, in pixels, fitted to the tuning images' labels.
# They grow with the root of the scale.
TRACED_APERTURE_RADIUS_PX = 270.0
WOBBLE_PX, WOBBLE_LENGTH_PX = 0.8, 7.0
WIDTH_WOBBLE_PX, WIDTH_WOBBLE_RATE = 0.4, 0.7  # the rate is against that of the place's wobble
FAINT, CLEAR = 1.0, 14.0  # the clarity of a faint vessel and of a clear one


def artery_vein(photograph: Photograph) -> np.ndarray:
    """0 none, 1 artery, 2 vein, 3 both."""
    return _covered(photograph) * aperture(photograph)


def vessels(photograph: Photograph) -> np.ndarray:
    return np.minimum(_covered(photograph), aperture(photograph))


def visible_nodes(photograph: Photograph) -> np.ndarray:
    """Nodes that stand out from the noise, and all that lie upstream of one."""
    nodes, parent, _ = photograph.vessels
    visible, camera = np.zeros(len(nodes), np.bool_), photograph.scene.camera
    detail = camera.tracer.detail if camera.label_style == "traced" else 1.0
    _find_visible(nodes, parent, photograph.rules.least_clarity / detail, visible)
    return visible


@once_per_photograph
def _covered(photograph: Photograph) -> np.ndarray:
    """The kinds of vessel at each pixel, beyond the aperture too."""
    nodes, parent, in_frame = photograph.vessels
    view, rules, camera = photograph.view, photograph.rules, photograph.scene.camera
    strokes = cut_strokes(nodes, parent, visible_nodes(photograph) & in_frame)
    if camera.label_style == "traced":
        _trace(strokes.reshape(-1, strokes.shape[2]), camera.tracer, rules, view.radius)
    kinds = lane_array(view.height, view.width, dtype=np.uint8)
    _stamp(strokes, max(THINNEST_RADIUS_PX, rules.thinnest_radius / view.mm_per_px), kinds)
    kinds = kinds[:, : view.width]
    if (hidden := behind_blood(photograph)) is not None:
        kinds[hidden] = 0
    return kinds


@kernel
def _find_visible(nodes: np.ndarray, parent: np.ndarray, least_clarity: float, visible: np.ndarray) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        wide_enough = nodes[node, RADIUS] > NARROWEST_VISIBLE_RADIUS_PX
        visible[node] |= wide_enough and nodes[node, CLARITY] >= least_clarity
        if visible[node] and parent[node] >= 0:
            visible[parent[node]] = True


@kernel
def _trace(points: np.ndarray, tracer: TracerHabits, rules: VesselRules, aperture_radius_px: float) -> None:
    """Move and widen the strokes by smooth functions of their place, so that they stay joined."""
    scale = np.sqrt(aperture_radius_px / TRACED_APERTURE_RADIUS_PX)
    for number in range(len(points)):
        point = points[number]
        u, v = point[X] / (WOBBLE_LENGTH_PX * scale), point[Y] / (WOBBLE_LENGTH_PX * scale)
        point[X] += scale * WOBBLE_PX * noise(tracer.key + TracerNoise.ACROSS, u, v)
        point[Y] += scale * WOBBLE_PX * noise(tracer.key + TracerNoise.DOWN, u, v)
        clear = smoothstep((point[CLARITY] - FAINT) / (CLEAR - FAINT))
        widening = lerp(rules.faint_widening_px, rules.clear_widening_px, clear) + tracer.widening_px
        wobble = noise(tracer.key + TracerNoise.WIDTH, WIDTH_WOBBLE_RATE * u, WIDTH_WOBBLE_RATE * v)
        point[RADIUS] = tracer.width * (point[RADIUS] + scale * (widening + WIDTH_WOBBLE_PX * wobble))


@kernel
def _stamp(strokes: np.ndarray, thinnest_radius: float, kinds: np.ndarray) -> None:
    keep_loops_small()
    thinnest = f32(thinnest_radius)
    for number in range(len(strokes)):
        stroke = strokes[number]
        stroke[0, RADIUS], stroke[1, RADIUS] = (
            max(stroke[0, RADIUS], thinnest),
            max(stroke[1, RADIUS], thinnest),
        )
        top, bottom, left, right = stroke_box(stroke, 0.0, kinds)
        line, kind = stroke_line(stroke), np.int32(stroke[0, KIND])
        radii = stroke[0, RADIUS], stroke[1, RADIUS]
        for column in range(left, right, LANES):
            for row in range(top, bottom):
                t, squared = nearest_on_line(line, count_from(column), row)
                radius = lerp(radii[0], radii[1], t)
                store(
                    kinds,
                    (row, column),
                    load(kinds, (row, column)) | where(squared <= radius * radius, kind, 0),
                )
