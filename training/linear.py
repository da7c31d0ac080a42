"""The first pass: logistic regression on the words of a block and the names around it."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from sitefold._extract.selection.evidence import Vocabulary
from sitefold._extract.selection.words import BUCKETS, Floats, Ints, Words
from training.examples import Example

_PENALTIES = {Vocabulary.REGION_NAMES: 32, Vocabulary.BLOCK_NAMES: 16, Vocabulary.TEXT: 16}
_FEWEST_HOSTS = 4
"""A word that fewer sites use would only teach the model to recognise those sites."""
_ITERATIONS = 40


def design(example: Example) -> sparse.csr_array:
    """A row for each drawn block, such that row @ weights is the first pass's log-odds."""
    page, rows = example.survey, example.rows[:, None]
    regions = page.regions
    within = (regions.element_starts <= rows) & (rows < regions.element_ends)
    within[:, 0] = False
    names = _bags(page.names)[page.name_of]
    parts = {
        Vocabulary.REGION_NAMES: sparse.csr_array(within & ~regions.is_leaf) @ names,
        Vocabulary.BLOCK_NAMES: sparse.csr_array(within & regions.is_leaf) @ names,
        Vocabulary.TEXT: _bags(page.words)[example.rows],
    }
    return sparse.hstack([parts[part] for part in Vocabulary], format="csr", dtype=np.float32)


def _bags(words: Words) -> sparse.csr_array:
    values = 1 / np.sqrt(words.counts[words.owners])
    return sparse.csr_array((values, words.hashes, words.offsets), (len(words.counts), BUCKETS))


def fit_linear(examples: list[Example], designs: list[sparse.csr_array]) -> Floats:
    used = _common_columns(examples, designs)
    matrix = sparse.vstack(designs, format="csr")[:, used]
    labels = np.concatenate([example.labels for example in examples], dtype=np.float32)
    weights = np.concatenate([example.weights for example in examples], dtype=np.float32)
    penalty = np.repeat([_PENALTIES[part] for part in Vocabulary], BUCKETS)[used]
    # Scaling each column by its curvature lets L-BFGS settle in a few dozen steps.
    scale = 1 / np.sqrt(penalty + 0.2 * (matrix.power(2).T @ weights))

    def loss_and_gradient(scaled: Floats) -> tuple[float, Floats]:
        fitted = scaled * scale
        odds = matrix @ fitted.astype(np.float32)
        loss = np.sum(weights * (np.logaddexp(0, odds) - labels * odds), dtype=float)
        gradient = matrix.T @ (weights * (expit(odds) - labels)) + penalty * fitted
        return loss + np.sum(penalty * fitted**2) / 2, gradient * scale

    start, options = np.zeros(len(used)), {"maxiter": _ITERATIONS}
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    # The file holds half precision, so the trees are trained on what they will be given.
    result = np.zeros(len(Vocabulary) * BUCKETS, np.float16)
    result[used] = found.x * scale
    return result.astype(np.float32).reshape(len(Vocabulary), BUCKETS)


def _common_columns(examples: list[Example], designs: list[sparse.csr_array]) -> Ints:
    by_host = defaultdict(list)
    for example, matrix in zip(examples, designs, strict=True):
        by_host[example.page.host].append(matrix.indices)
    hosts = np.zeros(len(Vocabulary) * BUCKETS, int)
    for columns in by_host.values():
        hosts[np.concatenate(columns)] += 1
    return np.flatnonzero(hosts >= _FEWEST_HOSTS)
