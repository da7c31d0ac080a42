"""The measures of a page's blocks from which every feature is made."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count, repeat

import numpy as np
from turbohtml import Element

from sitefold._extract.choose.classifier.regions import Regions
from sitefold._extract.choose.classifier.words import BUCKETS, Flags, Floats, Ints, Words
from sitefold._extract.choose.layout import HEADINGS, Layout
from sitefold._extract.choose.subject import Subject

_PROSE_BYTES = 80
_NAME_CHARACTERS = 120
"""Utility classes run long, and say little after the first few."""
KINDS = {"p": 1, "pre": 2, "li": 3, "dd": 4, "dt": 4, "td": 5, "th": 5, "blockquote": 6, "div": 7}
KINDS |= {"figcaption": 8, "figure": 8, **dict.fromkeys(HEADINGS, 9), "h2": 10, "h1": 11}


class Survey:
    """Arrays with one value for each block, unless they say otherwise."""

    def __init__(self, layout: Layout, subject: Subject) -> None:
        self.subject = subject
        self.regions = Regions(layout)
        self.words = Words(layout.texts)
        self.name_of, self.names = _names(layout)
        """For each element, which of the page's distinct names it bears; and their words."""

        self.count = len(layout.texts)
        self.position = np.arange(self.count)
        # UTF-8 bytes weigh scripts without spaces more fairly than words or characters do.
        self.size: Floats = np.diff(self.words.bounds).astype(float)
        self.link: Floats = np.array(layout.link_shares)
        self.plain = self.size * (1 - self.link)
        self.prose = self.plain * (self.plain > _PROSE_BYTES)
        self.markup: Ints = np.bincount(self.regions.element_starts, minlength=self.count)
        self.kind: Ints = np.array([KINDS.get(layout.tags[box], 0) for box in layout.boxes])
        self.is_heading: Flags = self.kind >= KINDS["h3"]
        self.is_code: Flags = self.kind == KINDS["pre"]
        self.last_heading: Ints = np.maximum.accumulate(self.position * self.is_heading)
        self.same_text = _groups(layout.texts)

        claims = Words([subject.title, subject.description])
        self.title_match = self._match(claims.hashes[: claims.counts[0]])
        self.description_match = self._match(claims.hashes[claims.counts[0] :])
        standing = 0.3 * (self.kind == KINDS["h1"]) + 0.1 * self.is_heading - 0.2 * self.link
        self.headline = int((self.title_match + standing).argmax())
        """The block most likely to be the page's own heading."""

        self.region_size = self.regions.total(self.size)
        self._group_by_place(layout)
        self._find_surroundings()

    def _match(self, wanted: Ints) -> Floats:
        is_wanted = np.zeros(BUCKETS, bool)
        is_wanted[wanted] = True
        shared = np.minimum(self.words.total(is_wanted[self.words.hashes]), len(wanted))
        match: Floats = 2 * shared / (self.words.counts + len(wanted) + 1)
        return match

    def _group_by_place(self, layout: Layout) -> None:
        """Group by the path of tags and classes, which each post, card or row of a list shares."""
        regions, names = self.regions, self.names
        hashes, firsts = np.append(names.hashes, [0, 0]), names.offsets[:-1]
        shape = (31 * hashes[firsts] + hashes[firsts + 1] * (names.counts > 1))[self.name_of]
        structural = ~regions.is_leaf
        structural[layout.boxes] = True
        self.same_path = _groups(regions.inherited(shape * structural).tolist())
        self.same_siblings = _groups(((regions.parents << 22) + shape[regions.elements]).tolist())
        """For each region, its group of look-alike siblings."""

    def _find_surroundings(self) -> None:
        regions = self.regions
        has_headline = (regions.starts <= self.headline) & (self.headline < regions.ends)
        parent = regions.of_block
        branch = regions.widest_within(has_headline, 0)
        self.surroundings: dict[str, Ints] = {
            "parent": parent,
            "grandparent": regions.parents[parent],
            "section": regions.widest_within(self.region_size, self.region_size[0] / 5),
            "branch": branch,
            "trunk": np.where(has_headline[branch], branch, regions.parents[branch]),
        }
        """The trunk is the nearest region that also has the headline; the branch is just inside."""


def _groups(keys: Sequence[Hashable]) -> Ints:
    """For each key, the number of its group of equals, in order of first appearance."""
    return _numbered(keys, dict.fromkeys(keys))


def _numbered(keys: Sequence[Hashable], distinct: Iterable[Hashable]) -> Ints:
    numbers = dict(zip(distinct, count(), strict=False))
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys))


def _names(layout: Layout) -> tuple[Ints, Words]:
    """An element's name is its tag with its classes, id, role, itemprop and test id."""
    others = list(map(Element.attr, layout.elements, repeat("id")))
    for number in layout.matches("[role], [itemprop], [data-testid]"):
        values = map(layout.elements[number].attr, ("id", "role", "itemprop", "data-testid"))
        others[number] = " ".join(filter(None, values))
    names = list(zip(layout.tags, layout.classes, others, strict=True))
    distinct = dict.fromkeys(names)
    spelled = [
        f"{tag} {(named or '')[:_NAME_CHARACTERS]} {other or ''}" for tag, named, other in distinct
    ]
    return _numbered(names, distinct), Words(spelled)
