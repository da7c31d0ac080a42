"""`generate_llms_txt`, with llmstxt-architect's arguments in their order."""

from collections.abc import Sequence
from os import fspath
from pathlib import Path
from typing import Any

from sitefold._client.arguments import require_effect
from sitefold._client.client import Client
from sitefold._jobs.llms_txt.request import IndexRequest
from sitefold._model.files import StrPath
from sitefold._model.hooks import Extractor
from sitefold._model.report import Report
from sitefold._model.work import Progress, no_progress


async def generate_llms_txt(
    urls: str | Sequence[str] | None = None,
    max_depth: int | None = None,
    extractor: Extractor | str | None = None,
    llm_name: str | None = None,
    llm_provider: str | None = None,
    summary_prompt: str | None = None,
    project_dir: StrPath = "llms_txt",
    output_dir: StrPath = "summaries",
    output_file: StrPath = "llms.txt",
    blacklist_file: StrPath | None = None,
    existing_llms_file: StrPath | None = None,
    update_descriptions_only: bool = False,
    *,
    sort_by_url: bool = False,
    allow_mass_removal: bool = False,
    enrich: bool | None = None,
    dry_run: bool | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Report:
    """Write an llms.txt that links to the live pages, and a summary file for each page.

    Descriptions come from the pages themselves, unless `llm_name`, `llm_provider`,
    `summary_prompt`, `enrich` or the config asks for a model. `output_dir` and `output_file` lie
    in `project_dir`. Other keyword arguments are those of `Client`.
    """
    require_effect("generate_llms_txt", options)
    request = IndexRequest(
        urls=(urls,) if isinstance(urls, str) else tuple(urls or ()),
        existing=fspath(existing_llms_file or ""),
        descriptions_only=update_descriptions_only,
        sort_by_url=sort_by_url,
        allow_mass_removal=allow_mass_removal,
        file=Path(project_dir, output_file),
        summaries=Path(project_dir, output_dir),
    )
    if enrich is None and (llm_name or llm_provider or summary_prompt or dry_run):
        enrich = True
    async with Client(
        max_depth=max_depth,
        extractor=extractor,
        llm_name=llm_name,
        llm_provider=llm_provider,
        summary_prompt=summary_prompt,
        blacklist_file=blacklist_file,
        enrich=enrich,
        dry_run=dry_run,
        **options,
    ) as client:
        return await client._write_index(request, progress)
