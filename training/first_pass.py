"""The first pass: logistic regressions on hashed words and names."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from sitefold._extract.choose.classifier.evidence import Vocabulary
from sitefold._extract.choose.classifier.genre import GENRES
from sitefold._extract.choose.classifier.model import FirstPass
from sitefold._extract.choose.classifier.words import BUCKETS, Floats, Ints
from training.examples import Example

_PENALTIES = {Vocabulary.REGION_NAMES: 32, Vocabulary.BLOCK_NAMES: 16, Vocabulary.TEXT: 16}
_GENRE_PENALTY = 0.03
# A word that few sites use would only teach the model to recognise those sites.
_FEWEST_HOSTS = 4
_FEWEST_HOSTS_FOR_GENRE = 12
_ITERATIONS = 30

Loss = Callable[[Floats], tuple[float, Floats]]
"""Gives the loss of some log-odds, and its gradient."""


def fit_first_pass(examples: list[Example]) -> FirstPass:
    return FirstPass(_fit_blocks(examples), _fit_genres(examples))


def _fit_blocks(examples: list[Example]) -> Floats:
    labels = np.concatenate([example.labels for example in examples], dtype=np.float32)[:, None]
    weights = np.concatenate([example.weights for example in examples], dtype=np.float32)[:, None]

    def loss(odds: Floats) -> tuple[float, Floats]:
        total = np.sum(weights * (np.logaddexp(0, odds) - labels * odds), dtype=float)
        return total, weights * (expit(odds) - labels)

    parts = [example.block_inputs for example in examples]
    used = _common_columns(examples, parts, _FEWEST_HOSTS)
    penalty = np.repeat([_PENALTIES[part] for part in Vocabulary], BUCKETS)[used, None]
    return _regress(parts, used, loss, penalty, weights).reshape(len(Vocabulary), BUCKETS)


def _fit_genres(examples: list[Example]) -> Floats:
    labels = np.array([[example.page.kind == genre for genre in GENRES] for example in examples])
    is_known = labels.any(axis=1, keepdims=True)

    def loss(odds: Floats) -> tuple[float, Floats]:
        logs = log_softmax(odds, axis=1)
        return -np.sum(logs * labels, dtype=float), np.exp(logs) * is_known - labels

    parts = [example.genre_inputs for example in examples]
    used = _common_columns(examples, parts, _FEWEST_HOSTS_FOR_GENRE)
    return _regress(parts, used, loss, np.full((1, len(GENRES)), _GENRE_PENALTY), is_known)


def _regress(
    parts: list[sparse.csr_array], used: Ints, loss: Loss, penalty: Floats, weights: Floats
) -> Floats:
    """The coefficients that minimise the loss under a ridge penalty; zero for unused columns."""
    matrix = sparse.vstack(parts, format="csr")[:, used]
    # Scaling each column by its curvature lets L-BFGS settle in a few dozen steps.
    scale = 1 / np.sqrt(penalty + 0.2 * (matrix.power(2).T @ weights))

    def objective(scaled: Floats) -> tuple[float, Floats]:
        fitted = scaled.reshape(scale.shape) * scale
        total, error = loss(matrix @ fitted.astype(np.float32))
        gradient = (matrix.T @ error + penalty * fitted) * scale
        return total + np.sum(penalty * fitted**2) / 2, gradient.ravel()

    start, options = np.zeros(scale.size), {"maxiter": _ITERATIONS}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    # The file holds half precision, so the network is trained on what it will be given.
    result = np.zeros((parts[0].shape[1], scale.shape[1]), np.float16)
    result[used] = found.x.reshape(scale.shape) * scale
    return result.astype(np.float32)


def _common_columns(examples: list[Example], parts: list[sparse.csr_array], fewest: int) -> Ints:
    by_host = defaultdict(list)
    for example, part in zip(examples, parts, strict=True):
        by_host[example.page.host].append(part.indices)
    hosts = np.zeros(parts[0].shape[1], int)
    for columns in by_host.values():
        hosts[np.concatenate(columns)] += 1
    return np.flatnonzero(hosts >= fewest)
