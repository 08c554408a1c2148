"""What a fitted model is: plain numbers and a rule that predicts from them."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, dataclass_transform

import numpy as np
import scipy

from repro.errors import InputError
from repro.steps import Steps, Term, term

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: scipy.special.expit(z),
    "tanh": np.tanh,
}
LEAST_EXPONENT = -100  # lower ones lead to subnormal numbers, which slow a solver many times over
_ROWS_AT_ONCE = 512
FORMS: dict[str, type["Form"]] = {}


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
@dataclass(frozen=True, eq=False)
class Form:
    """A fitted model. Each subclass is a frozen dataclass, without a decorator.

    A subclass is stored under its class name, so the name is part of the file format.
    """

    # The settings that the fit chose, for the report. They play no part in a prediction.
    learned: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def __init_subclass__(cls) -> None:
        FORMS[cls.__name__] = dataclass(frozen=True, eq=False)(cls)

    def predict(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def predict_within(self, X: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """Predict rows of the studies `sources`, numbered as in `Rows.sources`.

        A form that knows about studies adds the effect of each that it has seen.
        """
        return self.predict(X)

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        """Add the steps that predict from `inputs`, and return the step with the result.

        `inputs` comes from one call of `Steps.add_each`. If `steps.source` is set, the result is
        that of `predict_within`.
        """
        raise InputError("This model was not saved as plain numbers, so it cannot be exported.")

    @property
    def knows_sources(self) -> bool:
        """Whether `predict_within` gives a study its own effect."""
        return False

    def widened(self, used: np.ndarray) -> "Form":
        """Return this model for wider rows, of which it reads the columns in the mask `used`."""
        return Narrowed(np.flatnonzero(used).tolist(), self)

    def to_data(self) -> dict[str, Any]:
        """Return the form's name and every field but the first, `learned`, ready for JSON."""
        values = {part.name: _plain(getattr(self, part.name)) for part in fields(self)[1:]}
        return {"form": type(self).__name__} | values

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Form":
        readers: dict[Any, Callable[[Any], Any]] = {
            np.ndarray: np.array,
            list[np.ndarray]: lambda parts: [np.array(part, dtype=float) for part in parts],
            Form: restored,
            list[Form]: lambda parts: [*map(restored, parts)],
        }
        stored = [(readers.get(part.type), data[part.name]) for part in fields(cls)[1:]]
        return cls(*(read(value) if read else value for read, value in stored))


def restored(data: dict[str, Any]) -> Form:
    """Rebuild a form of any class from the result of its `to_data`."""
    return FORMS[data["form"]].from_data(data)


def _plain(value: Any) -> Any:
    if isinstance(value, Form):
        return value.to_data()
    if isinstance(value, list):
        return [_plain(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


class Narrowed(Form):
    """Another form, which reads only some of the columns."""

    columns: list[int]
    inner: Form

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.inner.predict(X[:, self.columns])

    def predict_within(self, X: np.ndarray, sources: np.ndarray) -> np.ndarray:
        return self.inner.predict_within(X[:, self.columns], sources)

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        return self.inner.add_steps(
            steps, steps.add_each("used", [inputs[k] for k in self.columns])
        )

    @property
    def knows_sources(self) -> bool:
        return self.inner.knows_sources


class Network(Form):
    """Dense layers. Each has one row a neuron: its weights, then its bias."""

    layers: list[np.ndarray]
    activations: list[str]

    def predict(self, X: np.ndarray) -> np.ndarray:
        for layer, activation in zip(self.layers, self.activations, strict=True):
            X = ACTIVATIONS[activation](X @ layer[:, :-1].T + layer[:, -1])
        return X[:, 0]

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        for k, (layer, activation) in enumerate(zip(self.layers, self.activations, strict=True), 1):
            sums = steps.layer(f"Layer {k}", layer, inputs)
            inputs = steps.add_each(f"layer {k}", [activated(activation, z) for z in sums])
        return inputs[0]

    def widened(self, used: np.ndarray) -> "Network":
        """Give the unused columns a weight of zero, so that the result can still be printed."""
        first = np.zeros((len(self.layers[0]), len(used) + 1))
        first[:, np.append(used, True)] = self.layers[0]
        return Network([first, *self.layers[1:]], self.activations)

    @classmethod
    def line(cls, slopes: np.ndarray, intercept: float) -> "Network":
        return cls([np.append(slopes, intercept)[None]], ["linear"])

    @classmethod
    def constant(cls, value: float, inputs: int) -> "Network":
        return cls.line(np.zeros(inputs), value)

    @classmethod
    def from_flat(cls, weights: np.ndarray, sizes: np.ndarray, activation: str) -> "Network":
        """A network with a linear output, from its layers laid end to end."""
        ends = np.cumsum((sizes[:-1] + 1) * sizes[1:])
        parts = np.split(weights, ends[:-1])
        layers = [part.reshape(size, -1) for part, size in zip(parts, sizes[1:], strict=True)]
        return cls(layers, [activation] * (len(layers) - 1) + ["linear"])


class KernelSum(Form):
    """intercept + sum of weight * exp(-|stretch * (x - centre)|^2): an SVR or a GP."""

    centres: np.ndarray
    weights: np.ndarray
    stretch: np.ndarray
    intercept: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        stretched, centres = X * self.stretch, self.centres.reshape(-1, X.shape[1]) * self.stretch
        return self.intercept + in_blocks(
            lambda block: np.exp(-squared_distances(block, centres)) @ self.weights, stretched
        )

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        if not len(self.weights):
            return steps.add("sum", self.intercept)
        centres, stretched = self.centres * self.stretch, np.array(inputs) * self.stretch
        (total,) = steps.bells(centres, self.weights[:, None], stretched)
        return steps.add("sum", total + self.intercept)


def activated(activation: str, z: Term) -> Term:
    """Return the term for one of `ACTIVATIONS` at `z`."""
    if activation == "linear":
        return z
    return term("max", z, 0) if activation == "relu" else term(activation, z)


def in_blocks(
    predict: Callable[[np.ndarray], np.ndarray], X: np.ndarray, rows: int = _ROWS_AT_ONCE
) -> np.ndarray:
    """Predict a block of rows at a time, so that a matrix of rows by centres stays small."""
    return np.concatenate([*map(predict, np.array_split(X, len(X) // rows + 1))])


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the squared distance from each row of `first` to each row of `second`."""
    return scipy.spatial.distance.cdist(first, second, "sqeuclidean")
