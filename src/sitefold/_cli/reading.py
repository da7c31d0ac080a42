"""`sitefold search`, `read` and `outline`: the MCP tools of those names, for a shell."""

import json as json_format
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._jobs.library import replies
from sitefold._jobs.library.manuals import Found, Manuals
from sitefold._jobs.library.names import Label
from sitefold._mirror.mirror import Mirror
from sitefold._mirror.search import search as search_mirror
from sitefold._model.errors import UsageError
from sitefold._model.text import one_line
from sitefold._search.index import Hit
from sitefold._search.snippets import snippet

MaxTokens = Annotated[int, Parameter(help="The most tokens to print.")]
Cursor = Annotated[str, Parameter(help="Continue a reply that ended with this cursor.")]

_CURSOR = "--cursor {}"


def search(
    manual: str,
    /,
    *query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    limit: int = 10,
    json: bool = False,
) -> None:
    """Search a mirror, a manual of the library or all of a project's manuals, offline.

    Args:
        manual: A mirror's folder, or NAME[@VERSION]. Leave it out to search the project's manuals.
        query: A name, keywords or a question. Put -- before one that looks like a flag.
        limit: The most hits to print.
        json: Print an array of hits with their whole passages.
    """
    words, manuals = " ".join(query), Manuals(())
    hits: list[tuple[Label | None, Hit]]
    if query and _is_mirror(manual, manuals):
        hits = [(None, hit) for hit in search_mirror(manual, words, limit)]
    else:
        found = _search_library(manuals, manual, words, limit)
        for warning in found.warnings:
            notice(f"Warning: {warning}")
        hits, words = list(found.hits), words or manual
    if json:
        rows = [asdict(hit) | ({"library": str(label)} if label else {}) for label, hit in hits]
        print(json_format.dumps(rows, indent=2, ensure_ascii=False))
    else:
        _print_hits(hits, words)


def _print_hits(hits: list[tuple[Label | None, Hit]], words: str) -> None:
    for number, (label, hit) in enumerate(hits, 1):
        place = one_line(" > ".join(hit.heading_path) or hit.title)
        print(f"[{number}] {place}{f' ({label})' if label else ''}")
        print(f"    {one_line(hit.url)}")
        print(textwrap.indent(textwrap.fill(snippet(hit.text, words), 96), "    "), end="\n\n")
    if not hits:
        notice("Nothing matches.")


def read(
    manual: str,
    what: str,
    /,
    *,
    section: str = "",
    links: bool = False,
    max_tokens: MaxTokens = replies.DEFAULT_TOKENS,
    cursor: Cursor = "",
) -> None:
    """Print a public name's reference, a page or a section, as Markdown.

    Args:
        manual: NAME[@VERSION], or a mirror's folder.
        what: A name such as Client.get, a page's address with any #anchor, or a heading.
        section: A heading, an anchor or a defined name, to print that part of the page.
        links: Keep the addresses of links.
    """
    manuals, library = _opened(manual)
    reply = replies.read(manuals, what, library, section, links=links)
    print(replies.paged(reply, max_tokens, cursor, _CURSOR))


def outline(
    manual: str = "",
    page: str = "",
    /,
    *,
    max_tokens: MaxTokens = replies.DEFAULT_TOKENS,
    cursor: Cursor = "",
) -> None:
    """Print a manual's table of contents, or a page's headings.

    Args:
        manual: NAME[@VERSION], or a mirror's folder. Leave it out to list the manuals.
        page: A page's address, a public name, or an llms.txt from an outline.
    """
    manuals, library = _opened(manual)
    print(replies.paged(replies.outline(manuals, page, library), max_tokens, cursor, _CURSOR))


def _search_library(manuals: Manuals, first: str, rest: str, limit: int) -> Found:
    """In a project, the first word belongs to the query unless it names a package."""
    is_name = manuals.knows(first)
    if not rest and (is_name or _has_pages(first)):
        raise UsageError(f"Add a query, as in: sitefold search {first} how to install")
    if rest and (is_name or "@" in first or not manuals.pins().is_synced):
        return manuals.search(rest, limit, first)
    return manuals.search(f"{first} {rest}".strip(), limit)


def _opened(name: str) -> tuple[Manuals, str]:
    library = Manuals(())
    return (Manuals([Path(name)]), "") if name and _is_mirror(name, library) else (library, name)


def _is_mirror(name: str, library: Manuals) -> bool:
    """Whether `name` means a folder. A project's own django/ does not hide the manual django."""
    is_path = Path(name).name != name and not name.startswith("@") and " " not in name
    return _has_pages(name) or is_path or (Path(name[:255]).is_dir() and not library.mirrors())


def _has_pages(folder: str) -> bool:
    try:
        Mirror.open(folder)
    except (UsageError, OSError):
        return False
    return True
