"""Labels for a page's blocks, from its labelled text or snippets."""

from collections import Counter

import numpy as np

from sitefold._extract.choose.classifier.words import Floats
from training.labelled import LabelledPage, words

_GRAM = 4
_SNIPPET_WEIGHT = 0.2


def label_blocks(page: LabelledPage, texts: list[str]) -> tuple[Floats, Floats]:
    """Each block's share of content, and how much a mistake on it costs the page's F1."""
    blocks = [tuple(words(text)) for text in texts]
    if page.text is None:
        return _by_snippets(blocks, page)
    sizes = np.array([len(block) + 1 for block in blocks])
    return _by_text(blocks, page.text), sizes / (len(words(page.text)) + 100)


def _by_text(blocks: list[tuple[str, ...]], text: str) -> Floats:
    covered = _coverage([word for block in blocks for word in block], words(text))
    sizes = np.array([len(block) for block in blocks])
    owners = np.repeat(np.arange(len(blocks)), sizes)
    labels = np.bincount(owners, covered, len(blocks)) / np.maximum(sizes, 1)
    # A block too short for a gram of its own can still be a whole line of the content.
    unclaimed = Counter(tuple(words(line)) for line in text.splitlines())
    copies = Counter(blocks)
    for block, label in zip(blocks, labels, strict=True):
        unclaimed[block] -= label
    extra = [max(unclaimed[block], 0) / copies[block] if block else 0 for block in blocks]
    return np.minimum(labels + extra, 1)


def _coverage(shown: list[str], wanted: list[str]) -> Floats:
    """For each word, how surely a gram of the content covers it. Copies share the credit."""

    def grams(stream: list[str]) -> list[tuple[str, ...]]:
        return list(zip(*(stream[at:] for at in range(_GRAM)), strict=False))

    on_page = grams(shown)
    supply, demand = Counter(on_page), Counter(grams(wanted))
    credit = [min(demand[gram] / supply[gram], 1) if gram in demand else 0 for gram in on_page]
    padded = np.pad(np.array(credit, float), (_GRAM - 1, _GRAM))
    return np.max([padded[at : at + len(shown)] for at in range(_GRAM)], axis=0)


def _by_snippets(blocks: list[tuple[str, ...]], page: LabelledPage) -> tuple[Floats, Floats]:
    """Only the blocks that hold a snippet are labelled; the rest weigh nothing."""
    texts = [" ".join(block) for block in blocks]
    labels, weights = np.zeros(len(blocks)), np.zeros(len(blocks))
    for label, snippets in ((1, page.wanted), (0, page.unwanted)):
        for snippet in filter(None, (" ".join(words(snippet)) for snippet in snippets)):
            if holders := [block for block, text in enumerate(texts) if snippet in text]:
                labels[holders], weights[holders] = label, _SNIPPET_WEIGHT / len(holders)
    return labels, weights
