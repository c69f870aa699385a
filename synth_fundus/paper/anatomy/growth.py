"""Section 3.3: the two trees, level by level."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from ...kernels.streams import Stream
from ...scene.graph import ARTERY, VEIN
from .paths import MAX_POINTS, trace_path
from .regions import empty_tree_image, flood_space, free_region_target, mark_vessel
from .spline import through
from .targets import Landmarks, Point, main_targets, second_level_target

BRANCHING_CHANCE = 0.5
MAX_LEVEL, MAX_BRANCHES = 5, 400
# Growth stops once this share of the image is within two cells of a vessel.
COVERAGE, COVERED_CELLS = 0.85, np.ones((5, 5), np.uint8)


class Branch(NamedTuple):
    kind: int
    level: int
    parent: int  # the number of a branch; -1 for one that leaves the disc
    fork: int  # the place in the parent's `xy` that it leaves from
    target: Point
    xy: np.ndarray  # the spline
    knots: np.ndarray  # the places of the path's points in `xy`


def grow(landmarks: Landmarks, stream: Stream) -> list[Branch]:
    branches: list[Branch] = []
    unbranched: deque[int] = deque()
    trees = {ARTERY: empty_tree_image(), VEIN: empty_tree_image()}
    points, space = np.empty((MAX_POINTS, 2)), flood_space()

    def add(kind: int, level: int, parent: int, fork: int, start: Point, target: Point) -> None:
        count = trace_path(landmarks, start, target, level, stream.key(), points)
        if count > 1 and len(branches) < MAX_BRANCHES:
            xy, knots = through(points[:count])
            mark_vessel(landmarks, xy, trees[kind])
            if level < MAX_LEVEL:
                unbranched.append(len(branches))
            branches.append(Branch(kind, level, parent, fork, target, xy, knots))

    for kind in trees:
        for target in main_targets(landmarks, stream):
            add(kind, 1, -1, 0, (landmarks.disc_x, 0.0), target)
    while unbranched and len(branches) < MAX_BRANCHES and coverage(trees[ARTERY] | trees[VEIN]) < COVERAGE:
        number = unbranched.popleft()
        kind, level, _, _, parent_target, xy, knots = branches[number]
        for fork in knots[1:-1].tolist():
            if not stream.chance(BRANCHING_CHANCE):
                continue
            start = tuple(xy[fork].tolist())
            if level == 1:
                found, target = (True, second_level_target(landmarks, start, parent_target, stream))
            else:
                tree, along = trees[kind], tuple((xy[fork + 1] - xy[fork - 1]).tolist())
                stamp = number * MAX_POINTS * MAX_POINTS + fork
                found, x, y = free_region_target(
                    landmarks, tree, tree.ravel(), start, along, parent_target, space, stamp
                )
                target = x, y
            if found:
                add(kind, level + 1, number, fork, start, target)
    return branches


def coverage(vessels: np.ndarray) -> float:
    near = cv2.dilate(vessels[1:-1, 1:-1].view(np.uint8), COVERED_CELLS)
    return int(np.count_nonzero(near)) / near.size
