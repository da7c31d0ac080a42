"""Both passes of the classifier, fitted to some examples."""

import numpy as np

from sitefold._extract.selection.evidence import evidence_features
from sitefold._extract.selection.model import Model, as_columns
from training.examples import Example
from training.linear import design, fit_linear
from training.trees import fit_forest

_INNER_FOLDS = 4


def fit_model(examples: list[Example]) -> Model:
    designs = [design(example) for example in examples]
    folds = [example.page.fold(_INNER_FOLDS, salt="inner") for example in examples]
    # The trees must learn how far to trust the first pass on sites that it has never seen.
    unseen = []
    for fold in range(_INNER_FOLDS):
        rest = [number for number, own in enumerate(folds) if own != fold]
        unseen.append(fit_linear([examples[n] for n in rest], [designs[n] for n in rest]))

    columns = []
    for example, fold in zip(examples, folds, strict=True):
        features = example.shape | evidence_features(example.survey, unseen[fold])
        names = tuple(features)
        columns.append(as_columns(features, names, example.survey.count)[:, example.rows])
    forest = fit_forest(
        np.hstack(columns),
        np.concatenate([example.labels for example in examples]),
        np.concatenate([example.weights for example in examples]),
    )
    return Model(fit_linear(examples, designs), forest, names)
