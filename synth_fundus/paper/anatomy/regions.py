"""Section 3.3.1, third heuristic: head for the centre of a free region beside the parent.

The tree is kept as a binary image of cells. A region is flooded from each side of the parent, and the
flood is carried on as the window grows, so all windows together cost as much as the last.
"""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.numerics import RADIANS_PER_DEGREE, direction, length, unit
from ..units import HEIGHT_PX
from ..units import WIDTH_PX as H
from .targets import Landmarks, Point

CELL_PX = 4
COLUMNS, ROWS = (H // CELL_PX + 3, HEIGHT_PX // CELL_PX + 3)  # with a wall all round
SMALLEST_REGION = 0.01 * H * HEIGHT_PX / CELL_PX**2  # in cells
WIDEST_WINDOW = int(2 * H / 3 / 2 / CELL_PX)  # cells to each side of the start
SETTLED_PX = 3.0
LEAST_ANGLE = 20 * RADIANS_PER_DEGREE
BESIDE_CELLS = 1.6  # how far from the parent a flood starts


def empty_tree_image() -> np.ndarray:
    return np.pad(np.zeros((ROWS - 2, COLUMNS - 2), np.bool_), 1, constant_values=True)


def flood_space() -> np.ndarray:
    """Scratch space for `free_region_target`: for each side, marks, the window's edge and a stack."""
    return np.zeros((2, 3, ROWS * COLUMNS), np.int32)


@inline
def _cell(landmarks: Landmarks, x: float, y: float) -> tuple[int, int]:
    row, column = (
        (y - landmarks.centre_y) / CELL_PX + ROWS / 2,
        (x - landmarks.centre_x) / CELL_PX + COLUMNS / 2,
    )
    return min(max(int(row), 0), ROWS - 1), min(max(int(column), 0), COLUMNS - 1)


@kernel
def mark_vessel(landmarks: Landmarks, xy: np.ndarray, tree: np.ndarray) -> None:
    """Points closer together than a cell make a wall that no flood passes."""
    for point in range(len(xy)):
        tree[_cell(landmarks, xy[point, 0], xy[point, 1])] = True


@inline
def _in_sight(landmarks: Landmarks, tree: np.ndarray, start: Point, x: float, y: float) -> bool:
    distance = length(x - start[0], y - start[1])
    along_x, along_y = unit(x - start[0], y - start[1])
    for step in range(int(2 * BESIDE_CELLS * CELL_PX), int(distance)):
        row, column = _cell(landmarks, start[0] + step * along_x, start[1] + step * along_y)
        if tree[row, column] or tree[row - 1, column] or tree[row, column - 1]:  # closes diagonal gaps
            return False
    return True


@inline
def _widen_flood(
    walls: np.ndarray, space: np.ndarray, stamp: int, centre: tuple[int, int], window: int, waiting: int
) -> tuple[int, int, int, int]:
    """Take in the cells that the window now reaches: (cells left waiting, area, sum of rows, of columns)."""
    marks, edge, stack = space[0], space[1], space[2]
    for number in range(waiting):
        stack[number] = edge[number]
    depth, waiting, area, rows, columns = waiting, 0, 0, 0, 0
    while depth:
        depth -= 1
        cell = stack[depth]
        row, column = cell // COLUMNS, cell % COLUMNS
        if max(abs(row - centre[0]), abs(column - centre[1])) > window:
            edge[waiting] = cell
            waiting += 1
            continue
        area, rows, columns = area + 1, rows + row, columns + column
        for neighbour in (cell - 1, cell + 1, cell - COLUMNS, cell + COLUMNS):
            if not walls[neighbour] and marks[neighbour] != stamp:
                marks[neighbour], stack[depth] = stamp, neighbour
                depth += 1
    return waiting, area, rows, columns


@kernel
def free_region_target(
    landmarks: Landmarks,
    tree: np.ndarray,
    walls: np.ndarray,
    start: Point,
    along: Point,
    parent_target: Point,
    space: np.ndarray,
    stamp: int,
) -> tuple[bool, float, float]:
    """(found, x, y). `walls` is `tree` flattened; `stamp` is new for each call with the same `space`."""
    centre = _cell(landmarks, start[0], start[1])
    along_x, along_y = unit(along[0], along[1])
    best_area, best_x, best_y = 0, 0.0, 0.0
    for side in range(2):
        offset = (2 * side - 1) * BESIDE_CELLS * CELL_PX
        row, column = _cell(landmarks, start[0] - offset * along_y, start[1] + offset * along_x)
        if tree[row, column]:
            continue
        space[side, 1, 0] = row * COLUMNS + column
        space[side, 0, row * COLUMNS + column] = stamp
        waiting, area, rows, columns = 1, 0, 0, 0
        settled_area, x, y = 0, 0.0, 0.0
        for window in range(2, WIDEST_WINDOW + 1):
            waiting, more, more_rows, more_columns = _widen_flood(
                walls, space[side], stamp, centre, window, waiting
            )
            area, rows, columns = area + more, rows + more_rows, columns + more_columns
            if area > SMALLEST_REGION:
                new_x = landmarks.centre_x + (columns / area + 0.5 - COLUMNS / 2) * CELL_PX
                new_y = landmarks.centre_y + (rows / area + 0.5 - ROWS / 2) * CELL_PX
                if settled_area and length(new_x - x, new_y - y) > SETTLED_PX:
                    break  # two regions have merged
                if _in_sight(landmarks, tree, start, new_x, new_y):
                    settled_area, x, y = area, new_x, new_y
            if not waiting:
                break
        if settled_area > best_area:
            best_area, best_x, best_y = settled_area, x, y
    to_x, to_y = unit(best_x - start[0], best_y - start[1])
    parent_x, parent_y = unit(parent_target[0] - start[0], parent_target[1] - start[1])
    return (best_area > 0 and to_x * parent_x + to_y * parent_y < direction(LEAST_ANGLE)[0], best_x, best_y)
