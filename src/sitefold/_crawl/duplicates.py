"""Of the pages that are one page under several URLs, which to publish."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from sitefold._model.ledger import Ledger


class Candidate(NamedTuple):
    content_key: str
    canonical: str | None


def find_duplicates(
    candidates: Mapping[str, Candidate], starts: Collection[str], landing: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Each duplicate's URL, with the URL to publish instead. `landing` follows redirects."""
    canonicals = Ledger(
        (url, target)
        for url, candidate in candidates.items()
        if candidate.canonical and (target := landing(candidate.canonical)) in candidates
    )
    named = Ledger((url, None) for url in canonicals.values())

    def preference(url: str) -> tuple[bool, bool, bool, bool, int, str]:
        defers = canonicals.get(url, url) != url
        return defers, url not in named, url not in starts, "?" in url, len(url), url

    better: Ledger[str] = Ledger()

    def best(url: str) -> str:
        root = url
        while root in better:
            root = better[root]
        if root != url:
            better[url] = root
        return root

    def join(one: str, other: str) -> None:
        first, second = sorted((best(one), best(other)), key=preference)
        if first != second:
            better[second] = first

    first_with: Ledger[str] = Ledger()
    for url, candidate in candidates.items():
        if (first := first_with.setdefault(candidate.content_key, url)) != url:
            join(first, url)
        if url in canonicals:
            join(url, canonicals[url])
    return ((url, best(url)) for url in better)
