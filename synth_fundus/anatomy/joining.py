"""One branch: from tissue that lacks a vessel, a path runs upstream until it meets one.

A path ends at the first vessel of its own kind that it meets, so it can neither cross one nor close a loop.
Constants are fitted to the tuning images.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import bump, length, lerp, unit
from ..kernels.streams import jitter
from ..scene.fibres import towards_disc
from ..scene.graph import STEP_MM
from ..scene.keys import BranchDraw
from .forest import CAPACITY, Forest, add_node, nearest_node

MAX_STEPS = 120
# From afar the nearest vessel changes slowly, so it is looked up only every few steps.
STEPS_PER_LOOK, NEAR_MM = 3, 3 * STEP_MM
FIRST_LOOK_SHARE = 0.4  # of the reach
ROUNDING_MM = 1e-6  # so that the last goal is found again
ARRIVED_MM = 1.4 * STEP_MM
RAPHE_FROM_DISC_MM = 1.0  # from this far to the temporal side, the upper and lower halves stay apart

# Pulls on the heading, against a pull of 1 straight to the nearest vessel.
INERTIA = 1.2
MACULA_PUSH, MACULA_MM = 2.5, 1.7  # within about this distance, vessels point at the fovea
ALONGSIDE_MM, ALONGSIDE_EASING = (
    0.7,
    0.45,
)  # this near to a vessel a path follows it, and slants this much less
SLANT_PLAY = 0.7  # as a share of the slant
DRIFT_KEPT, DRIFT_PER_STEP = 0.9, 0.26  # a random walk to either side

SHARPEST_FORK_COSINE = -0.1  # a branch that would leave at more than 96° is dropped
SHARPEST_TURN_COSINE = 0.4  # and so is one that would carry on from a tip at more than 66°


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
    closeness = bump(distance / ALONGSIDE_MM)
    ease = 1 - ALONGSIDE_EASING * closeness
    return ease * lerp(fibre_x, -vessel_x, closeness), ease * lerp(fibre_y, -vessel_y, closeness)


@kernel
def join(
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

    It joins a vessel within `reach`. `slant` weighs running upstream against making straight for that.
    """
    slant *= 1 + SLANT_PLAY * jitter(key, BranchDraw.SLANT.value)
    side = 1.0 if y > 0 else -1.0
    heading_x = heading_y = drift = 0.0
    node, distance = -1, reach
    for step in range(MAX_STEPS):
        if step == 0:  # most often one is near, and a short search is far cheaper
            node, distance = nearest_node(forest, kind, x, y, FIRST_LOOK_SHARE * reach)
            distance = distance if node >= 0 else reach
        if node < 0 or (step > 0 and (step % STEPS_PER_LOOK == 0 or distance < NEAR_MM)):
            node, distance = nearest_node(forest, kind, x, y, distance + ROUNDING_MM)
        if node < 0 or (x < disc_x - RAPHE_FROM_DISC_MM and min(y * side, forest.y[node] * side) < 0):
            return -1
        path[step, 0], path[step, 1] = x, y
        if distance < ARRIVED_MM:
            return _graft(forest, path, step, kind, node)
        pull_x, pull_y = _upstream_pull(forest, node, distance, disc_x, x, y)
        out_x, out_y = unit(x, y)
        outward = MACULA_PUSH * bump(length(x, y) / MACULA_MM)
        want_x, want_y = unit(
            (forest.x[node] - x) / distance + slant * pull_x + outward * out_x,
            (forest.y[node] - y) / distance + slant * pull_y + outward * out_y,
        )
        drift = DRIFT_KEPT * drift + DRIFT_PER_STEP * jitter(key, step)
        heading_x, heading_y = unit(
            INERTIA * heading_x + want_x - drift * want_y, INERTIA * heading_y + want_y + drift * want_x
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
    sharpest = SHARPEST_FORK_COSINE if forest.children[node] else SHARPEST_TURN_COSINE
    if along_x * leave_x + along_y * leave_y < sharpest:
        return -1
    for step in range(last, -1, -1):
        node = add_node(forest, kind, node, path[step, 0], path[step, 1])
    return node
