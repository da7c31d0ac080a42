"""What `sitefold llms-txt` is asked for, beyond the settings."""

from dataclasses import dataclass
from pathlib import Path

from sitefold._model.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class IndexRequest:
    urls: tuple[str, ...]
    existing: str
    """The path or URL of an llms.txt whose links are the pages; empty to crawl `urls`."""
    descriptions_only: bool
    sort_by_url: bool
    allow_mass_removal: bool
    file: Path
    summaries: Path

    def __post_init__(self) -> None:
        if self.urls and self.existing:
            raise UsageError("Give either URLs or --existing-llms-file, not both.")
        if self.descriptions_only and not self.existing:
            raise UsageError("--update-descriptions-only needs --existing-llms-file.")
        if self.descriptions_only and self.sort_by_url:
            raise UsageError("--update-descriptions-only keeps the order: drop --sort-by-url.")
        if self.file.is_dir():
            raise UsageError(f"{self.file} is a folder. Name a file with --output-file.")
        for folder in (*self.file.parents, self.summaries, *self.summaries.parents):
            if folder.is_file():
                raise UsageError(f"{folder} is not a folder. Move it, or choose another name.")
