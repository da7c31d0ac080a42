"""A line that says what a page is and what it covers, made from the page alone."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from sitefold._formats.llms_txt import shorten
from sitefold._model.document import Document
from sitefold._model.text import one_line

MAX_CHARACTERS = 300
# The opening keeps this much of the line, even when there are topics enough to fill all of it.
OPENING_CHARACTERS = 100
MAX_TOPIC_CHARACTERS = 50
MIN_META_CHARACTERS = 20

_COVERS = "Covers: "
_SENTENCE_END = re.compile(r"(?<!\b[A-Za-z])(?<!\betc)(?<!\bvs)[.!?](?=\s+[^a-z]|$)|[。！？]")
_WORD = re.compile(r"\w+")
_NUMBERING = re.compile(r"^(?:(?:[A-Z]|\d+)\.)+(?:\d+)?\s+")
_STOCK_HEADING = re.compile(
    r"(?:(?:table of )?contents|introduction|overview|summary|description|synopsis|name|notes?"
    r"|examples?|see also|footnotes|references|conclusion|next steps|parameters|return value"
    r"|(?:\w+ ){1,2}(?:summary|details?)|\w+ inherited from .*|authors?|feedback|comments)\W*",
    re.IGNORECASE,
)


def describe(document: Document) -> str:
    """The opening sentence, then the page's topics and the names that it defines."""
    return _line(one_line(document.lead), _topics(document), document.title)


def shared_descriptions(metas: Iterable[str]) -> frozenset[str]:
    """The meta descriptions that say nothing of one page, since several carry them."""
    return frozenset(meta for meta, pages in Counter(metas).items() if pages > 1)


def choose_description(own: str, meta: str, shared: Container[str]) -> str:
    """`own` is from `describe`. What the author wrote for this one page replaces its opening."""
    if meta in shared or len(meta := one_line(meta)) < MIN_META_CHARACTERS:
        return own
    _, covers, topics = own.rpartition(_COVERS)
    return _line(meta, topics.removesuffix(".").split(", ") if covers else [], "")


def _line(lead: str, topics: Iterable[str], title: str) -> str:
    opening = _opening(lead, OPENING_CHARACTERS)
    room = MAX_CHARACTERS - len(opening) - len(_COVERS)
    said = set(_WORD.findall(f"{title} {opening}".lower()))
    chosen = []
    for topic in topics:
        words = _WORD.findall(topic.lower())
        if len(topic) + 2 <= room and not said.issuperset(words):
            chosen.append(topic)
            said.update(words)
            room -= len(topic) + 2
    covers = f" {_COVERS}{', '.join(chosen)}." if chosen else ""
    return (_opening(lead, MAX_CHARACTERS - len(covers)) + covers).strip()


def _opening(lead: str, room: int) -> str:
    ends = [end.end() for end in _SENTENCE_END.finditer(lead, 0, room + 2) if end.end() <= room]
    return lead[: ends[-1]] if ends else shorten(lead, room)


def _topics(document: Document) -> Iterator[str]:
    for heading in document.headings[1:]:
        if not _STOCK_HEADING.fullmatch(text := _NUMBERING.sub("", heading.text)):
            yield text
    yield from (definition.name for definition in document.definitions)
