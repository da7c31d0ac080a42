"""Collects a crawl's pages, and makes a provisional decision on which will be published.

That shows which samples yielded pages, and how near --limit is. The final decision comes after the
crawl, when all pages are known.
"""

from sitefold._crawl.catalogue import Catalogue, Entry, entry_of, variant_of
from sitefold._crawl.context import Context
from sitefold._crawl.evidence import Texts
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Target
from sitefold._crawl.publishing import NO_RESULTS, judge
from sitefold._crawl.samples import Samples
from sitefold._crawl.scope import Scope
from sitefold._model.kinds import names_a_download
from sitefold._model.ledger import Ledger
from sitefold._model.reasons import Reason
from sitefold._retrieve.site_markdown.matching import pages_of
from sitefold._software.url_kinds import UrlKind
from sitefold._store.records import Copy


class Harvest:
    def __init__(self, context: Context, scope: Scope, found: Findings, samples: Samples) -> None:
        self._settings = context.settings
        self._texts = Texts(context.store, is_final=False)
        self._is_folder = context.is_folder
        self._scope = scope
        self._found = found
        self._samples = samples
        self._catalogue = Catalogue(found.pages)
        self._unjudged: Ledger[Target] = Ledger()
        self.starts: dict[str, Copy] = {}
        self.count = 0
        """How many of the pages are expected to be published."""

    def add(self, target: Target, page: Copy) -> Entry | None:
        """Returns None, and records why, if the user or the site excludes the page."""
        pages, url = self._found.pages, page.url
        if exclusion := self._exclusion(page):
            self._found.skip(url, *exclusion)
            return None
        if owner := self._page_of_markdown(page):
            self._found.forward(url, owner, Reason.DUPLICATE)
            return None
        entry = entry_of(page, pages.get(target.source), self.starts.values())
        canonical = entry.canonical and self._scope.respell(entry.canonical)
        entry = pages[url] = entry._replace(
            is_named=self._is_named(page),
            canonical=canonical if canonical != url else "",
            variant=variant_of(url) if self._settings.crawl.all_variants else "",
        )
        self._catalogue.add(entry)
        if entry.fingerprint.words >= self._settings.extract.min_content_words:
            self.count += 1
            if self._settings.crawl.max_pages or self._tells_of_a_sample(target):
                self._unjudged[url] = target
        return entry

    def is_sure(self, page: Entry) -> bool:
        """Whether a streaming crawl can yield it now, since it is no likely copy or listing."""
        if page.canonical or (page.kind and not page.is_named):
            return False
        return not any(judge([page.url], self._catalogue, self._texts, self._found.landing))

    def has_reached(self, limit: int | None) -> bool:
        if limit is not None and self.count >= limit:
            self.review()
        return limit is not None and self.count >= limit

    def review(self) -> bool:
        """Judge the pages that came since the last call, and credit their patterns."""
        targets, self._unjudged = self._unjudged, Ledger()
        verdicts = Ledger(judge(targets, self._catalogue, self._texts, self._found.landing))
        for url, target in targets.items():
            verdict = verdicts.get(url)
            self.count -= verdict is not None and verdict.reason is not Reason.PUBLISHED
            if verdict is None or self._outranks(url, verdict.original):
                self._samples.credit(target.pattern, is_page=True)
                for pattern in target.led_by:
                    self._samples.credit(pattern)
            elif verdict.reason is Reason.PUBLISHED and verdict.rule != NO_RESULTS:
                self._samples.credit(target.pattern)
        return bool(targets)

    def _outranks(self, url: str, original: str) -> bool:
        """Whether `original` is only this page's print view, which happened to come first."""
        pages = self._found.pages
        is_view = original in pages and pages[original].kind >= UrlKind.TOOL
        return is_view and pages[url].kind is UrlKind.PAGE

    def _tells_of_a_sample(self, target: Target) -> bool:
        patterns = filter(None, (target.pattern, *target.led_by))
        return not all(map(self._samples.is_open, patterns))

    def _is_named(self, page: Copy) -> bool:
        """Whether the user named it. That includes every source file of a folder."""
        is_source = self._is_folder and not (page.is_html or page.is_paper)
        return is_source or page.url in self.starts or self._scope.keeps(page.url)

    def _exclusion(self, page: Copy) -> tuple[Reason, str] | None:
        policy, url = self._settings.policy, page.url
        if not page.is_html and names_a_download(url) and url not in self.starts:
            return Reason.UNSUPPORTED_TYPE, ""
        if page.link_notes.is_tool and not self._is_named(page):
            return Reason.LISTING, f"a tool of {page.link_notes.software} [known-tool]"
        if page.noindex and policy.robots != "ignore":
            return Reason.NOINDEX, ""
        if self._scope.only_follows(url):
            return Reason.FOLLOW_ONLY, ""
        if page.text_is_from_html and policy.llms == "force":
            return Reason.NO_MARKDOWN, ""
        return None

    def _page_of_markdown(self, file: Copy) -> str | None:
        owners = () if file.is_html else map(self._found.resolve, pages_of(file.url))
        return next(filter(None, owners), None)
