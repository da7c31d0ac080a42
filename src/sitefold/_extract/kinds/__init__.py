"""One reader for each kind of document. Each is imported when it is first needed."""

from dataclasses import replace
from pkgutil import resolve_name

from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError, MissingExtraError, require_extra
from sitefold._model.kinds import KINDS
from sitefold._model.navigation import Navigation
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot, media_type_of
from sitefold._model.surroundings import Surroundings
from sitefold._model.urls import citation_of


def read_document(page: Snapshot, options: ExtractOptions) -> Document:
    if (kind := page.kind) is None:
        raise unsupported(page)
    document: Document = resolve_name(f"{__name__}.{KINDS[kind].reader}")(page, options)
    return _surrounded(document, page.surroundings) if page.surroundings else document


def _surrounded(document: Document, around: Surroundings) -> Document:
    navigation = Navigation(menus=(around.contents,)) if around.contents else document.navigation
    return replace(
        document,
        site_name=around.site_name or document.site_name,
        description=document.description or around.description,
        breadcrumbs=around.breadcrumbs or document.breadcrumbs,
        navigation=navigation,
        outlinks=tuple(dict.fromkeys(around.pages + document.outlinks)),
    )


def name_of(file: Snapshot) -> str:
    """What an error calls it."""
    return citation_of(file.url) or "The input"


def require_reader(extra: str, module: str, purpose: str, url: str) -> None:
    try:
        require_extra(extra, module, purpose)
    except MissingExtraError as error:
        raise ExtractionError(str(error), Reason.MISSING_EXTRA, url) from error


def unsupported(page: Snapshot) -> ExtractionError:
    *others, last = (kind.label for kind in KINDS.values())
    return ExtractionError(
        f"{name_of(page)} is {media_type_of(page.content_type) or 'of no stated type'}. "
        f"sitefold reads {', '.join(others)} and {last}.",
        Reason.UNSUPPORTED_TYPE,
        page.url,
    )
