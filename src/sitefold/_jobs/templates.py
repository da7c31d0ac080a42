"""Extract pages again, once the whole site shows what they share."""

import asyncio
from dataclasses import replace
from operator import attrgetter

from msgspec import structs

from sitefold._crawl.context import Context
from sitefold._crawl.copies import updated_copy
from sitefold._crawl.findings import Findings
from sitefold._crawl.wording import text_as_read
from sitefold._model.errors import PageError
from sitefold._model.ledger import Ledger, tally

EXTRACTIONS_AT_ONCE = 16


async def apply_templates(context: Context, found: Findings) -> None:
    store = context.store
    copies = filter(attrgetter("block_keys"), map(store.copy, found.pages))
    keys = Ledger((copy.url, (copy.block_keys, copy.dropped_blocks)) for copy in copies)
    if not keys:
        return
    from sitefold._extract.choose.repeats import repeated_keys

    counts = tally(own for own, _ in keys.values())
    repeated = set(repeated_keys(counts, len(found.pages)))
    options = replace(context.settings.extract.options(), for_build=True)
    pages = iter(keys.items())

    async def work() -> None:
        for url, (own, dropped) in pages:
            if (blocks := tuple(sorted(repeated.intersection(own)))) == dropped:
                continue
            copy = store.copy(url)
            snapshots = store.responses(url, copy.provenance.source_hash)
            try:
                document = await context.retriever.reader.derive(
                    snapshots, replace(options, repeated_blocks=blocks)
                )
            except PageError as error:
                found.failed[url] = error.reason, str(error)
                continue
            with store.transaction(can_wait=True):
                as_read = text_as_read(store.document(url)) if blocks else ""
                store.put_document(url, replace(document, with_repeats=as_read))
                store.put_copy(updated_copy(document, structs.replace(copy, dropped_blocks=blocks)))

    await asyncio.gather(*(work() for _ in range(EXTRACTIONS_AT_ONCE)))
