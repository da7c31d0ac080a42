"""Links to the twin and to llms.txt in the head of the owner's own page. No other byte changes."""

import codecs
import re
from html import escape

_TWIN_LINK = '<link rel="alternate" type="text/markdown" href="{}" data-sitefold=""/>'
_INDEX_LINK = '<link rel="describedby" type="text/plain" href="{}" data-sitefold=""/>'
_OURS = re.compile(r"<link\s[^<>]*\bdata-sitefold\b[^<>]*>")
_ATTRIBUTES = r"""(?:"[^"]*+"|'[^']*+'|[^>])*+>"""
# What may stand in a head. The first thing that may not ends it, with or without </head>.
_IN_HEAD = re.compile(
    r"\s+|\xef\xbb\xbf|\ufeff|<!--.*?-->|<\?php.*?\?>|<[!?][^>]*>"
    r"|<(script|style|title|noscript|template)\b.*?</\1\s*>"
    rf"|</?(?:meta|link|base)\b{_ATTRIBUTES}|<(?:html|head)(?=[\s>]){_ATTRIBUTES}",
    re.IGNORECASE | re.DOTALL,
)
_OF_A_DOCUMENT = re.compile(r"<(?:!doctype|html|head|title)", re.IGNORECASE)
_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def with_head_links(page: bytes, twin: str, index: str) -> bytes:
    """Add or update our links, unless the page has its own. With no twin, remove ours."""
    # Latin-1 gives each byte back as it was, whatever the page's encoding is.
    codec = _CODECS.get(page[:2], "latin-1") if len(page) % 2 == 0 else "latin-1"
    text = page.decode(codec, "surrogatepass")
    head, theirs, end = [], "", 0
    while found := _IN_HEAD.match(text, end):
        end = found.end()
        if not _OURS.fullmatch(found[0]):
            head.append(found[0])
            theirs += found[0].lower() if found[0][:5].lower() == "<link" else ""
    # A fragment that pages include, or a search engine's proof of ownership, must stay exact.
    if not any(map(_OF_A_DOCUMENT.match, head)):
        return page
    if twin and "text/markdown" not in theirs:
        head.append(_TWIN_LINK.format(escape(twin)))
    if twin and "llms.txt" not in theirs:
        head.append(_INDEX_LINK.format(escape(index)))
    return ("".join(head) + text[end:]).encode(codec, "surrogatepass")
