"""Fitting an equation's constants to rows in groups, and rounding them."""

from typing import NamedTuple

import numpy as np

from repro.models.equations.box import Box
from repro.models.equations.terms import ONE, Factor, Pattern, Term, Terms
from repro.models.kernels import products
from repro.models.kernels.cholesky import room_for
from repro.models.kernels.loops import aligned_zeros
from repro.models.kernels.products import BOTTOM, EXP, POWER, TERM, TOP
from repro.scaling import spans_orders_of_magnitude

_COMMON = 0.3  # the share of an error's variance that the rows of a group are taken to share
_CROWDING = 0.1  # they share slopes too, so each is also weighted by their count to minus this
_FLOOR = 0.1  # below this share of the least target, the scale of errors is straight
_MOST_SLOTS, _MOST_FREE = 64, 12
_STEPS, _LEAST_GAIN = 12, 1e-3  # while searching. A gain is a share of the sum of squares
_LAST_STEPS, _LAST_GAIN = 60, 1e-9
_ROUNDING_LOSS = 0.002  # rounding one constant may add this share to the sum of squares
# More digits must gain this share of a lone constant's squares, as they do for 2400.37 + 0.2 * x.
_FEW_DIGITS, _SLIGHT = 4, 1e-3
_LEAST_NEW = 1e-9  # the share of a column that present constants cannot imitate, for it to count


class Slots(NamedTuple):
    """An equation as the compiled loops take it."""

    roles: np.ndarray
    columns: np.ndarray
    numbers: np.ndarray
    free: np.ndarray


