"""The pages that a site lists in its sitemaps, its feeds and its llms.txt."""

from collections import deque
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from typing import NamedTuple

from sitefold._build.context import Context
from sitefold._formats.sitemap import MAX_SITEMAP_BYTES, parse_sitemap
from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES, REFUSALS
from sitefold._model.settings import SourceSettings
from sitefold._model.urls import normalise_url, origin_of, site_of
from sitefold._store.records import Copy

MAX_SITEMAPS = 5000
MAX_SITEMAPS_TO_COUNT = 10


class Listing(NamedTuple):
    pages: tuple[str, ...] | None
    """None if a file could not be fetched, so what it lists is unknown."""
    sitemap: str = ""


async def listings(
    context: Context, starts: Collection[Copy], roots: Sequence[str], only_to_count: bool
) -> AsyncIterator[Listing]:
    """`only_to_count` reads just enough to say how many pages a limit has cut off."""
    source = context.settings.source
    if source.use_sitemap:
        named: list[str | None] = []
        for root in roots:
            robots = await context.retriever.robots(root)
            named += (normalise_url(sitemap, root) for sitemap in robots.sitemaps)
            if source.sitemap_path not in ("", SourceSettings.sitemap_path):
                named.append(normalise_url(source.sitemap_path, f"{origin_of(root)}/"))
        guessed = [f"{base}sitemap.xml" for root in roots for base in (f"{origin_of(root)}/", root)]
        guessed += (
            feed for page in starts for feed in page.feeds if site_of(feed) == site_of(page.url)
        )
        async for listing in _read(context, filter(None, named), guessed, only_to_count):
            yield listing
    for page in starts:
        if index := await context.retriever.site_index(page.url):
            yield Listing(tuple(link.url for link in index.links))


async def _read(
    context: Context, named: Iterable[str], guessed: Iterable[str], only_to_count: bool
) -> AsyncIterator[Listing]:
    """Each sitemap once, nested ones too. It is no news that a guessed one is not there."""
    expected = dict.fromkeys(named)
    queue = deque(dict.fromkeys((*expected, *guessed)))
    seen = set(queue)
    for _ in range(MAX_SITEMAPS_TO_COUNT if only_to_count else MAX_SITEMAPS):
        if not queue:
            return
        url = queue.popleft()
        try:
            reply = await context.retriever.download(
                url, max_bytes=MAX_SITEMAP_BYTES, admit=lambda hop: None
            )
            sitemap = parse_sitemap(reply.body, reply.url)
        except PageError as error:
            if error.reason in FAILURES or url in expected:
                context.notify(f"Could not read the sitemap {url}: {error}")
                if error.reason in FAILURES | REFUSALS:
                    yield Listing(None)
            continue
        for child in sitemap.sitemaps:
            if child not in seen and site_of(child) in (site_of(url), site_of(reply.url)):
                seen.add(child)
                expected[child] = None
                queue.append(child)
        yield Listing(sitemap.pages, url)
    if queue and not only_to_count:
        context.notify(f"The site has over {MAX_SITEMAPS:,} sitemaps; the rest were not read.")
        yield Listing(None)
