"""A Sphinx manual's A-Z index, read as queries with known answers."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

_NOTE = re.compile(r"\s+\(.*\)$")


def read_queries(manual: Path) -> dict[str, frozenset[str]]:
    """Each top-level term without its bracketed note, and where the index sends its reader.

    An answer is relative to the manual, as in "library/os.html#os.getcwd". Entries that differ
    only in their notes make one query. A term without a link of its own is left out.
    """
    whole = manual / "genindex-all.html"
    page = LexborHTMLParser((whole if whole.exists() else manual / "genindex.html").read_bytes())
    answers: dict[str, set[str]] = {}
    for entry in page.css("table.genindextable td > ul > li"):
        links = [child for child in entry.iter() if child.tag == "a"]
        if links:
            term = _NOTE.sub("", " ".join(links[0].text().split()))
            answers.setdefault(term, set()).update(link.attributes["href"] or "" for link in links)
    return {term: frozenset(found) for term, found in answers.items()}
