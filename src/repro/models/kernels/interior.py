"""The SVR's dual by Mehrotra's interior-point method: one Cholesky factor a step, and few steps.

It minimises w'Kw / 2 - y'w + epsilon sum(a) with sum(w) = 0. The weights are w = a[0] - a[1], and
each a lies in [0, C]. `room` is C - a, and `low` and `high` are the multipliers of the two bounds.
"""

import numpy as np

from repro.models.kernels.cholesky import factor, room_for, substitute
from repro.models.kernels.loops import Array, dot, inlined, loop

_MOST_STEPS = 100
_TO_THE_EDGE = 0.995  # a step goes at most this share of the way to a bound
_JITTER, _LEAST_PIVOT = 1e-13, 1e-15  # shares of the diagonal, which keep the matrix regular
_GAP, _RESIDUAL, _NOTHING = 1e-7, 1e-6, 1e-7  # as shares of the target's range
_NEAR_ENOUGH = 1000  # times those, if rounding stalls it: still as close as libsvm stops


@inlined
def _sum(a: Array) -> float:
    total = 0.0
    for value in a:
        total += value
    return total


def solve(K: Array, y: Array, C: float, epsilon: float) -> tuple[Array, float]:
    """The weights and the intercept, which is NaN if rounding kept it from the optimum."""
    n, weights = len(y), np.zeros(len(y))
    for is_bold in (False, True):  # small weights are the quicker start, unless most end at C
        U = room_for(n)
        workspace = (U, np.zeros((12, 2 * n)), np.zeros((4, U.shape[1])))
        intercept = _solve(K, y, float(C), float(epsilon), is_bold, weights, workspace)
        if not np.isnan(intercept):
            break
    return weights, intercept


@loop
def _solve(
    K: Array, y: Array, C: float, epsilon: float, is_bold: bool, w: Array, workspace: tuple
) -> float:
    """Fill `w` with the weights, and return the intercept or NaN."""
    n, (U, pairs, singles) = len(y), workspace
    a, room, low, high, da, dlow = pairs[0], pairs[1], pairs[2], pairs[3], pairs[4], pairs[5]
    dhigh, aim_low, aim_high, residual = pairs[6], pairs[7], pairs[8], pairs[9]
    stiffness, pull, extra = pairs[10], pairs[11], singles[0]
    ones, dw, right = singles[1], singles[2], singles[3]
    size, diagonal, b, miss = 1e-12, 1e-12, _sum(y) / n, np.inf
    for i in range(n):
        size, diagonal = max(size, 2 * abs(y[i] - b)), diagonal + K[i, i] / n
    start = C / 2 if is_bold else min(C / 2, 3 * size / diagonal)
    for i in range(2 * n):
        a[i], room[i], low[i], high[i] = start, C - start, size / 4, size / 4 * start / (C - start)
    db = reach = 0.0
    for step in range(_MOST_STEPS + 1):
        worst, weight = 0.0, 1e-3 * start
        for i in range(n):
            w[i] = a[i] - a[n + i]
            weight += abs(w[i])
        for i in range(n):
            error = dot(K[i], w) + b - y[i]
            residual[i] = epsilon + error - low[i] + high[i]
            residual[n + i] = epsilon - error - low[n + i] + high[n + i]
            worst = max(worst, abs(residual[i]), abs(residual[n + i]))
        gap = dot(a, low) + dot(room, high)
        # Relative to the weights' size: at a large C, rounding alone leaves a wide absolute gap.
        miss = max(gap / (_GAP * weight), worst / _RESIDUAL) / size
        has_stalled = step >= _MOST_STEPS // 2 and miss < _NEAR_ENOUGH
        if not miss > 1 or has_stalled or step == _MOST_STEPS:
            break

        for i in range(2 * n):
            stiffness[i] = low[i] / a[i] + high[i] / room[i]
            da[i] = dlow[i] = dhigh[i] = 0.0
        for i in range(n):
            extra[i] = stiffness[i] * stiffness[n + i] / (stiffness[i] + stiffness[n + i])
            ones[i] = 1.0
            for j in range(n):
                U[i, j] = K[i, j]
            U[i, i] += _JITTER * K[i, i] + extra[i]
        factor(U, n, _LEAST_PIVOT)
        substitute(U, n, ones)
        centre = 0.0
        for is_corrector in range(2):
            for i in range(2 * n):
                aim_low[i] = (centre - da[i] * dlow[i]) / a[i] - low[i]
                aim_high[i] = (centre + da[i] * dhigh[i]) / room[i] - high[i]
                pull[i] = aim_low[i] - aim_high[i] - residual[i]
            for i in range(n):
                right[i] = extra[i] * (pull[i] / stiffness[i] - pull[n + i] / stiffness[n + i])
                dw[i] = right[i]
            substitute(U, n, dw)
            db = (_sum(dw) + _sum(w)) / _sum(ones)
            for i in range(n):
                dw[i] -= db * ones[i]
                moved = right[i] - extra[i] * dw[i]
                # The stiffer of a pair is divided by more, and so is the more exact.
                first = (pull[i] - moved) / stiffness[i]
                second = (pull[n + i] + moved) / stiffness[n + i]
                da[i] = first if stiffness[i] > stiffness[n + i] else second + dw[i]
                da[n + i] = da[i] - dw[i] if stiffness[i] > stiffness[n + i] else second
            for i in range(2 * n):
                dlow[i] = aim_low[i] - low[i] * da[i] / a[i]
                dhigh[i] = aim_high[i] + high[i] * da[i] / room[i]
                pull[i] = max(
                    -da[i] / a[i], da[i] / room[i], -dlow[i] / low[i], -dhigh[i] / high[i]
                )
            reach = 1.0
            for i in range(2 * n):
                reach = _TO_THE_EDGE / pull[i] if reach * pull[i] > _TO_THE_EDGE else reach
            if not is_corrector:
                after = 0.0
                for i in range(2 * n):
                    after += (a[i] + reach * da[i]) * (low[i] + reach * dlow[i])
                    after += (room[i] - reach * da[i]) * (high[i] + reach * dhigh[i])
                centre = (after / gap) ** 3 * gap / (4 * n)
        b += reach * db
        for i in range(2 * n):
            a[i], room[i] = a[i] + reach * da[i], room[i] - reach * da[i]
            low[i], high[i] = low[i] + reach * dlow[i], high[i] + reach * dhigh[i]
    if not miss < _NEAR_ENOUGH:
        return np.nan

    # With every weight at 0 or at a bound, a range of intercepts is optimal. Take its middle.
    least, most, unit = -np.inf, np.inf, weight / n / size
    for i in range(n):
        left = y[i] - dot(K[i], w)
        for k, edge in ((i, left - epsilon), (n + i, left + epsilon)):
            is_idle, is_full = a[k] < unit * low[k], room[k] < unit * high[k]
            if not (is_idle or is_full):
                least = most = np.nan
            elif is_idle == (k == i):
                least = edge if edge > least else least
            else:
                most = edge if edge < most else most
    for i in range(n):
        w[i] = 0.0 if abs(w[i]) * K[i, i] < _NOTHING * size else w[i]
    return (least + most) / 2 if -np.inf < least < most < np.inf else b
