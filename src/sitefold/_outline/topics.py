"""What a page covers: its headings and the names that it defines, ranked for a short line."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sitefold._model.document import Document
from sitefold._model.months import ENGLISH_MONTHS
from sitefold._model.text import one_line
from sitefold._outline.names import unnumbered

MAX_TOPIC_CHARACTERS = 60
# Ranks are in characters: a topic goes first when it takes little room for what it tells.
HEADING_WORTH = 0.7
SUBHEADING_COST = 12
MEMBER_COST = 10
# Main headings fill this much of the line first, however many short names compete for it.
HEADING_CHARACTERS = 60

_FEWEST_INDEX_ENTRIES = 5
_CONTENTS_READ = 20_000
_QUALIFIED = re.compile(r"(?P<owner>\w[\w.:]*?)(?:\.|::|#)(?P<name>[^\W\d]\w*)")
# A heading such as "Class: Blob" or "buf.fill(value[, offset])" defines a name.
_SIGNATURE = re.compile(
    r"(?:Class: |new |(?=[\w.$:]+\())(?P<name>[\w.$:]+)(?:\(.*\)(?:(?: ->| →|:) .+)?)?"
)
# So do rustdoc's "pub fn push(…)" and TypeDoc's "Optional attempts".
_MEMBER = re.compile(
    r"(?:(?:(?:pub|const|async|unsafe) )*fn "
    r"|(?:(?:Optional|Readonly|Static|Protected) )+(?=[a-z]\w*$))(?P<name>\w+).*"
)
_LISTED_LINK = re.compile(r"^(?:[-*] |\d+\. )?\[((?:[^\[\]\\]|\\.)+)\]\([^)\s]*\)$", re.MULTILINE)
_STOCK_HEADING = re.compile(
    r"(?:(?:table of |module )?contents|introduction|overview|summary|description|synopsis|name"
    r"|notes?|examples?|see also|footnotes|references|conclusion|next steps|parameters|arguments"
    r"|returns?(?: values?)?|outputs|compatibility|(?:\w+ ){1,2}(?:summary|details?)"
    r"|[\w ]+ inherited from .*|authors?|feedback|comments"
    r"|(?:path|query|header|cookie|form) parameters|request body|responses|[1-5](?:\d\d|XX)|default"
    r"|acknowledge?ments|(?:simple |usage )examples?|general|other|miscellaneous"
    r"|type parameters|index|constructors?|(?:enumeration )?members|properties|accessors|fields"
    r"|(?:required |provided )?methods|variants|returns .*|deprecated|default value|panics|errors"
    r"|(?:\w+ ){0,2}implement(?:ations|ors)|impl[ <].*|type \w+ = .*|see|param: .*"
    r"|hierarchy.*|modules|classes|interfaces|type aliases|variables"
    r"|enum(?:eration)?s|structs|traits|(?:learn|read) more|posted on|(?:figure|table) \d+"
    r"|(?:\w+ )?sponsors|related(?: \w+)?|further reading|share(?: this.*)?"
    # An archive's years and months, with their counts.
    rf"|(?:(?:19|20)\d\d|{'|'.join(ENGLISH_MONTHS)})(?: ?\(?\d+\)?)*)\W*",
    re.IGNORECASE,
)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Topic(NamedTuple):
    rank: float
    place: int
    text: str


def page_topics(document: Document) -> list[Topic]:
    """Best first. `place` puts them back in order: the headings, then the names."""
    names = [definition.name for definition in document.definitions]
    headings = []
    for level, text, _ in document.headings[1:]:
        text = unnumbered(one_line(text)).rstrip(":.")
        if signature := _SIGNATURE.fullmatch(text) or _MEMBER.fullmatch(text):
            names.append(signature["name"])
        elif _QUALIFIED.fullmatch(text):
            names.append(text)
        elif not _STOCK_HEADING.fullmatch(text):
            headings.append((level, text))
    found = [
        (rank, one_line(text))
        for rank, text in (*_ranked_headings(headings), *_ranked_names(names, document.title))
        if 1 < len(text) <= MAX_TOPIC_CHARACTERS and _LETTER_OR_DIGIT.search(text)
    ]
    return sorted(Topic(rank, place, text) for place, (rank, text) in enumerate(found))


def listed_topics(markdown: str) -> list[Topic]:
    """The top level of a contents page's list, in its order. A page of an A-Z index has none."""
    entries = _LISTED_LINK.findall(markdown, 0, _CONTENTS_READ)
    initials = Counter(entry[0].lower() for entry in entries)
    if len(entries) > _FEWEST_INDEX_ENTRIES and 2 * max(initials.values()) > len(entries):
        return []
    texts = (unnumbered(re.sub(r"[`*\\]", "", entry)) for entry in entries)
    kept = (t for t in texts if len(t) <= MAX_TOPIC_CHARACTERS and not _STOCK_HEADING.fullmatch(t))
    return [Topic(place, place, one_line(text)) for place, text in enumerate(kept)]


def _ranked_headings(headings: list[tuple[int, str]]) -> Iterator[tuple[float, str]]:
    top = min((level for level, _ in headings), default=0)
    room = HEADING_CHARACTERS
    for level, text in headings:
        if level == top and len(text) <= min(room, HEADING_CHARACTERS // 2):
            room -= len(text) + 2
            yield 0, text
        else:
            yield HEADING_WORTH * len(text) + SUBHEADING_COST * (level - top), text


def _ranked_names(names: list[str], title: str) -> Iterator[tuple[float, str]]:
    """Drops the module or class where the page makes it plain: getcwd for os.getcwd."""
    defined = set(names)
    matches = [_QUALIFIED.fullmatch(name) for name in names]
    owners = Counter(match["owner"] for match in matches if match)
    for name, match in zip(names, matches, strict=True):
        owner = match["owner"] if match else ""
        if match and (owner in defined or owners[owner] > 2 or owner.lower() in title.lower()):
            name = match["name"]
        yield len(name) + MEMBER_COST * (owner in defined), name
