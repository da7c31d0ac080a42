"""Visits a fixed list of URLs, on any hosts, and follows no link."""

from collections.abc import Mapping, Sequence

from sitefold._crawl.catalogue import entry_of
from sitefold._crawl.context import Context
from sitefold._crawl.findings import Findings
from sitefold._crawl.frontier import Frontier, Target
from sitefold._crawl.rules import Link, Rules
from sitefold._crawl.scope import Scope
from sitefold._crawl.visits import CrawlAnswer, CrawlVisitor
from sitefold._model.ledger import Packed
from sitefold._model.reasons import Reason


async def visit_listed(
    context: Context, run: int, urls: Sequence[str], outages: Mapping[str, str]
) -> Findings:
    limits = context.settings.crawl
    scope, visitor = Scope(limits), CrawlVisitor(context, run, outages)
    rules = Rules(context.settings, scope, context.has_credentials)

    async def visit(url: str) -> CrawlAnswer:
        if reason := scope.exclusion(url):
            return CrawlAnswer(None, reason)
        if held := rules.harm(Link(Target(url, 0), is_listed=True)):
            return CrawlAnswer(None, held.reason, held.detail)
        return await visitor.visit(
            url, lambda hop: scope.exclusion(hop) or rules.of_redirect(url, hop)
        )

    obeys_noindex = context.settings.policy.robots != "ignore"
    frontier = Frontier(visit, limits.concurrency)
    found = Findings(starts=list(urls[:1]), has_credentials=context.has_credentials)
    total = frontier.add_all(Packed(Target(url, 0) for url in dict.fromkeys(urls)))
    try:
        while answered := await frontier.next():
            url, answer = answered[0].url, answered[1]
            context.progress("Fetching", total - len(frontier), total)
            found.note(url, answer)
            if (page := answer.copy) and page.noindex and obeys_noindex:
                found.skip(page.url, Reason.NOINDEX)
            elif page:
                found.pages[page.url] = entry_of(page, None, ())._replace(
                    is_named=True, canonical=""
                )
    finally:
        await frontier.abandon()
    return found
