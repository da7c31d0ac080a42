"""One reader for each kind of document. Each is imported when it is first needed."""

from pkgutil import resolve_name

from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.kinds import KINDS
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot, media_type_of


def read_document(page: Snapshot, options: ExtractOptions) -> Document:
    if (kind := page.kind) is None:
        raise unsupported(page)
    document: Document = resolve_name(f"{__name__}.{KINDS[kind].reader}")(page, options)
    return document


def unsupported(page: Snapshot) -> ExtractionError:
    *others, last = (kind.label for kind in KINDS.values())
    return ExtractionError(
        f"{page.url or 'The input'} is {media_type_of(page.content_type) or 'of no stated type'}. "
        f"sitefold reads {', '.join(others)} and {last}.",
        Reason.UNSUPPORTED_TYPE,
        page.url,
    )
