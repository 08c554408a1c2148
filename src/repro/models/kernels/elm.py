"""The ELM's fitness: the training RMSE of a sigmoid layer with least-squares output weights.

A position holds, neuron by neuron, the input weights and then the bias. The hidden matrix is kept
with one contiguous row a neuron. Cholesky solves it where it is well conditioned, or a refinement
step proves the answer. Otherwise modified Gram-Schmidt does, dropping dependent neurons.
"""

import numpy as np

from repro.models.kernels.cholesky import BLOCK, factor, room_for, substitute, substitute_back
from repro.models.kernels.loops import Array, aligned_zeros, dot, kernel, loop
from repro.models.kernels.powers import LARGEST_EXPONENT, LOG2_E, limited, logistic2
from repro.models.kernels.simd import LANES, filled, load, store, summed

_REMEMBERED = 251  # positions; a prime spreads them evenly over the slots
_RIDGE_DOUBT = 1e-12  # the share of the error that rounding may shift through the ridge term
_DEPENDENT = 1e-12  # a direction weaker than this share of the strongest is mostly rounding noise
_SMALLEST_PIVOT = 1e-13  # as a share of its diagonal entry; below it, Gram-Schmidt takes over
_STRAIGHT = 0.8  # with sums below this, Cholesky fails as a rule, and is not tried
_ROUNDING = 1e-16  # the square of the rounding, with sixteen digits to spare
_LARGEST_CORRECTION = 1e-7  # as a share of the squared residual; what remains is far smaller


