"""Compiled passes through a dense network with a linear output.

`weights` are the layers end to end, each neuron's weights followed by its bias; `sizes` counts the
inputs, each hidden layer and the output. `signals` holds one row an input or neuron,
padded to whole vectors.
"""

from typing import Any

import numpy as np

from repro.models.kernels.loops import Array, aligned_zeros, loop
from repro.models.kernels.powers import LOG2_E, limited, logistic2
from repro.models.kernels.simd import LANES, filled, load, store

TANH, RELU, SIGMOID = range(3)  # the kinds of hidden neuron


def signal_rows(X: Array, sizes: Array) -> Array:
    signals = aligned_zeros(sizes.sum(), len(X))
    signals[: sizes[0], : len(X)] = X.T
    return signals


def weight_count(sizes: Array) -> int:
    return int((sizes[:-1] + 1) @ sizes[1:])


@loop
def forward(weights: Array, sizes: Array, kind: int, signals: Array) -> None:
    """Fill each neuron's row of `signals`, from the inputs in its first rows."""
    at = first = 0
    for layer in range(1, len(sizes)):
        fan = sizes[layer - 1]
        for neuron in range(sizes[layer]):
            row = signals[first + fan + neuron]
            for i in range(0, len(row), LANES):
                total = filled(weights[at + fan])
                for k in range(fan):  # an unsigned index is not checked for counting from the end
                    source = load(signals[np.uintp(first + k)], i)
                    total = total + weights[np.uintp(at + k)] * source
                store(row, i, total)
            at += fan + 1
            if layer == len(sizes) - 1:  # the output is linear
                continue
            if kind == RELU:
                for i in range(len(row)):
                    row[i] = row[i] if row[i] > 0.0 else 0.0
            elif kind == SIGMOID:
                for i in range(0, len(row), LANES):
                    store(row, i, logistic2(limited(-LOG2_E * load(row, i))))
            else:
                for i in range(0, len(row), LANES):
                    store(row, i, 1.0 - 2.0 * logistic2(limited(2.0 * LOG2_E * load(row, i))))
        first += fan


@loop
def backward(weights: Array, sizes: Array, kind: int, signals: Array, slopes: Array) -> None:
    """Fill `slopes` with the derivatives by each neuron's sum, given them in its last row."""
    end, last = len(weights), len(signals)
    for layer in range(len(sizes) - 1, 1, -1):
        fan, width = sizes[layer - 1], sizes[layer]
        end, last = end - width * (fan + 1), last - width
        for k in range(fan):
            row, signal = slopes[last - fan + k], signals[last - fan + k]
            for i in range(len(row)):
                row[i] = 0.0
            for neuron in range(width):
                weight, source = weights[end + neuron * (fan + 1) + k], slopes[last + neuron]
                for i in range(len(row)):
                    row[i] += weight * source[i]
            for i in range(len(row)):
                if kind == RELU:
                    row[i] *= 1.0 if signal[i] > 0.0 else 0.0
                elif kind == SIGMOID:
                    row[i] *= signal[i] * (1.0 - signal[i])
                else:
                    row[i] *= 1.0 - signal[i] * signal[i]


@loop
def by_weight(sizes: Array, signals: Array, slopes: Array, into: Array) -> None:
    """Fill one row of `into` a weight with the derivatives by it, given `backward`'s slopes."""
    at = first = 0
    for layer in range(1, len(sizes)):
        fan = sizes[layer - 1]
        for neuron in range(sizes[layer]):
            for i in range(0, into.shape[1], LANES):
                slope = load(slopes[first + fan + neuron], i)
                for k in range(fan):
                    store(into[at + k], i, slope * load(signals[first + k], i))
                store(into[at + fan], i, slope)
            at += fan + 1
        first += fan


@loop
def batch_rmse(
    positions: Array, sizes: Array, kind: int, signals: Array, y: Array, errors: Array
) -> None:
    """The RMSE of the network for each row of `positions`."""
    output = signals[len(signals) - 1]
    for k in range(len(positions)):
        forward(positions[k], sizes, kind, signals)
        total = 0.0
        for i in range(len(y)):
            total += (output[i] - y[i]) ** 2
        errors[k] = np.sqrt(total / len(y))


@loop
def mse_gradient(
    weights: Array, sizes: Array, signals: Array, y: Array, slopes: Array, gradient: Array
) -> None:
    """The gradient of a ReLU network's mean squared error over the first len(y) columns."""
    kind: Any = np.int64(RELU)  # not a literal, for which Numba would compile a second copy
    forward(weights, sizes, kind, signals)
    out = len(signals) - 1
    for i in range(signals.shape[1]):
        slopes[out, i] = 2.0 * (signals[out, i] - y[i]) / len(y) if i < len(y) else 0.0
    backward(weights, sizes, kind, signals, slopes)
    at = first = 0
    for layer in range(1, len(sizes)):
        fan = sizes[layer - 1]
        for neuron in range(sizes[layer]):
            slope = slopes[first + fan + neuron]
            for k in range(fan + 1):
                source, total = signals[first + k], 0.0
                for i in range(len(slope)):
                    total += slope[i] * (source[i] if k < fan else 1.0)
                gradient[at + k] = total
            at += fan + 1
        first += fan
