"""Branches, coarse to fine: from tissue that lacks a vessel, a path runs upstream until it meets one.

A path ends at the first vessel of its own kind that it meets, so it can neither cross one nor close a loop.
"""

import math

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.numerics import bump, direction, length, lerp, unit
from ...kernels.streams import Stream, jitter, subkey
from ...scene import ARTERY, VEIN
from ...scene.fibres import towards_disc
from .forest import CAPACITY, STEP_MM, Forest, add_node, nearest_node

# Trees fill this ellipse, which holds the widest field whether it is aimed at the fovea or the disc.
REGION_X_MM, REGION_HALF_WIDTH_MM, REGION_HALF_HEIGHT_MM = 2.4, 12.2, 10.0
PERIPHERAL_OUTLETS = 16  # per kind: vessels that leave the region
PERIPHERAL_FLOW = 80.0  # of each, in nodes' worth
SPACINGS_MM = (3.4, 2.2, 1.35, 0.82)  # between the points that are tried, round by round
MAX_STEPS = 120
MACULA_MM = 1.7  # within about this distance, vessels point at the fovea
SHARPEST_FORK_COSINE = -0.1  # a branch that would leave at more than 96° is dropped


def grow_branches(forest: Forest, disc_x: float, density: float, stream: Stream) -> None:
    path = np.empty((MAX_STEPS, 2))
    _reach_periphery(forest, path, disc_x, stream.key())
    for spacing in SPACINGS_MM:
        _fill_gaps(forest, path, disc_x, spacing / density, stream.key())
    _ring_fovea(forest, path, disc_x, 0.45, 12, stream.key())


@kernel
def _reach_periphery(forest: Forest, path: np.ndarray, disc_x: float, key: int) -> None:
    for outlet in range(2 * PERIPHERAL_OUTLETS):
        # Striding round the rim lets early outlets become trunks that later ones share.
        place = (outlet * 13) % (2 * PERIPHERAL_OUTLETS) + 0.8 * jitter(key, outlet)
        cos, sin = direction(math.pi * place / PERIPHERAL_OUTLETS)
        x, y = REGION_X_MM + REGION_HALF_WIDTH_MM * cos, REGION_HALF_HEIGHT_MM * sin
        tip = _join(forest, path, ARTERY + outlet % 2, disc_x, x, y, 8.0, 2.2, subkey(key, outlet))
        if tip >= 0:
            forest.flow[tip] = PERIPHERAL_FLOW * (1 + 0.6 * jitter(key, 100 + outlet))


@kernel
def _ring_fovea(forest: Forest, path: np.ndarray, disc_x: float, radius: float, count: int, key: int) -> None:
    """Arterioles and venules that end in turn on a circle round the fovea."""
    for number in range(count):
        cos, sin = direction(
            math.pi * (2 * (number + 0.3 * jitter(key, number)) / count - 1 + jitter(key, -1))
        )
        reach = radius * (1.15 + 0.25 * jitter(key, count + number))
        kind = ARTERY + number % 2
        x, y = reach * cos, reach * sin
        if _is_gap(forest, kind, x, y, 0.3):
            _join(forest, path, kind, disc_x, x, y, 2.0, 0.5, subkey(key, number))


