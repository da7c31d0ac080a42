"""HTML that the caller already has, to Markdown. These read no settings and use no network."""

from collections.abc import Callable, Sequence
from typing import get_args

from sitefold._extract.kinds.html import extract_html
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._model.document import Document, ExtractOptions, public
from sitefold._model.errors import UsageError
from sitefold._model.settings import ExtractorName, ExtractSettings, Favor
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, with_scheme


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    extractor: ExtractorName | Callable[[str], str] = "default",
    favor: Favor = "balance",
    content_selectors: Sequence[str] = (),
    strip_selectors: Sequence[str] = (),
) -> Document:
    """A page's main content as Markdown, with its metadata.

    `url` makes its links absolute. If it is no web address, they stay as they are written.
    """
    url = normalise_url(with_scheme(url)) if url else None
    if callable(extractor):
        source = html if isinstance(html, str) else Snapshot(url=url or "", body=html).text()
        return markdown_document(extractor(source), url, ExtractOptions())
    for name, value, choices in (("extractor", extractor, ExtractorName), ("favor", favor, Favor)):
        if value not in get_args(choices):
            raise UsageError(f"{name} is {value!r}. Choose from {', '.join(get_args(choices))}.")
    settings = ExtractSettings(
        extractor=extractor,
        favor=favor,
        content_selectors=_selectors(content_selectors),
        strip_selectors=_selectors(strip_selectors),
    )
    return public(extract_html(html, url, settings.options()))


def html_to_markdown(html: str | bytes, url: str | None = None) -> str:
    """All of a page or fragment as Markdown, with no content selection."""
    return extract(html, url, extractor="full").markdown


def _selectors(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