class Tangent(NamedTuple):
    """How an equation's errors answer to small changes. It tells which are worth a fit."""

    scales: list[np.ndarray]  # the slope by each term's logarithm, and last by a new term
    basis: np.ndarray  # of what the present constants can do, and last the errors that they leave
    groups: tuple[np.ndarray, np.ndarray, np.ndarray]

    def gains(self, place: int, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how much adding each column would take off the squares, and its multiple."""
        scale, squares = self.scales[place], np.empty(len(columns))
        products.whitened_squares(columns, scale, *self.groups, squares)
        along = columns @ (self.basis * scale).T
        new = squares - (along[:, :-1] ** 2).sum(axis=1)
        multiples = np.where(new > _LEAST_NEW * squares, along[:, -1] / new, 0)
        return multiples * along[:, -1], multiples


def power_for(y: np.ndarray) -> float:
    """Return the power of the target whose errors are squared. 0 stands for the logarithm.

    Larger values scatter more, so roots keep them from deciding the fit alone.
    """
    if y.min() <= 0:
        return 1.0
    return 0.0 if spans_orders_of_magnitude(y) else 0.5


class Sample:
    """Rows in the order of their groups, and the fit of any equation to them.

    The rows of a group share part of their error, as a study's do. So the fit is by generalised
    least squares, and a study of 300 rows does not count as 300 studies.
    """

    def __init__(
        self, X: np.ndarray, y: np.ndarray, groups: np.ndarray, box: Box, power: float
    ) -> None:
        order = np.argsort(groups, kind="stable")
        self.box, self.y = box, y[order].astype(float)
        self.columns = np.ascontiguousarray(np.vstack([X[order].T, np.ones(len(y))]))
        counts = np.unique(groups, return_counts=True)[1]
        removed = 1 - np.sqrt((1 - _COMMON) / (1 - _COMMON + counts * _COMMON))
        if counts.max() == 1 or len(counts) == 1:
            counts, removed = np.array([len(y)]), np.zeros(1)
        self._groups = np.append(0, counts.cumsum()), removed / counts, counts**-_CROWDING
        floor = -np.inf if power == 1 else _FLOOR * y.min()
        self._scale = self.y**power if power else np.log(self.y), power, float(floor)
        slopes, work = np.zeros((_MOST_SLOTS, len(y))), aligned_zeros(products.WORK_ROWS, len(y))
        matrices = room_for(_MOST_FREE), room_for(_MOST_FREE)
        self._room = slopes, work, *matrices, np.zeros((2, _MOST_SLOTS))
        self._unweighted: dict[Pattern, np.ndarray] = {}

    def constant(self) -> Terms:
        """Return the equation that is only the mean, or the nearest to it that is not 0."""
        mean = float(self.y.mean()) or _LEAST_NEW * self.box.ceiling
        return (Term(1 if mean > 0 else -1, float(np.log(abs(mean)))),)

    def logarithm(self, factor: Factor) -> np.ndarray:
        """Return the logarithm of a factor in each row, if its number were 1."""
        if (known := self._unweighted.get(factor.pattern)) is not None:
            return known
        top, bottom = (sum(w * self.columns[k] for w, k in parts) for parts in factor.sums())
        values = np.divide(top, bottom) if factor.kind == "exp" else np.log(top / bottom)
        if not factor.has_sums:
            self._unweighted[factor.pattern] = values
        return values

    def fitted(self, terms: Terms, to_beat: float = np.inf) -> tuple[Terms, float]:
        """Return the equation with the best constants near its own, and its sum of squares.

        If that would not be less than `to_beat`, the fit is left unfinished.
        """
        slots = self._slots(terms)
        loss = self._descend(slots, _STEPS, _LEAST_GAIN, to_beat)
        return _with_numbers(terms, slots.numbers) if loss < to_beat else terms, loss

    def rounded(self, terms: Terms, digits: tuple[int, ...]) -> Terms:
        """Round each constant to the fewest `digits` that do no harm, and refit those still free.

        Coefficients come last, since they can make up for the others.
        """
        slots, slight = self._slots(terms), _SLIGHT * self.fitted(self.constant())[1]
        loss = self._descend(slots, _LAST_STEPS, _LAST_GAIN)
        for slot in sorted(slots.free, key=lambda slot: slots.roles[slot] == TERM):
            is_logarithm = slots.roles[slot] not in (POWER, EXP)
            value = np.exp(slots.numbers[slot]) if is_logarithm else slots.numbers[slot]
            others = slots.free[slots.free != slot]
            for count in digits:
                tried = slots._replace(numbers=slots.numbers.copy(), free=others)
                short = float(f"{value:.{count}g}")
                tried.numbers[slot] = np.log(short) if is_logarithm else short
                reached = self._descend(tried, _LAST_STEPS, _LAST_GAIN)
                if reached <= loss * (1 + _ROUNDING_LOSS) + slight * (count >= _FEW_DIGITS):
                    break
            slots, loss = tried, reached
        return _with_numbers(terms, slots.numbers)

    def tangent(self, terms: Terms) -> Tangent:
        slots, (slopes, work, *_) = self._slots(terms), self._room
        products.linearise(*slots[:3], *self._scale, slopes, work)
        scales = [*slopes[: len(slots.roles)][slots.roles == TERM], work[0, : len(self.y)].copy()]
        directions = slopes[[*slots.free, len(slots.roles)]]
        for direction in directions:
            products.whiten(direction, *self._groups)
        basis, lengths = np.linalg.qr(directions.T)
        basis = np.ascontiguousarray(basis.T)
        basis[-1] *= lengths[-1, -1]
        for direction in basis:  # whitening is symmetric, so this spares it for every new column
            products.whiten(direction, *self._groups)
        return Tangent(scales, basis, self._groups)

    def _descend(self, slots: Slots, steps: int, gain: float, to_beat: float = np.inf) -> float:
        limits = steps, gain, to_beat
        return products.descend(*slots, *self._scale, *self._groups, *limits, self._room)

    def _slots(self, terms: Terms) -> Slots:
        slots: list[tuple[int, np.ndarray, float, bool]] = []
        ones = self.columns[ONE]
        for term in terms:
            multiplier, first = ones * term.sign, len(slots)
            for factor in term.factors:
                kind, top, bottom, number, weights = factor
                role = EXP if kind == "exp" else POWER
                if self.box.has_no_logarithm(factor):
                    multiplier *= self.columns[top[0]]
                    slots.append((role, ones, 0.0, False))
                elif not factor.has_sums:
                    slots.append((role, self.logarithm(factor), number, kind != "plain"))
                else:
                    slots.append((role, ones, number, kind != "plain"))
                    for place, (k, weight) in enumerate(zip(top + bottom, weights, strict=True)):
                        side = TOP if place < len(top) else BOTTOM
                        slots.append((side, self.columns[k], weight, place not in (0, len(top))))
            slots.insert(first, (TERM, multiplier, term.level, True))
        roles, columns, numbers, is_free = map(np.array, zip(*slots, strict=True))
        return Slots(roles, columns, numbers, is_free.nonzero()[0])


def _with_numbers(terms: Terms, numbers: np.ndarray) -> Terms:
    """Return the equation with the numbers of its slots."""
    rest = iter(numbers.tolist())

    def renewed(factor: Factor) -> Factor:
        kind, top, bottom, _, weights = factor
        number = next(rest)
        if factor.has_sums:
            weights = tuple([next(rest) for _ in weights])
        return Factor(kind, top, bottom, 1.0 if kind == "plain" else number, weights)

    return tuple([Term(term.sign, next(rest), (*map(renewed, term.factors),)) for term in terms])
