"""Extract pages again, once the whole site shows where its templates keep their content."""

import asyncio
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from msgspec import msgpack, structs

from sitefold._crawl.context import Context
from sitefold._crawl.copies import updated_copy
from sitefold._crawl.findings import Findings
from sitefold._model.document import internal
from sitefold._model.errors import PageError
from sitefold._model.ledger import Ledger, tally
from sitefold._model.report import DroppedBlock
from sitefold._model.template import Sketch, Template
from sitefold._store.records import Copy
from sitefold._store.store import Store

EXTRACTIONS_AT_ONCE = 16
_BLOCKS_REPORTED = 100
_APPLIED, _DROPPED = "templates", "dropped"


async def apply_templates(context: Context, found: Findings) -> None:
    """Give each page the text that its template says. A page's Copy keeps its sketch as read."""
    store = context.store
    if store.meta(_APPLIED, str) == _digest(store, found):
        return
    from sitefold._extract.choose.learning import Site

    distinct = Ledger((copy.content_key, copy.url) for copy in _sketched(store, found))
    site = Site(partial(_sketches, store, distinct))
    pages = _sketched(store, found)
    failures = len(found.failed)

    async def work() -> None:
        for copy in pages:
            template = site.template_of(msgpack.decode(copy.sketch, type=Sketch))
            if template != copy.template:
                try:
                    await _extract_again(context, copy, template)
                except PageError as error:
                    found.failed[copy.url] = error.reason, str(error)

    await asyncio.gather(*(work() for _ in range(EXTRACTIONS_AT_ONCE)))
    with store.transaction(can_wait=True):
        store.put_meta(_APPLIED, _digest(store, found) if len(found.failed) == failures else "")
        store.put_meta(_DROPPED, _most_dropped(store, found))


def dropped_blocks(store: Store) -> tuple[DroppedBlock, ...]:
    """What the templates took out of the content of the most pages."""
    return store.meta(_DROPPED, tuple[DroppedBlock, ...]) or ()


def _most_dropped(store: Store, found: Findings) -> list[DroppedBlock]:
    cut = (c.url for c in _sketched(store, found) if c.template.repeated or c.template.teasers)
    counts = tally(dict.fromkeys(store.document(url).dropped).keys() for url in cut)
    return [DroppedBlock(*block, pages) for block, pages in counts.most_common(_BLOCKS_REPORTED)]


def _sketched(store: Store, found: Findings) -> Iterator[Copy]:
    return (copy for copy in map(store.copy, found.pages) if copy.sketch)


def _sketches(store: Store, distinct: Ledger[str]) -> Iterator[Sketch]:
    return (msgpack.decode(store.copy(url).sketch, type=Sketch) for url in distinct.values())


def _digest(store: Store, found: Findings) -> str:
    """A hash of all that templates are learnt from, and of those that the pages now have."""
    digest = hashlib.sha256()
    for copy in _sketched(store, found):
        digest.update(msgpack.encode((copy.url, copy.content_key, copy.sketch, copy.template)))
    return digest.hexdigest()


async def _extract_again(context: Context, copy: Copy, template: Template) -> None:
    store, url = context.store, copy.url
    options = replace(context.settings.extract.options(), for_build=True, template=template)
    snapshots = store.responses(url, copy.provenance.source_hash)
    document = await context.retriever.reader.derive(snapshots, options)
    as_read = store.document(url).first_markdown
    as_read = "" if as_read == document.markdown else as_read
    document = replace(internal(document), as_read=as_read, navigation=store.navigation(url))
    with store.transaction(can_wait=True):
        store.put_document(url, document)
        store.put_copy(updated_copy(document, structs.replace(copy, template=template)))
