"""The second pass: a neural network with one hidden layer, over each block's features."""

from typing import NamedTuple

import numpy as np

from sitefold._extract.choose.classifier.words import Floats

_SINGLE_THREADED_PRODUCT = 1 << 18
"""OpenBLAS gives larger products to threads, which then spin for longer than a page takes."""


class Network(NamedTuple):
    hidden_weights: Floats
    """Of shape (features, units)."""
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    def log_odds(self, inputs: Floats) -> Floats:
        """A value for each row of `inputs`."""
        step = _SINGLE_THREADED_PRODUCT // self.hidden_weights.size
        batches = (inputs[at : at + step] for at in range(0, len(inputs), step))
        hidden = np.concatenate([batch @ self.hidden_weights for batch in batches])
        hidden += self.hidden_bias
        np.maximum(hidden, 0, out=hidden)
        odds: Floats = np.einsum("ij,j", hidden, self.output_weights) + self.output_bias
        return odds


def squashed(values: Floats) -> Floats:
    """Shares stay nearly as they are, while counts and sizes go on a logarithmic scale."""
    # NumPy's log is several times quicker than its log1p.
    result: Floats = np.abs(values)
    result *= 4
    result += 1
    np.copysign(np.log(result, out=result), values, out=result)
    return result
