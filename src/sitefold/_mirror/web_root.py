"""The site's own folder, into which --in-place publishes.

It holds no manifest. A file there is sitefold's if its signature is valid, so the list of files is
read from the folder, and a killed build leaves nothing to finish.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from posixpath import dirname, splitext
from urllib.parse import unquote

import msgspec

from sitefold._formats.data import load_data
from sitefold._formats.signatures import add_json_field, is_signed_as, sign, valid_signature
from sitefold._mirror.manifest import FORMAT_VERSION, Manifest
from sitefold._mirror.mirror import STAGING, Mirror
from sitefold._model.files import write_whole
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.mirror_files import CHUNKS_FILE, CORPUS_FILE, FULL_TEXT_FILE, INDEX_FILE
from sitefold._model.page import Page, PagePaths
from sitefold._publish.pages.head_links import with_head_links
from sitefold._publish.paths import path_key, path_within, without_script_suffix
from sitefold._publish.site import SPARE_FOLDER
from sitefold._sources.files import walk

_ENDINGS = (".md", INDEX_FILE, FULL_TEXT_FILE, CORPUS_FILE, CHUNKS_FILE)
_PAGE_FILE = re.compile(r".*\.x?html?", re.IGNORECASE)
_FRONT_CONTROLLER = re.compile(r"(?:index|default)\.(?:php|f?cgi|pl|py|jsp|aspx?)", re.IGNORECASE)


@dataclass(frozen=True)
class WebRoot(Mirror):
    def manifest(self) -> Manifest:
        files = Ledger(self._signed_files())
        pages = sum(name.endswith(".md") for name in files)
        return Manifest(format_version=FORMAT_VERSION, pages=pages, files=files)

    def pages(self) -> Iterator[Page]:
        """As much of each page as its twin tells."""
        for name, _ in self._signed_files():
            if name.endswith(".md"):
                twin = Path(self.path(name)).read_text(encoding="utf-8")
                front_matter, _, body = twin.partition("\n---\n\n")
                fields = load_data(front_matter) | {"text": body, "paths": ("", name)}
                yield msgspec.convert(fields, Page, strict=False)

    def pages_digest(self, manifest: Manifest) -> str:
        digest = hashlib.sha256()
        for _, signature in manifest.sorted_files():
            digest.update(signature.encode())
        return digest.hexdigest() if manifest.files else ""

    def signature(self, manifest: Manifest) -> str:
        """Never the same twice, since any file of the owner's may have come, gone or changed."""
        return os.urandom(8).hex()

    def is_the_owners(self, name: str, manifest: Manifest) -> bool:
        return os.path.lexists(self.path(name)) and self._signature_of(name) is None

    def owners_files(self, old: Manifest, names: Collection[str]) -> Packed[str]:
        return Packed(name for name in self._waiting(names) if self.is_the_owners(name, old))

    def recover(self) -> None:
        shutil.rmtree(self.root / STAGING, ignore_errors=True)

    def stage(self, name: str, content: bytes) -> str:
        with self.stream(name) as file:
            file.write(content)
        return self.seal(name)

    def seal(self, name: str) -> str:
        if name in (CORPUS_FILE, CHUNKS_FILE):
            add_json_field(self.staged(name))
        signature = sign(self.staged(name), name)
        if signature == self._signature_of(name):
            os.unlink(self.staged(name))
        return signature

    def commit(self, old: Manifest, new: Manifest) -> bool:
        changed = self._waiting(new.files)
        self._prepare_folders(changed)
        self._replace_files(old, new, changed)
        return True

    def beside_pages(
        self, paths: Mapping[str, PagePaths], root_url: str, index_twin: str
    ) -> Ledger[PagePaths]:
        """Move each twin beside its page, or to the spare folder if it cannot go there."""
        taken: Ledger[None] = Ledger()
        placed: Ledger[PagePaths] = Ledger()
        for url, (view, twin) in paths.items():
            if file := self.page_file(url, root_url):
                folder, slash, stem = splitext(file)[0].rpartition("/")
                name = index_twin if stem == "index" else without_script_suffix(f"{stem}.md")
                wanted = folder + slash + name
            elif twin.endswith(f"/{index_twin}") and not self.has_room_for(twin):
                wanted = without_script_suffix(f"{dirname(twin)}.md")
            else:
                wanted = twin
            if path_key(wanted) in taken or not self.has_room_for(wanted):
                wanted = SPARE_FOLDER + twin
            taken[path_key(wanted)] = None
            placed[url] = PagePaths(view, wanted)
        return placed

    def page_file(self, url: str, root_url: str) -> str | None:
        """The HTML file that a server sends for this URL, with linked folders resolved."""
        if "?" in url or (target := path_within(url, root_url)) is None:
            return None
        path = unquote(target)
        for name in (path, f"{path}.html", f"{path}/index.html", f"{path}/index.htm"):
            name = name.replace("//", "/").lstrip("/")
            if _PAGE_FILE.fullmatch(name) and self.file(name):
                file = Path(self.path(name))
                with suppress(ValueError):
                    return (file.parent.resolve() / file.name).relative_to(self.root).as_posix()
        return None

    def has_room_for(self, name: str) -> bool:
        """Whether the file's folder exists, or can be made without hiding a page."""
        folder = dirname(name)
        while folder and not os.path.lexists(self.path(folder)):
            if self.is_routed and not name.startswith(SPARE_FOLDER):
                return False
            folder = dirname(folder)
        path = Path(self.path(folder))
        return not folder or (path.resolve() == path and path.is_dir())

    @property
    def spare_folder(self) -> str:
        return SPARE_FOLDER if self.is_routed else ""

    def room_for(self, folder: str) -> str:
        return folder if self.has_room_for(folder) else SPARE_FOLDER + folder

    def is_free(self, name: str) -> bool:
        """Whether an index may have this name. A new folder a/ would hide a.html, served at /a."""
        folder = self.path(dirname(name))
        hides_a_page = os.path.exists(f"{folder}.html") and not os.path.isdir(folder)
        is_taken = hides_a_page or self.is_the_owners(name, Manifest(files={}))
        return self.has_room_for(name) and not is_taken

    @cached_property
    def is_routed(self) -> bool:
        """Whether a script answers paths that do not exist, so that a new folder hides a page."""
        with suppress(OSError):
            if b"!-d" in (self.root / ".htaccess").read_bytes():
                return True
        return self.root.is_dir() and any(map(_FRONT_CONTROLLER.fullmatch, os.listdir(self.root)))

    def add_links(self, file: str, twin: str, index: str) -> None:
        path = Path(self.path(file))
        if (linked := with_head_links(page := path.read_bytes(), twin, index)) != page:
            write_whole(path, linked)

    def _signed_files(self) -> Iterator[tuple[str, str]]:
        """Each file signed under its own name: not a copy, nor one of a site in a subfolder."""
        for found, _ in walk(str(self.root)):
            if found.endswith(_ENDINGS):
                name = os.fsencode(found).decode(errors="replace")
                if (signature := self._signature_of(name)) and is_signed_as(signature, name):
                    yield name, signature

    def _signature_of(self, name: str) -> str | None:
        path = self.path(name)
        return valid_signature(path) if os.path.isfile(path) and not os.path.islink(path) else None
