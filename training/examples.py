"""Labelled pages as the classifier sees them: blocks, each with a label and a weight."""

import zlib
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from turbohtml import Element

from sitefold._extract.pipeline import extract_html
from sitefold._extract.selection.features import Features, shape_features
from sitefold._extract.selection.layout import Layout, read_layout
from sitefold._extract.selection.selector import Selection
from sitefold._extract.selection.survey import Survey
from sitefold._extract.selection.words import Floats, Ints
from sitefold._model.document import ExtractOptions
from training.labelled import LabelledPage, words
from training.shrink import shrink

_GRAM = 4
_SHARE_SHRUNK = 0.3
_SNIPPET_WEIGHT = 0.1
_HEAVIEST_BLOCK = 0.25
_HEAVIEST_PAGE = 3.0
_ROWS_A_PAGE = 80
"""How many blocks are drawn for each unit of weight, which is about one page's content."""


@dataclass(frozen=True)
class Example:
    page: LabelledPage
    survey: Survey
    shape: Features
    all_labels: Floats
    rows: Ints
    """The blocks drawn for training, to which `labels` and `weights` belong."""
    weights: Floats

    @property
    def labels(self) -> Floats:
        return self.all_labels[self.rows]


def examples_of(page: LabelledPage) -> list[Example]:
    """The page as the real pipeline hands it to selection; nothing if it never gets there."""
    examples = []
    rng = np.random.default_rng(zlib.crc32(page.url.encode()))

    def record(body: Element, title: str, _: ExtractOptions) -> Selection:
        layout = read_layout(body)
        if layout.texts:
            examples.append(_example(page, layout, title, rng))
            if page.text and rng.random() < _SHARE_SHRUNK:
                text = shrink(layout, examples[0].survey, examples[0].all_labels > 0.5, rng)
                if text:
                    examples.append(
                        _example(replace(page, text=text), read_layout(body), title, rng)
                    )
        body.clear()
        return Selection(quality=0, block_keys=(), dropped=())

    extract_html(page.html(), page.url, ExtractOptions(lean=True), select=record)
    return examples


def _example(page: LabelledPage, layout: Layout, title: str, rng: Generator) -> Example:
    survey = Survey(layout, title)
    labels, weights = label_blocks(page, layout.texts)
    rows, weights = _draw(weights, rng)
    return Example(page, survey, shape_features(survey, layout), labels, rows, weights)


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


def _draw(weights: Floats, rng: Generator) -> tuple[Ints, Floats]:
    """Sample blocks by their weight: most are menu items, which teach little one by one."""
    weights = np.minimum(weights, _HEAVIEST_BLOCK)
    weights = _ROWS_A_PAGE * weights / max(1, weights.sum() / _HEAVIEST_PAGE)
    rows = np.flatnonzero(rng.random(len(weights)) < weights)
    return rows, np.maximum(weights[rows], 1)