@kernel
def _fill_gaps(forest: Forest, path: np.ndarray, disc_x: float, spacing: float, key: int) -> None:
    columns, rows = (
        int(2 * REGION_HALF_WIDTH_MM / spacing) + 1,
        int(2 * REGION_HALF_HEIGHT_MM / spacing) + 1,
    )
    tries = 2 * columns * rows
    for number in range(tries):
        place = (number * 7919) % tries  # a prime stride, so that no side is served first
        kind, cell, own_key = ARTERY + place % 2, place // 2, subkey(key, place)
        u = (cell % columns + 0.5 + 0.5 * jitter(own_key, -1)) * 2 / columns - 1
        v = (cell // columns + 0.5 + 0.5 * jitter(own_key, -2)) * 2 / rows - 1
        x, y = REGION_X_MM + REGION_HALF_WIDTH_MM * u, REGION_HALF_HEIGHT_MM * v
        from_fovea = length(x, y)
        if u * u + v * v > 1 or from_fovea < 0.3 + 0.45 * spacing:
            continue
        if _is_gap(forest, kind, x, y, spacing * (0.36 + 0.028 * from_fovea)):
            # Long branches run with the fibres; twigs leave their parent nearly square.
            _join(forest, path, kind, disc_x, x, y, 2.0 * spacing, min(0.5 * spacing, 1.8), own_key)


@kernel
def _is_gap(forest: Forest, kind: int, x: float, y: float, gap: float) -> bool:
    """Far from vessels of this kind, and not right beside one of the other, so that the two interleave."""
    return (
        nearest_node(forest, ARTERY + VEIN - kind, x, y, 0.45 * gap)[0] < 0
        and nearest_node(forest, kind, x, y, gap)[0] < 0
    )


@inline
def _downstream(forest: Forest, node: int) -> tuple[float, float]:
    parent = max(forest.parent[node], 0)
    return unit(forest.x[node] - forest.x[parent], forest.y[node] - forest.y[parent])


@inline
def _upstream_pull(
    forest: Forest, node: int, distance: float, disc_x: float, x: float, y: float
) -> tuple[float, float]:
    """Far from the vessel ahead, upstream is along the fibres; close to it, along that vessel."""
    fibre_x, fibre_y = towards_disc(disc_x, x, y)
    vessel_x, vessel_y = _downstream(forest, node)
    closeness = bump(distance / 0.7)
    ease = 1 - 0.45 * closeness
    return ease * lerp(fibre_x, -vessel_x, closeness), ease * lerp(fibre_y, -vessel_y, closeness)


@kernel
def _join(
    forest: Forest,
    path: np.ndarray,
    kind: int,
    disc_x: float,
    x: float,
    y: float,
    reach: float,
    slant: float,
    key: int,
) -> int:
    """Grow a branch that ends at (x, y); returns its tip, or -1 where none fits.

    `slant` weighs running upstream against making straight for the nearest vessel.
    """
    slant *= 1 + 0.7 * jitter(key, -3)
    side = 1.0 if y > 0 else -1.0
    heading_x = heading_y = drift = 0.0
    node, distance = -1, reach
    for step in range(MAX_STEPS):
        if step % 3 == 0 or distance < 5 * STEP_MM:  # from afar, the goal changes slowly
            node, distance = nearest_node(forest, kind, x, y, distance + 1e-6)
        if node < 0 or (x < disc_x - 1 and min(y * side, forest.y[node] * side) < 0):  # the halves stay apart
            return -1
        path[step, 0], path[step, 1] = x, y
        if distance < 1.4 * STEP_MM:
            return _graft(forest, path, step, kind, node)
        pull_x, pull_y = _upstream_pull(forest, node, distance, disc_x, x, y)
        out_x, out_y = unit(x, y)
        outward = 2.5 * bump(length(x, y) / MACULA_MM)
        want_x, want_y = unit(
            (forest.x[node] - x) / distance + slant * pull_x + outward * out_x,
            (forest.y[node] - y) / distance + slant * pull_y + outward * out_y,
        )
        drift = 0.9 * drift + 0.26 * jitter(key, step)
        heading_x, heading_y = unit(
            1.2 * heading_x + want_x - drift * want_y, 1.2 * heading_y + want_y + drift * want_x
        )
        x, y = x + STEP_MM * heading_x, y + STEP_MM * heading_y
        distance = length(forest.x[node] - x, forest.y[node] - y)
    return -1


@inline
def _graft(forest: Forest, path: np.ndarray, last: int, kind: int, node: int) -> int:
    if forest.children[node] > 1:  # forks are two-way
        node = forest.parent[node]
    if last < 1 or node < 0 or forest.children[node] > 1 or forest.used[0] + last >= CAPACITY:
        return -1
    along_x, along_y = _downstream(forest, node)
    leave_x, leave_y = unit(path[last - 1, 0] - forest.x[node], path[last - 1, 1] - forest.y[node])
    if along_x * leave_x + along_y * leave_y < (SHARPEST_FORK_COSINE if forest.children[node] else 0.4):
        return -1
    for step in range(last, -1, -1):
        node = add_node(forest, kind, node, path[step, 0], path[step, 1])
    return node
