"""Finds the page that holds a whole manual once more, such as Node's all.html."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

# The manual is about half of what a site with such a page holds; less, if it comes in two forms.
LEAST_SHARE_OF_SITE = 0.2
LEAST_REPEATED = 0.97
LEAST_PARTS = 3

_SHORTEST_LINE = 20
# Links, notes' numbers and the levels of headings differ between the two forms.
_UNSTEADY = re.compile(r"\]\([^)\s]*\)|\[\^\w+\]|[#\[\]]")


def all_in_one_pages(sizes: Sequence[tuple[str, int]], markdown: Callable[[str], str]) -> list[str]:
    """The pages that have next to no line but those of several smaller pages."""
    least = LEAST_SHARE_OF_SITE * sum(size for _, size in sizes)
    return [
        url
        for url, size in sizes
        if size >= least
        and _is_made_of(markdown(url), (markdown(part) for part, n in sizes if 2 * n <= size))
    ]


def _is_made_of(whole: str, others: Iterable[str]) -> bool:
    own = dict(_lines(whole))
    allowed = (1 - LEAST_REPEATED) * sum(own.values())
    parts = 0
    for other in others:
        before = len(own)
        lines = dict(_lines(other))
        for line in lines:
            own.pop(line, None)
        parts += 2 * (before - len(own)) > len(lines)
    return parts >= LEAST_PARTS and sum(own.values()) <= allowed


def _lines(markdown: str) -> Iterator[tuple[int, int]]:
    """The hash and the length of each line that is long enough to be a page's own."""
    lines = map(str.strip, _UNSTEADY.sub("", markdown).splitlines())
    return ((hash(line), len(line)) for line in lines if len(line) >= _SHORTEST_LINE)
