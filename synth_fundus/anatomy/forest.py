"""The artery and vein trees while they grow, with a grid for finding the nearest node.

Each cell of the grid has a chain of blocks, and a block holds as many nodes as are compared at once.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import least_of, load, store
from ..kernels.lanes import LANES, any_lane, as_i32
from ..kernels.numerics import Real, f32
from ..scene.graph import ARTERY

CAPACITY = 40_000
NODE_BITS, RANKED_DISTANCES = 16, 1 << 14  # the two parts of a rank, which fit in an int32
NO_RANK = RANKED_DISTANCES << NODE_BITS
CELL_MM = 1.2
REACH_MM = 18.0  # the grid covers this far from the fovea, each way
CELLS = round(2 * REACH_MM / CELL_MM)
FIRST_BLOCKS = 2 * CELLS * CELLS  # one for each kind in each cell
NOWHERE_MM = 1e6  # the place of a block's unused lanes
X, Y, NODE = range(3)  # the rows of a block
FILLED, NEXT = range(2)  # its links: how many nodes it holds, and the block that it has overflowed into


class Forest(NamedTuple):
    x: np.ndarray
    y: np.ndarray
    parent: np.ndarray
    kind: np.ndarray
    children: np.ndarray
    flow: np.ndarray  # what the node itself supplies; a plain node has 1
    blocks: np.ndarray  # float32 [block, row, lane]
    links: np.ndarray
    used: np.ndarray  # how many nodes there are, and how many blocks


def empty_forest() -> Forest:
    count = FIRST_BLOCKS + CAPACITY // LANES
    forest = Forest(
        x=np.empty(CAPACITY, f32),
        y=np.empty(CAPACITY, f32),
        parent=np.empty(CAPACITY, np.int32),
        kind=np.empty(CAPACITY, np.uint8),
        children=np.empty(CAPACITY, np.uint8),
        flow=np.empty(CAPACITY),
        blocks=np.empty((count, 3, LANES), f32),
        links=np.zeros((count, 2), np.int32),
        used=np.array([0, FIRST_BLOCKS]),
    )
    _clear_blocks(forest.blocks[:FIRST_BLOCKS])
    return forest


@kernel
def _clear_blocks(blocks: np.ndarray) -> None:
    for block in range(len(blocks)):
        store(blocks, (block, X, 0), NOWHERE_MM)
        store(blocks, (block, Y, 0), NOWHERE_MM)
        store(blocks, (block, NODE, 0), 0)


@inline
def _cell(mm: float) -> int:
    return min(max(int((mm + REACH_MM) * (1 / CELL_MM)), 0), CELLS - 1)


@inline
def _first_block(kind: int, row: int, column: int) -> int:
    return ((kind - ARTERY) * CELLS + row) * CELLS + column


@inline
def add_node(forest: Forest, kind: int, parent: int, x: float, y: float) -> int:
    node = forest.used[0]
    forest.used[0] += 1
    forest.x[node], forest.y[node] = x, y
    forest.parent[node], forest.kind[node] = parent, kind
    forest.children[node], forest.flow[node] = 0, 1.0
    if parent >= 0:
        forest.children[parent] += 1
    blocks, links, block = forest.blocks, forest.links, _first_block(kind, _cell(y), _cell(x))
    while links[block, FILLED] == LANES:
        if not links[block, NEXT]:
            links[block, NEXT] = forest.used[1]
            forest.used[1] += 1
            _clear_blocks(blocks[links[block, NEXT] : forest.used[1]])
        block = links[block, NEXT]
    lane = links[block, FILLED]
    blocks[block, X, lane], blocks[block, Y, lane], blocks[block, NODE, lane] = x, y, node
    links[block, FILLED] += 1
    return node


@kernel
def add_root(forest: Forest, kind: int, x: float, y: float) -> int:
    return add_node(forest, kind, -1, x, y)


@inline
def _ranks(forest: Forest, kind: int, x: float, y: float, within: float) -> Real:
    """In each lane of the blocks nearby, the least rank: a node's number, below its rounded distance."""
    least, scale = np.int32(NO_RANK), f32(RANKED_DISTANCES / (within * within))
    for row in range(_cell(y - within), _cell(y + within) + 1):
        for column in range(_cell(x - within), _cell(x + within) + 1):
            block = _first_block(kind, row, column)
            while True:
                dx, dy = load(forest.blocks, (block, X, 0)) - x, load(forest.blocks, (block, Y, 0)) - y
                rounded = as_i32(min((dx * dx + dy * dy) * scale, RANKED_DISTANCES))
                least = min(least, rounded << NODE_BITS | as_i32(load(forest.blocks, (block, NODE, 0))))
                block = forest.links[block, NEXT]
                if not block:
                    break
    return least


@inline
def has_node(forest: Forest, kind: int, x: float, y: float, within: float) -> bool:
    return any_lane(_ranks(forest, kind, x, y, within) < NO_RANK)


@inline
def nearest_node(forest: Forest, kind: int, x: Real, y: Real, within: float) -> int:
    """Of a kind, or -1 if none is within this distance."""
    rank = least_of(_ranks(forest, kind, x, y, within))
    return rank & ((1 << NODE_BITS) - 1) if rank < NO_RANK else -1
