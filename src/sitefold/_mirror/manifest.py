"""manifest.json: the hash of every file that a build wrote."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path

import msgspec

from sitefold._model.errors import UsageError
from sitefold._model.ledger import Ledger
from sitefold._model.links import Login
from sitefold._model.mirror_files import MANIFEST, MARKDOWN_SITEMAP

FORMAT_VERSION = 2
"""Raise it when an earlier release would damage a mirror by rebuilding it."""

_FILE_LINE = re.compile(r'  (".*"): "([0-9a-f]{64})",?\n')


class Secrecy(IntEnum):
    """A build keeps no feed, release or search index of an earlier one with a higher secrecy."""

    PUBLIC = 0
    DECLARED_PUBLIC = 1
    PRIVATE = 2


def secrecy_of(credentials: bool, public: bool) -> Secrecy:
    if not credentials:
        return Secrecy.PUBLIC
    return Secrecy.DECLARED_PUBLIC if public else Secrecy.PRIVATE


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: int = 0
    """0 for facsim's manifests, which have none."""
    generated: str = ""
    """When the newest page was fetched, so that a rebuild does not change it."""
    source: str = ""
    cache: str = ""
    pages: int = 0
    robots: dict[str, str] = field(default_factory=dict)
    """What the source's robots.txt said, by origin, for a build that cannot read it."""
    credentials: bool = False
    """The site was sent a cookie or a key, so its pages may be private."""
    public: bool = False
    """The user said that they are meant to be public all the same."""
    login: Login = Login.UNKNOWN
    files: Mapping[str, str]

    @property
    def secrecy(self) -> Secrecy:
        return secrecy_of(self.credentials, self.public)

    @property
    def is_private(self) -> bool:
        return self.secrecy is Secrecy.PRIVATE

    def require_public(self, exposure: str) -> None:
        if self.is_private:
            raise not_public(exposure)

    def sorted_files(self) -> Iterable[tuple[str, str]]:
        files = self.files
        return files.by_key() if isinstance(files, Ledger) else sorted(files.items())

    def lines(self) -> Iterator[bytes]:
        """JSON with one file a line, so that it can be read without being held whole."""
        head = msgspec.json.format(msgspec.json.encode(replace(self, files={})), indent=1)
        yield head.removesuffix(b"}\n}")
        for number, entry in enumerate(self.sorted_files()):
            yield b"%b\n  %b: %b" % (b"," if number else b"", *map(msgspec.json.encode, entry))
        yield b"\n }\n}\n"


@dataclass(frozen=True)
class Diff:
    new: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


def not_public(exposure: str) -> UsageError:
    return UsageError(
        f"Pages that are fetched with credentials may be private, and {exposure}. "
        "If they are meant to be public, add --public."
    )


def read_manifest(path: Path, *, with_files: bool = True) -> Manifest:
    try:
        manifest = _decoded(path, with_files)
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. Name the {MANIFEST} of a mirror."
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(
            f"{path} is not a mirror's manifest ({error}). Restore it, or use another folder."
        ) from error
    if manifest.format_version > FORMAT_VERSION:
        raise UsageError(f"{path} was written by a newer sitefold. Upgrade to use it.")
    for name in manifest.files:
        if "\0" in name or ":" in name[:2] or {"", ".."} & set(name.replace("\\", "/").split("/")):
            raise UsageError(f"{path} lists {name!r}, which is outside the mirror. Remove it.")
    return manifest


def _decoded(path: Path, with_files: bool) -> Manifest:
    files: Ledger[str] = Ledger()
    rest, is_in_files = [], False
    with path.open(encoding="utf-8-sig") as lines:
        for line in lines:
            if is_in_files and (entry := _FILE_LINE.fullmatch(line)):
                if with_files:
                    files[msgspec.json.decode(entry[1])] = entry[2]
            else:
                rest.append(line)
                is_in_files = line == ' "files": {\n'
    manifest = msgspec.json.decode("".join(rest), type=Manifest)
    files.update(manifest.files)
    return replace(manifest, files=files)


def page_diff(old: Manifest, new: Manifest) -> Diff:
    """Pages by their twins. facsim's twins have another layout, so each counts as changed."""
    before, after = _twins(old), _twins(new)
    if not old.format_version:
        before = Ledger((_in_our_layout(path, after), digest) for path, digest in before.items())
    return Diff(
        new=tuple(sorted(after.keys() - before.keys())),
        changed=tuple(
            sorted(path for path, digest in before.items() if after.get(path, digest) != digest)
        ),
        removed=tuple(sorted(before.keys() - after.keys())),
    )


def _twins(manifest: Manifest) -> Ledger[str]:
    return Ledger(
        (path, digest)
        for path, digest in manifest.files.items()
        if path.endswith(".md") and path != MARKDOWN_SITEMAP
    )


def _in_our_layout(path: str, ours: Mapping[str, str]) -> str:
    folder = path.removesuffix("content.md")
    page = folder.removesuffix("/").removesuffix(".html").removesuffix(".htm")
    return next((name for name in (f"{folder}index.md", f"{page}.md") if name in ours), path)
