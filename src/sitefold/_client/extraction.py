"""HTML that the caller already has, to Markdown. These read no config and use no network."""

from collections.abc import Callable
from typing import Any

from sitefold._client.arguments import require_effect
from sitefold._config.loading import override
from sitefold._extract.kinds.html import extract_html
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._model.document import Document, ExtractOptions, public
from sitefold._model.settings import ExtractorName, Settings
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, with_scheme

_DEFAULTS = Settings()


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    extractor: ExtractorName | Callable[[str], str] | None = None,
    **settings: Any,
) -> Document:
    """A page's main content as Markdown, with its metadata.

    `url` makes its links absolute, if it is a web address. The settings that apply are `favor`,
    `select` and `strip`.
    """
    require_effect("extract", settings)
    url = normalise_url(with_scheme(url)) if url else None
    if callable(extractor):
        source = html if isinstance(html, str) else Snapshot(url=url or "", body=html).text()
        return markdown_document(extractor(source), url, ExtractOptions())
    options = override(_DEFAULTS, extractor=extractor, **settings).extract.options()
    return public(extract_html(html, url, options))


def html_to_markdown(html: str | bytes, url: str | None = None) -> str:
    """All of a page or fragment as Markdown, with no content selection."""
    return extract(html, url, extractor="full").markdown
