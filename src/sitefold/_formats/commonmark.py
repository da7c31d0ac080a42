"""The one Markdown parser: CommonMark with GitHub's tables, footnotes, alerts and math."""

from collections.abc import Iterable, Iterator
from typing import Any, AnyStr, NamedTuple

from pyromark import Markdown, Options

_PARSER = Markdown(
    options=Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
)


class Span(NamedTuple):
    """One construct, which is `markdown[start:end]`."""

    kind: str
    """The parser's name for it, such as "Heading", "CodeBlock", "Code", "HtmlBlock" or "Text"."""
    start: int
    end: int
    depth: int
    """How many constructs it lies within."""
    detail: Any
    """A leaf's text, or what the parser says of a container, such as {"level": "H2"}."""


class CharacterOffsets:
    """Converts the parser's offsets in UTF-8 bytes. Quick when each is near the last."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._byte = self._character = 0

    def at(self, byte: int) -> int:
        if byte >= self._byte:
            self._character += len(self._source[self._byte : byte].decode())
        else:
            self._character -= len(self._source[byte : self._byte].decode())
        self._byte = byte
        return self._character


def events(markdown: str) -> Iterator[tuple[Any, Any]]:
    """pulldown-cmark's events, each with its "start" and "end" in UTF-8 bytes."""
    return _PARSER.events_with_range(markdown, merge_text=True)


def link_definitions(markdown: str) -> Iterator[tuple[str, int, int]]:
    """The address, start and end of each `[label]: address`."""
    if "]:" in markdown:
        offset = CharacterOffsets(markdown.encode()).at
        found = _PARSER.reference_definitions(markdown).values()
        for definition in sorted(found, key=lambda each: each["span"]["start"]):
            span = definition["span"]
            yield definition["dest"], offset(span["start"]), offset(span["end"])


def to_html(markdown: str) -> str:
    """For reading only: raw HTML passes through, so this is not safe to publish."""
    return _PARSER.html(markdown)


def find_spans(markdown: str, *kinds: str) -> Iterator[Span]:
    """The constructs of these kinds, in the order in which they start."""
    offset, depth = CharacterOffsets(markdown.encode()).at, 0
    for event, place in events(markdown):
        if "End" in event:
            depth -= 1
            continue
        kind, detail = named(event["Start"] if (opens := "Start" in event) else event)
        if kind in kinds:
            yield Span(kind, offset(place["start"]), offset(place["end"]), depth, detail)
        depth += opens


def splice(text: AnyStr, edits: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Put each new text in place of `text[start:end]`. An edit inside another is ignored."""
    pieces: list[AnyStr] = []
    done = 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += text[done:start], new
            done = end
    pieces.append(text[done:])
    return text[:0].join(pieces)


def named(event: Any) -> tuple[str, Any]:
    """An event or tag as its kind and its details."""
    if type(event) is str:
        return event, None
    ((kind, detail),) = event.items()
    return kind, detail
