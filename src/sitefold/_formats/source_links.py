"""The links of a source file, as they are written before its generator has run."""

import re
from collections.abc import Iterator

TEMPLATE_LINK = re.compile(
    r"""
      \{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["`]?(?P<page>[^\s"`>%]*)["`]?[^{}\n]*\}\}
    | \{%-?\s*post_url\s+(?P<post>[^\s%]+)\s*-?%\}
    | \{%-?\s*link\s+/?(?P<file>[^\s%{]+)\s*-?%\}
    | \{\{-?\s*["']/?(?P<path>[^"'\n]*)["']\s*\|
        \s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)[^{}\n]*\}\}
    | \{\{-?\s*site\.(?:baseurl|url\s*\}\}\{\{\s*site\.baseurl)\s*-?\}\}
    """,
    re.VERBOSE,
)
"""Hugo's and Jekyll's ways to write the address of a page."""

_HREF = re.compile(
    r"""(?:\]\(\s*<?|\]:[ ]*<?|\b(?:href|to|link|url)=["']|\blink:[ ]*["']?|\}\})"""
    r"""([^\s()<>"'{}]{1,500})"""
)


def plain_link(found: re.Match[str]) -> str:
    """What a match of `TEMPLATE_LINK` stands for."""
    kind = found.lastgroup
    return "/" * (kind in ("file", "path")) + found[kind] if kind else ""


def hrefs(text: str) -> Iterator[str]:
    """Includes those in code, which do no harm."""
    yield from map(plain_link, TEMPLATE_LINK.finditer(text))
    yield from _HREF.findall(TEMPLATE_LINK.sub(plain_link, text))
