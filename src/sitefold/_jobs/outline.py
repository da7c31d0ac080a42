"""The outline of the pages that a crawl has chosen."""

from collections.abc import Iterator

from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._model.outline import Outline
from sitefold._model.work import counted
from sitefold._outline.evidence import PageFacts
from sitefold._outline.merge import build_outline


async def outline_of(context: Context, found: Findings) -> Outline:
    def facts() -> Iterator[PageFacts]:
        for url in counted(found.pages, "Ordering", context.progress):
            copy = context.store.copy(url)
            yield PageFacts(
                url=url,
                title=copy.title,
                description=found.descriptions[url],
                site_name=copy.site_name,
                breadcrumbs=copy.breadcrumbs,
                navigation=context.store.navigation(url),
                author=copy.author,
                published=copy.published,
                categories=copy.categories,
                meta_description=copy.meta_description,
                set_aside=url in found.set_aside,
            )

    return build_outline(
        facts(),
        start_urls=[found.landing(url) for url in found.starts],
        settings=context.settings,
        site_index=(await context.retriever.site_index(found.starts[0], context.access)).file,
        resolve=found.resolve,
        variants=found.variants,
    )
