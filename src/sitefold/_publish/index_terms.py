"""The terms of a manual's A-Z index, for the contents page's filter."""

import re
from collections.abc import Callable, Iterator

from sitefold._formats.markdown_links import Link, ParsedMarkdown
from sitefold._search.parsed_page import ParsedPage
from sitefold._search.terms import readable

_UP_TO_LINK = re.compile(r"^(?P<indent> *+)(?:[-+*] )?+(?P<text>(?:[^\[\\\n]|\\.)*+)", re.MULTILINE)
_LAST_WORD = re.compile(r"\w+(?=\W*$)")
_LONGEST = 160
_MOST_LEVELS = 3


def index_terms(parsed: ParsedPage, relink: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each term with its parents, as in "index, partial", and its link. Only an index has any."""
    above: list[tuple[int, str]] = []
    for depth, term, link in _entries(parsed.markdown) if parsed.is_generated_index else ():
        above = [*(pair for pair in above[:_MOST_LEVELS] if pair[0] < depth), (depth, term)]
        if link and not _is_definition(above[0][1], link.address):
            href = relink(link.address)
            if href != link.address and not href.startswith("#"):
                yield ", ".join(term for _, term in above)[:_LONGEST], href


def _entries(markdown: ParsedMarkdown) -> Iterator[tuple[int, str, Link | None]]:
    """The indent, term and first link of each line."""
    links = {link.start: link for link in markdown.links}
    for line in _UP_TO_LINK.finditer(markdown.text):
        link = links.get(line.end())
        # DocBook puts the term before its links, and Sphinx links the term itself.
        text = line["text"].strip(" ,*`")
        if link and not text:
            text = markdown.text[link.start + 1 : link.bracket]
        if term := readable(text[:_LONGEST]).replace("`", "").strip("*"):
            yield len(line["indent"]), term, link


def _is_definition(term: str, url: str) -> bool:
    """As for `join() (in module os.path)`, which the filter gets from the page that defines it."""
    name = _LAST_WORD.search(term.partition(" (")[0])
    return name is not None and " " not in term.partition(" (")[0] and url.endswith(f".{name[0]}")
