"""The block classifier: a linear first pass, then a small network. `training/` makes its file."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from sitefold._extract.choose.classifier.evidence import evidence_features, probability
from sitefold._extract.choose.classifier.features import Features, shape_features
from sitefold._extract.choose.classifier.genre import genre_features
from sitefold._extract.choose.classifier.network import Network, squashed
from sitefold._extract.choose.classifier.survey import Survey
from sitefold._extract.choose.classifier.words import Floats
from sitefold._extract.choose.layout import Layout
from sitefold._extract.choose.subject import Subject

SHIPPED_FILE = Path(__file__).with_name("model.npz")


class FirstPass(NamedTuple):
    """Linear weights of hashed words and names."""

    block_weights: Floats
    genre_weights: Floats

    def features(self, page: Survey) -> Features:
        return evidence_features(page, self.block_weights) | genre_features(
            page, self.genre_weights
        )


@dataclass(frozen=True, slots=True)
class Model:
    first_pass: FirstPass
    network: Network
    feature_names: tuple[str, ...]
    limits: Floats
    """Each input's lowest and highest in training. Beyond them a network only guesses."""

    def chances(self, layout: Layout, subject: Subject) -> list[float]:
        """How likely each block is to be content."""
        page = Survey(layout, subject)
        features = shape_features(page, layout) | self.first_pass.features(page)
        inputs = as_inputs(features, self.feature_names, page.count)
        inputs.clip(*self.limits, out=inputs)
        return list(probability(self.network.log_odds(inputs)).tolist())

    def save(self, path: Path) -> None:
        arrays = {name: part.astype(np.float16) for name, part in self.first_pass._asdict().items()}
        with path.open("wb") as file:
            np.savez_compressed(
                file,
                names=self.feature_names,
                limits=self.limits,
                **arrays,
                **self.network._asdict(),
            )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            first_pass = FirstPass(*(arrays[name].astype(np.float32) for name in FirstPass._fields))
            network = Network(*(arrays[name] for name in Network._fields))
            return cls(first_pass, network, tuple(arrays["names"].tolist()), arrays["limits"])


@functools.cache
def shipped_model() -> Model:
    return Model.load(SHIPPED_FILE)


def as_inputs(features: Features, names: tuple[str, ...], blocks: int) -> Floats:
    """The network's inputs, with a row for each block."""
    columns = np.empty((len(names), blocks), np.float32)
    for column, name in enumerate(names):
        columns[column] = features[name]
    return squashed(columns).T
