"""The leaf that each row reaches in each tree of a `Forest`.

All the rows go down a tree together. A row by itself would meet a jump at every node, which the
processor cannot foresee. The nodes may come from a file, so every use of them is checked.
"""

import numpy as np

from repro.compiled import compiled

Array = np.ndarray
Byte = np.uint8
Tree = tuple[Array, Array, Array, Array]  # by node: its column, number, left and right child
_SMALL = 64  # nodes. Up to here, it is quicker to put every question to every row


@compiled(boundscheck=True)
def leaves_of(
    by_column: Array, columns: Array, numbers: Array, left: Array, right: Array, roots: Array
) -> Array:
    """Return each tree's value for each row."""
    count = by_column.shape[1]
    leaves, rows = np.empty((len(roots), count)), np.arange(count).astype(np.uint32)
    reached, waiting = np.empty(count, Byte), np.empty((count + _SMALL, 3), np.int64)
    for number, root in enumerate(roots):
        end = roots[number + 1] if number + 1 < len(roots) else len(left)
        tree = columns[root:end], numbers[root:end], left[root:end], right[root:end]
        if end - root <= _SMALL:
            _by_asking_all(by_column, tree, reached, waiting[:, 0], leaves[number])
        else:
            _by_parting(by_column, tree, rows, waiting, leaves[number])
    return leaves


@compiled(boundscheck=True)
def _by_asking_all(
    by_column: Array, tree: Tree, reached: Array, waiting: Array, leaves: Array
) -> None:
    columns, numbers, left, right = tree
    reached[:], waiting[0], top = 0, 0, 0
    while top >= 0:
        node, top = waiting[top], top - 1
        if left[node] >= 0:
            fork = Byte(node), Byte(left[node]), Byte(right[node])
            _pass_on(reached, by_column[columns[node]], numbers[node], *fork)
            waiting[top + 1], waiting[top + 2], top = left[node], right[node], top + 2
    for row in range(len(leaves)):
        leaves[row] = numbers[reached[row]]


@compiled()
def _pass_on(
    reached: Array, values: Array, threshold: float, node: Byte, left: Byte, right: Byte
) -> None:
    """Send the rows that have reached `node` on to its children, many rows an instruction."""
    for row in range(len(reached)):
        child = left if values[row] <= threshold else right
        reached[row] = child if reached[row] == node else reached[row]


@compiled(boundscheck=True)
def _by_parting(by_column: Array, tree: Tree, rows: Array, waiting: Array, leaves: Array) -> None:
    """Each node parts its stretch of `rows` in two. `waiting` holds nodes and their stretches."""
    columns, numbers, left, right = tree
    waiting[0], top = (0, 0, len(rows)), 0
    while top >= 0:
        node, start, end = waiting[top, 0], waiting[top, 1], waiting[top, 2]
        stretch, top = rows[start:end], top - 1
        if left[node] < 0:
            for row in stretch:
                leaves[row] = numbers[node]
            continue
        values, threshold, gone_left = by_column[columns[node]], numbers[node], np.uint64(0)
        for place, row in enumerate(stretch):
            stretch[place], stretch[gone_left] = stretch[gone_left], row
            gone_left += np.uint64(values[row] <= threshold)
        middle = start + np.int64(gone_left)
        for child, first, last in ((left[node], start, middle), (right[node], middle, end)):
            if first < last:
                top += 1
                waiting[top, 0], waiting[top, 1], waiting[top, 2] = child, first, last
