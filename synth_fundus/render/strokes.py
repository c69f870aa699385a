"""A graph as short straight strokes in the frame, for painting the vessels and their labels alike."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lanes import LANES, as_f32
from ..kernels.numerics import TINY, Real, clamp01, f32, length, lerp, unit, widened
from .view import span

LONGEST_STROKE_PX = 9.0
# Columns of the node table that strokes are cut from, and of each end of a stroke.
# Absorbances and the central reflex are in log intensity, on the centreline. Clarity is contrast over noise.
# Veiling spreads the edge of a deep vessel, in pixels. A vessel on top hides those that it crosses.
COLUMNS = X, Y, RADIUS, KIND, RED_ABSORBANCE, GREEN_ABSORBANCE, REFLEX, CLARITY, VEILING, ON_TOP = tuple(
    range(10)
)
Line = tuple[Real, Real, Real, Real, Real]  # start, run, and the inverse square of its length


def cut_strokes(nodes: np.ndarray, parent: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Strokes [stroke, end, column] from each wanted node to its parent, curved where they would be long."""
    heir = np.full(len(parent), -1, np.int32)
    strokes = np.empty((_plan(nodes, parent, wanted, heir), 2, nodes.shape[1]), f32)
    _cut(nodes, parent, wanted, heir, strokes)
    return strokes


@inline
def _distance(nodes: np.ndarray, a: int, b: int) -> float:
    return length(nodes[a, X] - nodes[b, X], nodes[a, Y] - nodes[b, Y])


@inline
def _pieces(nodes: np.ndarray, a: int, b: int) -> int:
    return 1 + int(_distance(nodes, a, b) / LONGEST_STROKE_PX)


@kernel
def _plan(nodes: np.ndarray, parent: np.ndarray, wanted: np.ndarray, heir: np.ndarray) -> int:
    """Find each node's widest child, which carries its vessel on, and count the strokes."""
    count = 0
    for node in range(len(parent)):
        above = parent[node]
        if above >= 0:
            if heir[above] < 0 or nodes[node, RADIUS] > nodes[heir[above], RADIUS]:
                heir[above] = node
            count += _pieces(nodes, node, above) if wanted[node] else 0
    return count


@inline
def _heading(nodes: np.ndarray, start: int, end: int) -> tuple[float, float]:
    return unit(nodes[end, X] - nodes[start, X], nodes[end, Y] - nodes[start, Y])


@kernel
def _cut(
    nodes: np.ndarray, parent: np.ndarray, wanted: np.ndarray, heir: np.ndarray, strokes: np.ndarray
) -> None:
    stroke = 0
    for node in range(len(parent)):
        above = widened(parent[node])
        if above < 0 or not wanted[node]:
            continue
        # A side branch has its own calibre from the start, not its parent's.
        start, pieces = above if heir[above] == node else node, _pieces(nodes, node, above)
        for column in range(len(COLUMNS)):
            strokes[stroke, 0, column] = nodes[above if column <= Y else start, column]
            strokes[stroke + pieces - 1, 1, column] = nodes[node, column]
        if pieces > 1:
            before = widened(parent[above]) if start == above and parent[above] >= 0 else above
            arriving = _heading(nodes, above, widened(heir[node]) if heir[node] >= 0 else node)
            _curve(_heading(nodes, before, node), arriving, strokes[stroke : stroke + pieces])
        stroke += pieces


@inline
def _curve(leaving: tuple[float, float], arriving: tuple[float, float], pieces: np.ndarray) -> None:
    """Join the first piece's start to the last one's end by a cubic Hermite curve."""
    start, end = pieces[0, 0], pieces[-1, 1]
    chord, distance = unit(end[X] - start[X], end[Y] - start[Y]), length(end[X] - start[X], end[Y] - start[Y])
    for piece in range(1, len(pieces)):
        t, joint = piece / len(pieces), pieces[piece, 0]
        for column in range(len(COLUMNS)):
            joint[column] = lerp(start[column], end[column], t)
        for axis in range(2):
            bow = (1 - t) * (leaving[axis] - chord[axis]) - t * (arriving[axis] - chord[axis])
            joint[axis] += distance * t * (1 - t) * bow
        for column in range(len(COLUMNS)):
            pieces[piece - 1, 1, column] = joint[column]


@inline
def stroke_box(stroke: np.ndarray, margin: float, plane: np.ndarray) -> tuple[int, int, int, int]:
    """(top, bottom, left, right) of the pixels within `margin` of the stroke's edge, in a `lane_array`."""
    height, width = plane.shape[0], plane.shape[1] - LANES  # lanes can start anywhere in this width
    reach = max(stroke[0, RADIUS], stroke[1, RADIUS]) + margin
    top, bottom = span(
        min(stroke[0, Y], stroke[1, Y]) - reach, max(stroke[0, Y], stroke[1, Y]) + reach, height
    )
    left, right = span(
        min(stroke[0, X], stroke[1, X]) - reach, max(stroke[0, X], stroke[1, X]) + reach, width
    )
    return top, bottom, left, right


@inline
def line_between(start_x: Real, start_y: Real, end_x: Real, end_y: Real) -> Line:
    dx, dy = end_x - start_x, end_y - start_y
    return start_x, start_y, dx, dy, f32(1) / (dx * dx + dy * dy + f32(TINY))


@inline
def stroke_line(stroke: np.ndarray) -> Line:
    return line_between(stroke[0, X], stroke[0, Y], stroke[1, X], stroke[1, Y])


@inline
def nearest_on_line(line: Line, column: Real, row: int) -> tuple[Real, Real]:
    """How far along the line its nearest point is, from 0 to 1, and the squared distance to that point."""
    start_x, start_y, dx, dy, inverse_square = line
    x, y = as_f32(column) - start_x, f32(np.int32(row)) - start_y
    t = clamp01((x * dx + y * dy) * inverse_square)
    x, y = x - t * dx, y - t * dy
    return t, x * x + y * y
