"""Parses a page, and reads what is needed before its tree is changed."""

import re
from dataclasses import dataclass

from turbohtml import Element

from sitefold._extract.constructs.math import typesets_math
from sitefold._extract.limits import MAX_TAGS, check_tree, enforce
from sitefold._extract.read.emails import restore_emails
from sitefold._extract.read.head import Head
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.reveal import place_templates
from sitefold._extract.read.structured import StructuredData
from sitefold._extract.read.styles import style_sheet
from sitefold._extract.tree import IGNORED, Region, make, outermost, parse_html
from sitefold._model.snapshot import decoded

_LONGEST_TITLE = 2000
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*)?)/>")
_EMPTY_ANCHOR = re.compile(r"<a [^<>]*+(?<=/)>")


@dataclass(frozen=True, slots=True)
class ParsedPage:
    source: str
    root: Element
    body: Region
    head: Head
    data: StructuredData
    title: str
    """The text of <title>, with any name of the site."""
    css: str
    typesets_math: bool
    ignored: list[Element]
    """The parts that the author keeps out of the Markdown."""

    @property
    def is_article(self) -> bool:
        return "headline" in self.data.work or self.head.meta("og:type") == "article"


def parse_page(html: str | bytes, url: str | None, content_type: str) -> ParsedPage:
    source = html if isinstance(html, str) else decoded(html, content_type)
    source = source.removeprefix("\ufeff")
    tags = source.count("<") if isinstance(html, str) else html.count(b"<")
    enforce(tags, MAX_TAGS, "tags")
    if "xhtml" in content_type:
        # An HTML parser would take all that follows <script/> for the script.
        source = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", source)
    elif source.startswith("<?xml"):
        # Left open, each of DocBook's anchors would be copied into every block after it.
        source = _EMPTY_ANCHOR.sub(lambda anchor: f"{anchor[0][:-2]}></a>", source)
    document = parse_html(source)
    root = document.root or make("html")
    check_tree(root, tags)
    body = root.select_one("body") or root
    place_templates(body)
    restore_emails(body)
    title = root.select_one("title:not(svg *)")
    scripts = root.select("script")
    head = Head(root, url)
    head.addresses.limit_to(len(source))
    return ParsedPage(
        source=source,
        root=root,
        body=Region.survey(body),
        head=head,
        data=StructuredData(scripts),
        title=clean_line(title.text)[:_LONGEST_TITLE] if title else "",
        css=style_sheet(root, head.meta("color-scheme")),
        typesets_math=typesets_math(scripts),
        ignored=[root] if root.matches(IGNORED) else outermost(root.select(IGNORED)),
    )
