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


def events(markdown: str) -> Iterator[tuple[Any, Any]]:
    """pulldown-cmark's events, each with its "start" and "end" in UTF-8 bytes."""
    return _PARSER.events_with_range(markdown, merge_text=True)


def link_definitions(markdown: str) -> Iterable[Any]:
    """Each `[label]: address`, with its "dest" and its "span" in UTF-8 bytes."""
    return _PARSER.reference_definitions(markdown).values() if "]:" in markdown else ()


def to_html(markdown: str) -> str:
    """For reading only: raw HTML passes through, so this is not safe to publish."""
    return _PARSER.html(markdown)


def find_spans(markdown: str, *kinds: str) -> Iterator[Span]:
    """The constructs of these kinds, in the order in which they start."""
    source = markdown.encode()
    depth = byte = character = 0
    for event, place in events(markdown):
        if "End" in event:
            depth -= 1
            continue
        kind, detail = named(event["Start"] if (opens := "Start" in event) else event)
        if kind in kinds:
            character += len(source[byte : place["start"]].decode())
            byte = place["start"]
            end = character + len(source[byte : place["end"]].decode())
            yield Span(kind, character, end, depth, detail)
        depth += opens


def splice(text: AnyStr, edits: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Put each new text in place of `text[start:end]`. An edit inside an earlier one is void."""
    pieces: list[AnyStr] = []
    done = 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += text[done:start], new
            done = end
    pieces.append(text[done:])
    return text[:0].join(pieces)


def named(event: Any) -> tuple[str, Any]:
    if type(event) is str:
        return event, None
    ((kind, detail),) = event.items()
    return kind, detail
