"""Extract pages again, once the whole site shows where its templates keep their content."""

import asyncio
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import msgpack, structs

from sitefold._crawl.context import Context
from sitefold._crawl.copies import re_extracted
from sitefold._crawl.findings import Findings
from sitefold._model.document import internal
from sitefold._model.errors import PageError
from sitefold._model.ledger import Ledger, tally
from sitefold._model.report import DroppedBlock
from sitefold._model.template import NO_TEMPLATE, TEMPLATE_QUALITY, Sketch, Template
from sitefold._model.work import counted
from sitefold._store.store import Store

EXTRACTIONS_AT_ONCE = 16
_BLOCKS_REPORTED = 100
_APPLIED, _DROPPED = "templates", "dropped"


class _Sketched(NamedTuple):
    url: str
    content_key: str
    sketch: bytes
    template: Template
    """What the page was last extracted with."""


async def apply_templates(context: Context, found: Findings) -> None:
    """Learn the site's templates, and extract each page again whose template has changed."""
    store, progress = context.store, context.progress
    copies = map(store.copy, counted(found.pages, "Learning templates", progress))
    pages = Ledger(
        (copy.url, _Sketched(copy.url, copy.content_key, copy.sketch, copy.template))
        for copy in copies
        if copy.sketch
    )
    if store.meta(_APPLIED, str) == _digest(pages.values()):
        return
    from sitefold._extract.choose.learning import Site

    distinct = Ledger((page.content_key, page.sketch) for page in pages.values())
    site = Site(lambda: map(_decoded, counted(distinct.values(), "Learning templates", progress)))
    queue = counted(pages.values(), "Applying templates", progress)
    failures = len(found.failed)

    async def work() -> None:
        for page in queue:
            template = site.template_of(_decoded(page.sketch))
            if template != page.template:
                try:
                    await _apply(context, page, template)
                    pages[page.url] = page._replace(template=template)
                except PageError as error:
                    found.failed[page.url] = error.reason, str(error)

    await asyncio.gather(*(work() for _ in range(EXTRACTIONS_AT_ONCE)))
    with store.transaction(can_wait=True):
        store.put_meta(_APPLIED, _digest(pages.values()) if len(found.failed) == failures else "")
        store.put_meta(_DROPPED, list(_most_dropped(store, pages.values())))


def dropped_blocks(store: Store) -> tuple[DroppedBlock, ...]:
    """What the templates took out of the content of the most pages."""
    return store.meta(_DROPPED, tuple[DroppedBlock, ...]) or ()


def _decoded(sketch: bytes) -> Sketch:
    return msgpack.decode(sketch, type=Sketch)


def _digest(pages: Iterable[_Sketched]) -> str:
    digest = hashlib.sha256()
    for page in pages:
        digest.update(msgpack.encode(page))
    return digest.hexdigest()


def _most_dropped(store: Store, pages: Iterable[_Sketched]) -> Iterator[DroppedBlock]:
    cut = (page.url for page in pages if page.template.repeated or page.template.teasers)
    counts = tally(dict.fromkeys(store.document(url).dropped).keys() for url in cut)
    return (DroppedBlock(*block, count) for block, count in counts.most_common(_BLOCKS_REPORTED))


async def _apply(context: Context, page: _Sketched, template: Template) -> None:
    store, url = context.store, page.url
    copy = structs.replace(store.copy(url), template=template)
    if template.agrees and page.template == NO_TEMPLATE:
        # Extracting it again would change only these two fields.
        provenance = replace(copy.provenance, extractor="template", quality_score=TEMPLATE_QUALITY)
        with store.transaction(can_wait=True):
            store.put_copy(structs.replace(copy, provenance=provenance))
        return
    options = replace(context.settings.extract.options(), for_build=True, template=template)
    snapshots = store.responses(url, copy.provenance.source_hash)
    new, old = await context.retriever.reader.derive(snapshots, options), store.document(url)
    as_read = "" if old.first_markdown == new.markdown else old.first_markdown
    with store.transaction(can_wait=True):
        store.put_text(url, replace(internal(new), as_read=as_read))
        store.put_copy(re_extracted(copy, old, new))
