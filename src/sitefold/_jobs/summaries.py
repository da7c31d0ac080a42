"""Has a model summarise the pages that a crawl stored."""

from collections.abc import Callable, Collection, Iterator

from sitefold._crawl.context import Context
from sitefold._llm.enricher import Enricher, Keep
from sitefold._llm.prompts import PromptPage
from sitefold._model.page import Enrichment
from sitefold._model.report import ModelUsage
from sitefold._model.settings import EnrichSettings
from sitefold._store.answers import open_answers


async def summarise(
    context: Context,
    settings: EnrichSettings,
    urls: Collection[str],
    keep: Keep,
    published: Callable[[str], Enrichment],
) -> ModelUsage:
    """`published` gives what the output holds already, which may have outlived the state."""

    def pages() -> Iterator[PromptPage]:
        for done, url in enumerate(urls):
            context.progress("Summarising", done, len(urls))
            document = context.store.document(url)
            yield PromptPage(url, document.title, document.markdown, published(url))

    with open_answers(context.settings) as answers:
        return await Enricher(settings, answers, context.notify).enrich(pages(), keep)
