"""The measures that the rules in `publishing` read, each computed on first use.

A page's *own* words are those that none of the pages it is compared with has. Its *fields* are its
own words apart from dates, counters and link labels. A *satellite* is a page that one URL pattern
makes for many others, such as a history or an edit form; its *parents* are the pages it belongs to.
"""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import cached_property
from itertools import chain
from typing import TypeVar

from sitefold._crawl.catalogue import Catalogue, Entry
from sitefold._crawl.overlap import Overlap, OwnLine, has_date
from sitefold._model.fingerprint import content_key, hashes, words_in, words_of
from sitefold._model.urls import cited_url, origin_of
from sitefold._software.url_kinds import UrlKind, is_narrowed, kind_of, satellite_pattern
from sitefold._store.store import Store

Item = TypeVar("Item")

_WORDS_OF_A_SENTENCE = 6
_SIBLINGS_COMPARED = 5
_NOTHING_FOUND = re.compile(r"(?i)\b(?:no|0|nothing)\W+(?:\w+ )?(?:results?|match|found)")
_SIGNED = re.compile(r"(?<![\w/-])[-−<>≤≥]\d|\d%(?!\w)")
_SOURCE_SUFFIX = re.compile(r"\.(?:rst|md|markdown|adoc|ipynb|txt)$")
_PRICE = re.compile(r"[$€£¥₹₽]\s?\d|\d\s?(?:[$€£¥₹₽円元]|zł|kr\b)")


class Texts:
    """The stored text of each page."""

    def __init__(self, store: Store, *, is_final: bool) -> None:
        """During a crawl, templates are ignored, so that a rebuild decides as a clean one does."""
        self._store = store
        self._is_final = is_final

    def __call__(self, url: str) -> str:
        document = self._store.document(url)
        first = document.first_markdown
        if not (self._is_final and document.as_read):
            return first
        lines = set(first.split("\n"))
        return "\n".join([first, *(n for n in document.markdown.split("\n") if n not in lines)])

    def summary(self, url: str) -> str:
        """What a listing may say of a page, other than its text."""
        copy = self._store.copy(url)
        return "\n".join((copy.heading, copy.meta_description, copy.author, *copy.categories))


