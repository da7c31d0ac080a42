"""`sitefold llms-txt`."""

import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import CrawlFlags
from sitefold._cli.progress import showing_progress
from sitefold._cli.summary import exit_code, summary_lines
from sitefold._client.llms_txt import generate_llms_txt


def llms_txt(
    *url: str,
    urls: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    existing_llms_file: str | None = None,
    update_descriptions_only: bool = False,
    sort_by_url: bool = False,
    allow_mass_removal: bool = False,
    project_dir: Path = Path("llms_txt"),
    output_dir: Path = Path("summaries"),
    output_file: Path = Path("llms.txt"),
    config: Path | None = None,
    flags: CrawlFlags | None = None,
) -> int:
    """Write only an llms.txt, linking to the live pages.

    Descriptions come from the pages themselves. A model writes them only if --llm-provider,
    --llm-name, --summary-prompt, --enrich or the config asks for one.

    Parameters
    ----------
    url
        Start URLs. Default: the config's source.
    urls
        Start URLs, as llmstxt-architect takes them.
    existing_llms_file
        The path or URL of an llms.txt. Its links are the pages, and no link is followed.
    update_descriptions_only
        Keep that file as it is, but for the descriptions.
    sort_by_url
        One list sorted by URL, in place of the site's own sections.
    allow_mass_removal
        Accept a change that looks like an outage, or that removes most of the pages.
    project_dir
        The folder for all that is written.
    output_dir
        The folder, in the project's, for each page's summary file.
    output_file
        The index's name, in the project's folder.
    config
        The config file. Default: sitefold.yaml, if there is one.
    """
    with showing_progress() as progress:
        report = asyncio.run(
            generate_llms_txt(
                [*url, *(urls or ())],
                existing_llms_file=existing_llms_file,
                update_descriptions_only=update_descriptions_only,
                sort_by_url=sort_by_url,
                allow_mass_removal=allow_mass_removal,
                project_dir=project_dir,
                output_dir=output_dir,
                output_file=output_file,
                config=config,
                notify=notice,
                progress=progress,
                **vars(flags or CrawlFlags()),
            )
        )
    print(*summary_lines(report), sep="\n")
    return exit_code(report)
