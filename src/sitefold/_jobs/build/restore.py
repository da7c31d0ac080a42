"""Brings the state up to date with the mirror, which may be all that is left of a build."""

from contextlib import suppress

from msgspec.structs import replace

from sitefold._mirror.corpus import CorpusError
from sitefold._mirror.manifest import Manifest
from sitefold._mirror.mirror import Mirror
from sitefold._model.errors import BuildError
from sitefold._model.ledger import Ledger
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.page import Page
from sitefold._model.urls import cited_url
from sitefold._store.pages import rows_of
from sitefold._store.store import Store


def restore(store: Store, mirror: Mirror, manifest: Manifest, *, clean: bool) -> None:
    """A clean build restores only the list of pages, for its report."""
    corpus_hash = mirror.pages_digest(manifest)
    knows_the_mirror = store.meta("corpus", str) == corpus_hash
    if knows_the_mirror and not store.meta("has gaps", bool):
        return
    twins: Ledger[str] = Ledger()
    count = 0
    with store.transaction():
        with suppress(CorpusError):
            for page in mirror.pages() if corpus_hash else ():
                page = replace(page, url=cited_url(page.url))
                # In place, a killed build may have left a page two twins.
                twins[page.url], count = page.paths.twin, count + 1
                if not clean:
                    _restore_page(store, page)
        if count < manifest.pages and not clean:
            raise BuildError(
                f"{mirror.path(CORPUS_FILE)} is missing or damaged, and there is no state to "
                "rebuild it from. Restore it, or start again with --clean."
            )
        store.forget_previous()
        store.put_published(twins.items())
        store.put_meta("has gaps", False)
        if not knows_the_mirror:
            store.put_meta("from mirror", bool(twins) and not clean)
        store.put_meta("corpus", corpus_hash)


def _restore_page(store: Store, page: Page) -> None:
    copy, document, record = rows_of(page)
    store.put_record(page.url, record)
    # A state that is older than the mirror must not bring back an older text.
    stored = store.find_copy(page.url)
    if stored is None or stored.text_hash != copy.text_hash:
        store.put_copy(copy)
        store.put_document(page.url, document)
