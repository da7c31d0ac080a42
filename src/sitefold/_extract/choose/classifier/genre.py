"""What kind of page it is. Replies are content in a forum, and clutter below an article."""

import numpy as np

from sitefold._extract.choose.classifier.features import Features
from sitefold._extract.choose.classifier.survey import Survey
from sitefold._extract.choose.classifier.words import BUCKETS, Floats, Ints

GENRES = ("article", "collection", "documentation", "forum", "listing", "product", "service")
GENRE_INPUTS = 2 * BUCKETS + 1


def genre_inputs(page: Survey) -> tuple[Ints, Floats]:
    """A sparse vector: which names the page uses, which words, and a constant."""
    present = np.zeros(GENRE_INPUTS, bool)
    present[page.names.hashes] = present[BUCKETS + page.words.hashes] = present[-1] = True
    places = np.flatnonzero(present)
    parts = places // BUCKETS
    return places, (np.bincount(parts)[parts] ** -0.5).astype(np.float32)


def genre_features(page: Survey, weights: Floats) -> Features:
    places, values = genre_inputs(page)
    scores = np.einsum("i,ij", values, weights.take(places, axis=0))
    odds = np.exp(scores - scores.max())
    return {
        f"page_is_{genre}": share for genre, share in zip(GENRES, odds / odds.sum(), strict=True)
    }
