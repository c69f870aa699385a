"""The artery and vein trees while they grow, with a grid for finding the nearest node."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..scene.graph import ARTERY

CAPACITY = 40_000
CELL_MM = 0.6
REACH_MM = 18.0  # the grid covers this far from the fovea, each way
CELLS = round(2 * REACH_MM / CELL_MM)


class Forest(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    parent: np.ndarray
    kind: np.ndarray
    children: np.ndarray
    flow: np.ndarray  # what the node itself supplies; a plain node has 1
    first_in_cell: np.ndarray  # [kind - ARTERY, row, column]
    next_in_cell: np.ndarray
    used: np.ndarray  # one element: how many nodes there are


def empty_forest() -> Forest:
    return Forest(
        x=np.empty(CAPACITY),
        y=np.empty(CAPACITY),
        parent=np.empty(CAPACITY, np.int32),
        kind=np.empty(CAPACITY, np.uint8),
        children=np.empty(CAPACITY, np.uint8),
        flow=np.empty(CAPACITY),
        first_in_cell=np.full((2, CELLS, CELLS), -1, np.int32),
        next_in_cell=np.empty(CAPACITY, np.int32),
        used=np.zeros(1, np.int64),
    )


@inline
def _cell(mm: float) -> int:
    return min(max(int((mm + REACH_MM) * (1 / CELL_MM)), 0), CELLS - 1)


@kernel
def add_node(forest: Forest, kind: int, parent: int, x: float, y: float) -> int:
    node = forest.used[0]
    forest.used[0] += 1
    forest.x[node], forest.y[node] = x, y
    forest.parent[node], forest.kind[node] = parent, kind
    forest.children[node], forest.flow[node] = 0, 1.0
    if parent >= 0:
        forest.children[parent] += 1
    cell = (kind - ARTERY, _cell(y), _cell(x))
    forest.next_in_cell[node] = forest.first_in_cell[cell]
    forest.first_in_cell[cell] = node
    return node


@inline
def has_node(forest: Forest, kind: int, x: float, y: float, within: float) -> bool:
    for row in range(_cell(y - within), _cell(y + within) + 1):
        for column in range(_cell(x - within), _cell(x + within) + 1):
            node = forest.first_in_cell[kind - ARTERY, row, column]
            while node >= 0:
                dx, dy = forest.x[node] - x, forest.y[node] - y
                if dx * dx + dy * dy < within * within:
                    return True
                node = forest.next_in_cell[node]
    return False


@inline
def nearest_node(forest: Forest, kind: int, x: float, y: float, within: float) -> tuple[int, float]:
    """The closest node of a kind and its distance, or (-1, within)."""
    nearest, least = -1, within * within
    for row in range(_cell(y - within), _cell(y + within) + 1):
        for column in range(_cell(x - within), _cell(x + within) + 1):
            node = forest.first_in_cell[kind - ARTERY, row, column]
            while node >= 0:
                dx, dy = forest.x[node] - x, forest.y[node] - y
                squared = dx * dx + dy * dy
                nearest = node if squared < least else nearest
                least = min(squared, least)
                node = forest.next_in_cell[node]
    return nearest, np.sqrt(least)
