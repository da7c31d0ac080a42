"""Decisions that take the whole site: duplicates and descriptions."""

from collections import Counter
from typing import NamedTuple

from sitefold._crawl.all_in_one import all_in_one_pages
from sitefold._crawl.clocks import ignore_clocks
from sitefold._crawl.context import Context
from sitefold._crawl.duplicates import find_duplicates
from sitefold._crawl.findings import Findings
from sitefold._crawl.scope import Scope
from sitefold._jobs.templates import apply_templates
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.reasons import Reason
from sitefold._model.urls import target_of
from sitefold._outline.describe import choose_description, shared_descriptions
from sitefold._store.records import Copy


class _Brief(NamedTuple):
    """What the last decisions need of a page's Copy."""

    size: int
    words: int
    own: str
    meta: str


def _brief(copy: Copy) -> _Brief:
    return _Brief(copy.markdown_size, copy.word_count, copy.own_description, copy.meta_description)


async def choose_pages(context: Context, found: Findings) -> None:
    """Leave in `found.pages` what is to be published, and describe each page."""
    _drop_catch_alls(found)
    for url, original in find_duplicates(found.pages, found.starts, found.landing):
        found.forward(url, original, Reason.DUPLICATE)
    await apply_templates(context, found)
    await ignore_clocks(context, found)
    briefs = Ledger((url, _brief(context.store.copy(url))) for url in found.pages)
    _drop_all_in_one(context, found, briefs)
    least, most = context.settings.extract.min_content_words, context.settings.crawl.max_pages
    kept = 0
    for url, page in briefs.items():
        if not page.size:
            found.skip(url, Reason.EMPTY)
        elif page.words < least:
            found.skip(url, Reason.TOO_SHORT)
        elif kept == most:
            found.skip(url, Reason.LIMIT)
        else:
            kept += 1
            continue
        del briefs[url]
    if all(url in found.failed for url in found.pages):
        raise found.failure(_why_nothing(found))
    shared = shared_descriptions(page.meta for page in briefs.values())
    found.descriptions = Ledger(
        (url, choose_description(page.own, page.meta, shared)) for url, page in briefs.items()
    )


def _drop_catch_alls(found: Findings) -> None:
    """Where it is the home page that answers for missing ones, they are its duplicates."""
    keys = found.catch_alls.copy()
    for url, candidate in found.pages.items() if keys else ():
        if url in found.starts or target_of(url) == "/" or candidate.canonical == url:
            keys.discard(candidate.content_key)
    for url in [url for url, candidate in found.pages.items() if candidate.content_key in keys]:
        found.skip(url, Reason.SOFT_404, "the site gives this page for any address")


def _drop_all_in_one(context: Context, found: Findings, briefs: Ledger[_Brief]) -> None:
    store = context.store
    sizes = Packed((url, page.size) for url, page in briefs.items())
    for url in all_in_one_pages(sizes, lambda url: store.document(url).markdown):
        is_start = url in map(found.landing, found.starts)
        if not (is_start or Scope(context.settings.crawl).keeps(url)):
            found.skip(url, Reason.LISTING, "it repeats the other pages, all in one")
            del briefs[url]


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
