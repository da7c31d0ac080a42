"""Marks that carry through anydoc, inside the text, what its model has no place for."""

import re
from html import escape

from sitefold._formats.markdown import escape_inline, link_destination

# Unicode keeps these for a program's own use, so no text has them.
SCRIPTS = {"sup": "\ufdd0{}\ufdd1", "sub": "\ufdd2{}\ufdd3"}
LINK = "\ufdd4{}\ufdd5{}\ufdd6"
"""The address, then the words."""
SLIDE = "\ufdd7{}\ufdd8"
"""Opens a slide's title, with its number."""
CODE = "\ufdd9"
"""Opens a paragraph that is a line of code."""

SLIDE_NUMBER = re.compile(SLIDE.format(r"(\d+)"))

_LINK = re.compile(LINK.format("([^\ufdd4-\ufdd6]*)", "([^\ufdd4-\ufdd6]*)"))
_ANY = re.compile(f"{SLIDE_NUMBER.pattern}|\ufdd4[^\ufdd4-\ufdd6]*\ufdd5|[\ufdd0-\ufdd9]")
_SCRIPT = re.compile("([\ufdd0\ufdd2])([^\ufdd0-\ufdd3]*)[\ufdd1\ufdd3]")
_SAFE = ("http://", "https://", "mailto:")


def scripted(text: str, script: str | None) -> str:
    return SCRIPTS[script].format(text) if script and text.strip() else text


def plain(text: str) -> str:
    return text if text.isascii() else _ANY.sub("", text)


def as_html(text: str) -> str:
    html = escape(text)
    return html if html.isascii() else _with_tags(_LINK.sub(r'<a href="\1">\2</a>', html))


def as_markdown(text: str) -> str:
    """On one line."""
    before, *rest = _LINK.split(text)
    if not rest:
        return _with_tags(escape_inline(before))
    words = _with_tags(escape_inline(_LINK.sub(r"\2", text)))
    return f"[{words}]({link_destination(rest[0])})" if rest[0].startswith(_SAFE) else words


def _with_tags(text: str) -> str:
    def tagged(found: re.Match[str]) -> str:
        tag = "sup" if found[1] == "\ufdd0" else "sub"
        return f"<{tag}>{found[2]}</{tag}>"

    joined = text.replace("\ufdd1\ufdd0", "").replace("\ufdd3\ufdd2", "")
    return plain(_SCRIPT.sub(tagged, joined))
