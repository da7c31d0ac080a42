"""Visits a fixed list of URLs, on any hosts, and follows no link."""

from collections.abc import Sequence

from sitefold._crawl.context import Context
from sitefold._crawl.duplicates import Candidate
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Frontier, Target
from sitefold._crawl.scope import Scope
from sitefold._crawl.visits import CrawlVisitor
from sitefold._model.reasons import Reason


async def visit_listed(context: Context, run: int, urls: Sequence[str]) -> Findings:
    limits = context.settings.crawl
    scope, visitor = Scope(limits), CrawlVisitor(context, run)
    frontier = Frontier(lambda url: visitor.visit(url, scope.exclusion), limits.concurrency)
    found = Findings(starts=list(urls[:1]))
    for url in dict.fromkeys(urls):
        if reason := scope.exclusion(url):
            found.skip(url, reason)
        else:
            frontier.add(Target(url, 0))
    total = len(frontier)
    try:
        while frontier:
            (url, _), answer = await frontier.next(None)
            context.progress("Fetching", total - len(frontier), total)
            found.note(url, answer)
            if (page := answer.copy) and page.noindex:
                found.skip(page.url, Reason.NOINDEX)
            elif page:
                found.pages[page.url] = Candidate(page.content_key, None)
    finally:
        await frontier.abandon()
    return found
