import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sitefold._cli.console import notice
from sitefold._cli.page import PageFlags, load_file
from sitefold._client.client import Client
from sitefold._model.document import Document
from sitefold._model.errors import AddressError, PageError, StateError
from sitefold._model.policy import Policy
from sitefold._model.retrieval import Retrieval
from sitefold._model.settings import Settings
from sitefold._model.snapshot import Snapshot
from sitefold._model.template import NO_TEMPLATE
from sitefold._model.text import one_line
from sitefold._model.tokens import sampled_tokens
from sitefold._software.url_kinds import kind_of
from sitefold._sources.arguments import is_local

Rows = Iterator[tuple[str, object]]

_LABEL_WIDTH = 16
_EXCERPT = 100


def inspect(
    source: str,
    /,
    *,
    flags: PageFlags | None = None,
) -> None:
    """Show the policy verdicts, the route, the crawl's rules, and what was kept and dropped.

    Args:
        source: A URL, a file, or - for standard input.
    """
    flags = flags or PageFlags()
    if is_local(source):
        page = load_file(source, flags, explain=True)
        _show_document(page.document, page.snapshot)
    else:
        asyncio.run(_inspect_url(source, flags))


async def _inspect_url(url: str, flags: PageFlags) -> None:
    async with Client(flags.settings(), notify=notice) as client:
        try:
            retrieval = await client.fetch(url, ai=flags.ai, explain=True)
        except PageError as error:
            # A refusal is when the verdicts matter most.
            if not isinstance(error, AddressError):
                _show("Policy", _policy_rows(await client.policy(url)))
            _show("Outcome", iter([("reason", error.reason), ("at", error.url)]))
            raise
    _show("Policy", _policy_rows(retrieval.policy))
    _show("Route", _route_rows(retrieval))
    _show("Crawl", _crawl_rows(retrieval, client.settings))
    _show_document(retrieval.document, retrieval.snapshots[-1])
    if built := _as_built(retrieval, client.settings):
        _show_document(
            built, retrieval.snapshots[-1], f" by the build of {client.settings.output.dir}"
        )


def _as_built(retrieval: Retrieval, settings: Settings) -> Document | None:
    """The page as read by the template that the last build learnt for it, if there is one."""
    from sitefold._retrieve.derive import derive
    from sitefold._store.database import database_path, reading
    from sitefold._store.store import Store

    database = database_path(Path(settings.output.state_dir), Path(settings.output.dir))
    copy = None
    if database.is_file():
        with suppress(StateError), reading(database) as connection:
            copy = Store(connection).find_copy(retrieval.snapshots[0].url)
    if copy is None or copy.template == NO_TEMPLATE:
        return None
    options = replace(settings.extract.options(), template=copy.template, explain=True)
    return derive(retrieval.snapshots, options)


def _show_document(document: Document, source: Snapshot, by: str = "") -> None:
    _show(f"Kept{by}", _kept_rows(document, source))
    _show(f"Dropped{by}", ((block.reason, _excerpt(block.text)) for block in document.dropped))


def _show(title: str, rows: Rows) -> None:
    lines = [f"  {label:<{_LABEL_WIDTH}} {one_line(str(value))}" for label, value in rows]
    print(title, *(lines or ["  nothing"]), sep="\n", end="\n\n", flush=True)


def _policy_rows(policy: Policy) -> Rows:
    robots = policy.robots
    yield "url", robots.requested_url
    yield "robots.txt", f"{robots.verdict} for {robots.user_agent} (--robots {robots.mode})"
    yield "because", robots.reason
    yield "recommendation", robots.recommendation
    yield "purpose", policy.purpose
    signals = ", ".join(f"{key}={value}" for key, value in policy.content_signals.items())
    yield "content signals", signals or "none"


def _route_rows(retrieval: Retrieval) -> Rows:
    manifests, source = retrieval.provenance.manifests, retrieval.snapshots[-1]
    for url in retrieval.snapshots[0].redirects:
        yield "redirected", url
    yield "page", retrieval.final_url
    yield "llms.txt", manifests.llms_url or "none read"
    if decision := retrieval.policy.llms:
        for attempt in decision.attempts:
            yield "tried", f"{attempt.url}: {attempt.outcome}"
        yield "selected by", f"{retrieval.selected_source.selected_by} ({decision.reason})"
    yield "read", f"{source.url} ({source.status}, {source.content_type})"
    yield "cited as", retrieval.url
    for url in manifests.sitemap_urls or ["none in robots.txt; a build also tries sitemap_path"]:
        yield "sitemap", url
    yield "source hash", retrieval.provenance.source_hash
    yield "markdown hash", retrieval.provenance.markdown_hash


def _crawl_rows(retrieval: Retrieval, settings: Settings) -> Rows:
    """Which rule would decide about a link to the page, and about its own links within its site."""
    from sitefold._crawl.explain import rulings

    yield "kind", kind_of(retrieval.snapshots[0].url).name.lower()
    for url, ruling in rulings(retrieval, settings):
        yield ruling.rule, f"{ruling.step.value}: {url}" + (ruling.why and f" ({ruling.why})")


def _kept_rows(document: Document, source: Snapshot) -> Rows:
    yield "title", document.title
    yield "extractor", f"{document.extractor}, quality {document.quality:.2f}"
    counts = (document.word_count, len(document.headings), len(document.links))
    yield "content", "{:,} words, {:,} headings, {:,} links".format(*counts)
    before, after = sampled_tokens(source.body), sampled_tokens(document.markdown)
    yield "tokens", f"about {after:,}, from {before:,}"
    if document.noindex:
        yield "noindex", "a build leaves this page out"
    if document.nofollow:
        yield "nofollow", "a build does not follow its links"
    for warning in document.warnings:
        yield "warning", warning


def _excerpt(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _EXCERPT else f"{line[: _EXCERPT - 1]}…"
