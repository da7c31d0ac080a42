"""Both passes of the classifier, fitted to some examples."""

import numpy as np

from sitefold._extract.choose.classifier.model import Model, as_inputs
from training.examples import Example
from training.first_pass import fit_first_pass
from training.network import fit_network

_INNER_FOLDS = 4
_OUTLIERS = 0.002


def fit_model(examples: list[Example]) -> Model:
    # The network must learn how far to trust the first pass on sites that it has never seen.
    unseen = [
        fit_first_pass([example for example in examples if _inner_fold(example) != fold])
        for fold in range(_INNER_FOLDS)
    ]
    inputs = []
    for example in examples:
        features = example.shape | unseen[_inner_fold(example)].features(example.survey)
        names = tuple(features)
        inputs.append(as_inputs(features, names, example.survey.count)[example.rows])
    rows = np.vstack(inputs)
    limits = np.quantile(rows, [_OUTLIERS, 1 - _OUTLIERS], axis=0).astype(np.float32)
    network = fit_network(
        rows.clip(*limits),
        np.concatenate([example.labels for example in examples]),
        np.concatenate([example.weights for example in examples]),
        np.repeat(np.arange(len(examples)), [len(example.rows) for example in examples]),
    )
    return Model(fit_first_pass(examples), network, names, limits)


def _inner_fold(example: Example) -> int:
    return example.page.fold(_INNER_FOLDS, salt="inner")
