"""A page's Markdown as HTML that is safe to publish, written from the parser's events."""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from typing import Any, NamedTuple

from sitefold._formats.commonmark import events, named
from sitefold._publish.pages import markup
from sitefold._publish.pages.anchors import Anchors
from sitefold._publish.pages.formulas import is_prose, typeset
from sitefold._publish.pages.markup import text
from sitefold._search.parsed_page import ParsedPage

_Events = Iterator[tuple[Any, Any]]

_INLINE = {
    "Emphasis": ("<em>", "</em>"),
    "Strong": ("<strong>", "</strong>"),
    "Strikethrough": ("<del>", "</del>"),
}
_BLOCKS = {"Paragraph": "p", "HtmlBlock": "p", "Item": "li", "TableRow": "tr"}
# The source's own title, such as "See also" or "注釈", is a first paragraph in bold.
_TITLED_ALERT = re.compile(rb"[> ]*+\[!\w+\]\s*?\n[> \n]*+\*\*[^*\n]{1,200}\*\*\n[> ]*>\n")
_FILE_NAME = re.compile(r"""\b(?:title|filename)=(?:"([^"]*)"|'([^']*)'|(\S+))""")


class Section(NamedTuple):
    level: int
    title: str
    anchor: str


class Body(NamedTuple):
    html: str
    sections: list[Section]
    definitions: dict[str, str]
    """Each defined name, by its id."""


def render_body(parsed: ParsedPage, relink: Callable[[str], str]) -> Body:
    writer = _Writer(parsed, relink)
    return Body(writer.write(), writer.sections, writer.anchors.of_definitions)


