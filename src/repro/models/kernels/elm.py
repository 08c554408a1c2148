"""The ELM's fitness: the training RMSE of a sigmoid layer with least-squares output weights.

A position holds, neuron by neuron, the input weights and then the bias. The hidden matrix is kept
with one contiguous row a neuron. Cholesky solves it where it is well conditioned, or a refinement
step proves the answer. Otherwise modified Gram-Schmidt does, dropping dependent neurons.
"""

import numpy as np

from repro.models.kernels.cholesky import factor, room_for, substitute, substitute_back
from repro.models.kernels.simd import (
    LANES,
    LARGEST_EXPONENT,
    LOG2_E,
    aligned_zeros,
    dot,
    filled,
    kernel,
    limited,
    load,
    logistic2,
    loop,
    store,
    summed,
)

_BLOCK = 3
_REMEMBERED = 251
_DEPENDENT = 1e-12  # a direction weaker than this share of the strongest is mostly rounding noise
_SMALLEST_PIVOT = 1e-13
_ROUNDING = 1e-16  # the square of the rounding, with sixteen digits to spare
_LARGEST_CORRECTION = 1e-7  # as a share of the squared residual; what remains is far smaller


class ELMFitness:
    """Call it with a batch of positions for their training RMSE."""

    def __init__(self, X: np.ndarray, y: np.ndarray, hidden: int, alpha: float) -> None:
        # Rows with equal inputs become one weighted row: the same solution for less work.
        distinct, which, counts = np.unique(X, axis=0, return_inverse=True, return_counts=True)
        means = np.bincount(which, y) / counts
        self.inputs = aligned_zeros(X.shape[1], len(distinct))
        self.weights, self.target, self.residual = aligned_zeros(3, len(distinct))
        self.inputs[:, : len(distinct)] = distinct.T
        self.weights[: len(distinct)] = np.sqrt(counts)  # the padding keeps a weight of 0
        self.target[: len(distinct)] = np.sqrt(counts) * means
        self.replicate_error = float(np.sum((y - means[which]) ** 2))
        self.rows = len(y)
        self.hidden, self.alpha = hidden, float(alpha)
        self.layer = aligned_zeros(hidden + -hidden % _BLOCK, len(distinct))
        self.gram = room_for(len(self.layer))
        self.reach = float(1 + np.max(np.sum(distinct**2, axis=1)))  # it bounds a neuron's sum
        # Recent positions with their error and output weights: hawks and predators often stay put.
        width = hidden * (X.shape[1] + 2) + 1
        self.memory = np.full((min(_REMEMBERED, 1 + 10**6 // width), width), np.nan)

    def __call__(self, positions: np.ndarray) -> np.ndarray:
        return self.solve(positions)[0]

    def solve(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each position's RMSE and output weights."""
        errors = np.empty(len(positions))
        outputs = np.empty((len(positions), self.hidden))
        _solve_batch(
            np.ascontiguousarray(positions, dtype=float),
            self.inputs,
            self.weights,
            self.target,
            self.alpha,
            self.reach,
            self.layer,
            self.gram,
            self.residual,
            self.memory,
            errors,
            outputs,
        )
        return np.sqrt((errors + self.replicate_error) / self.rows), outputs


@kernel
def _solve_batch(
    positions: np.ndarray,
    inputs: np.ndarray,
    weights: np.ndarray,
    target: np.ndarray,
    alpha: float,
    reach: float,
    layer: np.ndarray,
    gram: np.ndarray,
    residual: np.ndarray,
    memory: np.ndarray,
    errors: np.ndarray,
    outputs: np.ndarray,
) -> None:
    hidden, size = outputs.shape[1], positions.shape[1]
    exponents = np.empty(size)
    recipes = np.empty((hidden + 1, hidden))
    vectors = np.zeros((4, gram.shape[1]))
    products = np.empty(hidden + 1)
    for k in range(len(positions)):
        position = positions[k]
        slot = memory[_slot(position, len(memory))]
        if not _equal(position, slot):
            output = slot[size + 1 :]
            for i in range(size):
                exponents[i] = -LOG2_E * position[i]
            is_wild = not dot(exponents, exponents) * reach < LARGEST_EXPONENT**2
            _activate(exponents, inputs, weights, layer, is_wild)
            error = _by_cholesky(layer, target, alpha, gram, vectors, residual, output)
            if not error >= 0.0:
                error = _by_gram_schmidt(layer, target, alpha, recipes, products, residual, output)
            slot[size] = error
            for i in range(size):
                slot[i] = position[i]
        errors[k] = slot[size]
        for j in range(hidden):
            outputs[k, j] = slot[size + 1 + j]


@loop
def _slot(position: np.ndarray, slots: int) -> int:
    mixed = 0.0
    for i in range(len(position)):
        mixed += position[i] * (i + 1)
    return int(abs(mixed) * 1e12) % slots if abs(mixed) < 1e6 else 0


@loop
def _equal(position: np.ndarray, remembered: np.ndarray) -> bool:
    same = 0
    while same < len(position) and position[same] == remembered[same]:
        same += 1
    return same == len(position)


@loop
def _activate(
    position: np.ndarray, inputs: np.ndarray, weights: np.ndarray, layer: np.ndarray, is_wild: bool
) -> None:
    """In two passes, since one long chain of operations would leave the processor waiting."""
    width, hidden = len(inputs) + 1, len(position) // (len(inputs) + 1)
    for j in range(0, hidden, _BLOCK):
        p, q, r = j * width, min(j + 1, hidden - 1) * width, min(j + 2, hidden - 1) * width
        for i in range(0, layer.shape[1], LANES):
            a, b, c = (
                filled(position[p + width - 1]),
                filled(position[q + width - 1]),
                filled(position[r + width - 1]),
            )
            for k in range(np.uintp(width - 1)):
                x = load(inputs[k], i)
                a, b, c = (
                    a + position[np.uintp(p + k)] * x,
                    b + position[np.uintp(q + k)] * x,
                    c + position[np.uintp(r + k)] * x,
                )
            store(layer[j], i, a)
            store(layer[j + 1], i, b)
            store(layer[j + 2], i, c)
        for k in range(j, min(j + _BLOCK, hidden)):
            row = layer[k]
            if is_wild:
                for i in range(0, len(row), LANES):
                    store(row, i, limited(load(row, i)))
            for i in range(0, len(row), LANES):
                store(row, i, load(weights, i) * logistic2(load(row, i)))


@loop
def _gram(layer: np.ndarray, target: np.ndarray, gram: np.ndarray, into: np.ndarray) -> None:
    """The upper triangle of layer @ layer.T, and layer @ target: nine sums at once in registers."""
    for j in range(0, len(layer), _BLOCK):
        a, b, c = layer[j], layer[j + 1], layer[j + 2]
        aa = ab = ac = bb = bc = cc = at = bt = ct = 0.0
        for i in range(len(a)):
            aa, ab, ac = aa + a[i] * a[i], ab + a[i] * b[i], ac + a[i] * c[i]
            bb, bc, cc = bb + b[i] * b[i], bc + b[i] * c[i], cc + c[i] * c[i]
            at, bt, ct = at + a[i] * target[i], bt + b[i] * target[i], ct + c[i] * target[i]
        gram[j, j], gram[j, j + 1], gram[j, j + 2] = aa, ab, ac
        gram[j + 1, j + 1], gram[j + 1, j + 2], gram[j + 2, j + 2] = bb, bc, cc
        into[j], into[j + 1], into[j + 2] = at, bt, ct
        for k in range(j + _BLOCK, len(layer), _BLOCK):
            x, y, z = layer[k], layer[k + 1], layer[k + 2]
            ax = ay = az = bx = by = bz = cx = cy = cz = 0.0
            for i in range(len(a)):
                ax, ay, az = ax + a[i] * x[i], ay + a[i] * y[i], az + a[i] * z[i]
                bx, by, bz = bx + b[i] * x[i], by + b[i] * y[i], bz + b[i] * z[i]
                cx, cy, cz = cx + c[i] * x[i], cy + c[i] * y[i], cz + c[i] * z[i]
            gram[j, k], gram[j, k + 1], gram[j, k + 2] = ax, ay, az
            gram[j + 1, k], gram[j + 1, k + 1], gram[j + 1, k + 2] = bx, by, bz
            gram[j + 2, k], gram[j + 2, k + 1], gram[j + 2, k + 2] = cx, cy, cz


@loop
def _project(layer: np.ndarray, vector: np.ndarray, into: np.ndarray) -> None:
    """layer @ vector."""
    for j in range(0, len(layer), _BLOCK):
        a, b, c = layer[j], layer[j + 1], layer[j + 2]
        x = y = z = 0.0
        for i in range(len(vector)):
            x, y, z = x + a[i] * vector[i], y + b[i] * vector[i], z + c[i] * vector[i]
        into[j], into[j + 1], into[j + 2] = x, y, z


@loop
def _by_cholesky(
    layer: np.ndarray,
    target: np.ndarray,
    alpha: float,
    gram: np.ndarray,
    vectors: np.ndarray,
    residual: np.ndarray,
    output: np.ndarray,
) -> float:
    """The squared residual, or -1 where the normal equations cannot be trusted."""
    hidden = len(output)
    beta, gradient, step, squares = vectors[0], vectors[1], vectors[2], vectors[3]
    _gram(layer, target, gram, beta)
    for j in range(hidden):
        gram[j, hidden] = beta[j]
        squares[j] = gram[j, j] = gram[j, j] + alpha
    if not factor(gram, hidden, _SMALLEST_PIVOT):
        return -1.0
    for j in range(hidden):
        beta[j] = gram[j, hidden]
    substitute_back(gram, hidden, beta)
    total = filled(0.0)
    for i in range(0, len(target), LANES):
        left = load(target, i)
        for j in range(np.uintp(hidden)):
            left = left - beta[j] * load(layer[j], i)
        store(residual, i, left)
        total = total + left * left
    error, size, condition = summed(total), 0.0, 0.0
    for j in range(hidden):
        output[j] = beta[j]
        size += beta[j] * beta[j] * squares[j]
        condition += squares[j] * gram[len(gram) - 1, j] ** 2
    # At the least squares, an error in the weights changes the residual only by its square.
    if (
        _ROUNDING * size * condition < error
        and _ROUNDING * alpha * size * condition < 1e-12 * error
    ):
        return error

    # One step of iterative refinement both mends the solution and measures how wrong it was.
    _project(layer, residual, gradient)
    for j in range(hidden):
        gradient[j] -= alpha * beta[j]
        step[j] = gradient[j]
    substitute(gram, hidden, step)
    correction = penalty_change = 0.0
    for j in range(hidden):
        correction += step[j] * gradient[j]
        penalty_change += alpha * step[j] * (2.0 * beta[j] + step[j])
        output[j] = beta[j] + step[j]
    if not abs(correction) <= _LARGEST_CORRECTION * error:
        return -1.0
    return error - correction - penalty_change


@loop
def _by_gram_schmidt(
    layer: np.ndarray,
    target: np.ndarray,
    alpha: float,
    recipes: np.ndarray,
    products: np.ndarray,
    residual: np.ndarray,
    output: np.ndarray,
) -> float:
    """The squared residual, which is treated as one more row after the neurons.

    `recipes[k]` says how row k is mixed from the original neurons, and at step j `products[k]` is
    its product with row j. One pass both frees a row of row j and takes its next product.
    """
    hidden = len(output)
    largest = 0.0
    for i in range(0, len(target), LANES):
        store(residual, i, load(target, i))
    for k in range(hidden + 1):
        products[k] = dot(layer[0], layer[k] if k < hidden else residual)
        for j in range(hidden):
            recipes[k, j] = 1.0 if j == k else 0.0
    for j in range(hidden):
        largest = max(largest, dot(layer[j], layer[j]))
    for j in range(hidden):
        growth = dot(recipes[j], recipes[j])
        left = products[j] + alpha * growth
        inverse = 1.0 / left if left > _DEPENDENT**2 * largest * growth else 0.0
        row, following = layer[j], layer[j + 1] if j + 1 < hidden else residual
        for k in range(j + 1, hidden + 1):
            later = layer[k] if k < hidden else residual
            share = products[k]
            if alpha > 0.0:
                share += alpha * dot(recipes[j], recipes[k])
            share *= inverse
            total = filled(0.0)
            for i in range(0, len(row), LANES):
                freed = load(later, i) - share * load(row, i)
                store(later, i, freed)
                total = total + freed * load(following, i)
            products[k] = summed(total)
            for i in range(j + 1):
                recipes[k, i] -= share * recipes[j, i]
    for j in range(hidden):
        output[j] = -recipes[hidden, j]
    return products[hidden]
