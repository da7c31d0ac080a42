"""The terms of a manual's A-Z index, for the contents page's filter."""

import re
from collections.abc import Callable, Iterator

from sitefold._model.page import Page
from sitefold._search.link_lists import is_generated_index
from sitefold._search.terms import readable

# Sphinx links the term itself, and DocBook follows it with the titles of sections.
_ENTRY = re.compile(
    r"^(?P<indent> *+)(?:[-+*] )?+(?P<before>(?:[^\[\\\n]|\\.)*+)"
    r"(?:\[(?P<label>(?:[^\]\\\n]|\\.)*+)\]\((?P<url>(?:[^\s()]++|\([^\s()]*+\))*+))?",
    re.MULTILINE,
)
_LAST_WORD = re.compile(r"\w+(?=\W*$)")
_LONGEST = 160
_MOST_LEVELS = 3


def index_terms(page: Page, relink: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each term after those that it stands under, with its link. Nothing for any other page."""
    if not is_generated_index(page.markdown, page.url):
        return
    above: list[tuple[int, str]] = []
    for entry in _ENTRY.finditer(page.markdown):
        text = entry["before"].strip(" ,*`") or entry["label"] or ""
        if not (term := readable(text[:_LONGEST]).replace("`", "").strip("*")):
            continue
        depth = len(entry["indent"])
        above = [*(pair for pair in above[:_MOST_LEVELS] if pair[0] < depth), (depth, term)]
        url = entry["url"]
        if url and not _is_definition(above[0][1], url):
            href = relink(url)
            if href != url and not href.startswith("#"):
                yield ", ".join(term for _, term in above)[:_LONGEST], href


def _is_definition(term: str, url: str) -> bool:
    """The filter has those from their own pages."""
    name = _LAST_WORD.search(term.partition(" (")[0])
    return name is not None and " " not in term.partition(" (")[0] and url.endswith(f".{name[0]}")
