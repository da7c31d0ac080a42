"""`sitefold search`."""

import json as json_format
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._jobs.library.names import Label, named_in
from sitefold._jobs.library.shelf import Shelf
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import search as search_mirror
from sitefold._model.errors import UsageError
from sitefold._model.text import one_line
from sitefold._search.snippets import snippet


def search(
    manual: str,
    /,
    *query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    limit: int = 10,
    json: bool = False,
) -> None:
    """Search a mirror, or a manual of the library, offline.

    Parameters
    ----------
    manual
        A mirror's folder, or NAME[@VERSION].
    query
        An identifier, keywords or a question. Put -- before one that is a flag of this command.
    limit
        The most hits to print.
    json
        Print an array of hits with their whole passages.
    """
    if not query:
        raise UsageError(
            "name a mirror or a manual and then a query, as in: sitefold search dist how to install"
        )
    words = " ".join(query)
    folder, label = _chosen(manual)
    if label:
        words = named_in(words, [label])[1] if len(words.split()) > 2 else words
    hits = search_mirror(folder, words, limit)
    if json:
        named = {"library": str(label)} if label else {}
        print(
            json_format.dumps([asdict(hit) | named for hit in hits], indent=2, ensure_ascii=False)
        )
        return
    for number, hit in enumerate(hits, 1):
        place = one_line(" > ".join(hit.heading_path) or hit.title)
        print(f"[{number}] {place}{f' ({label})' if label else ''}")
        print(f"    {one_line(hit.url)}")
        print(textwrap.indent(textwrap.fill(snippet(hit.text, words), 96), "    "), end="\n\n")
    if not hits:
        notice("Nothing matches.")


def _chosen(manual: str) -> tuple[Path, Label | None]:
    """A folder that is no mirror, such as a project's own django/, does not hide a manual."""
    try:
        Mirror.open(manual)
    except UsageError as no_mirror:
        shelf = Shelf()
        if Path(manual).name != manual or not shelf.manuals():
            raise
        try:
            label = shelf.find(manual)
        except UsageError as no_manual:
            raise UsageError(f"{no_manual} Nor is it a mirror's folder.") from no_mirror
        return shelf.mirror(label), label
    return Path(manual), None