class _Writer:
    def __init__(self, parsed: ParsedPage, relink: Callable[[str], str]) -> None:
        self.anchors = Anchors(parsed.page)
        self.sections: list[Section] = []
        self._markdown = parsed.markdown
        self._source = parsed.page.markdown.encode()
        self._relink = relink
        self._raw = markup.RawHtml()
        self._out: list[str] = []
        self._closers: list[str] = []
        """What ends each construct that is open."""
        self._for_next_cell = self._for_line_end = ""
        self._columns: list[str] = []
        self._column = 0
        self._cell = "td"
        self._notes: dict[str, tuple[int, str, str]] = {}
        self._marked: set[str] = set()

    def write(self) -> str:
        self._write(self._markdown.events())
        return "".join(self._out) + markup.targets(self.anchors.due(len(self._source)))

    def _write(self, stream: _Events) -> None:
        """Up to the end of the construct that the stream is in."""
        add, closers = self._out.append, self._closers
        depth = len(closers)
        # This loop runs for every event of every page: keep it lean.
        for event, place in stream:
            if type(event) is str:
                self._break(event, place)
            elif "Text" in event:
                add(text(event["Text"]))
            elif "End" in event:
                if len(closers) == depth:
                    return
                closer = closers.pop()
                if (self._for_line_end or self._raw.unclosed) and closer[-1] == "\n":
                    self._end_line()
                add(closer)
            elif "Code" in event:
                add(f"<code>{text(event['Code'])}</code>")
            elif (tag := event.get("Start")) is None:
                add(self._leaf(*named(event), place))
            elif type(tag) is str:
                self._start_plain(tag, place, stream)
            else:
                self._start(*named(tag), place, stream)

    def _start_plain(self, kind: str, place: Any, stream: _Events) -> None:
        """A construct of which the parser gives only the name."""
        if name := _BLOCKS.get(kind):
            opener, closer = self._block(name, place["start"]), f"</{name}>\n"
            self._column = 0
        elif kind == "TableCell":
            opener = f"<{self._cell}{self._columns[self._column]}>{self._for_next_cell}"
            closer = f"</{self._cell}>\n"
            self._column, self._for_next_cell = self._column + 1, ""
        elif kind == "TableHead":
            self._end_line()
            self._cell, self._column = "th", 0
            self._out.append(f"<thead><tr>\n{self._inner(stream)}</tr></thead>\n")
            self._cell = "td"
            return
        else:
            opener, closer = _INLINE[kind]
        self._out.append(opener)
        self._closers.append(closer)

    def _start(self, kind: str, detail: Any, place: Any, stream: _Events) -> None:
        if kind == "Link":
            scheme = "mailto:" if detail["link_type"] == "Email" else ""
            href = markup.url(self._relink(scheme + detail["dest_url"]))
            self._open(f'<a href="{href}"{_title(detail)}>' if href else "<a>", "</a>")
        elif kind == "Image":
            source, alt = markup.url(detail["dest_url"]), escape(_words(stream))
            self._out.append(f'<img loading="lazy" src="{source}" alt="{alt}"{_title(detail)}>')
        else:
            self._end_line()
            self._start_block(kind, detail, place, stream)

    def _start_block(self, kind: str, detail: Any, place: Any, stream: _Events) -> None:
        start = place["start"]
        if kind == "Heading":
            self._heading(int(detail["level"][1]), start, stream)
        elif kind == "CodeBlock":
            self._code_block(detail, place, stream)
        elif kind == "List":
            name = "ul" if detail is None else "ol"
            first = "" if detail in (None, 1) else f' start="{detail}"'
            self._open(f"<{name}{first}>\n", f"</{name}>\n")
        elif kind == "Table":
            self._columns = ["" if to == "None" else f' align="{to.lower()}"' for to in detail]
            # The wrapper scrolls, so that a wide table does not widen the page.
            self._open(self._block("div", start, "wide") + "<table>", "</table></div>\n")
        elif kind == "FootnoteDefinition":
            number, note, mark = self._note(detail)
            self._open(f'<div class="footnote" id="{note}">', "</div>\n")
            self._out.append(f'<a class="footnote-back" href="#{mark}">{number}</a>\n')
        elif detail:
            self._alert(detail, start)
        else:
            self._open(self._block("blockquote", start), "</blockquote>\n")

    def _alert(self, kind: str, start: int) -> None:
        classes = f"markdown-alert markdown-alert-{kind.lower()}"
        if _TITLED_ALERT.match(self._source, start):
            self._open(self._block("div", start, f"{classes} titled"), "</div>\n")
        else:
            title = f'<p class="markdown-alert-title">{kind}</p>\n'
            self._open(self._block("div", start, classes) + title, "</div>\n")

    def _open(self, opener: str, closer: str) -> None:
        self._out.append(opener)
        self._closers.append(closer)

    def _inner(self, stream: _Events) -> str:
        first = len(self._out)
        self._write(stream)
        html = "".join(self._out[first:])
        del self._out[first:]
        return html

    def _block(self, name: str, byte: int, classes: str = "") -> str:
        """The start tag, with the ids of the lines up to `byte`."""
        if not (ids := self.anchors.due(byte)):
            return f'<{name} class="{classes}">' if classes else f"<{name}>"
        if term := next(filter(self.anchors.of_definitions.__contains__, ids), None):
            self._for_line_end = markup.permalink(term)
            classes = f"{classes} term".lstrip()
        ids.remove(own := term or ids[0])
        tag = f'<{name} id="{escape(own)}"' + (f' class="{classes}">' if classes else ">")
        if name == "tr":
            self._for_next_cell = markup.targets(ids)
            return tag
        return tag + markup.targets(ids)

    def _end_line(self) -> None:
        self._out += self._raw.close(), self._for_line_end
        self._for_line_end = ""

    def _break(self, kind: str, place: Any) -> None:
        if kind == "Rule":
            self._out += markup.targets(self.anchors.due(place["start"])), "<hr>\n"
            return
        if kind == "HardBreak":
            self._out += self._for_line_end, "<br>"
            self._for_line_end = ""
        self._out += "\n", markup.targets(self.anchors.due(place["end"]))

    def _heading(self, level: int, start: int, stream: _Events) -> None:
        ids = self.anchors.due(start)
        html = self._inner(stream) + self._raw.close()
        title = unescape(markup.without_tags(html))
        own = next(filter(self.anchors.of_headings.__contains__, ids), None)
        own = own or self.anchors.derive(title)
        if not self._closers:
            self.sections.append(Section(level, title, own))
        others = markup.targets([name for name in ids if name != own])
        link = markup.permalink(own) if level > 1 else ""
        self._out.append(f'<h{level} id="{escape(own)}">{others}{html}{link}</h{level}>\n')

    def _code_block(self, detail: Any, place: Any, stream: _Events) -> None:
        info = detail["Fenced"] if type(detail) is dict else ""
        language = "".join(_FILE_NAME.sub("", info).split()[:1])
        if file := _FILE_NAME.search(info):
            self._out.append(f'<p class="file-name">{text(file[file.lastindex or 0])}</p>\n')
        code = self._inner(stream)
        name = "div" if language == "math" else "pre"
        self._out.append(self._block(name, place["end"] - 1))
        if language == "math":
            self._out.append(typeset(unescape(code), displayed=True))
        else:
            classes = f' class="language-{escape(language)}"' if language else ""
            self._out.append(f"<code{classes}>{code}</code>")
        self._end_line()
        self._out.append(f"</{name}>\n")

    def _leaf(self, kind: str, detail: Any, place: Any) -> str:
        if kind == "DisplayMath":
            return typeset(detail, displayed=True)
        if kind == "InlineMath":
            return self._dollars(detail, self._source[place["end"] : place["end"] + 1])
        if kind == "TaskListMarker":
            return f'<input type="checkbox" disabled{" checked" if detail else ""}> '
        if kind == "FootnoteReference":
            number, note, mark = self._note(detail)
            own = "" if mark in self._marked else f' id="{mark}"'
            self._marked.add(mark)
            return f'<sup class="footnote-ref"{own}><a href="#{note}">{number}</a></sup>'
        return self._raw.convert(detail)

    def _dollars(self, tex: str, following: bytes) -> str:
        if not is_prose(tex, following.decode(errors="ignore")):
            return typeset(tex.strip("`"), displayed=False)
        # What stands between two prices is Markdown like the rest, here as a paragraph of its own.
        inline = [
            (event, {"start": -1, "end": -1})
            for event, _ in events(rf"\${' '.join(tex.split())}\$")
        ]
        return self._inner(iter(inline[1:]))

    def _note(self, label: str) -> tuple[int, str, str]:
        """A footnote's number, its id, and the id of its first mark."""
        if (key := label.casefold()) not in self._notes:
            number, derive = len(self._notes) + 1, self.anchors.derive
            self._notes[key] = number, derive(f"fn-{number}"), derive(f"fnref-{number}")
        return self._notes[key]


def _words(stream: _Events) -> str:
    """The plain text up to the end of the construct that the stream is in."""
    words, depth = [], 0
    for event, _ in stream:
        kind, detail = named(event)
        if (depth := depth + (kind == "Start") - (kind == "End")) < 0:
            break
        if kind not in ("Start", "End"):
            words.append(detail or " ")
    return "".join(words)


def _title(link: dict[str, str]) -> str:
    return f' title="{escape(link["title"])}"' if link["title"] else ""
