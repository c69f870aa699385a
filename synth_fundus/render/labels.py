"""Vessel labels: which vessels can be seen, and the pixels that they cover."""

import numpy as np

from ..kernels.compiled import kernel
from ..kernels.numerics import f32, length, lerp, smoothstep
from ..kernels.streams import noise
from ..scene import Camera, Labelling, Scene
from .background import VEIL, Background
from .optics import blur_at
from .strokes import (
    CLARITY,
    KIND,
    RADIUS,
    SECOND_INK,
    X,
    Y,
    cut_strokes,
    nearest_on_line,
    stroke_box,
    stroke_line,
)
from .view import View, to_aperture

THINNEST_RADIUS_PX = 0.5  # keeps a label connected
NARROWEST_VISIBLE_RADIUS_PX = 0.15
TISSUE_CLUTTER = 0.008  # in log intensity: texture hides vessels as noise does

# A tracer's errors at DRIVE's scale, in pixels. They grow with the root of the scale.
TRACED_RADIUS_PX = 270.0
WOBBLE_PX, WOBBLE_LENGTH_PX = 0.8, 7.0
WIDTH_WOBBLE_PX = 0.4
FAINT, CLEAR = 1.0, 14.0  # the clarity of a faint vessel and of a clear one


def find_visible(scene: Scene, view: View, background: Background, nodes: np.ndarray) -> np.ndarray:
    """Nodes that stand out from the noise, and all that lie upstream of one. Fills in their clarity."""
    visible = np.zeros(len(nodes), np.bool_)
    _find_visible(
        scene.camera,
        scene.labelling,
        view,
        background.planes,
        background.step,
        nodes,
        scene.vessels.parent,
        visible,
    )
    return visible


@kernel
def _find_visible(
    camera: Camera,
    labelling: Labelling,
    view: View,
    planes: np.ndarray,
    step: float,
    nodes: np.ndarray,
    parent: np.ndarray,
    visible: np.ndarray,
) -> None:
    optics = camera.optics
    for node in range(len(nodes) - 1, -1, -1):
        row = min(max(int(nodes[node, Y] / step), 0), planes.shape[1] - 1)
        column = min(max(int(nodes[node, X] / step), 0), planes.shape[2] - 1)
        light, veil = (planes[1, row, column], planes[VEIL, row, column] * camera.lighting.veil_colour[1])
        radius = nodes[node, RADIUS]
        u, v = to_aperture(view, nodes[node, X], nodes[node, Y])
        blur = 0.5 * (blur_at(optics.blur, optics.defocus_x, u) + blur_at(optics.blur, optics.defocus_y, v))
        blur = length(blur / view.mm_per_px, 0.3)
        spread = length(radius, 1.4 * blur)
        signal = light * nodes[node, SECOND_INK] * radius / spread
        # The eye averages noise over the vessel's width.
        grain = camera.sensor.noise / 255 * np.sqrt((0.25 + 1.9 * (light + veil)) / max(spread, 0.7))
        hidden_by = length(grain, length(TISSUE_CLUTTER * light, 0.3 / 255))
        nodes[node, CLARITY] = signal / hidden_by
        visible[node] |= (
            nodes[node, CLARITY] >= labelling.least_contrast_to_noise and radius > NARROWEST_VISIBLE_RADIUS_PX
        )
        if visible[node] and parent[node] >= 0:
            visible[parent[node]] = True


def label_vessels(
    scene: Scene, view: View, nodes: np.ndarray, wanted: np.ndarray, fov: np.ndarray, traced: bool
) -> np.ndarray:
    """0 none, 1 artery, 2 vein, 3 both."""
    strokes = cut_strokes(nodes, scene.vessels.parent, wanted)
    if traced:
        _trace(strokes.reshape(-1, strokes.shape[2]), scene.labelling, view)
    artery_vein = np.zeros_like(fov)
    _stamp(strokes, max(THINNEST_RADIUS_PX, scene.labelling.thinnest_radius / view.mm_per_px), artery_vein)
    artery_vein *= fov
    return artery_vein


@kernel
def _trace(points: np.ndarray, labelling: Labelling, view: View) -> None:
    """Move and widen the strokes by smooth functions of their place, so that they stay joined."""
    scale = np.sqrt(view.radius / TRACED_RADIUS_PX)
    key = labelling.tracing_key
    for number in range(len(points)):
        point = points[number]
        u, v = (point[X] / (WOBBLE_LENGTH_PX * scale), point[Y] / (WOBBLE_LENGTH_PX * scale))
        point[X] += scale * WOBBLE_PX * noise(key, u, v)
        point[Y] += scale * WOBBLE_PX * noise(key + 1, u, v)
        clear = smoothstep((point[CLARITY] - FAINT) / (CLEAR - FAINT))
        widening = lerp(labelling.faint_widening_px, labelling.clear_widening_px, clear)
        point[RADIUS] += scale * (widening + WIDTH_WOBBLE_PX * noise(key + 2, 0.7 * u, 0.7 * v))


@kernel
def _stamp(strokes: np.ndarray, thinnest_radius: float, artery_vein: np.ndarray) -> None:
    thinnest = f32(thinnest_radius)
    for number in range(len(strokes)):
        stroke = strokes[number]
        stroke[0, RADIUS], stroke[1, RADIUS] = (
            max(stroke[0, RADIUS], thinnest),
            max(stroke[1, RADIUS], thinnest),
        )
        top, bottom, left, right = stroke_box(stroke, 0.0, artery_vein.shape[0], artery_vein.shape[1])
        line, kind = stroke_line(stroke), np.uint8(stroke[0, KIND])
        radii = stroke[0, RADIUS], stroke[1, RADIUS]
        for row in range(top, bottom):
            for column in range(left, right):
                t, squared = nearest_on_line(line, column, row)
                radius = lerp(radii[0], radii[1], t)
                artery_vein[np.uint64(row), np.uint64(column)] |= kind * (squared <= radius * radius)
