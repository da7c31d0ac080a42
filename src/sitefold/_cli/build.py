"""`sitefold build`."""

import asyncio
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.progress import showing_progress
from sitefold._cli.summary import diff_lines, summary_lines
from sitefold._client.client import Client
from sitefold._model.errors import UsageError
from sitefold._model.report import Report
from sitefold._model.settings import (
    ExtractorName,
    Favor,
    LlmsStrategy,
    Purpose,
    RenderMode,
    RobotsMode,
)
from sitefold._publish.manifest import MANIFEST, Manifest, page_diff, read_manifest

SOME_PAGES_FAILED = 3

Repeatable = Annotated[list[str], Parameter(allow_leading_hyphen=True)]


@Parameter(name="*")
@dataclass(kw_only=True)
class SettingFlags:
    output: Annotated[str | None, Parameter(alias="-o")] = None
    """The mirror's folder. Default: dist."""
    base_url: str | None = None
    """Where the mirror will be served. Links in its indexes are then absolute."""
    source_url: str | None = None
    """Where a folder of HTML is served."""
    limit: int | None = None
    """Publish at most this many pages, nearest the start first."""
    max_depth: int | None = None
    """Follow at most this many links from a start URL."""
    include: Repeatable = field(default_factory=list)
    """Crawl URLs whose path and query match this regular expression, instead of the start URL's
    folder. Repeatable."""
    exclude: Repeatable = field(default_factory=list)
    """Never request URLs whose path and query match this regular expression. Repeatable."""
    blacklist_file: str | None = None
    """A file of URLs, one a line, that are never requested."""
    all_variants: bool | None = None
    """Also crawl the site's other versions and languages."""
    delay: float | None = None
    """Seconds between requests to a host. 0 lifts our rate limit, never the site's."""
    concurrency: int | None = None
    """Requests in flight to one host."""
    timeout: float | None = None
    """Seconds for one whole request."""
    header: Repeatable = field(default_factory=list)
    """"Name: value", sent to the start URL's origin only and never stored. Repeatable."""
    user_agent: str | None = None
    """The User-Agent header."""
    proxy: str | None = None
    """An HTTP proxy's URL."""
    robots: RobotsMode | None = None
    """Obey robots.txt, only record its verdict, or do not read it."""
    purpose: Purpose | None = None
    """What the content is for. A site that refuses this use is not fetched."""
    llms: LlmsStrategy | None = None
    """Whether to use the site's own Markdown."""
    render: RenderMode | None = None
    """When to run a page's JavaScript in Chromium."""
    extractor: ExtractorName | None = None
    """How content is selected."""
    favor: Favor | None = None
    """Lean towards less clutter or more content."""
    chunk_tokens: int | None = None
    """The most tokens in a chunk."""
    enrich: Annotated[bool | None, Parameter(negative="--no-enrich")] = None
    """Ask a model for a TL;DR and an FAQ of each page."""
    llm_provider: str | None = None
    """anthropic, openai (also any compatible server), gemini or ollama."""
    llm_name: str | None = None
    """The model's name."""
    summary_prompt: str | None = None
    """Replaces the instruction for the summary."""
    dry_run: bool | None = None
    """With --enrich: estimate calls and tokens, and call no model."""
    budget_tokens: int | None = None
    """With --enrich: stop calling the model at this many tokens."""
    releases: bool | None = None
    """Build into OUTPUT/releases/<time> and point OUTPUT/current there."""
    state_dir: str | None = None
    """Where responses are kept between builds. Default: .sitefold."""


def build(
    *sources: str,
    config: Path | None = None,
    flags: SettingFlags | None = None,
    clean: bool = False,
    allow_mass_removal: bool = False,
    diff_against: Path | None = None,
    report: Path | None = None,
    scheduler: str | None = None,
) -> int:
    """Turn a site or a folder of HTML into a mirror.

    Parameters
    ----------
    sources
        Start URLs, or one folder of HTML. Default: the config's source.
    config
        The config file. Default: sitefold.yaml, if there is one.
    clean
        Forget the state and fetch everything again. Only sitefold's own files are deleted.
    allow_mass_removal
        Go on even if more than half of the published pages would be removed.
    diff_against
        Print the pages that differ from this manifest.json, sitefold's or facsim's.
    report
        Write the summary, with every URL's outcome, to this JSON file.
    scheduler
        Extract on the Dask cluster at this address.
    """
    client = Client(config=config, notify=notice, **vars(flags or SettingFlags()))
    baseline = _baseline(diff_against, client)
    if report and (report.is_dir() or report.parent.is_file()):
        raise UsageError(f"--report needs a file's name, and {report} cannot be one.")

    async def run() -> Report:
        async with client:
            with showing_progress() as progress:
                return await client.build(
                    sources,
                    clean=clean,
                    allow_mass_removal=allow_mass_removal,
                    scheduler=scheduler,
                    progress=progress,
                )

    result = asyncio.run(run())
    print(*summary_lines(result), sep="\n")
    if baseline:
        diff = page_diff(baseline, read_manifest(Path(result.output, MANIFEST)))
        print(*diff_lines(diff), sep="\n")
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
        report.write_text(json.dumps(result.to_dict(), indent=1) + "\n", encoding="utf-8")
    return 0 if result.complete else SOME_PAGES_FAILED


def _baseline(named: Path | None, client: Client) -> Manifest | None:
    """Read before the build, which may replace it."""
    if named:
        return read_manifest(named / MANIFEST if named.is_dir() else named)
    if client.settings.output.releases:
        current = Path(client.settings.output.dir, "current", MANIFEST)
        return read_manifest(current) if current.exists() else Manifest(files={})
    return None
