"""Tags in a text, each with the one that closes it: JSX, HTML, and generators' shortcodes."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sitefold._extract.kinds.dialects.layout import Source

SHORTCODE = "Shortcode."
"""The prefix of the JSX tags that `liquid` writes for the tags of Jekyll's plugins."""

BRACES = r"\{[^{}]*+\}"
for _ in range(16):
    BRACES = rf"\{{(?:[^{{}}]++|{BRACES})*+\}}"
_VALUE = rf"""(?:"[^"]*+"|'[^']*+'|{BRACES}|(?:[^\s"'<>{{}}/]|/(?!>))++)"""
_PARAMETERS = r"""(?P<attributes>(?>"[^"\n]*+"|[^{}]){0,3000}?)"""
_JSX = (
    rf"<(?P<end>/)?(?P<name>[A-Za-z][\w.-]*+)"
    rf"(?P<attributes>(?:\s++(?:[\w:@#.-]++(?:\s*=\s*{_VALUE})?|{BRACES}))*+)\s*+(?P<void>/)?>"
)
_HUGO = rf"\{{\{{[<%]\s*+(?P<end>/\s*)?(?P<name>\w[\w./-]*+){_PARAMETERS}(?P<void>/)?[>%]\}}\}}"
_LIQUID = rf"\{{%-?\s*+(?P<end>end|/)?(?P<name>[a-z@][\w/-]*+){_PARAMETERS}(?P<void>/)?-?%\}}"
_ZOLA = rf"\{{(?:(?P<void>\{{)|%)\s*+(?:(?P<end>end)\b|(?P<name>\w++)\({_PARAMETERS}\))\s*+[%}}]\}}"
_SHORTCODES = {"hugo": (_HUGO,), "zola": (_ZOLA,), "gitbook": (_LIQUID,), "any": (_HUGO, _LIQUID)}
_ATTRIBUTE = re.compile(
    rf"""([\w:@#.-]++)\s*=\s*(`[^`]*`|[^\s"'{{,]++|{_VALUE})|(`[^`]*`|{_VALUE})"""
)
_STRING = re.compile(r"""(?:\{\s*)?(?:"([^"]*)"|'([^']*)'|`([^`]*)`)(?:\s*\})?""")
# A template's logic is no container: its branches are not all shown.
_LOGIC = frozenset({"if", "unless", "for", "case", "capture", "block", "macro", "with", "raw"})
# These need no end tag. Any other unclosed {% tag %} may be prose about a template language.
_GITBOOK_ALONE = ("embed", "file", "page-ref", "youtube")

_compiled = cache(re.compile)


class Tag(NamedTuple):
    name: str
    attributes: str
    start: int
    content_start: int
    content_end: int
    end: int
    is_shortcode: bool

    def values(self) -> dict[str, str]:
        """The attributes by lower-case name. An expression keeps its braces.

        Those without a name are "0", "1" and so on. A bare word is also a name with no value.
        """
        values, unnamed = {}, 0
        for name, value, alone in _ATTRIBUTE.findall(self.attributes):
            string = _STRING.fullmatch(value := value or alone)
            if string and (value[0] == "{") == (value[-1] == "}"):
                value = html.unescape(string[string.lastindex or 0])
            if not name and not string:
                values[value.lower()] = ""
            if name or self.is_shortcode:
                values[name.lower() or str(unnamed)] = value
                unnamed += not name
        return values


def paired_tags(source: Source, templates: str) -> Iterator[Tag]:
    """An element that nothing closes is left out: it is a placeholder, as in `<YOUR_KEY>`."""
    for tag in _paired(source, _JSX):
        if tag.name.startswith(SHORTCODE):
            name, arguments = tag.name.removeprefix(SHORTCODE), tag.values().get("arguments", "")
            tag = tag._replace(name=name, attributes=arguments, is_shortcode=True)
        yield tag
    for syntax in _SHORTCODES.get(templates, ()) if "{" in source.masked else ():
        yield from _paired(source, syntax)


def _paired(source: Source, syntax: str) -> Iterator[Tag]:
    opened: defaultdict[str, list[Tag]] = defaultdict(list)
    for found in _compiled(syntax).finditer(source.masked):
        name, (start, end) = found["name"], found.span()
        # Zola's end tag has no name.
        waiting = opened["" if syntax == _ZOLA else name]
        if found["end"]:
            yield from [waiting.pop()._replace(content_end=start, end=end)] if waiting else ()
        elif syntax != _LIQUID or name not in _LOGIC:
            attributes = source.text[slice(*found.span("attributes"))]
            tag = Tag(name, attributes, start, end, end, end, syntax != _JSX)
            if found["void"] or name == "img":
                yield tag
            else:
                waiting.append(tag)
    yield from (tag for name in opened if _needs_no_end(syntax, name) for tag in opened[name])


def _needs_no_end(syntax: str, name: str) -> bool:
    return syntax == _HUGO or (syntax == _LIQUID and (name in _GITBOOK_ALONE or name[0] == "@"))
