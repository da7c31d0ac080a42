"""The second pass, fitted by AdamW on weighted cross-entropy."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from sitefold._extract.choose.classifier.network import Network
from sitefold._extract.choose.classifier.words import Floats, Ints

_UNITS = 96
_EPOCHS = 16
_BATCH = 512
_LEARNING_RATE = 3e-3
# Blocks of one page are much alike, so the network would soon know the pages by heart.
_DROPOUT = 0.22
_WEIGHT_DECAY = 0.5
_LEAST_SPREAD = 0.15
"""Added to a feature's spread, so that a rare flag is not blown up."""


def fit_network(inputs: Floats, labels: Floats, weights: Floats) -> Network:
    rng = np.random.default_rng(0)
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + _LEAST_SPREAD
    inputs = (inputs - centre) / spread
    labels, weights = labels.astype(np.float32), (weights / weights.mean()).astype(np.float32)
    shapes = [(inputs.shape[1], _UNITS), _UNITS, _UNITS, 1]
    network = Network(*(rng.normal(0, 0.05, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in network]
    batches = list(_batches(len(inputs), rng))
    for step, rows in enumerate(batches, 1):
        survives = rng.random((len(rows), inputs.shape[1]), np.float32) > _DROPOUT
        seen = inputs[rows] * survives / (1 - _DROPOUT)
        gradients = _gradients(network, seen, labels[rows], weights[rows])
        rate = _LEARNING_RATE * (1 - step / (len(batches) + 1))
        for part, (mean, square), gradient in zip(network, moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= rate * (
                mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7) + _WEIGHT_DECAY * part
            )
    # Folding the standardisation into the first layer saves a step on every page.
    scaled = network.hidden_weights / spread[:, None]
    return network._replace(
        hidden_weights=scaled, hidden_bias=network.hidden_bias - centre @ scaled
    )


def _batches(rows: int, rng: Generator) -> Iterator[Ints]:
    for _ in range(_EPOCHS):
        yield from np.array_split(rng.permutation(rows), max(rows // _BATCH, 1))


def _gradients(network: Network, inputs: Floats, labels: Floats, weights: Floats) -> Network:
    hidden = np.maximum(inputs @ network.hidden_weights + network.hidden_bias, 0)
    chances = expit(hidden @ network.output_weights + network.output_bias)
    error = (chances - labels) * weights / len(labels)
    hidden_error = error[:, None] * network.output_weights * (hidden > 0)
    return Network(inputs.T @ hidden_error, hidden_error.sum(axis=0), error @ hidden, error.sum())
