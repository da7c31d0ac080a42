"""The HTML that authors write inside Markdown."""

import re
from collections.abc import Iterator

from sitefold._extract.read.styles import hides
from sitefold._formats.commonmark import find_spans, splice

ELEMENTS = (
    "a|abbr|article|aside|b|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|del|details"
    "|dfn|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|img|input|ins|kbd|li|mark|ol|p|picture"
    "|pre|q|s|samp|section|small|source|span|strike|strong|sub|summary|sup|table|tbody|td|tfoot|th"
    "|thead|tr|tt|u|ul|var|wbr"
)
NOT_AN_ELEMENT = re.compile(rf"<(?!/?(?:{ELEMENTS})[\s/>])", re.IGNORECASE)
"""The "<" of a placeholder or a type, as in `List<String>`, which is text and no tag."""

_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<closes>/)?(?P<tag>[a-zA-Z][\w-]*+)(?P<attributes>[^<>]*+)>", re.DOTALL
)
_STYLE = re.compile(r"""style=["']([^"']*)""")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_HIDDEN_ATTRIBUTE = re.compile(r"\s(?:hidden|data-markdown-ignore)(?![\w-])", re.IGNORECASE)
_PROGRAMS = ("script", "style")
# A comment of a word or two is a marker for a tool.
_WORDS_OF_A_MARKER = 4


def without_unseen(markdown: str) -> tuple[str, bool]:
    """The Markdown without comments, scripts and hidden elements, and whether they held prose."""
    if "<" not in markdown:
        return markdown, False
    unseen = list(_unseen(markdown))
    kept = splice(markdown, [(start, end, "") for start, end, _ in unseen])
    return kept, any(is_message for _, _, is_message in unseen)


def _unseen(markdown: str) -> Iterator[tuple[int, int, bool]]:
    opened: dict[str, list[int | None]] = {}
    for span in find_spans(markdown, "HtmlBlock", "InlineHtml"):
        for found in _MARKUP.finditer(markdown, span.start, span.end):
            if not found["tag"]:
                if found[0].endswith("-->"):
                    yield *found.span(), len(found[0].split()) > _WORDS_OF_A_MARKER
                continue
            tag = found["tag"].lower()
            starts = opened.setdefault(tag, [])
            if not found["closes"]:
                is_program = tag in _PROGRAMS and span.kind == "HtmlBlock"
                starts.append(
                    found.start() if is_program or is_hidden(found["attributes"]) else None
                )
            elif starts and (start := starts.pop()) is not None:
                is_asked = "data-markdown-ignore" in markdown[start : markdown.find(">", start)]
                yield start, found.end(), tag not in _PROGRAMS and not is_asked


def is_hidden(attributes: str) -> bool:
    style = _STYLE.search(attributes)
    names = _QUOTED.sub("", attributes)
    return bool(_HIDDEN_ATTRIBUTE.search(names) or (style and hides(style[1])))
