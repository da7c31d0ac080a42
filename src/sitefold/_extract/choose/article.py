"""Keeps the blocks inside the article that the classifier doubted, unless they are clutter."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import compress

from sitefold._extract.choose.chrome import continues_text
from sitefold._extract.choose.layout import HEADINGS, Span
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.tally import Tally
from sitefold._extract.choose.teasers import leads_within_site

_SHARE_OF_THE_ARTICLE = 0.8
_LEAST_DENSITY = 0.8
"""With less of it kept, the element is a shop's page or a thread, which is full of controls."""
_SHORTEST_COPY = 40
_LONGEST_FIELD = 60
_UNLIKELY = 0.1
_MOST_BLOCKS_OF_AN_ITEM = 5
_MOST_BLOCKS_OF_A_BOX = 12
_BOXES = frozenset({"div", "aside", "header", "article"})
_WIDGET_TAGS = frozenset({"nav", "form", "button", "footer"})
_START_OF_A_WORD = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
_WIDGET_NAME = re.compile(
    rf"teaser|{_START_OF_A_WORD}(?i:shar(?:e|ing)|social|related|news-?letter|subscri|sign-?up"
    r"|advert|promo|sponsor|comment|author|byline|breadcrumb|pagina|sidebar|recommend|recirc"
    r"|footer|modal|popup|cookie|consent|(?:post|entry|article|message).?meta"
    r"|(?:ads?|cta|tags|toc|nav|menu)(?![a-z]))"
)
_SENTENCE_OR_PRICE = re.compile(r"^.{15,}[.!。]$|^.{0,20}(?:[$€£¥]\s?\d|\d\s?€)", re.DOTALL)
SEE_ALSO = re.compile(
    r"(?i)(?:see also|further reading|references|next steps|related (?:topics|pages|information)"
    r"|siehe auch|voir aussi|véase también|関連項目|参见)[: ]*"
)


class _Part(IntEnum):
    """The kind of container that a doubted block is in."""

    TEXT = 0
    """Only what an author writes: paragraphs, lists, tables, quotes and figures."""
    BOX = 1
    """A box of unknown purpose, such as a card or a list of fields."""
    WIDGET = 2
    """A box whose tag or name agrees with the classifier."""


def article_blocks(tally: Tally, subject: Subject) -> Iterator[Span]:
    """The blocks of the article that the classifier left out, and that stay."""
    article = _Article(tally, subject)
    yield from article.boxes_above()
    for block in range(*tally.layout.span_of(article.element)):
        if not tally.flags[block] and article.keeps(block):
            yield block, block + 1
    yield from _see_also(tally, article.element, article.first)


@lru_cache(maxsize=4096)
def _names_a_widget(name: str) -> bool:
    return _WIDGET_NAME.search(name) is not None


def _see_also(tally: Tally, article: int, first: int) -> Iterator[Span]:
    """A "See also" heading with its list, in the article or just after it."""
    layout = tally.layout
    end = layout.ends[layout.parents[article]]
    lists = dict(reversed(layout.spans("ul, ol, dl")))
    for start in lists:
        if first < start < end and SEE_ALSO.fullmatch(layout.texts[start - 1]):
            yield start - 1, lists[start]


