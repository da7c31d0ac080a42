"""Labelled pages as the classifier sees them: blocks, each with a label and a weight."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy import sparse
from turbohtml import Element

from sitefold._extract.choose.chrome import remove_chrome
from sitefold._extract.choose.classifier.evidence import Vocabulary
from sitefold._extract.choose.classifier.features import Features, shape_features
from sitefold._extract.choose.classifier.genre import GENRE_INPUTS, genre_inputs
from sitefold._extract.choose.classifier.survey import Survey
from sitefold._extract.choose.classifier.words import BUCKETS, Floats, Ints, Words
from sitefold._extract.choose.layout import Layout, read_layout
from sitefold._extract.choose.selector import Selection
from sitefold._extract.choose.subject import Subject
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from training.labelled import LabelledPage
from training.labels import label_blocks
from training.shrink import shrink

_SHARE_SHRUNK = 0.15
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

    @cached_property
    def block_inputs(self) -> sparse.csr_array:
        """A row for each drawn block, which times the weights is the first pass's log-odds."""
        page, regions, rows = self.survey, self.survey.regions, self.rows[:, None]
        within = (regions.element_starts <= rows) & (rows < regions.element_ends)
        within[:, 0] = False
        names = _bags(page.names)[page.name_of]
        parts = {
            Vocabulary.REGION_NAMES: sparse.csr_array(within & ~regions.is_leaf) @ names,
            Vocabulary.BLOCK_NAMES: sparse.csr_array(within & regions.is_leaf) @ names,
            Vocabulary.TEXT: _bags(page.words)[self.rows],
        }
        return sparse.hstack([parts[part] for part in Vocabulary], format="csr", dtype=np.float32)

    @cached_property
    def genre_inputs(self) -> sparse.csr_array:
        places, values = genre_inputs(self.survey)
        return sparse.csr_array((values, places, [0, len(places)]), (1, GENRE_INPUTS))


def _bags(words: Words) -> sparse.csr_array:
    values = 1 / np.sqrt(words.counts[words.owners])
    return sparse.csr_array((values, words.hashes, words.offsets), (len(words.counts), BUCKETS))


def examples_of(page: LabelledPage) -> list[Example]:
    """The page as the real pipeline hands it to selection; nothing if it never gets there."""
    examples: list[Example] = []

    def record(body: Element, subject: Subject, _options: ExtractOptions) -> Selection:
        remove_chrome(body)
        layout = read_layout(body)
        if layout.texts:
            examples.extend(_examples(page, layout, subject))
        body.clear()
        return Selection(quality=0)

    extract_html(page.html(), page.url, ExtractOptions(for_build=True), select=record)
    return examples


def _examples(page: LabelledPage, layout: Layout, subject: Subject) -> Iterator[Example]:
    """The page, and for some a shrunken copy of it."""
    rng = np.random.default_rng(zlib.crc32(page.url.encode()))
    yield (whole := _example(page, layout, subject, rng))
    if page.text and rng.random() < _SHARE_SHRUNK:
        text = shrink(layout, whole.survey, whole.all_labels > 0.5, rng)
        if text:
            yield _example(replace(page, text=text), read_layout(layout.elements[0]), subject, rng)


def _example(page: LabelledPage, layout: Layout, subject: Subject, rng: Generator) -> Example:
    survey = Survey(layout, subject)
    labels, weights = label_blocks(page, layout.texts)
    rows, weights = _draw(weights, rng)
    return Example(page, survey, shape_features(survey, layout), labels, rows, weights)


def _draw(weights: Floats, rng: Generator) -> tuple[Ints, Floats]:
    """Sample blocks by their weight: most are menu items, which teach little one by one."""
    weights = np.minimum(weights, _HEAVIEST_BLOCK)
    weights = _ROWS_A_PAGE * weights / max(1, weights.sum() / _HEAVIEST_PAGE)
    rows = np.flatnonzero(rng.random(len(weights)) < weights)
    return rows, np.maximum(weights[rows], 1)
