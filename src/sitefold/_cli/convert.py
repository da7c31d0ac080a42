import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from sitefold._cli.console import SOME_PAGES_FAILED, notice
from sitefold._cli.flags import ChunkFlags, Config, ContentFlags
from sitefold._config.loading import load_settings
from sitefold._jobs.convert.job import SHARD_SIZE, convert_files
from sitefold._jobs.convert.model import Conversion
from sitefold._jobs.convert.output import SKIPPED
from sitefold._model.errors import BuildError


def convert(
    inputs: list[Path],
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")] = Path("converted"),
    source_url: str = "",
    chunking: ChunkFlags | None = None,
    scheduler: str = "",
    shard_size: Annotated[int, Parameter(validator=validators.Number(gte=1))] = SHARD_SIZE,
    config: Config = None,
    flags: ContentFlags | None = None,
) -> int:
    """Turn folders of documents, HTML and WARC files into JSONL. Run it again to resume.

    Args:
        inputs: Folders, documents, HTML files and WARC files.
        output: The folder for the shards.
        source_url: Where the files are served. Gives their records a URL and makes links absolute.
        scheduler: Convert on the Dask cluster at this address.
        shard_size: The most inputs in one shard.
    """
    settings = load_settings(config, notify=notice, **vars(flags or ContentFlags()))
    conversion = asyncio.run(
        convert_files(
            inputs,
            output,
            settings,
            notify=notice,
            source_url=source_url,
            chunk_tokens=(chunking or ChunkFlags()).budget(config),
            scheduler=scheduler,
            shard_size=shard_size,
        )
    )
    _explain_skips(conversion, output)
    if not conversion.pages:
        raise BuildError("the inputs gave no page: convert reads documents, HTML and WARC files")
    resumed = f" ({conversion.resumed:,} from an earlier run)" if conversion.resumed else ""
    print(f"{output}: pages {conversion.pages:,}{resumed}, shards {conversion.shards:,}")
    return SOME_PAGES_FAILED if conversion.first_failure else 0


def _explain_skips(conversion: Conversion, output: Path) -> None:
    if conversion.skipped:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in conversion.skipped.items())
        notice(f"Left out: {counts}. {output / SKIPPED} lists them.")
    if conversion.incomplete:
        notice(f"May be incomplete: {conversion.incomplete:,}. First: {conversion.first_doubt}")
    if failure := conversion.first_failure:
        notice(f"First failure: {failure.file}: {failure.detail}")
