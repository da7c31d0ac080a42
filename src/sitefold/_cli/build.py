import asyncio
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter

from sitefold._cli.console import SOME_PAGES_FAILED, notice
from sitefold._cli.flags import AllowMassRemoval, Config, CrawlFlags, OutputFlags
from sitefold._cli.progress import showing_progress
from sitefold._cli.summary import diff_lines, exit_code, summary_lines
from sitefold._client.client import Client
from sitefold._config.keys import flag_of
from sitefold._mirror.manifest import Manifest, page_diff, read_manifest
from sitefold._mirror.mirror import CURRENT_LINK, Mirror, live_mirror
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.files import write_whole
from sitefold._model.mirror_files import INDEX_FILE, MANIFEST
from sitefold._model.report import CrawlError, Report
from sitefold._model.urls import site_of, typed_url
from sitefold._sources.url_list import read_url_list


@Parameter(name="*")
@dataclass(kw_only=True)
class BuildFlags(OutputFlags, CrawlFlags):
    chunk_tokens: int | None = None
    """The most tokens in a chunk."""


def build(
    *sources: str,
    urls: Path | None = None,
    config: Config = None,
    flags: BuildFlags | None = None,
    clean: bool = False,
    allow_mass_removal: AllowMassRemoval = False,
    strict: bool = False,
    diff_against: Path | None = None,
    report: Path | None = None,
    scheduler: str | None = None,
) -> int:
    """Turn a site, a folder or a repository into a mirror, or publish a site in place.

    Args:
        sources: Start URLs, or one folder, file or git+URL. Default: source_url.
        urls: A file of more start URLs, one a line.
        clean: Start from nothing, and keep no old page. Only sitefold's own files are deleted.
        strict: Exit with 3 if a page may be incomplete.
        diff_against: Print the pages that differ from this manifest.json.
        report: Write the summary, with every URL's outcome, to this JSON file.
        scheduler: Extract on the Dask cluster at this address.
    """
    flags = flags or BuildFlags()
    client = Client(config=config, notify=notice, **vars(flags))
    if urls:
        sources += tuple(read_url_list(urls))
        _require_one_site_for_headers(sources, client)
    if flags.enrich is None and not client.settings.enrich.enabled:
        _refuse_model_flags(flags)
    baseline = _baseline(diff_against, client)
    if report:
        _require_writable(report)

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

    try:
        result = asyncio.run(run())
    except SitefoldError as error:
        # An earlier run's report must not pass for this one's.
        seen = error.urls if isinstance(error, CrawlError) else ()
        _write_report(report, Report(output=client.settings.output.dir, pages=0, urls=seen), error)
        raise
    is_reported = _write_report(report, result)
    print(*summary_lines(result), f"Start at {Path(result.output, INDEX_FILE)}", sep="\n")
    if baseline:
        diff = page_diff(baseline, read_manifest(Path(result.output, MANIFEST)))
        print(*diff_lines(diff), sep="\n")
    return exit_code(result, strict=strict) if is_reported else SOME_PAGES_FAILED


def _refuse_model_flags(flags: BuildFlags) -> None:
    for name in ("llm_provider", "llm_name", "summary_prompt", "dry_run", "budget_tokens"):
        if getattr(flags, name):
            raise UsageError(f"{flag_of(name)} is for model summaries. Add --enrich.")


def _require_writable(report: Path) -> None:
    nearest = next(path for path in (report, *report.absolute().parents) if path.exists())
    if nearest.is_dir() == (nearest == report):
        raise UsageError(f"--report needs a file's name, and {report} cannot be one.")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"{nearest} is read-only. Fix its permissions, or move --report.")


def _write_report(file: Path | None, result: Report, error: SitefoldError | None = None) -> bool:
    """A report that cannot be written must not hide how the build itself ended."""
    if not file:
        return True
    record = {"error": str(error) if error else None, **result.totals()}
    # One URL a line, straight into bytes: a million of them as objects would fill the memory.
    text = bytearray(json.dumps(record, indent=1).removesuffix("\n}").encode() + b',\n "urls": [')
    for number, entry in enumerate(result.url_records()):
        text += f"{',' if number else ''}\n  {json.dumps(entry)}".encode()
    text += b"\n ]\n}\n"
    try:
        write_whole(file, text)
    except OSError as cause:
        notice(f"Cannot write the report to {file}: {cause.strerror}.")
        if file.is_file() and not file.is_symlink():
            with suppress(OSError):
                file.unlink()
        return False
    return True


def _require_one_site_for_headers(sources: tuple[str, ...], client: Client) -> None:
    """A long list of URLs could name a site that should not get the user's cookie."""
    settings = client.settings
    if not settings.crawl.headers or settings.source.base_url:
        return
    if len(sites := {site_of(typed_url(url)) for url in sources}) > 1:
        raise UsageError(
            f"--urls leads to {len(sites)} sites, and each would get your headers. "
            "Name the one that they are for with --source-url."
        )


def _baseline(named: Path | None, client: Client) -> Manifest | None:
    """Read before the build, which may replace it."""
    if named and client.settings.output.in_place:
        raise UsageError("--diff-against compares mirrors. In place, --report lists what changed.")
    if named:
        return read_manifest(live_mirror(named) / MANIFEST if named.is_dir() else named)
    if client.settings.output.releases:
        return Mirror(Path(client.settings.output.dir, CURRENT_LINK)).manifest()
    return None
