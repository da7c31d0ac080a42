"""Decisions that take the whole site: which pages to publish, and their descriptions."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sitefold._crawl.catalogue import Catalogue
from sitefold._crawl.clocks import ignore_clocks
from sitefold._crawl.context import Context
from sitefold._crawl.evidence import Texts
from sitefold._crawl.findings import Findings
from sitefold._crawl.publishing import judge
from sitefold._jobs.templates import apply_templates
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.reasons import Reason
from sitefold._model.settings import Settings
from sitefold._model.urls import target_of
from sitefold._model.work import counted
from sitefold._outline.describe import SiteWording, Wording
from sitefold._store.records import Copy
from sitefold._store.store import Store


async def choose_pages(context: Context, found: Findings) -> None:
    """Leave in `found.pages` what is to be published, and describe each page."""
    progress = context.progress
    _drop_catch_alls(context.store, found)
    await apply_templates(context, found)
    await ignore_clocks(context, found)
    briefs = Ledger(_with_text(context, found))
    catalogue = Catalogue.of(found.pages)
    texts = Texts(context.store, is_final=True)
    for url, verdict in Packed(judge(found.pages, catalogue, texts, found.landing, progress)):
        found.enter(url, verdict)
    for url in Packed(islice(found.pages, context.settings.crawl.max_pages or len(briefs), None)):
        found.skip(url, Reason.LIMIT)
    briefs = Ledger((url, briefs[url]) for url in found.pages)
    if all(url in found.failed for url in found.pages):
        raise found.failure(_why_nothing(found))
    site = SiteWording(briefs, lambda url: context.store.document(url).markdown)
    pages = counted(briefs.values(), "Describing", progress)
    found.descriptions = Ledger((page.url, site.description(page)) for page in pages)


def _drop_catch_alls(store: Store, found: Findings) -> None:
    """Skip the pages that equal the site's answer to an address that does not exist.

    If that answer is the home page or a canonical page, they are left to be found as duplicates.
    """
    keys = found.catch_alls.copy()
    for url, page in found.pages.items() if keys else ():
        is_home = url in found.starts or target_of(url) == "/"
        if page.fingerprint.key in keys and (is_home or store.copy(url).canonical == url):
            keys.discard(page.fingerprint.key)
    for url in [url for url, page in found.pages.items() if page.fingerprint.key in keys]:
        found.skip(url, Reason.SOFT_404, "the site gives this page for any address")


def _with_text(context: Context, found: Findings) -> Iterator[tuple[str, Wording]]:
    """Leaves out the pages that have too little text, and notes the warnings of the rest."""
    for url in counted(found.pages, "Checking", context.progress):
        copy = context.store.copy(url)
        if reason := lack_of_text(copy, context.settings):
            found.skip(url, reason)
        else:
            if copy.provenance.warnings:
                found.warnings[url] = copy.provenance.warnings
            yield url, Wording(url, copy.title, copy.own_description, copy.meta_description)


def lack_of_text(page: Copy, settings: Settings) -> Reason | None:
    if not page.markdown_size:
        return Reason.EMPTY
    return Reason.TOO_SHORT if page.word_count < settings.extract.min_content_words else None


def _why_nothing(found: Findings) -> str:
    if found.failed:
        _, detail = next(iter(found.failed.values()))
        return f"No page could be fetched, so nothing was published. {detail}"
    start = found.landing(found.starts[0])
    reason, detail = found.skipped.get(start, (Reason.NOT_FOUND, ""))
    if reason is Reason.NOINDEX:
        detail = "If the site is yours, --robots ignore disregards that."
    others = Counter(why.value for url, (why, _) in found.skipped.items() if url != start)
    rest = ", ".join(f"{count} {why}" for why, count in others.most_common())
    return f"Found no page to publish. {start} was skipped as {reason}. {detail} " + (
        f"Other URLs: {rest}." if rest else "It led to no other URL."
    )
