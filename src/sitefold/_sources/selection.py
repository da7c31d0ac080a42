"""Which files of a folder look like its documents, by their names and places."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sitefold._model.errors import BuildError
from sitefold._model.kinds import kind_named
from sitefold._model.mirror_files import CHUNKS_FILE, CORPUS_FILE
from sitefold._sources.files import kind_of_file, walk
from sitefold._sources.tree import Tree, folders_of

SOURCE_KINDS = ("markdown", "rst", "notebook")
DOCS_FOLDER = re.compile(r"_?(?:docs?|documentation|content|pages|guides?|manual|book)", re.I)
CONTENTS_FILE = re.compile(r"(?:^|/)(?:SUMMARY\.md|_sidebar\.md)$", re.IGNORECASE)

_INSTALLED = ("node_modules", "bower_components", "site-packages", "__pycache__", "_sources")
# A folder with all the files of one of these is a virtual environment, a cache or a mirror.
_MARKS_OF_A_TOOL = (("pyvenv.cfg",), ("CACHEDIR.TAG",), (CORPUS_FILE, CHUNKS_FILE))
_BESIDE_THE_DOCS = re.compile(
    r"vendor|third[_-]party|_*(?:tests?|testdata|fixtures|snapshots)_*|_?build|dist|target|htmlcov"
)
_BUILT_OR_TEMPLATE = re.compile(
    r"_?(?:build|site|book|public|templates|static|includes|layouts)|overrides|_?themes?"
)
_CODE = re.compile(r"\.(?:py|[jt]sx?|rs|go|c|cc|cpp|cs|java|kt|rb|php|swift)$")
_OFFICE_OR_PDF = ("pdf", "word", "excel", "powerpoint", "epub")
# Office keeps a lock file, "~$name", beside a file that is open.
_NOT_A_DOCUMENT = re.compile(
    r"(?:^|/)(?:~\$|_?(?:img|images?|fig(?:ure)?s?|static|assets|media|logos?|diagrams)/"
    r"|(?:requirements[\w.-]*|robots|llms[\w-]*|CMakeLists)\.txt$)",
    re.IGNORECASE,
)
_DOCSIFY_PART = re.compile(r"(?:^|/)_(?:navbar|coverpage|footer|404)\.md$", re.IGNORECASE)
_LIST_LINE = re.compile(r"\s*[-*+#\[<\d]")


def list_files(tree: Tree, folder: str = "") -> Iterator[str]:
    """Every file and link outside the folders that tools fill."""

    def enters(path: str) -> bool:
        inner = Path(path)
        is_marked = any(all((inner / n).is_file() for n in names) for names in _MARKS_OF_A_TOOL)
        return inner.name not in _INSTALLED and not is_marked and tree.real_name(path) is not None

    for name, entry in walk(str(tree.root / folder), enters, folder):
        if isinstance(entry, OSError):
            # To pass over a folder would remove its pages from the mirror.
            raise BuildError(
                f"Cannot read the folder {entry.filename}: {entry.strerror}. Fix its permissions."
            ) from entry
        if not folder and entry.is_symlink() and _is_linked_in(tree, name) and enters(entry.path):
            yield from list_files(tree, f"{name}/")
        elif entry.is_symlink() or entry.is_file():
            yield name


def _is_linked_in(tree: Tree, link: str) -> bool:
    """Whether a symbolic link leads to a folder elsewhere in the repository."""
    target = Path(os.path.realpath(tree.root / link))
    is_elsewhere = not (target.is_relative_to(tree.root) or tree.root.is_relative_to(target))
    return is_elsewhere and target.is_dir() and tree.is_in_repository(link)


def is_navigation(name: str, tree: Tree, summary: str) -> bool:
    """A Summary.md of prose is an ordinary page. `summary` is the name that a config gives it."""
    if not (CONTENTS_FILE.search(name) or name == summary):
        return _DOCSIFY_PART.search(name) is not None
    text = tree.page_text(name)
    is_item = [bool(_LIST_LINE.match(line)) for line in text.splitlines() if line.strip()]
    return "](" in text and sum(is_item) >= 0.8 * len(is_item)


def is_office_or_pdf(name: str) -> bool:
    """False in a folder such as images/, where a PDF is a figure."""
    return kind_named(name) in _OFFICE_OR_PDF and not _NOT_A_DOCUMENT.search(name)


def is_plain_document(name: str) -> bool:
    """Text or a table. Beside code or a manual, such a file is more likely data."""
    return kind_named(name) in ("text", "csv") and not _NOT_A_DOCUMENT.search(name)


def holds_code(names: list[str]) -> bool:
    return any(map(_CODE.search, names))


def docs_folders(names: list[str], root_name: str) -> set[str]:
    """The folders that hold docs though they are not named like "docs". "" is the root."""
    docs = {name.rpartition("/")[0] for name in names if CONTENTS_FILE.search(name)}
    has_docs_folder = any(DOCS_FOLDER.fullmatch(name.partition("/")[0]) for name in names)
    if DOCS_FOLDER.fullmatch(root_name) or not (has_docs_folder or holds_code(names)):
        docs.add("")
    return docs


def is_beside_the_docs(docs: set[str], name: str) -> bool:
    """True of tests/a.md, but not of docs/tests/a.md, which is a page about testing."""
    is_inside = "" in docs
    for folder in reversed(folders_of(name)):
        step = folder.rpartition("/")[2]
        if step == "_build" or (not is_inside and _BESIDE_THE_DOCS.fullmatch(step)):
            return True
        is_inside |= bool(DOCS_FOLDER.fullmatch(step)) or folder in docs
    return False


def is_built_or_template(name: str) -> bool:
    folders = name.split("/")[:-1]
    return kind_of_file(name) == "html" and any(map(_BUILT_OR_TEMPLATE.fullmatch, folders))


def without_twins(names: list[str]) -> list[str]:
    """Drops a.md where a.html is there too. It is read later, as that page's own Markdown."""
    pages = {name for name in names if kind_named(name) == "html"}
    stems = (name.removesuffix(".md") for name in names)
    return [
        name
        for name, stem in zip(names, stems, strict=True)
        if stem == name or pages.isdisjoint((stem, f"{stem}.html", f"{stem}/index.html"))
    ]
