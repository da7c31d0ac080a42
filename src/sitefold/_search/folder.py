"""Finding and reading a mirror's files, from the folder that a user names."""

from pathlib import Path

import msgspec

from sitefold._model.document import Definition, Heading
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import CORPUS_FILE, live_mirror


class CorpusPage(msgspec.Struct, frozen=True):
    """The part of a corpus record that search uses. facsim's records have the first four fields."""

    url: str
    title: str
    text: str
    cache_markdown: str = ""
    paths: tuple[str, ...] = ()
    headings: tuple[Heading, ...] = ()
    definitions: tuple[Definition, ...] = ()


def current_mirror(folder: str | Path) -> Path:
    """The real folder of the mirror, so that a release swapped in later cannot mix with it."""
    mirror = live_mirror(Path(folder).expanduser())
    if (mirror / CORPUS_FILE).is_file():
        return mirror.resolve()
    raise UsageError(
        f"{folder} is not a mirror, as it has no {CORPUS_FILE}:"
        f" make one with sitefold build URL --output {folder}"
    )
