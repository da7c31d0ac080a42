"""The names in a mirror's folder that both a build and the mirror's readers must know."""

from pathlib import Path

MANIFEST = "manifest.json"
INDEX_FILE = "llms.txt"
FULL_TEXT_FILE = "llms-full.txt"
MARKDOWN_SITEMAP = "sitemap.md"
CORPUS_FILE = "corpus.jsonl"
CHUNKS_FILE = "chunks.jsonl"
CHANGES_FILE = "changes.jsonl"

RELEASES_FOLDER = "releases"
CURRENT_LINK = "current"
"""In releases mode, the link in the output folder that leads to the newest release."""


def live_mirror(folder: Path) -> Path:
    """The mirror that someone means by an output folder: its current release, if it has one."""
    return folder / CURRENT_LINK if (folder / CURRENT_LINK).is_symlink() else folder
