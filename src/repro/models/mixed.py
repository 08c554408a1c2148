"""A Gaussian process that tells what all studies share from what each does alone.

All share a level, a line, a curve for each input and their interactions, as in `matern`. Each study
adds an offset, slopes and two surfaces, and each mix and each row adds noise. Inputs and target
come standardised.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from repro.models import Form, Network
from repro.models.blend import Blend
from repro.models.forms import in_blocks
from repro.models.likelihood import (
    Posterior,
    factor_and_inverse,
    held_out,
    information,
    likeliest,
    misfit,
    pushes_by_length,
    slopes_by_length,
)
from repro.models.matern import (
    LENGTH_BOUNDS,
    PRIOR_SD,
    MaternSum,
    additive_kernels,
    matern,
    matern_term,
    usual_length,
)
from repro.steps import Steps, Term, term

# The likeliest logarithm of each variance, in the order of the kernels.
_USUAL_SHARED = (-1.5, -1.0, -2.0)  # interactions, line, curves
_USUAL_OF_A_STUDY = (-2.5, -2.0, -3.0, -3.0)  # its interactions, offset, slopes, short waves
_USUAL_NOISE = (-4.0, -3.0)  # of a mix, of a row
_USUAL = np.array([*_USUAL_SHARED, *_USUAL_OF_A_STUDY, *_USUAL_NOISE])
_SHARED, _OF_A_STUDY, _NOISE = slice(3), slice(3, 7), slice(7, 9)
_VARIANCE_SD = 2.0  # of the prior on those logarithms, but for the noise's, which has none
_VARIANCE_BOUNDS = (-10, 4)
_LEVEL_VARIANCE = 1.0  # large studies pull the mean of the rows, so the level is learned too
_SHORT_WAVE = 2 / 3  # the length of a study's short waves, in standard deviations of every input
_ROWS_AT_ONCE = 128
# The share of the error on an unseen study that is taken to be common to its rows. With more, a
# fit would learn only from differences within studies, and those between them tell much too.
COMMON_SHARE = 0.3


class StudyEffects(Form):
    """What all studies share, and for each known study what it adds."""

    shared: Form
    level: float
    centres: np.ndarray
    sources: np.ndarray
    weights: np.ndarray
    variances: np.ndarray  # of the kernels of `_study_kernels`, after that of the interactions
    lengths: np.ndarray
    smooth: bool

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.level + self.shared.predict(X)

    def predict_within(self, X: np.ndarray, sources: np.ndarray) -> np.ndarray:
        predicted = self.predict(X)
        for source in np.intersect1d(sources, self.sources):
            predicted[sources == source] += self._effect(X[sources == source], source)
        return predicted

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        shared = self.level + self.shared.add_steps(steps, inputs)
        if steps.source is None:
            return steps.add("shared", shared)
        width = len(inputs)
        kernels = [
            matern_term(steps, inputs, self.centres, self.lengths, self.smooth),
            1,
            term("+", *np.array(steps.columns("Rows", self.centres)) * inputs) / width,
            matern_term(steps, inputs, self.centres, _SHORT_WAVE * np.sqrt(width), smooth=False),
        ]
        kernel = term("+", *np.array(kernels) * self.variances)
        is_its_row = term("==", steps.column("Their studies", self.sources), steps.source)
        effect = term("sum", kernel * is_its_row * steps.column("Their weights", self.weights))
        return steps.add("in its study", shared + effect)

    def _effect(self, X: np.ndarray, source: int) -> np.ndarray:
        centres, weights = (part[self.sources == source] for part in (self.centres, self.weights))

        def effect(block: np.ndarray) -> np.ndarray:
            joint = matern(block, centres, self.lengths, self.smooth)[0]
            return _weighted(self.variances, [joint, *_study_kernels(block, centres)]) @ weights

        return in_blocks(effect, X)


def _study_kernels(first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """Return the kernels of a study's offset, slopes and short waves, between its own rows."""
    width = first.shape[1]
    waves = matern(first, second, _SHORT_WAVE * np.sqrt(width), smooth=False)[0]
    return [np.ones_like(waves), first @ second.T / width, waves]


def _weighted(variances: np.ndarray, kernels: list[np.ndarray]) -> np.ndarray:
    total = variances[0] * kernels[0]
    for variance, kernel in zip(variances[1:], kernels[1:], strict=True):
        total += variance * kernel
    return total


def fixed_kernels(
    X: np.ndarray, sources: np.ndarray, mixes: np.ndarray, smooth: bool, rows: slice = slice(None)
) -> list[np.ndarray]:
    """Return the kernels with no length to learn, between the `rows` of X and all of X."""
    same_study, numbers = sources[rows, None] == sources, np.arange(len(X))
    noises = [same_study & (mixes[rows, None] == mixes), numbers[rows, None] == numbers]
    of_a_study = [same_study * kernel for kernel in _study_kernels(X[rows], X)]
    return [*additive_kernels(X, smooth, rows), *of_a_study, *(k.astype(float) for k in noises)]


