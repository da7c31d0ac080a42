"""Parses llms.txt leniently, and writes its lines in the strictest form."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sitefold._formats.markdown import escape_inline, link_destination
from sitefold._model.routes import page_url
from sitefold._model.text import one_line
from sitefold._model.urls import normalise_url

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_FRONT_MATTER = re.compile(r"\ufeff?(?:---[ \t]*\r?\n\w+:.*?\n---[ \t]*(?=\r?\n))?", re.DOTALL)
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r"\s*+(#{1,6}+)(?:\s++|(?=[^\W\d]))(.*)")
_BASE_URL = re.compile(r"[\s*_]*+base url[*_]*+:[\s*_<`]*+([^\s<>`*]+)[\s>`*]*$", re.IGNORECASE)
_BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,9}[.)])\s*+")
_BRACKETED = r"(?:[^\[\]\\]|\\.)"
_LINK = re.compile(
    rf"(?<![!\\])\[(?P<title>(?:{_BRACKETED}|\[{_BRACKETED}*+\])*+)\] ?\(\s*+"
    r"(?P<url><[^<>]*+>|(?:[^\s()\\]|\\.|\([^\s()]*+\))++)"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'))?\s*+\)[*_]*+"""
)
# "Title(https://…)", "Title: https://…" and an address alone.
_BARE_LINK = re.compile(
    r"(?P<title>.{0,200}?)[(<]?(?P<url>https?://(?:[^\s()<>]|\([^\s()]*+\))+)(?<![:.,])[)>]?"
)
_NOTES_MARK = re.compile(r"\s*(?:[:：]|[-–—]+(?=\s))?\s*")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w{1,32};")
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|^[-+#>~])")
_ESCAPED_PAIR = re.compile(r"\\(.)")
_EMPHASIS = re.compile(r"(\*\*?|`)([^*`]+)\1")


class LlmsLink(NamedTuple):
    title: str
    url: str
    """Absolute and normalised."""
    notes: str
    notes_span: tuple[int, int] | None
    """Offsets in the text of all that follows the link in its item. None for a link in prose."""


class LlmsSection(NamedTuple):
    title: str
    """Empty for the links above the first section."""
    links: tuple[LlmsLink, ...]
    level: int = 2


@dataclass(frozen=True, slots=True)
class LlmsTxt:
    url: str | None
    title: str
    summary: str
    sections: tuple[LlmsSection, ...]

    @property
    def links(self) -> tuple[LlmsLink, ...]:
        return tuple(link for section in self.sections for link in section.links)


def parse_llms_txt(text: str, url: str | None) -> LlmsTxt:
    """Never fails. Without `url` or a "Base URL:" line, relative links are left out."""
    title, base = "", url
    summary: list[str] = []
    sections: list[tuple[str, int, list[LlmsLink]]] = [("", 2, [])]
    for start, line in _items(text):
        in_preamble = len(sections) == 1
        if heading := _HEADING.match(line):
            level, words = len(heading[1]), _plain(re.sub(r"\s#+$", "", heading[2]))
            if level == 1 and not title and in_preamble:
                title = words
            else:
                sections.append((words, level, []))
        elif in_preamble and line.lstrip().startswith(">"):
            summary.append(line.lstrip("> \t"))
        elif stated := _BASE_URL.match(line):
            base = _folder(stated[1], url) or base
        else:
            sections[-1][2].extend(_links(line, start, base))
    kept = (LlmsSection(name, (*links,), level) for name, level, links in sections if name or links)
    return LlmsTxt(url, title, _plain(" ".join(summary)), tuple(kept))


def link_line(title: str, href: str, notes: str = "") -> str:
    """A list item from plain text and a percent-encoded address."""
    # The reference parser ends a title at "]" and an address at ")", escaped or not.
    label = _ESCAPED_PAIR.sub(
        lambda pair: f"&#{ord(pair[1])};" if pair[1] in "[]" else pair[0],
        escape_inline(one_line(title) or href),
    )
    address = link_destination(href.replace("(", "%28").replace(")", "%29"))
    return f"- [{label}]({address}){notes_tail(notes)}"


def notes_tail(notes: str) -> str:
    """The text after a link. It can replace a `notes_span`."""
    return f": {escape_inline(notes)}" if (notes := one_line(notes)) else ""


def summary_line(summary: str) -> str:
    """The blockquote under the title, from plain text."""
    return "> " + _BLOCK_START.sub(r"\1\\\2", escape_inline(one_line(summary)))


def _items(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each line outside code. A wrapped list item counts as one line."""
    front = _FRONT_MATTER.match(text)
    fence = ""
    item: tuple[int, int] | None = None
    for found in _LINE.finditer(text, front.end() if front else 0):
        line = found[0].rstrip()
        mark = _FENCE.match(line)
        end = found.start() + len(line)
        if item and not mark and _continues(line):
            item = item[0], end
            continue
        if item:
            yield item[0], text[item[0] : item[1]]
            item = None
        if fence:
            fence = "" if mark and mark[1].startswith(fence) else fence
        elif mark:
            fence = mark[1]
        elif _BULLET.match(line) and not _BASE_URL.match(line):
            item = found.start(), end
        elif line:
            yield found.start(), line
    if item:
        yield item[0], text[item[0] : item[1]]


def _continues(line: str) -> bool:
    return line[:1].isspace() and not (_BULLET.match(line) or line.lstrip().startswith(("#", "[")))


def _links(line: str, start: int, base: str | None) -> Iterator[LlmsLink]:
    """An item's first link with its notes, or every link of a line of prose."""
    bullet = _BULLET.match(line)
    body = bullet.end() if bullet else 0
    matches = list(_LINK.finditer(line))
    if not matches and (bare := _BARE_LINK.match(line, body)) and (bullet or not bare["title"]):
        matches = [bare]
    is_item = bool(matches and (bullet or not line[: matches[0].start()].strip(" \t*_")))
    for match in matches[:1] if is_item else matches:
        href = _unescape(match["url"].strip("<>"))
        if href.startswith("#") or not (url := page_url(href, base)):
            continue
        title = match["title"] if match.re is _LINK else match["title"].rstrip(" :：-–—")
        notes = _NOTES_MARK.sub("", line[match.end() :], count=1) if is_item else ""
        span = (start + match.end(), start + len(line)) if is_item else None
        yield LlmsLink(_plain(title), url, one_line(_unescape(notes)), span)


def _folder(stated: str, url: str | None) -> str | None:
    """People leave the last slash off a base, and still mean the folder."""
    base = normalise_url(stated, url)
    if base is None or base.endswith(("/", ".txt", ".md", ".html")):
        return base
    return base + "/"


def _plain(markdown: str) -> str:
    wrapped = _EMPHASIS.fullmatch(markdown.strip())
    return one_line(_unescape(wrapped[2] if wrapped else markdown))


def _unescape(markdown: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), markdown)
