import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import HIDDEN, AllowMassRemoval, Config, CrawlFlags
from sitefold._cli.progress import showing_progress
from sitefold._cli.summary import exit_code, summary_lines
from sitefold._client.llms_txt import generate_llms_txt


def llms_txt(
    *url: str,
    urls: Annotated[list[str] | None, Parameter(consume_multiple=True), HIDDEN] = None,
    existing_llms_file: str | None = None,
    update_descriptions_only: bool = False,
    sort_by_url: bool = False,
    allow_mass_removal: AllowMassRemoval = False,
    project_dir: Path = Path("llms_txt"),
    output_dir: Path = Path("summaries"),
    output_file: Path = Path("llms.txt"),
    config: Config = None,
    flags: CrawlFlags | None = None,
) -> int:
    """Write only an llms.txt, linking to the live pages.

    Args:
        url: Start URLs. Default: source_url.
        existing_llms_file: The path or URL of an llms.txt. Only the pages that it lists are read.
        update_descriptions_only: Change only the descriptions in that file.
        sort_by_url: One list sorted by URL, in place of the site's own sections.
        project_dir: The folder to write in.
        output_dir: Its subfolder for each page's summary file.
        output_file: The index's name.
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