class Evidence:
    def __init__(
        self,
        page: Entry,
        catalogue: Catalogue,
        texts: Texts,
        absent: Container[str],
        landing: Callable[[str], str],
        parts: list[Entry],
    ) -> None:
        """`absent` are the pages that are left out, or not judged yet."""
        self.page = page
        self._catalogue = catalogue
        self._texts = texts
        self._absent = absent
        canonical = self._originals(catalogue.others(page, [landing(page.canonical)]))
        self.canonical = canonical[0] if canonical else None
        self.copies = self._published(catalogue.copies(page))
        rendered = self._published(rendered_from(page, catalogue))
        self.rendered = rendered[0] if rendered else None
        self.twins = canonical + rendered + self._originals(catalogue.twins(page))
        self.parents = self._originals(catalogue.parents(page))
        self.is_satellite = catalogue.is_satellite(page)
        self.namesakes = [twin for twin in self.twins if twin.title == page.title]
        self.parts = self._published(parts)
        self._listed = self._published(catalogue.shown(page))
        self._unfiltered = self._originals(catalogue.others(page, [page.url.partition("?")[0]]))
        self._quotes: dict[str, int] = {}

    @cached_property
    def shown(self) -> list[Entry]:
        """The pages that it lists. For a thread's page 2, not those that page 1 links to too."""
        source = self._catalogue.entries.get(self.page.source)
        if self.page.kind is not UrlKind.PAGING or source is None:
            return self._listed
        usual = set(hashes(source.fingerprint.labels))
        links = self._texts(source.url)
        return [p for p in self._listed if p.title not in usual and f"({p.url})" not in links]

    @property
    def original(self) -> str:
        """The published page that has the most of its words."""
        if self.canonical or (self.parents and not self.twins and not self.shown):
            return (self.canonical or self.parents[-1]).url
        return max(self._quotes, key=self._quotes.__getitem__, default="") if self.words else ""

    def is_the_same_as(self, url: str) -> bool:
        return content_key(self._text, self.page.url) == content_key(self._texts(url), url)

    @property
    def words(self) -> int:
        return self._overlap.words

    @cached_property
    def is_word_for_word(self) -> bool:
        """Whether one of its twins has every word of it, in the same order, and every image."""
        size = self.page.fingerprint.words
        # A chapter is no copy of the much larger page that holds the whole book.
        for twin in (one for one in self.twins if 0.9 * size <= one.fingerprint.words <= 2 * size):
            overlap = Overlap(self._text, self.page.url)
            overlap.cover(self._texts(twin.url))
            is_signed_alike = _signs(self._text) == _signs(self._texts(twin.url))
            if is_signed_alike and not (overlap.missing or overlap.files):
                self._quotes = {twin.url: overlap.words}
                return True
        return False

    @cached_property
    def own_words(self) -> int:
        return self._overlap.own_words()

    @property
    def own_share(self) -> float:
        return self.own_words / max(self.words, 1)

    @property
    def has_excerpts(self) -> bool:
        """Whether it quotes most of the pages that it shows, beyond their titles."""
        quotes = [self._quotes.get(page.url, 0) for page in self.shown if self.words]
        return 2 * sum(runs >= _WORDS_OF_A_SENTENCE for runs in quotes) > len(quotes)

    @cached_property
    def passage(self) -> int:
        """Its longest stretch of words that no other page has."""
        return max((line.passage for line in self._lines), default=0)

    @cached_property
    def fields(self) -> set[str]:
        """The distinct words of its own, without those of its URL and its template."""
        words = {word for line in self._unframed for word in line.fields} - words_in(self.page.url)
        return words and words - self._usual_words

    @property
    def field_share(self) -> float:
        return sum(len(line.fields) for line in self._unframed) / max(self.words, 1)

    @property
    def has_facts(self) -> bool:
        """Whether it has a sentence, a number or an image of its own."""
        numbers = {word for line in self._lines for word in line.fields if not word.isalpha()}
        is_wordy = self.passage >= _WORDS_OF_A_SENTENCE
        return is_wordy or bool(numbers - words_in(self.page.url) or self._overlap.files)

    @property
    def has_entry_facts(self) -> bool:
        """For a listing: whether it has a sentence, a number, a field or a cell of its own."""
        has_cell = any(line.is_row and line.fields and line.links for line in self._lines)
        has_field = self._has_field_in(line for line in self._unframed if line.is_field)
        return self.has_sentence or has_cell or has_field or not all(map(str.isalpha, self.fields))

    @property
    def has_any_field(self) -> bool:
        """Counts even a field that most of its siblings have too."""
        return any(line.is_field for line in self._lines)

    @property
    def adds_to_the_body(self) -> bool:
        return self._has_field_in(line for line in self._unframed if not line.text.startswith("# "))

    @property
    def links_away(self) -> bool:
        links = (url for line in self._lines for url in line.links)
        return any(not cited_url(url).startswith(origin_of(self.page.url)) for url in links)

    @property
    def says_nothing_found(self) -> bool:
        return _NOTHING_FOUND.search(self._text) is not None and not self.has_facts

    @property
    def is_shelf(self) -> bool:
        """Whether it is a shop's category, which stays an ordinary page."""
        has_prices = 2 * len(_PRICE.findall(self._text)) >= max(len(self.shown), 1)
        return has_prices and not is_narrowed(self.page.url)

    @cached_property
    def says_more_than_a_log(self) -> bool:
        """For a satellite: whether it has words or images beyond the lines of a history."""
        lines = [line for line in self._unframed if not self._is_log_line(line)]
        if self._has_field_in(lines) or any(map(_has_sentence, lines)):
            return True
        has_bare_date = any(n.is_dated and not (n.fields or n.links) for n in self._lines)
        return has_bare_date or self._has_its_own_file() or self._has_a_varying_field()

    def _has_field_in(self, lines: Iterable[OwnLine]) -> bool:
        return any(self.fields.intersection(line.fields) for line in lines)

    def _has_its_own_file(self) -> bool:
        return any(not any(f in text for text in self._sibling_texts) for f in self._overlap.files)

    def _has_a_varying_field(self) -> bool:
        """A field such as "In stock" is no part of the template unless all siblings have it."""
        name = set(words_of(self._texts(self.parents[-1].url).partition("\n")[0]))
        lines = (line for line in self._lines if line.is_field or (line.is_row and line.fields))
        fields = [n.text for n in lines if not n.is_dated and name.isdisjoint(n.fields)]
        return any(field not in text for field in fields for text in self._sibling_texts)

    @cached_property
    def is_revision(self) -> bool:
        """Whether a dated line of a history, or of a list of recent changes, led to it."""
        source = self._catalogue.entries.get(self.page.source)
        if source is None or not (self.parents or self.namesakes):
            return False
        if source.kind < UrlKind.TOOL and not self._catalogue.is_satellite(source):
            return False
        lines = self._texts(source.url).split("\n")
        return any(has_date(line) for line in lines if f"({self.page.url})" in line)

    @property
    def has_sentence(self) -> bool:
        return any(map(_has_sentence, self._unframed))

    @property
    def is_log(self) -> bool:
        return 2 * sum(line.is_dated for line in self._lines) > len(self._lines)

    def _is_log_line(self, line: OwnLine) -> bool:
        """A dated line that links to a revision, or has only a name and a short remark."""
        if not line.is_dated:
            return False
        parent = self.parents[-1]
        links = (url for url in line.links if url.count("/") > 2)
        if any(
            kind_of(url) >= UrlKind.TOOL or satellite_pattern(url, parent.url, parent.title)
            for url in links
        ):
            return True
        is_remark = not _has_sentence(line) and self.fields.isdisjoint(line.figures)
        return is_remark and (line.has_time or self.page.kind >= UrlKind.TOOL)

    @cached_property
    def _text(self) -> str:
        return self._texts(self.page.url)

    @cached_property
    def _overlap(self) -> Overlap:
        overlap = Overlap(self._text, self.page.url)
        for other in self._listed:
            overlap.cover(self._texts.summary(other.url).partition("\n")[0])
        for other in (*self.parts, *self._listed, *self.twins, *self.parents, *self._unfiltered):
            if other.url not in self._quotes:
                self._quotes[other.url] = overlap.cover(self._quotable(other))
        return overlap

    def _quotable(self, other: Entry) -> str:
        text = self._texts(other.url)
        if other in self._listed and other not in self.twins + self.parents:
            # An excerpt comes from a page's opening.
            text = text[: 2 * len(self._text) + 2000]
        return f"{text}\n{self._texts.summary(other.url)}"

    @cached_property
    def _lines(self) -> list[OwnLine]:
        return list(self._overlap.own_lines())

    @cached_property
    def _unframed(self) -> list[OwnLine]:
        """Its own lines, without what its template puts on all of its siblings."""
        named = words_in(self.page.url)
        if all(named.issuperset(line.fields) for line in self._lines) or not self._sibling_texts:
            return self._lines
        overlap = self._overlap
        frame = _in_most([*map(overlap.found_in, self._sibling_texts)])
        return list(overlap.without(frame).own_lines())

    @cached_property
    def _usual_words(self) -> set[str]:
        framed = _in_most([*map(_words_of_labels, self._sibling_texts)])
        return words_in(self.page.url) | framed

    @cached_property
    def _sibling_texts(self) -> list[str]:
        """Leaves out copies of this page, which would make all its words look like template."""
        others = [one for one in self._catalogue.siblings(self.page) if one.key != self.page.key]
        return [self._texts(one.url) for one in others[:_SIBLINGS_COMPARED]]

    def _published(self, pages: Iterable[Entry]) -> list[Entry]:
        return [page for page in pages if page.url not in self._absent]

    def _originals(self, pages: Iterable[Entry]) -> list[Entry]:
        """Leaves out listings, such as a blog's front page that shows this post in full."""
        title = self.page.title
        return [
            page
            for page in self._published(pages)
            if page.title == title or title not in hashes(page.fingerprint.labels)
        ]


def rendered_from(file: Entry, catalogue: Catalogue) -> list[Entry]:
    """The HTML pages that have the name of a source file, as a.html has that of a.rst."""
    stem, count = ("", 0) if file.is_html else _SOURCE_SUFFIX.subn("", file.url)
    urls = [f"{stem}.html", stem.removesuffix("index"), f"{stem}/"] if count else []
    return [page for page in catalogue.others(file, urls) if page.is_html]


def _words_of_labels(markdown: str) -> set[str]:
    """Any paragraph has many common words, so only short lines count."""
    lines = map(words_of, markdown.split("\n"))
    return {word for words in lines if len(words) <= 2 * _WORDS_OF_A_SENTENCE for word in words}


def _signs(markdown: str) -> list[str]:
    """The signs of numbers, as in "-5" and "<5", which comparing words would miss."""
    return _SIGNED.findall(markdown)


def _in_most(groups: list[set[Item]]) -> set[Item]:
    counts = Counter(chain.from_iterable(groups))
    return {item for item, count in counts.items() if count >= max(2, 0.6 * len(groups))}


def _has_sentence(line: OwnLine) -> bool:
    return line.passage >= _WORDS_OF_A_SENTENCE
