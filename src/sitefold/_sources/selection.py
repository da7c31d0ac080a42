"""Which files of a folder are its documents. A link may still lead to any other."""

import re
from collections.abc import Callable
from pathlib import Path

from sitefold._model.errors import BuildError
from sitefold._model.kinds import kind_named
from sitefold._model.mirror_files import CHUNKS_FILE, CORPUS_FILE
from sitefold._sources.files import walk

SOURCE_KINDS = ("markdown", "rst", "notebook")
DOCS_FOLDER = re.compile(r"docs?|documentation|content|pages|guides?|manual|book", re.IGNORECASE)

_INSTALLED = ("node_modules", "bower_components", "site-packages", "__pycache__", "_sources")
_MARKS_OF_A_TOOL = (("pyvenv.cfg",), ("CACHEDIR.TAG",), (CORPUS_FILE, CHUNKS_FILE))
_BESIDE_THE_DOCS = re.compile(
    r"vendor|third[_-]party|_*(?:tests?|testdata|fixtures|snapshots)_*|_?build|dist|target|htmlcov"
)
_MADE_OR_TEMPLATE = re.compile(
    r"_?(?:build|site|book|public|templates|static|includes|layouts)|overrides|_?themes?"
)
_CONTENTS = re.compile(r"(?:^|/)(?:SUMMARY\.md|_sidebar\.md)$", re.IGNORECASE)
_CODE = re.compile(r"\.(?:py|[jt]sx?|rs|go|c|cc|cpp|cs|java|kt|rb|php|swift)$")
_PAPER_KINDS = ("pdf", "word", "excel", "powerpoint", "epub")
# Office keeps a lock file, "~$name", beside a file that is open.
_NO_PAPER = re.compile(
    r"(?:^|/)(?:~\$|_?(?:img|images?|fig(?:ure)?s?|static|assets|media|logos?|diagrams)/)", re.I
)
_NO_PAGE = re.compile(r"SUMMARY\.md|_(?:sidebar|navbar|coverpage|footer|404)\.md", re.IGNORECASE)


def list_files(root: Path, is_served: Callable[[Path], bool]) -> list[str]:
    """Every file outside the folders that tools fill."""

    def enters(path: str) -> bool:
        folder = Path(path)
        is_marked = any(all((folder / n).is_file() for n in names) for names in _MARKS_OF_A_TOOL)
        return folder.name not in _INSTALLED and not is_marked and is_served(folder)

    names = []
    for name, entry in walk(str(root), enters):
        if isinstance(entry, OSError):
            # To pass over a folder would remove its pages from the mirror.
            raise BuildError(
                f"Cannot read the folder {entry.filename}: {entry.strerror}. Fix its permissions."
            ) from entry
        if entry.is_file() and (not entry.is_symlink() or is_served(Path(entry))):
            names.append(name)
    return names


def is_page_name(name: str) -> bool:
    return not _NO_PAGE.fullmatch(name.rpartition("/")[2])


def is_paper(name: str) -> bool:
    """A PDF or an office file, unless it lies where a manual keeps its figures."""
    return kind_named(name) in _PAPER_KINDS and not _NO_PAPER.search(name)


def without_the_rest(names: list[str], root_name: str) -> list[str]:
    """Beside its docs, a repository holds tests, templates and what was built from it."""
    if not any(kind_named(name) in SOURCE_KINDS for name in names):
        return names
    docs = {name.rpartition("/")[0] for name in names if _CONTENTS.search(name)}
    has_docs_folder = any(DOCS_FOLDER.fullmatch(name.partition("/")[0]) for name in names)
    if DOCS_FOLDER.fullmatch(root_name) or not (has_docs_folder or any(map(_CODE.search, names))):
        docs.add("")

    def is_wanted(name: str) -> bool:
        folders = name.split("/")[:-1]
        is_made = kind_named(name) == "html" and any(map(_MADE_OR_TEMPLATE.fullmatch, folders))
        return not is_made and not _is_beside_the_docs(docs, folders)

    return list(filter(is_wanted, names))


def without_twins(names: list[str]) -> list[str]:
    """A built site may have a page's Markdown beside it, where retrieval looks for it."""
    pages = {name for name in names if kind_named(name) == "html"}
    stems = (name.removesuffix(".md") for name in names)
    return [
        name
        for name, stem in zip(names, stems, strict=True)
        if stem == name or pages.isdisjoint((stem, f"{stem}.html", f"{stem}/index.html"))
    ]


def _is_beside_the_docs(docs: set[str], folders: list[str]) -> bool:
    """Inside the docs, a folder named "build" or "tests" is about building or testing."""
    is_inside = "" in docs
    for depth, folder in enumerate(folders, 1):
        if folder == "_build" or (not is_inside and _BESIDE_THE_DOCS.fullmatch(folder)):
            return True
        is_inside |= bool(DOCS_FOLDER.fullmatch(folder)) or "/".join(folders[:depth]) in docs
    return False