def _all_kernels(joint: np.ndarray, fixed: list[np.ndarray]) -> list[np.ndarray]:
    line, curves, same_study, *others = fixed
    return [joint, line, curves, same_study * joint, same_study, *others]


def negative_log_posterior(
    logs: np.ndarray, X: np.ndarray, y: np.ndarray, fixed: list[np.ndarray], smooth: bool
) -> Posterior:
    """Return the `misfit` plus the priors, with its derivatives by log variances and lengths."""
    variances, lengths = np.split(np.exp(logs), [len(_USUAL)])
    joint, slope = matern(X, X, lengths, smooth)
    kernels = _all_kernels(joint, fixed)
    factor, inverse = factor_and_inverse(_LEVEL_VARIANCE + _weighted(variances, kernels))
    weights, stretched = inverse @ y, X / lengths
    value, pull = misfit(factor, inverse, y, weights)
    by_variance = variances / 2 * [np.vdot(pull, kernel) for kernel in kernels]
    shared_joint, _, _, study_joint = variances[:4]
    slope *= shared_joint + study_joint * kernels[4]
    gradient = np.append(by_variance, slopes_by_length(pull * slope, stretched))
    pushes = variances[:, None] * [kernel @ weights for kernel in kernels]
    pushes = np.vstack([pushes, pushes_by_length(slope, stretched, weights)])

    spreads = np.repeat([_VARIANCE_SD, PRIOR_SD], [len(variances), len(lengths)])
    spreads[_NOISE] = np.inf
    strain = (logs - _usual_logs(X)) / spreads
    curvature = information(inverse, pushes) + np.diag(spreads**-2)
    return float(value + strain @ strain / 2), gradient + strain / spreads, curvature


def _usual_logs(X: np.ndarray) -> np.ndarray:
    return np.append(_USUAL, np.full(X.shape[1], usual_length(X)))


@dataclass(frozen=True, eq=False)
class Process:
    """Rows, and the kernel that was learned from them."""

    X: np.ndarray
    y: np.ndarray
    sources: np.ndarray
    variances: np.ndarray
    lengths: np.ndarray
    smooth: bool
    shared: np.ndarray  # the covariance of what all studies share
    inverse: np.ndarray  # of the whole covariance

    @classmethod
    def learned(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        sources: np.ndarray,
        mixes: np.ndarray,
        smooth: bool,
        few: np.ndarray,
    ) -> "Process":
        """Learn the kernel on the rows numbered in `few`."""
        fixed = fixed_kernels(X[few], sources[few], mixes[few], smooth)
        posterior = partial(negative_log_posterior, X=X[few], y=y[few], fixed=fixed, smooth=smooth)
        bounds = [_VARIANCE_BOUNDS] * len(_USUAL) + [LENGTH_BOUNDS] * X.shape[1]
        logs = likeliest(posterior, _usual_logs(X), bounds).logs
        variances, lengths = np.split(np.exp(logs), [len(_USUAL)])
        shared, whole = np.empty((2, len(y), len(y)))
        for start in range(0, len(y), _ROWS_AT_ONCE):  # all kernels at once would take much memory
            rows = slice(start, start + _ROWS_AT_ONCE)
            joint = matern(X[rows], X, lengths, smooth)[0]
            kernels = _all_kernels(joint, fixed_kernels(X, sources, mixes, smooth, rows))
            shared[rows] = _LEVEL_VARIANCE + _weighted(variances[_SHARED], kernels[_SHARED])
            whole[rows] = _LEVEL_VARIANCE + _weighted(variances, kernels)
        return cls(X, y, sources, variances, lengths, smooth, shared, factor_and_inverse(whole)[1])

    def form(self) -> StudyEffects:
        return self._form(self.inverse @ self.y)

    def held_out(self, groups: np.ndarray) -> np.ndarray:
        return held_out(self.inverse, self.y, groups)

    def for_new_studies(self, groups: np.ndarray, noise: float) -> tuple[Form, np.ndarray]:
        """Return a smoother fit of the shared part, and its predictions of each group unseen.

        Every row is taken to be as noisy as a new study's: `noise` is their mean squared error.
        """
        covariance = self.shared + noise * COMMON_SHARE * (self.sources[:, None] == self.sources)
        covariance.flat[:: len(groups) + 1] += noise * (1 - COMMON_SHARE)
        inverse = factor_and_inverse(covariance)[1]
        form = self._form(inverse @ self.y)
        level = Network.constant(form.level, self.X.shape[1])
        return Blend([form.shared, level], np.ones(2)), held_out(inverse, self.y, groups)

    def _form(self, weights: np.ndarray) -> StudyEffects:
        kernel = (self.lengths, self.smooth)
        shared = MaternSum.of(self.X, weights, self.variances[_SHARED], *kernel)
        level, variances = float(_LEVEL_VARIANCE * weights.sum()), self.variances[_OF_A_STUDY]
        return StudyEffects(shared, level, self.X, self.sources, weights, variances, *kernel)
