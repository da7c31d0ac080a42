"""Turns one URL into a Document: what `SingleRetriever` and `CrawlRetriever` share."""

from collections.abc import Set
from dataclasses import replace

from sitefold._model.document import ExtractOptions
from sitefold._model.hooks import Extractor
from sitefold._model.settings import Settings
from sitefold._model.work import Notify, Runner
from sitefold._retrieve.books.opener import BookOpener
from sitefold._retrieve.partial import PartialRetrieval
from sitefold._retrieve.policy.directives import agent_name
from sitefold._retrieve.policy.gate import Gate, RequestOptions
from sitefold._retrieve.reader import Reader
from sitefold._retrieve.site_markdown.finder import MarkdownFinder
from sitefold._retrieve.site_markdown.indexes import SiteIndexes

_MAX_COOKIE_GATE_WORDS = 60


class Retriever:
    def __init__(
        self,
        gate: Gate,
        settings: Settings,
        runner: Runner,
        extractor: Extractor | None,
        notify: Notify,
    ) -> None:
        self.permissions = gate.permissions
        self.reader = Reader(gate, settings.crawl, runner, extractor, notify)
        self._gate = gate
        self._settings = settings
        self._extractor = extractor
        self._strategy = settings.policy.llms
        options = settings.extract.options()
        self._options = replace(options, agent=agent_name(settings.crawl.user_agent))
        self._indexes = SiteIndexes(gate)
        self._books = BookOpener(gate, runner, settings.crawl.keep_patterns, notify)
        self._markdown = MarkdownFinder(gate, runner, self._indexes, self._strategy == "force")
        # A user who configures rendering or extraction wants the HTML, not the site's Markdown.
        is_default = not extractor and options == ExtractOptions()
        self._wants_markdown = self._strategy == "force" or (
            self._strategy == "prefer" and is_default and settings.crawl.render != "always"
        )


def may_be_cookie_gate(page: PartialRetrieval, how: RequestOptions, sent: Set[str]) -> bool:
    """A short page that sets a new cookie may show its content on the next request."""
    is_short = page.document.word_count < _MAX_COOKIE_GATE_WORDS
    return is_short and not how.cookies.names(page.url) <= sent
