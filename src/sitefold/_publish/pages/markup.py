"""Escaping, and small pieces of HTML that hold a page's text or URLs."""

import re
from functools import lru_cache
from html import escape
from urllib.parse import quote

_UNSAFE_IN_URL = re.compile(r"""[\x00-\x20\x7f"<>\\`]""")
_ACTIVE_URL = re.compile(
    r"(?:javascript|vbscript|file):|data:(?!image/(?:png|gif|jpeg|webp))", re.I
)
_PLAIN = re.compile(r"[\w./-]*", re.ASCII)
_INLINE_TAG = re.compile(r"<(/?)(br|sup|sub|kbd|mark|ins|del|s|em|strong|code) ?/?>")
_TAG = re.compile(r"<annotation\b.*?</annotation>|<sup class.*?</sup>|<[^>]*>", re.DOTALL)


def text(words: str) -> str:
    if "&" in words or "<" in words or ">" in words:
        return words.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return words


def without_tags(html: str) -> str:
    """The words of HTML that we wrote, still escaped, without footnote marks and TeX."""
    return _TAG.sub("", html).strip()


@lru_cache(maxsize=1 << 12)
def url(address: str) -> str:
    """An attribute's value. Empty for an unsafe scheme, such as javascript:."""
    if _ACTIVE_URL.match(address):
        return ""
    return _UNSAFE_IN_URL.sub(lambda found: f"%{ord(found[0]):02X}", address).replace("&", "&amp;")


def fragment(anchor: str) -> str:
    """The link to an id. It needs no escaping."""
    return "#" + (anchor if _PLAIN.fullmatch(anchor) else quote(anchor, safe="/:@+=,()$!*;?"))


def permalink(anchor: str) -> str:
    # The style sheet draws the sign, so that it is no part of the text that is copied or indexed.
    return f'<a class="permalink" href="{fragment(anchor)}" aria-label="Permalink"></a>'


def targets(anchors: list[str]) -> str:
    return "".join([f'<span id="{escape(anchor)}"></span>' for anchor in anchors])


class RawHtml:
    """Shows raw HTML as text, but for a few bare inline tags for which Markdown has no syntax."""

    def __init__(self) -> None:
        self.unclosed: list[str] = []

    def convert(self, html: str) -> str:
        pieces: list[str] = []
        done = 0
        for tag in _INLINE_TAG.finditer(html):
            closes, name = tag.groups()
            if closes and self.unclosed[-1:] != [name]:
                continue
            if closes:
                self.unclosed.pop()
            elif name != "br":
                self.unclosed.append(name)
            pieces += text(html[done : tag.start()]), f"<{closes}{name}>"
            done = tag.end()
        return "".join(pieces) + text(html[done:])

    def close(self) -> str:
        """A browser would carry an open tag on through the rest of the view."""
        tags = ""
        while self.unclosed:
            tags += f"</{self.unclosed.pop()}>"
        return tags
