"""Shortens a page for a model so that its outline, and the start of each section, survive."""

import re
from typing import NamedTuple

from sitefold._formats.markdown import FENCE
from sitefold._formats.markdown_links import rewrite_links

_HEADING = re.compile(FENCE + r"| ^(?P<marks>\#{1,6})[ ][^\n]*", re.VERBOSE | re.MULTILINE)
_CUT = " […]"
_SHORTEST_PIECE = 40
# The opening says what a page is, so it counts for as much as this many sections.
_OPENING_WEIGHT = 4


class _Section(NamedTuple):
    heading: str
    body: str


def excerpt(markdown: str, limit: int) -> str:
    """At most `limit` characters. Links lose their targets, which cost tokens and say little."""
    text = rewrite_links(markdown, lambda _target, _is_image: "").strip()
    if len(text) <= limit:
        return text
    sections = _sections(text, limit // 2)
    room = limit - sum(len(section.heading) + 2 for section in sections)
    shares = _shares([len(section.body) for section in sections], room)
    pieces = (
        piece
        for section, share in zip(sections, shares, strict=True)
        for piece in (section.heading, _start_of(section.body, share))
    )
    return "\n".join(filter(None, pieces))[:limit]


def _sections(text: str, room: int) -> list[_Section]:
    headings = _fitting([match for match in _HEADING.finditer(text) if match["marks"]], room)
    ends = [*(match.start() for match in headings), len(text)]
    opening = [_Section("", text[: ends[0]].strip())] if ends[0] else []
    return opening + [
        _Section(match[0], text[match.end() : end].strip())
        for match, end in zip(headings, ends[1:], strict=True)
    ]


def _fitting(headings: list[re.Match[str]], room: int) -> list[re.Match[str]]:
    """The headings that fit: the deepest levels go first, and then the rest is thinned evenly."""
    for deepest in range(6, 1, -1):
        headings = [match for match in headings if len(match["marks"]) <= deepest]
        size = sum(len(match[0]) + 2 for match in headings)
        if size <= room:
            return headings
    return headings[:: size // max(room, 1) + 1]


def _shares(lengths: list[int], room: int) -> list[int]:
    """Divide the room among sections; what a short one does not need goes to the others."""
    weights = [max(_OPENING_WEIGHT, len(lengths) // 8), *[1] * (len(lengths) - 1)]
    shares, unserved = [0] * len(lengths), sum(weights)
    for index in sorted(range(len(lengths)), key=lambda index: lengths[index] / weights[index]):
        shares[index] = min(lengths[index], max(room, 0) * weights[index] // unserved)
        room -= shares[index]
        unserved -= weights[index]
    return shares


def _start_of(body: str, limit: int) -> str:
    if len(body) <= limit:
        return body
    return body[: limit - len(_CUT)].rstrip() + _CUT if limit >= _SHORTEST_PIECE else ""
