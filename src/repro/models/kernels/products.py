"""Levenberg-Marquardt for a sum of products of powers and exponentials.

An equation is a list of slots, each with a role, a column of values and a number. A TERM slot
opens a product: its number is the logarithm of the coefficient, and its column multiplies it.
A POWER or EXP slot is a factor exp(number * column). If TOP and BOTTOM slots follow it, the factor
is instead a power or an exponential of the ratio of their sums, weighted by exp(number).
"""

import numpy as np

from repro.models.kernels.cholesky import factor, substitute_back
from repro.models.kernels.loops import Array, dot, loop
from repro.models.kernels.powers import LOG2_E, limited, power2
from repro.models.kernels.simd import LANES, load, store

TERM, POWER, EXP, TOP, BOTTOM = range(5)
WORK_ROWS = 5
_FIRST_DAMPING, _MOST_DAMPING = 1e-6, 1e2
_LEAST_PIVOT = 1e-13
_HOPE = 4  # all further steps are taken to gain at most this many times what the next should


@loop
def _of_sums(
    roles: Array, columns: Array, numbers: Array, head: int, slopes: Array, work: Array
) -> int:
    """Fill in the slopes of one factor's logarithm, and return the slot after the factor."""
    count = columns.shape[1]
    top, bottom, end = work[3, :count], work[4, :count], head + 1
    for i in range(len(top)):
        top[i] = bottom[i] = 0.0
    while end < len(roles) and roles[end] >= TOP:
        total, weight = top if roles[end] == TOP else bottom, np.exp(numbers[end])
        for i in range(len(top)):
            slopes[end, i] = weight * columns[end, i]
            total[i] += slopes[end, i]
        end += 1
    for i in range(len(top)):
        ratio = top[i] / bottom[i]
        if roles[head] == POWER:
            slopes[head, i], top[i], bottom[i] = np.log(ratio), 1 / top[i], -1 / bottom[i]
        else:
            slopes[head, i], top[i], bottom[i] = ratio, 1 / bottom[i], -ratio / bottom[i]
    for slot in range(head + 1, end):
        by_sum = top if roles[slot] == TOP else bottom
        for i in range(len(top)):
            slopes[slot, i] *= numbers[head] * by_sum[i]
    return end


@loop
def linearise(
    roles: Array,
    columns: Array,
    numbers: Array,
    target: Array,
    power: float,
    floor: float,
    slopes: Array,
    work: Array,
) -> None:
    """Fill in each slot's slopes, and after them the errors, on the scale of `target`.

    That scale is the value itself, its root or its logarithm, for a `power` of 1, 0.5 or 0. It is
    straight below `floor`. The first row of `work` is left with the slope of the scale. Its
    rows are padded to whole vectors.
    """
    stretch, total, product, slot = work[0], work[1], work[2], 0
    for i in range(len(target)):
        total[i] = 0.0
    while slot < len(roles):
        first = slot
        for i in range(len(target)):
            product[i], slopes[first, i] = numbers[first], 1.0
        slot += 1
        while slot < len(roles) and roles[slot] != TERM:
            head, slot = slot, slot + 1
            if slot < len(roles) and roles[slot] >= TOP:
                slot = _of_sums(roles, columns, numbers, head, slopes, work)
            else:
                for i in range(len(target)):
                    slopes[head, i] = columns[head, i]
            for i in range(len(target)):
                product[i] += numbers[head] * slopes[head, i]
        for i in range(0, len(target), LANES):
            store(product, i, power2(limited(LOG2_E * load(product, i))))
        for i in range(len(target)):
            product[i] *= columns[first, i]
            total[i] += product[i]
        for part in range(first, slot):
            for i in range(len(target)):
                slopes[part, i] *= product[i]
    for i in range(len(target)):
        value = max(total[i], floor)
        if power == 1:
            scaled, stretch[i] = value, 1.0
        elif power == 0:
            scaled, stretch[i] = np.log(value), 1 / value
        else:
            scaled = np.sqrt(value)
            stretch[i] = 0.5 / scaled
        slopes[slot, i] = target[i] - scaled - stretch[i] * (total[i] - value)
    for part in range(slot):
        for i in range(len(target)):
            slopes[part, i] *= stretch[i]


@loop
def whiten(values: Array, starts: Array, shares: Array, weights: Array) -> None:
    """Take from each group a share of its sum, and weight it. Its rows lie side by side."""
    for group in range(len(shares)):
        start, end = np.uintp(starts[group]), np.uintp(starts[group + 1])
        total = 0.0
        for i in range(start, end):
            total += values[i]
        for i in range(start, end):
            values[i] = weights[group] * (values[i] - shares[group] * total)


@loop
def whitened_squares(
    columns: Array, scale: Array, starts: Array, shares: Array, weights: Array, out: Array
) -> None:
    """Give the sum of squares that each column would have, times `scale` and whitened."""
    for k in range(len(columns)):
        out[k] = 0.0
        for group in range(len(shares)):
            start, end = np.uintp(starts[group]), np.uintp(starts[group + 1])
            total = squares = 0.0
            for i in range(start, end):
                value = columns[k, i] * scale[i]
                total += value
                squares += value * value
            removed = shares[group] * (2 - shares[group] * (end - start))
            out[k] += weights[group] ** 2 * (squares - removed * total * total)


@loop
def descend(
    roles: Array,
    columns: Array,
    numbers: Array,
    free: Array,
    target: Array,
    power: float,
    floor: float,
    starts: Array,
    shares: Array,
    weights: Array,
    steps: int,
    least_gain: float,
    to_beat: float,
    room: tuple[Array, Array, Array, Array, Array],
) -> float:
    """Move the `numbers` of the `free` slots, and return the least sum of whitened squares.

    It gives up once a sum of `to_beat` is out of reach.
    """
    slopes, work, normal, U, vectors = room
    tried, step, count, errors = vectors[0], vectors[1], len(free), slopes[len(roles)]
    for slot in range(len(roles)):
        tried[slot] = numbers[slot]
    least, damping = np.inf, _FIRST_DAMPING
    for _ in range(steps):
        linearise(roles, columns, tried, target, power, floor, slopes, work)
        whiten(errors, starts, shares, weights)
        loss = dot(errors, errors)
        if loss < least:
            least, damping = loss, damping / 10
            for slot in range(len(roles)):
                numbers[slot] = tried[slot]
            for a in range(count):
                whiten(slopes[free[a]], starts, shares, weights)
                normal[a, count] = dot(slopes[free[a]], errors)
                for b in range(a + 1):
                    normal[b, a] = dot(slopes[free[a]], slopes[free[b]])
        else:
            damping = max(damping * 30, _FIRST_DAMPING)
            if least == np.inf or damping > _MOST_DAMPING:
                break
        for a in range(len(U)):
            for b in range(U.shape[1]):
                U[a, b] = normal[a, b] if a < count and a <= b <= count else 0.0
        for a in range(count):
            U[a, a] *= 1 + damping
        factor(U, count, _LEAST_PIVOT)
        expected = 0.0
        for a in range(count):
            step[a] = U[a, count]
            expected += step[a] ** 2
        if expected <= least_gain * least or least - _HOPE * expected > to_beat:
            break
        substitute_back(U, count, step)
        for a in range(count):
            tried[free[a]] = numbers[free[a]] + step[a]
    return least
