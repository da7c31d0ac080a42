"""The text of the index, from an outline and the descriptions that there are so far."""

from collections.abc import Mapping
from dataclasses import replace

from sitefold._jobs.llms_txt.project import PARTIAL_NOTE, IndexEntry, IndexFile
from sitefold._model.outline import Outline, OutlineNode
from sitefold._publish.llms.files import live_llms_txt_files


def listing(label: str, entries: Mapping[str, IndexEntry]) -> OutlineNode:
    """One flat section, sorted by URL."""
    pages = (OutlineNode(entries[url].title, url) for url in sorted(entries))
    return OutlineNode(label, children=tuple(pages))


def write_outline(
    file: IndexFile, outline: Outline, entries: Mapping[str, IndexEntry], *, partial: bool
) -> None:
    if partial:
        outline = replace(outline, summary=f"{PARTIAL_NOTE} {outline.summary}")
    descriptions = {url: entry.description for url, entry in entries.items()}
    file.write(
        live_llms_txt_files(outline, descriptions, name=file.path.name, is_free=file.is_free)
    )
