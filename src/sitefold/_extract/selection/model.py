"""The block classifier: a linear first pass, then boosted trees. `training/` makes its file."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sitefold._extract.selection.evidence import evidence_features, probability
from sitefold._extract.selection.features import Features, shape_features
from sitefold._extract.selection.forest import Forest
from sitefold._extract.selection.layout import Layout
from sitefold._extract.selection.survey import Survey
from sitefold._extract.selection.words import Floats

SHIPPED_FILE = Path(__file__).with_name("model.npz")


@dataclass(frozen=True, slots=True)
class Model:
    weights: Floats
    """A row of hash buckets for each `Vocabulary`."""
    forest: Forest
    feature_names: tuple[str, ...]

    def chances(self, layout: Layout, title: str) -> list[float]:
        """How likely each block is to be content."""
        page = Survey(layout, title)
        features = shape_features(page, layout) | evidence_features(page, self.weights)
        columns = as_columns(features, self.feature_names, page.count)
        return list(probability(self.forest.predict(columns)).tolist())

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                weights=self.weights.astype(np.float16),
                feature_names=self.feature_names,
                features=self.forest.features,
                thresholds=self.forest.thresholds,
                ruled_out=self.forest.ruled_out,
                values=self.forest.values,
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            forest = Forest(
                arrays["features"], arrays["thresholds"], arrays["ruled_out"], arrays["values"]
            )
            names = tuple(arrays["feature_names"].tolist())
            return cls(arrays["weights"].astype(np.float32), forest, names)


@functools.cache
def shipped_model() -> Model:
    return Model.load(SHIPPED_FILE)


def as_columns(features: Features, names: tuple[str, ...], blocks: int) -> Floats:
    columns = np.empty((len(names), blocks), np.float32)
    for row, name in enumerate(names):
        columns[row] = features[name]
    return columns
