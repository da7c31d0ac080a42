"""The source's anchors in a rendered body, so that a link to a fragment lands where it did."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from html import escape, unescape

from sitefold._model.document import Definition, Heading

_BLOCK = re.compile(
    r"<(?:h(?P<level>[1-6])>(?P<text>(?s:.*?))</h(?P=level)>"
    r"|(?P<end>/)?(?:blockquote|ul|ol|div|section)\b)"
)
_TAG = re.compile(r"<[^>]*>")
_NOT_IN_SLUG = re.compile(r"[^\w\- ]")
# A defined term is a line that starts and ends in code or bold, as "`name` (`type`)" does.
_TERM = re.compile(
    r"\n(?:<p>|<li>)?(<(?:code|strong)>.*</(?:code|strong)>)\)?(?:</p>|</li>|<br />|$)", re.M
)
_WORD = re.compile(r"[\w-]+")


def add_anchors(html: str, headings: Sequence[Heading], definitions: Sequence[Definition]) -> str:
    """Give each heading an id: the source's, or else the one that GitHub would derive."""
    ids = _Ids([item.anchor for item in headings] + [item.anchor for item in definitions])
    defined_in = defaultdict(list)
    for definition in definitions:
        defined_in[definition.section].append(definition)
    pieces = []
    depth = position = 0
    section = -1
    for block in _BLOCK.finditer(html):
        level, text = block["level"], block["text"]
        if level is None:
            depth += -1 if block["end"] else 1
        elif depth == 0:  # `headings` leaves out those inside a list or quote
            pieces.append(_mark(html[position : block.start()], defined_in[section], ids))
            section += 1
            anchor = ids.claim(headings[section].anchor if section < len(headings) else None)
            anchor = anchor or ids.derive(text)
            pieces.append(f'<h{level} id="{escape(anchor)}">{text}</h{level}>')
            position = block.end()
    pieces.append(_mark(html[position:], defined_in[section], ids))
    return "".join(pieces)


class _Ids:
    """Hands out each id once."""

    def __init__(self, from_source: Iterable[str | None]) -> None:
        self._unclaimed = set(filter(None, from_source))
        self._taken = set(self._unclaimed)
        self._repeats: Counter[str] = Counter()

    def claim(self, anchor: str | None) -> str | None:
        if anchor not in self._unclaimed:
            return None
        self._unclaimed.remove(anchor)
        return anchor

    def derive(self, heading_html: str) -> str:
        text = unescape(_TAG.sub("", heading_html)).lower()
        slug = anchor = _NOT_IN_SLUG.sub("", text).replace(" ", "-") or "section"
        while anchor in self._taken:
            self._repeats[slug] += 1
            anchor = f"{slug}-{self._repeats[slug]}"
        self._taken.add(anchor)
        return anchor


def _mark(section: str, definitions: Sequence[Definition], ids: _Ids) -> str:
    """Put each definition's anchor at the next term that has its name, else as near as can be."""
    if not definitions:
        return section
    terms: dict[str, list[int]] = defaultdict(list)
    for term in reversed(list(_TERM.finditer(section))):
        for word in set(_words(unescape(_TAG.sub("", term[1])))):
            terms[word].append(term.start(1))
    pieces: list[str] = []
    position = 0
    for definition in definitions:
        if anchor := ids.claim(definition.anchor):
            words = _words(definition.name)
            places = terms[words[-1]] if words else []
            while places and places[-1] <= position:
                places.pop()
            place = places[-1] if places else position
            pieces += section[position:place], f'<span id="{escape(anchor)}"></span>'
            position = place
    return "".join(pieces) + section[position:]


def _words(term: str) -> list[str]:
    """The words before any list of parameters."""
    return _WORD.findall(term.partition("(")[0])
