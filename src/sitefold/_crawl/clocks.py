"""Treats a page as unchanged if only a number differs that changes on every request.

"Generated in 0.031 s" is such a clock. The evidence is a second fetch in the same build, never the
wording: "1000 hits per day" may be a limit that someone edited.
"""

import re
from dataclasses import replace
from functools import partial

from sitefold._crawl.context import Context
from sitefold._crawl.copies import with_text_of
from sitefold._crawl.findings import Findings
from sitefold._model.errors import PageError
from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Retrieval
from sitefold._store.records import Copy

_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")

Figure = tuple[str, int]
"""A line, and which of its figures is meant."""


async def ignore_clocks(context: Context, found: Findings) -> None:
    store = context.store
    for url in () if context.is_folder else filter(found.pages.__contains__, store.changed()):
        previous, now = store.previous(url), store.copy(url)
        assert previous is not None
        then, document = previous
        if then.extractor_key not in ("", now.extractor_key):
            continue
        changed = changed_figures(store.document(url).markdown, document.markdown)
        if changed and changed <= await _moving_figures(context, now):
            with store.transaction():
                store.put_text(url, document)
                store.put_copy(with_text_of(then, now))


def changed_figures(text: str, other: str) -> set[Figure]:
    """The numbers of `text` that differ in `other`. Empty if any word differs too."""
    if _FIGURE.split(text) != _FIGURE.split(other):
        return set()
    return {
        (line, number)
        for line, other_line in zip(text.split("\n"), other.split("\n"), strict=True)
        for number, (figure, other_figure) in enumerate(
            zip(_FIGURE.findall(line), _FIGURE.findall(other_line), strict=True)
        )
        if figure != other_figure
    }


async def _moving_figures(context: Context, page: Copy) -> set[Figure]:
    """Fetches the page again. Both responses are extracted alike, so that their lines match."""
    retriever = context.retriever
    options = replace(context.settings.extract.options(), template=page.template)
    stored = context.store.responses(page.url, page.provenance.source_hash)
    try:
        again = await retriever.retrieve(page.url, context.access, admit=partial(_only, page))
        assert isinstance(again, Retrieval)
        first = await retriever.reader.derive(stored or again.snapshots, options)
        second = await retriever.reader.derive(again.snapshots, options)
    except PageError:
        return set()
    return changed_figures(first.markdown, second.markdown)


def _only(page: Copy, url: str) -> Reason | None:
    """Follow no new redirect, since the crawl's rules have not vetted its target."""
    return None if url in (page.url, page.markdown_alternate) else Reason.EXCLUDED
