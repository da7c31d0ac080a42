"""Searching a mirror."""

from pathlib import Path

from sitefold._mirror.mirror import Mirror
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._search.database import Index
from sitefold._search.index import Hit, best_hits


def search(mirror_dir: str | Path, query: str, limit: int = 10) -> list[Hit]:
    """The passages of a mirror that best answer the query, best first."""
    return best_hits(index_of(mirror_dir), query, limit)


def index_of(folder: str | Path) -> Index:
    mirror = Mirror.open(folder)
    return Index(Path(folder), mirror.stamp(CORPUS_FILE), mirror.pages)
