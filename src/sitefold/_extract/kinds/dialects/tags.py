"""Tags in a text, each with the one that closes it: JSX, HTML, Liquid and Hugo's shortcodes."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sitefold._extract.kinds.dialects.layout import Source

_BRACES = r"\{[^{}]*+\}"
for _ in range(16):
    _BRACES = rf"\{{(?:[^{{}}]++|{_BRACES})*+\}}"
_VALUE = rf"""(?:"[^"]*+"|'[^']*+'|{_BRACES}|[^\s"'<>{{}}/]++)"""
_TAG = re.compile(
    rf"<(?P<end>/)?(?P<name>[A-Za-z][\w.-]*+)"
    rf"(?P<attributes>(?:\s++(?:[\w:@#.-]++(?:\s*=\s*{_VALUE})?|{_BRACES}))*+)\s*+(?P<void>/)?>"
    r"|\{(?:%-?|\{[<%])\s*+(?P<liquid_end>end|/)?(?P<liquid>[a-z][\w/-]*+)"
    r"(?P<parameters>[^{}\n]*?)(?:-?%|[>%]\})\}"
)
_ATTRIBUTE = re.compile(rf"([\w:@#.-]++)(?:\s*=\s*({_VALUE}))?|({_VALUE})")
_STRING = re.compile(r"""\{?\s*(?:"([^"]*)"|'([^']*)'|`([^`]*)`)\s*\}?""")
# A template's logic is no container: its branches are not all shown.
_LOGIC = frozenset({"if", "unless", "for", "case", "capture", "block", "macro", "with", "raw"})


class Tag(NamedTuple):
    name: str
    attributes: str
    start: int
    content_start: int
    content_end: int
    end: int
    is_shortcode: bool

    def values(self) -> dict[str, str]:
        """The attributes by lower-case name. An expression keeps its braces."""
        values = {}
        for name, value, unnamed in _ATTRIBUTE.findall(self.attributes):
            string = _STRING.fullmatch(value := value or unnamed)
            values[name.lower()] = html.unescape(string[string.lastindex or 0]) if string else value
        return values


def paired_tags(source: Source) -> Iterator[Tag]:
    """A tag that nothing closes is left out: it is a placeholder, as in `<YOUR_KEY>`."""
    opened: defaultdict[str, list[Tag]] = defaultdict(list)
    for found in _TAG.finditer(source.masked):
        name, (start, end) = found["name"] or found["liquid"], found.span()
        if found["end"] or found["liquid_end"]:
            if opened[name]:
                yield opened[name].pop()._replace(content_end=start, end=end)
        elif found["liquid"] not in _LOGIC:
            first, last = found.span("attributes" if found["name"] else "parameters")
            tag = Tag(name, source.text[first:last], start, end, end, end, bool(found["liquid"]))
            if found["void"] or name == "img":
                yield tag
            else:
                opened[name].append(tag)
