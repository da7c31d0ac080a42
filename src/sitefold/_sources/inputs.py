"""The files that a conversion reads: those that were named, and those inside named folders."""

import itertools
import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sitefold._model.errors import UsageError
from sitefold._model.kinds import KINDS, kind_named
from sitefold._model.reasons import Reason
from sitefold._model.urls import file_url, typed_url
from sitefold._sources.files import walk

_WARC = (".warc", ".warc.gz")
_HTML = tuple(html + gz for html in KINDS["html"].suffixes for gz in ("", ".gz"))


class Item(NamedTuple):
    """A file, or one record of a WARC file."""

    path: str
    name: str
    """The file's name in the output, without the folders above the named inputs."""
    size: int
    modified: int
    url: str = ""
    offset: int | None = None


class Skip(NamedTuple):
    """An input that gave no record."""

    file: str
    offset: int | None
    url: str
    reason: Reason
    detail: str

    @classmethod
    def of(cls, item: Item, reason: Reason, detail: str) -> "Skip":
        return cls(item.name, item.offset, item.url, reason, detail)


def is_warc(name: str) -> bool:
    return name.lower().endswith(_WARC)


def _is_input(name: str) -> bool:
    """Office keeps a lock file, whose name starts with ~$, beside a document that is open."""
    is_known = name.lower().endswith(_HTML + _WARC) or kind_named(name) is not None
    return is_known and not name.startswith("~$")


class Inputs:
    def __init__(self, named: Sequence[Path], source_url: str = "") -> None:
        for path in named:
            if not path.exists():
                raise UsageError(f"{path} does not exist: name folders or files to convert")
            if not (path.is_dir() or _is_input(path.name)):
                raise UsageError(f"{path} is not named like a document, HTML or a WARC file")
        paths = {
            path.parent.resolve() / path.name if path.is_file() else path.resolve()
            for path in named
        }
        self.roots = sorted(path for path in paths if paths.isdisjoint(path.parents))
        self._named = paths
        self._url = source_url and typed_url(source_url).partition("?")[0].removesuffix("/") + "/"

    def files(self) -> Iterator[Item | Skip]:
        """Each file once, in an order that does not depend on the file system."""
        for root, label in zip(self.roots, _labels(self.roots), strict=True):
            if root.is_dir():
                yield from self._walk(str(root), label and f"{label}/")
            else:
                yield self._file(str(root), label or root.name, root.name)

    def _walk(self, folder: str, label: str) -> Iterator[Item | Skip]:
        for inner, entry in walk(folder):
            if isinstance(entry, OSError):
                yield _skip(label + inner, Reason.EXTRACTION_FAILED, unreadable(entry))
            elif entry.is_symlink() and self._leads_outside(entry.path):
                yield _skip(label + inner, Reason.OUT_OF_SCOPE, "it links out of the named folders")
            elif _is_input(entry.name):
                yield self._file(entry.path, label + inner, inner)
            else:
                yield _skip(
                    label + inner, Reason.UNSUPPORTED_TYPE, "it is not named like a document"
                )

    def _leads_outside(self, link: str) -> bool:
        target = Path(os.path.realpath(link))
        return self._named.isdisjoint([target, *target.parents])

    def _file(self, path: str, name: str, relative: str) -> Item | Skip:
        try:
            status = Path(path).stat()
        except OSError as error:
            return _skip(name, Reason.EXTRACTION_FAILED, unreadable(error))
        if not stat.S_ISREG(status.st_mode):
            return _skip(name, Reason.UNSUPPORTED_TYPE, "it is not a regular file")
        url = None
        if self._url and not is_warc(name):
            url = file_url(self._url, relative.removesuffix(".gz"))
        return Item(path, _printable(name), status.st_size, status.st_mtime_ns, url or "")


def unreadable(error: OSError) -> str:
    """The error without the local path that its own message holds."""
    return f"it cannot be read: {error.strerror or error}"


def _skip(name: str, reason: Reason, detail: str) -> Skip:
    return Skip(_printable(name), None, "", reason, detail)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _labels(roots: Sequence[Path]) -> list[str]:
    """The shortest ends of the paths that tell them apart; nothing for a single one."""
    if len(roots) == 1:
        return [""]
    ends = (["/".join(root.parts[-depth:]) for root in roots] for depth in itertools.count(1))
    return next(labels for labels in ends if len(set(labels)) == len(roots))
