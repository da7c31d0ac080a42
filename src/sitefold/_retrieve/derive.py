"""Responses to a Document. Pure, so it runs in any process and again from stored bytes.

Each extractor is imported when it is needed: a build's main process needs none of them.
"""

from collections.abc import Sequence
from dataclasses import replace

from sitefold._extract.kinds import read_document
from sitefold._formats.markdown import escape_inline
from sitefold._formats.realign import realigned
from sitefold._model.document import Document, ExtractOptions, WarningCode, internal
from sitefold._model.fingerprint import fingerprint_of
from sitefold._model.snapshot import Snapshot
from sitefold._model.template import NO_TEMPLATE
from sitefold._retrieve.policy.directives import with_directives
from sitefold._retrieve.redaction import without_secrets
from sitefold._retrieve.site_markdown.matching import has_title, is_same_page

_ABOUT_THE_HTML_TEXT = (
    WarningCode.JAVASCRIPT_SHELL,
    WarningCode.NO_CONTENT,
    WarningCode.HIDDEN_TEXT,
    WarningCode.UNCERTAIN_CONTENT,
    WarningCode.INVISIBLE_CHARACTERS,
)


def derive(snapshots: Sequence[Snapshot], options: ExtractOptions) -> Document:
    """`snapshots` is the page's response, then any rendered HTML, then any site Markdown."""
    page, *others = snapshots
    document = with_directives(read_document(html_of(snapshots), options), page, options.agent)
    if unread := html_of(snapshots).unread:
        warning = f"{WarningCode.UNREAD_PARTS}: {'; '.join(unread)}"
        document = replace(document, warnings=(*document.warnings, warning))
    if others and others[-1].kind != "html":
        own = _own_document(others[-1], page.url, document.title, options)
        document = with_own_text(own, document, others[-1].url)
    return _finished(document, page.url, options, is_private=page.is_private)


def html_of(snapshots: Sequence[Snapshot]) -> Snapshot:
    """The rendered page if there is one, or else the page as it was sent."""
    return snapshots[1] if len(snapshots) > 1 and snapshots[1].kind == "html" else snapshots[0]


def adopt(
    document: Document, markdown: Snapshot, url: str, options: ExtractOptions
) -> Document | None:
    """The document with the Markdown's text, or None if that text is another page's."""
    own = _own_document(markdown, url, document.title, options)
    if not is_same_page(document, own, by_title=has_title(markdown.text())):
        return None
    document = with_own_text(own, document, markdown.url)
    return _finished(document, url, options, is_private=markdown.is_private)


def titled_document(
    markdown: str, url: str | None, title: str, options: ExtractOptions
) -> Document:
    """Read Markdown that replaces a page's text, adding the page's title if it has none."""
    from sitefold._extract.kinds.markdown import markdown_document

    if title and markdown.strip() and not has_title(markdown):
        markdown = f"# {escape_inline(title)}\n\n{markdown}"
    return markdown_document(markdown, url, options)


def with_own_text(own: Document, page: Document, alternate: str | None) -> Document:
    """`own`'s text, with the page's metadata, links, navigation and anchors."""
    headings, definitions, places = realigned(page, own)
    kept = tuple(w for w in page.warnings if not w.startswith(_ABOUT_THE_HTML_TEXT))
    is_shell = WarningCode.JAVASCRIPT_SHELL in page.warning_codes
    return replace(
        internal(page),
        markdown=own.markdown,
        title=own.title,
        text=own.text,
        links=own.links,
        warnings=kept + own.warnings,
        description=page.description or own.description,
        headings=headings,
        definitions=definitions,
        places=places,
        lead=own.lead,
        word_count=own.word_count,
        quality=own.quality,
        extractor=own.extractor,
        markdown_alternate=alternate,
        outlinks=tuple(dict.fromkeys(page.outlinks + own.outlinks)) if is_shell else page.outlinks,
        sketch=b"",
        dropped=(),
        fingerprint=None,
    )


def _finished(
    document: Document, url: str, options: ExtractOptions, *, is_private: bool
) -> Document:
    document = without_secrets(document) if is_private else document
    # A page keeps the fingerprint of its first extraction, whatever its template removes.
    if not options.for_build or options.template != NO_TEMPLATE:
        return document
    fingerprint = fingerprint_of(document.markdown, url, document.word_count)
    return replace(internal(document), fingerprint=fingerprint)


def _own_document(
    markdown: Snapshot, page_url: str, title: str, options: ExtractOptions
) -> Document:
    # From the same folder relative links resolve alike, and "#part" then means the page's part.
    is_beside = markdown.url.rpartition("/")[0] == page_url.rpartition("/")[0]
    return titled_document(markdown.text(), page_url if is_beside else markdown.url, title, options)
