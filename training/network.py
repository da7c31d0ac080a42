"""The second pass, fitted by AdamW to cross-entropy and to each page's F1."""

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
_SHARE_OF_F1 = 0.6
"""How much of the loss is F1, which gives up on a mislabelled block as cross-entropy never does."""
_MASKS = 4096


def fit_network(inputs: Floats, labels: Floats, weights: Floats, pages: Ints) -> Network:
    """`pages` numbers the page of each row."""
    rng = np.random.default_rng(0)
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + _LEAST_SPREAD
    inputs = (inputs - centre) / spread
    labels, weights = labels.astype(np.float32), (weights / weights.mean()).astype(np.float32)
    shapes = [(inputs.shape[1], _UNITS), _UNITS, _UNITS, 1]
    network = Network(*(rng.normal(0, 0.05, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in network]
    # Drawing new masks at each step would take longer than all the rest.
    masks = ((rng.random((_MASKS, inputs.shape[1])) > _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    batches = list(_batches(len(inputs), rng))
    latest = labels.copy()
    for step, rows in enumerate(batches, 1):
        if (step - 1) % (len(batches) // _EPOCHS) == 0:
            f1 = _soft_f1(latest, labels, weights, pages)
        seen = inputs[rows] * masks[rng.integers(_MASKS - len(rows)) :][: len(rows)]
        hidden = np.maximum(seen @ network.hidden_weights + network.hidden_bias, 0)
        latest[rows] = chances = expit(hidden @ network.output_weights + network.output_bias)
        error = _error(chances, labels[rows], f1[rows]) * weights[rows] / len(rows)
        gradients = _gradients(network, seen, hidden, error)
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


def _soft_f1(chances: Floats, labels: Floats, weights: Floats, pages: Ints) -> Floats:
    """For each row, its page's F1 if each block were kept as often as its chance says."""
    found = np.bincount(pages, weights * chances * labels)
    sizes = np.bincount(pages, weights * (chances + labels))
    return ((2 * found + 1) / (sizes + 1)).astype(np.float32)[pages]


def _error(chances: Floats, labels: Floats, f1: Floats) -> Floats:
    """The loss's slope in the log-odds."""
    of_f1 = 2 * chances * (1 - chances) * (f1 - 2 * labels)
    return (1 - _SHARE_OF_F1) * (chances - labels) + _SHARE_OF_F1 * of_f1


def _gradients(network: Network, inputs: Floats, hidden: Floats, error: Floats) -> Network:
    hidden_error = error[:, None] * network.output_weights * (hidden > 0)
    return Network(inputs.T @ hidden_error, hidden_error.sum(axis=0), error @ hidden, error.sum())