class _Article:
    def __init__(self, tally: Tally, subject: Subject) -> None:
        self._tally, self._subject = tally, subject
        self._layout = layout = tally.layout
        self.element = tally.holder(_SHARE_OF_THE_ARTICLE)
        blocks = range(layout.starts[self.element], layout.ends[self.element])
        kept = [block for block in blocks if tally.flags[block]]
        self.first, self._last = kept[0], kept[-1]
        extent = sum(layout.sizes[self.first : self._last + 1])
        self._is_dense = tally.kept(self.element) >= _LEAST_DENSITY * extent
        self._boxes_end = self._last if subject.is_news else self._end_of_boxes(blocks.stop)
        self._said = set(compress(layout.texts, tally.flags))
        self._counts = Counter(layout.texts)
        self._parts: dict[int, _Part] = {}

    def _end_of_boxes(self, end: int) -> int:
        """Where kept boxes end: a guide with code keeps all, and a story at most one after it."""
        layout = self._layout
        if layout.matches("pre") or self._last + 1 == end:
            return end
        box = layout.boxes[self._last + 1]
        while box > self.element and layout.parents[box] != self.element:
            box = layout.parents[box]
        follows_text = layout.parents[layout.boxes[self._last]] == self.element
        is_last_word = follows_text and layout.ends[box] - self._last <= _MOST_BLOCKS_OF_A_BOX
        return layout.ends[box] if is_last_word else self._last

    def keeps(self, block: int) -> bool:
        layout = self._layout
        if self._is_clutter(block):
            return False
        if self._names_an_item(block):
            return True
        if block < self.first:
            return False
        if self._part(block) is _Part.TEXT or (block < self._last and self._is_field(block)):
            return True
        # A word that recurs, such as "Reply", is a control.
        return self._is_dense and block < self._boxes_end and self._counts[layout.texts[block]] < 3

    def boxes_above(self) -> Iterator[Span]:
        """Sentences, fields and prices between the headline and the text, but not a byline."""
        layout, first = self._layout, self.first
        top = max((end for _, end in layout.spans("h1") if end <= first), default=first)
        if self._subject.is_news or first - top > _MOST_BLOCKS_OF_A_BOX:
            return
        for block in range(top, first):
            is_stated = _SENTENCE_OR_PRICE.search(layout.texts[block]) or self._is_field(block)
            is_stated = is_stated or layout.tags[layout.boxes[block]] == "dd"
            if is_stated and not self._is_clutter(block):
                start, end = layout.span_of(layout.parents[layout.boxes[block]])
                yield (start, end) if start >= top and end - start <= 3 else (block, block + 1)

    def _is_clutter(self, block: int) -> bool:
        return (
            self._part(block) is _Part.WIDGET or self._is_copy(block) or self._is_promotion(block)
        )

    def _part(self, block: int) -> _Part:
        layout, article, unknown = self._layout, self.element, []
        element, start = layout.numbers[layout.pieces[block][0].parent], layout.starts[article]
        while element not in self._parts and (element > article or layout.ends[element] <= start):
            unknown.append(element)
            element = layout.parents[element]
        part = self._parts.get(element, _Part.TEXT)
        for element in reversed(unknown):
            # A figure is the author's, whatever box a theme puts around it.
            if part is _Part.BOX and layout.tags[element] == "figure":
                part = _Part.TEXT
            if part is not _Part.WIDGET:
                part = max(part, self._own_part(element))
            self._parts[element] = part
        return part

    def _own_part(self, element: int) -> _Part:
        layout, tally = self._layout, self._tally
        is_mostly_kept = 2 * tally.kept(element) >= layout.size_of(element)
        if is_mostly_kept or not layout.is_whole_blocks(element):
            return _Part.TEXT
        if layout.tags[element] in _WIDGET_TAGS and continues_text(layout.elements[element]):
            return _Part.TEXT
        if self._is_named_a_widget(element):
            return _Part.WIDGET
        if layout.tags[element] not in _BOXES or tally.kept(element):
            return _Part.TEXT
        has_controls = layout.elements[element].select_one("form, button") is not None
        return _Part.WIDGET if has_controls and tally.chance(element) < _UNLIKELY else _Part.BOX

    def _is_named_a_widget(self, element: int) -> bool:
        layout = self._layout
        tag = layout.tags[element]
        # The id of a heading or a section is made from its words.
        own_id = (
            None if tag in HEADINGS or tag == "section" else layout.elements[element].attr("id")
        )
        names = f"{layout.classes[element] or ''} {own_id or ''}".split()
        return tag in _WIDGET_TAGS or any(map(_names_a_widget, names))

    def _is_copy(self, block: int) -> bool:
        text = self._layout.texts[block]
        is_copy = len(text) > _SHORTEST_COPY and text in self._said
        self._said.add(text)
        return is_copy

    def _is_promotion(self, block: int) -> bool:
        """A link to another story inside a news story, or a lone link or label after the text."""
        layout = self._layout
        tag = layout.tags[layout.boxes[block]]
        if block + 1 == layout.ends[self.element] and layout.is_label(block):
            return True
        if layout.link_shares[block] < 0.75 or tag in ("td", "th", "dt"):
            return False
        box = layout.elements[layout.boxes[block]]
        # A card is a link around its blocks, and so has none inside them.
        is_last = block > self._last and block + 1 >= self._boxes_end
        is_lone = tag != "li" and is_last and leads_within_site(box, self._subject)
        return self._subject.is_news or is_lone

    def _names_an_item(self, block: int) -> bool:
        """Whether it comes before a kept description in a small item, like a parameter's name."""
        layout, tally = self._layout, self._tally
        item = tally.nearest_kept(layout.boxes[block])
        start, end = layout.span_of(item)
        is_above = end - start <= _MOST_BLOCKS_OF_AN_ITEM and not any(tally.flags[start:block])
        is_mostly_kept = 2 * tally.kept(item) > layout.size_of(item)
        return is_above and is_mostly_kept and not layout.link_shares[block]

    def _is_field(self, block: int) -> bool:
        """A short name that ends in a colon, or the short value after it."""
        layout = self._layout
        name = block if layout.is_label(block) else block - 1
        return layout.is_label(name) and max(layout.sizes[name : name + 2]) < _LONGEST_FIELD