class ELMFitness:
    """Call it with a batch of positions for their training RMSE."""

    def __init__(self, X: Array, y: Array, hidden: int, alpha: float) -> None:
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
        self.layer = aligned_zeros(hidden + -hidden % BLOCK, len(distinct))
        self.gram = room_for(len(self.layer))
        self.reach = float(1 + np.max(np.sum(distinct**2, axis=1)))  # it bounds a neuron's sum
        # Recent positions with their error and output weights: hawks and predators often stay put.
        width = hidden * (X.shape[1] + 2) + 1
        self.memory = np.full((min(_REMEMBERED, 1 + 10**6 // width), width), np.nan)

    def __call__(self, positions: Array) -> Array:
        return self.solve(positions)[0]

    def solve(self, positions: Array) -> tuple[Array, Array]:
        """Return each position's RMSE and output weights."""
        errors, outputs = np.empty(len(positions)), np.empty((len(positions), self.hidden))
        data = (self.inputs, self.weights, self.target, self.alpha, self.reach)
        room = (self.layer, self.gram, self.residual, self.memory)
        _solve_batch(np.ascontiguousarray(positions, dtype=float), data, room, errors, outputs)
        return np.sqrt((errors + self.replicate_error) / self.rows), outputs


@kernel
def _solve_batch(positions: Array, data: tuple, room: tuple, errors: Array, outputs: Array) -> None:
    """Fill in each position's squared residual and output weights, from memory if it is there."""
    inputs, weights, target, alpha, reach = data
    layer, gram, residual, memory = room
    hidden, size = outputs.shape[1], positions.shape[1]
    exponents = np.empty(size)
    recipes = np.empty((hidden + 1, hidden))
    spare = np.zeros((4, gram.shape[1]))
    products = np.empty(hidden + 1)
    for k in range(len(positions)):
        position = positions[k]
        slot = memory[_slot(position, len(memory))]
        if not _equal(position, slot):
            output = slot[size + 1 :]
            for i in range(size):
                exponents[i] = -LOG2_E * position[i]
            largest = np.sqrt(dot(exponents, exponents) * reach)  # of any neuron's sum
            _activate(exponents, inputs, weights, layer, not largest < LARGEST_EXPONENT)
            # Nearly straight neurons depend on each other, if there are more than a line has terms.
            error, is_straight = -1.0, largest < _STRAIGHT and hidden > len(inputs) + 1
            if alpha > 0.0 or not is_straight:
                error = _by_cholesky(layer, target, alpha, gram, spare, residual, output)
            if not error >= 0.0:
                error = _by_gram_schmidt(layer, target, alpha, recipes, products, residual, output)
            slot[size] = error
            for i in range(size):
                slot[i] = position[i]
        errors[k] = slot[size]
        for j in range(hidden):
            outputs[k, j] = slot[size + 1 + j]


@loop
def _slot(position: Array, slots: int) -> int:
    """Choose a place in the memory for a position, by a cheap hash."""
    mixed = 0.0
    for i in range(len(position)):
        mixed += position[i] * (i + 1)
    return int(abs(mixed) * 1e12) % slots if abs(mixed) < 1e6 else 0


@loop
def _equal(position: Array, remembered: Array) -> bool:
    same = 0
    while same < len(position) and position[same] == remembered[same]:
        same += 1
    return same == len(position)


@loop
def _activate(position: Array, inputs: Array, weights: Array, layer: Array, is_wild: bool) -> None:
    """Fill `layer` with each neuron's activity, times each row's weight.

    The sums and the sigmoids are two passes, since one long chain of operations would leave
    the processor waiting. `is_wild` says that a sum may overflow the exponential.
    """
    width, hidden = len(inputs) + 1, len(position) // (len(inputs) + 1)
    for j in range(0, hidden, BLOCK):
        p, q, r = j * width, min(j + 1, hidden - 1) * width, min(j + 2, hidden - 1) * width
        for i in range(0, layer.shape[1], LANES):
            a, b = filled(position[p + width - 1]), filled(position[q + width - 1])
            c = filled(position[r + width - 1])
            for k in range(np.uintp(width - 1)):
                x = load(inputs[k], i)
                a = a + position[np.uintp(p + k)] * x
                b = b + position[np.uintp(q + k)] * x
                c = c + position[np.uintp(r + k)] * x
            store(layer[j], i, a)
            store(layer[j + 1], i, b)
            store(layer[j + 2], i, c)
        for k in range(j, min(j + BLOCK, hidden)):
            row = layer[k]
            if is_wild:
                for i in range(0, len(row), LANES):
                    store(row, i, limited(load(row, i)))
            for i in range(0, len(row), LANES):
                store(row, i, load(weights, i) * logistic2(load(row, i)))


@loop
def _gram(layer: Array, target: Array, gram: Array, into: Array) -> None:
    """The upper triangle of layer @ layer.T, and layer @ target: nine sums at once in registers."""
    for j in range(0, len(layer), BLOCK):
        a, b, c = layer[j], layer[j + 1], layer[j + 2]
        aa = ab = ac = bb = bc = cc = at = bt = ct = 0.0
        for i in range(len(a)):
            aa, ab, ac = aa + a[i] * a[i], ab + a[i] * b[i], ac + a[i] * c[i]
            bb, bc, cc = bb + b[i] * b[i], bc + b[i] * c[i], cc + c[i] * c[i]
            at, bt, ct = at + a[i] * target[i], bt + b[i] * target[i], ct + c[i] * target[i]
        gram[j, j], gram[j, j + 1], gram[j, j + 2] = aa, ab, ac
        gram[j + 1, j + 1], gram[j + 1, j + 2], gram[j + 2, j + 2] = bb, bc, cc
        into[j], into[j + 1], into[j + 2] = at, bt, ct
        for k in range(j + BLOCK, len(layer), BLOCK):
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
def _project(layer: Array, vector: Array, into: Array) -> None:
    """Put layer @ vector in `into`."""
    for j in range(0, len(layer), BLOCK):
        a, b, c = layer[j], layer[j + 1], layer[j + 2]
        x = y = z = 0.0
        for i in range(len(vector)):
            x, y, z = x + a[i] * vector[i], y + b[i] * vector[i], z + c[i] * vector[i]
        into[j], into[j + 1], into[j + 2] = x, y, z


@loop
def _by_cholesky(
    layer: Array, y: Array, alpha: float, gram: Array, spare: Array, residual: Array, output: Array
) -> float:
    """Fill `output`, and return the squared residual, or -1 if the solution cannot be trusted."""
    hidden = len(output)
    beta, gradient, step, squares = spare[0], spare[1], spare[2], spare[3]
    _gram(layer, y, gram, beta)
    for j in range(hidden):
        gram[j, hidden] = beta[j]
        squares[j] = gram[j, j] = gram[j, j] + alpha
    if not factor(gram, hidden, _SMALLEST_PIVOT):
        return -1.0
    for j in range(hidden):
        beta[j] = gram[j, hidden]
    substitute_back(gram, hidden, beta)
    total = filled(0.0)
    for i in range(0, len(y), LANES):
        left = load(y, i)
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
    doubt = _ROUNDING * size * condition
    if doubt < error and alpha * doubt < _RIDGE_DOUBT * error:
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
    layer: Array, y: Array, alpha: float, recipes: Array, dots: Array, residual: Array, beta: Array
) -> float:
    """Fill `beta` with the output weights, and return the squared residual.

    The residual is treated as one more row after the neurons.
    `recipes[k]` says how row k is mixed from the original neurons, and at step j `dots[k]` is
    its product with row j. One pass both frees a row of row j and takes its next product.
    """
    hidden = len(beta)
    largest = 0.0
    for i in range(0, len(y), LANES):
        store(residual, i, load(y, i))
    for k in range(hidden + 1):
        dots[k] = dot(layer[0], layer[k] if k < hidden else residual)
        for j in range(hidden):
            recipes[k, j] = 1.0 if j == k else 0.0
    for j in range(hidden):
        largest = max(largest, dot(layer[j], layer[j]))
    for j in range(hidden):
        growth = dot(recipes[j], recipes[j])
        left = dots[j] + alpha * growth
        inverse = 1.0 / left if left > _DEPENDENT**2 * largest * growth else 0.0
        row, following = layer[j], layer[j + 1] if j + 1 < hidden else residual
        for k in range(j + 1, hidden + 1):
            later = layer[k] if k < hidden else residual
            share = dots[k]
            if alpha > 0.0:
                share += alpha * dot(recipes[j], recipes[k])
            share *= inverse
            total = filled(0.0)
            for i in range(0, len(row), LANES):
                freed = load(later, i) - share * load(row, i)
                store(later, i, freed)
                total = total + freed * load(following, i)
            dots[k] = summed(total)
            for i in range(j + 1):
                recipes[k, i] -= share * recipes[j, i]
    for j in range(hidden):
        beta[j] = -recipes[hidden, j]
    return dots[hidden]
