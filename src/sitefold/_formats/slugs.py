"""The anchors that generators give to headings."""

import re
import unicodedata
from collections.abc import Callable, Iterable


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _github(text: str) -> str:
    kept = (c for c in text if c in " -_" or unicodedata.category(c)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def _vitepress(text: str) -> str:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    slug = re.sub(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""", "-", plain).strip("-")
    return re.sub(r"^(?=\d)", "_", slug)


# Each style's slug of a text in lower case, and how it numbers a slug that is taken.
_STYLES: dict[str, tuple[Callable[[str], str], str]] = {
    "github": (_github, "{slug}-{n}"),
    "vitepress": (_vitepress, "{slug}-{n}"),
    "python-markdown": (
        lambda text: re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(text)).strip()),
        "{slug}_{n}",
    ),
    "docutils": (
        lambda text: re.sub(r"^[-\d]+|-+$", "", re.sub(r"[^a-z\d]+", "-", _ascii(text))),
        "id{n}",
    ),
    "zola": (
        lambda text: re.sub(r"[\W_]+", "-", _ascii(text) or text).strip("-"),
        "{slug}-{n}",
    ),
}


def anchors(headings: Iterable[tuple[str, str | None]], style: str) -> list[str]:
    """One for each heading of a page, given as its text and any id that it states."""
    slug_of, numbered = _STYLES[style]
    headings = list(headings)
    taken = {"", *(stated for _, stated in headings)}
    repeats: dict[str, int] = {}
    found = []
    for text, stated in headings:
        anchor = slug = stated or slug_of(text.lower())
        series = numbered.format(slug=slug, n="")
        while anchor in taken and not stated:
            repeats[series] = repeats.get(series, 0) + 1
            anchor = numbered.format(slug=slug, n=repeats[series])
        taken.add(anchor)
        found.append(anchor)
    return found
