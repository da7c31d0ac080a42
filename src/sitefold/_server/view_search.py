"""Full-text search hits, as rows for a mirror's contents page."""

import re
from collections.abc import Iterator
from pathlib import Path

from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.routes import split_anchor
from sitefold._publish.site import url_path
from sitefold._search.database import Index
from sitefold._search.index import best_hits
from sitefold._search.snippets import snippet
from sitefold._server.served import ServedBuild

_HITS = 20
_MARKUP = re.compile(r"`|\*\*")


def result_rows(folder: Path, build: ServedBuild, query: str) -> Iterator[dict[str, str]]:
    """`folder` is the mirror as it was named, so that one index follows all its releases."""
    index = Index(folder, build.mirror.stamp(CORPUS_FILE), build.mirror.pages)
    for hit in best_hits(index, query, _HITS) if query.strip() else ():
        url, anchor = (hit.url, "") if build.pages.at_url(hit.url) else split_anchor(hit.url)
        if page := build.pages.at_url(url):
            label = hit.heading_path[-1] if hit.heading_path else hit.title
            text = snippet(_MARKUP.sub("", hit.text), query)
            note = text if label == hit.title else f"{hit.title} · {text}"
            yield {"label": label, "href": url_path(page.paths.view) + anchor, "note": note}
