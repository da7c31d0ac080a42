"""Checks a mirror's files against its manifest, and its documents against their sources."""

import asyncio
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sitefold._mirror.corpus import CorpusError
from sitefold._mirror.manifest import read_manifest
from sitefold._mirror.mirror import Mirror, file_hash, live_mirror
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import PageError, StateError
from sitefold._model.mirror_files import CORPUS_FILE, MANIFEST
from sitefold._model.reasons import Reason
from sitefold._model.text import content_hash
from sitefold._model.urls import cited_url
from sitefold._model.version import EXTRACTOR_VERSION
from sitefold._model.work import Runner
from sitefold._retrieve.derive import derive
from sitefold._store.database import database_path, reading
from sitefold._store.store import Store

DERIVATIONS_AT_ONCE = 16


@dataclass(frozen=True, kw_only=True)
class Verification:
    files: int
    pages: int
    derived: int
    """Pages whose stored response gave the published Markdown again."""
    problems: tuple[str, ...]
    edited: tuple[str, ...]
    """Files that the site's owner may edit, and has edited since the build."""
    has_state: bool


async def verify_mirror(folder: Path, state_dir: Path, runner: Runner) -> Verification:
    """`folder` is a mirror, or in releases mode the output folder or its `current` link."""
    folder = live_mirror(folder)
    mirror = Mirror.open(folder)
    manifest = read_manifest(mirror.root / MANIFEST)
    edited = [name for name in manifest.files if mirror.is_the_owners(name, manifest)]
    problems = list(_changed_files(mirror, manifest.files, edited))
    outputs = (folder, folder.parent) if folder.is_symlink() else (folder,)
    databases = (database_path(state_dir, output) for output in outputs)
    database = next(filter(os.path.exists, databases), None)
    derived = 0
    if manifest.format_version and mirror.file(CORPUS_FILE):
        try:
            problems += (
                f"{page.url}: its text does not have the hash that its record cites"
                for page in mirror.pages()
                if content_hash(page.markdown) != page.provenance.markdown_hash
            )
            if database:
                with _writable(database) as path, reading(path) as connection:
                    derived = await _derive_all(mirror, Store(connection), runner, problems)
        except CorpusError as error:
            problems.append(f"{CORPUS_FILE} cannot be read: {error}")
        except (StateError, OSError) as error:
            problems.append(f"The state cannot be read, so only hashes were checked: {error}")
    return Verification(
        files=len(manifest.files),
        pages=manifest.pages,
        derived=derived,
        problems=tuple(sorted(problems)),
        edited=tuple(edited),
        has_state=database is not None,
    )


def _changed_files(mirror: Mirror, hashes: Mapping[str, str], edited: list[str]) -> Iterator[str]:
    for name, digest in hashes.items():
        if name not in edited and (found := file_hash(mirror.path(name))) != digest:
            yield f"{name} {'is missing' if found is None else 'differs from the manifest'}"


@contextmanager
def _writable(database: Path) -> Iterator[Path]:
    """Even to read it, SQLite makes files beside a database, so a read-only one is copied."""
    if os.access(database, os.W_OK) and os.access(database.parent, os.W_OK):
        yield database
        return
    with TemporaryDirectory() as folder:
        for file in (database, Path(f"{database}-wal")):
            if file.exists():
                shutil.copyfile(file, Path(folder, file.name))
        yield Path(folder, database.name)


async def _derive_all(mirror: Mirror, store: Store, runner: Runner, problems: list[str]) -> int:
    options = replace(store.meta("options", ExtractOptions) or ExtractOptions(), for_build=True)
    pages = iter(mirror.pages())

    async def work() -> int:
        derived = 0
        for page in pages:
            snapshots = store.responses(cited_url(page.url), page.provenance.source_hash)
            if not snapshots:
                continue
            if content_hash(snapshots[-1].body) != page.provenance.source_hash:
                problems.append(f"{page.url}: the stored response is not the one its record cites")
                continue
            copy = store.find_copy(cited_url(page.url))
            as_built = replace(options, template=copy.template) if copy else options
            # A caller's own extractor, or an earlier release's, may have read it another way.
            must_agree = page.provenance.extractor_version == EXTRACTOR_VERSION
            try:
                document = await runner.run(derive, snapshots, as_built)
            except PageError as error:
                if must_agree and error.reason is not Reason.MISSING_EXTRA:
                    problems.append(f"{page.url}: {error}")
                continue
            if document.markdown == page.markdown:
                derived += 1
            elif must_agree:
                problems.append(f"{page.url}: its stored response gives other Markdown")
        return derived

    return sum(await asyncio.gather(*(work() for _ in range(DERIVATIONS_AT_ONCE))))
