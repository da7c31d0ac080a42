"""The files that a page shows in a viewer frame, where no link leads to them."""

from urllib.parse import parse_qs

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.tree import attribute
from sitefold._model.kinds import BY_MEDIA_TYPE, kind_named
from sitefold._model.urls import normalise_url

_SHOWN = ("pdf", "word", "excel", "powerpoint", "epub")
# The query parameters that name the file for PDF.js and for Google's and Microsoft's viewers.
_FILE_PARAMETERS = ("file", "url", "src")


def embedded_files(root: Element, addresses: Addresses) -> tuple[str, ...]:
    files = []
    for frame in root.iter_elements(("iframe", "embed", "object")):
        source = attribute(frame, "src") or attribute(frame, "data-src") or attribute(frame, "data")
        if not (url := source and addresses.resolve(source)):
            continue
        query = parse_qs(url.partition("?")[2])
        passed = (normalise_url(query[name][0], url) for name in _FILE_PARAMETERS if name in query)
        named = (
            one for one in (*passed, url) if one and kind_named(one.partition("?")[0]) in _SHOWN
        )
        is_labelled = BY_MEDIA_TYPE.get(attribute(frame, "type").lower()) in _SHOWN
        files.append(next(named, url if is_labelled else ""))
    return tuple(dict.fromkeys(filter(None, files)))
