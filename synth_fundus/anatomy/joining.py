"""One branch: from tissue that lacks a vessel, a path runs upstream until it meets one.

A path ends at the first vessel of its own kind that it meets, so it can neither cross one nor close a loop.
Constants are fitted to the tuning images.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lanes import keep_loops_small
from ..kernels.numerics import TINY, Real, bump, f32, length, lerp
from ..kernels.streams import jitter
from ..scene.fibres import flow_to_disc
from ..scene.graph import STEP_MM
from ..scene.keys import BranchDraw
from .forest import CAPACITY, Forest, add_node, nearest_node

MAX_STEPS = 120
# From afar the nearest vessel changes slowly, so it is looked up only every few steps.
STEPS_PER_LOOK, NEAR_MM = 3, 3 * STEP_MM
FIRST_LOOK_SHARE = 0.4  # of the reach
ROUNDING_MM = 1e-3  # so that the last goal is found again
ARRIVED_MM = 1.4 * STEP_MM
RAPHE_FROM_DISC_MM = 1.0  # from this far to the temporal side, the upper and lower halves stay apart

# Pulls on the heading, against a pull of 1 straight to the nearest vessel.
INERTIA = f32(1.2)
MACULA_PUSH, MACULA_MM = f32(2.5), 1.7  # within about this distance, vessels point at the fovea
# This near to a vessel a path follows it, and slants this much less.
ALONGSIDE_MM, ALONGSIDE_EASING = 0.7, f32(0.45)
SLANT_PLAY = 0.7  # as a share of the slant
DRIFT_KEPT, DRIFT_PER_STEP = f32(0.9), f32(0.26)  # a random walk to either side

SHARPEST_FORK_COSINE = -0.1  # a branch that would leave at more than 96° is dropped
SHARPEST_TURN_COSINE = 0.4  # and so is one that would carry on from a tip at more than 66°


@inline
def _direction(x: Real, y: Real) -> tuple[Real, Real]:
    """As `unit`. A step waits for several of these in turn, so root and division run side by side."""
    squared = x * x + y * y + f32(TINY)
    root, inverse = np.sqrt(squared), f32(1) / squared
    return x * inverse * root, y * inverse * root


@inline
def _downstream(forest: Forest, node: int) -> tuple[float, float]:
    parent = max(forest.parent[node], 0)
    return _direction(forest.x[node] - forest.x[parent], forest.y[node] - forest.y[parent])


@inline
def _upstream_pull(
    forest: Forest, node: int, distance: Real, disc_x: Real, x: Real, y: Real
) -> tuple[float, float]:
    """Far from the vessel ahead, upstream is along the fibres; close to it, along that vessel."""
    fibre_x, fibre_y = _direction(*flow_to_disc(disc_x, x, y))
    vessel_x, vessel_y = _downstream(forest, node)
    closeness = bump(distance * f32(1 / ALONGSIDE_MM))
    ease = f32(1) - ALONGSIDE_EASING * closeness
    return ease * lerp(fibre_x, -vessel_x, closeness), ease * lerp(fibre_y, -vessel_y, closeness)


@inline
def _push_from_fovea(x: Real, y: Real) -> tuple[Real, Real]:
    if x * x + y * y > 4 * MACULA_MM * MACULA_MM:
        return f32(0), f32(0)
    (out_x, out_y), push = _direction(x, y), MACULA_PUSH * bump(length(x, y) * f32(1 / MACULA_MM))
    return push * out_x, push * out_y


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
    keep_loops_small()
    side, own_slant = (
        f32(1 if y > 0 else -1),
        f32(slant * (1 + SLANT_PLAY * jitter(key, BranchDraw.SLANT.value))),
    )
    heading_x = heading_y = drift = f32(0)
    here_x, here_y = f32(x), f32(y)
    node = nearest_node(forest, kind, x, y, FIRST_LOOK_SHARE * reach)  # a short search is far cheaper
    node = node if node >= 0 else nearest_node(forest, kind, x, y, reach)
    for step in range(MAX_STEPS if node >= 0 else 0):
        distance = length(forest.x[node] - here_x, forest.y[node] - here_y)
        if step > 0 and (step % STEPS_PER_LOOK == 0 or distance < NEAR_MM):
            node = nearest_node(forest, kind, here_x, here_y, distance + ROUNDING_MM)
            distance = length(forest.x[node] - here_x, forest.y[node] - here_y)
        if here_x < disc_x - RAPHE_FROM_DISC_MM and min(here_y * side, forest.y[node] * side) < 0:
            return -1
        path[step, 0], path[step, 1] = here_x, here_y
        if distance < ARRIVED_MM:
            return _graft(forest, path, step, kind, node)
        pull_x, pull_y = _upstream_pull(forest, node, distance, f32(disc_x), here_x, here_y)
        straight_x, straight_y = _direction(forest.x[node] - here_x, forest.y[node] - here_y)
        push_x, push_y = _push_from_fovea(here_x, here_y)
        want_x, want_y = _direction(
            straight_x + push_x + own_slant * pull_x, straight_y + push_y + own_slant * pull_y
        )
        drift = DRIFT_KEPT * drift + DRIFT_PER_STEP * jitter(key, step)
        heading_x, heading_y = _direction(
            INERTIA * heading_x + want_x - drift * want_y, INERTIA * heading_y + want_y + drift * want_x
        )
        here_x, here_y = here_x + f32(STEP_MM) * heading_x, here_y + f32(STEP_MM) * heading_y
    return -1


@inline
def _graft(forest: Forest, path: np.ndarray, last: int, kind: int, node: int) -> int:
    if forest.children[node] > 1:  # forks are two-way
        node = forest.parent[node]
    if last < 1 or node < 0 or forest.children[node] > 1 or forest.used[0] + last >= CAPACITY:
        return -1
    along_x, along_y = _downstream(forest, node)
    leave_x, leave_y = _direction(path[last - 1, 0] - forest.x[node], path[last - 1, 1] - forest.y[node])
    sharpest = SHARPEST_FORK_COSINE if forest.children[node] else SHARPEST_TURN_COSINE
    if along_x * leave_x + along_y * leave_y < sharpest:
        return -1
    for step in range(last, -1, -1):
        node = add_node(forest, kind, node, path[step, 0], path[step, 1])
    return node
