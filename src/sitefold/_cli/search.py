"""`sitefold search`."""

import json as json_format
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._mirror.search import search as search_mirror
from sitefold._model.errors import UsageError
from sitefold._model.text import one_line
from sitefold._search.snippets import snippet


def search(
    folder: Path,
    /,
    *query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    limit: int = 10,
    json: bool = False,
) -> None:
    """Search a mirror, offline.

    Parameters
    ----------
    folder
        The mirror.
    query
        An identifier, keywords or a question. Put -- before one that is a flag of this command.
    limit
        The most hits to print.
    json
        Print an array of hits with their whole passages.
    """
    if not query:
        raise UsageError(
            "name a mirror and then a query, as in: sitefold search dist how to install"
        )
    words = " ".join(query)
    hits = search_mirror(folder, words, limit)
    if json:
        print(json_format.dumps([asdict(hit) for hit in hits], indent=2, ensure_ascii=False))
        return
    for number, hit in enumerate(hits, 1):
        print(f"[{number}] {one_line(' > '.join(hit.heading_path) or hit.title)}")
        print(f"    {one_line(hit.url)}")
        print(textwrap.indent(textwrap.fill(snippet(hit.text, words), 96), "    "), end="\n\n")
    if not hits:
        notice("Nothing matches.")
