"""What the user named as the thing to build: start URLs, or a folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import fspath
from pathlib import Path
from urllib.parse import urljoin

from sitefold._model.errors import UsageError
from sitefold._model.files import StrPath
from sitefold._model.settings import Settings
from sitefold._model.urls import typed_url, with_scheme, without_login
from sitefold._sources.folder import Folder

_HOST = re.compile(r"(?:localhost|\[.+\]|[^\s/\\.:]+(?::\d+|(?:\.[^\s/\\.]+)+))(?:[:/?]|$)", re.I)


@dataclass(frozen=True)
class Sources:
    typed: tuple[str, ...]
    """Start URLs with any credentials that were typed in them."""
    folder: Folder | None = None

    @property
    def starts(self) -> list[str]:
        return [typed_url(url) for url in self.typed]


def read_sources(named: Sequence[StrPath], settings: Settings) -> Sources:
    names = [fspath(source) for source in named]
    if folders := [name for name in names if "://" not in name and Path(name).is_dir()]:
        if len(names) > 1:
            raise UsageError(f"The folder {folders[0]} must be the only source of its build.")
        return _folder_source(Path(folders[0]), settings)
    for name in names:
        shown = without_login(name)
        if "://" not in name and (Path(name).is_file() or not _HOST.match(shown.strip())):
            raise UsageError(
                f"{shown} is neither a folder nor a URL. Name a site or a folder of HTML."
            )
    urls = [with_scheme(name) for name in names or filter(None, [settings.source.base_url])]
    for seed in settings.source.seeds:
        urls.append(urljoin(urls[0], seed) if urls else with_scheme(seed))
    if not urls:
        raise UsageError(
            "Name a site to build, as in: sitefold build https://docs.example.com/ "
            "(or run sitefold init)."
        )
    return Sources(tuple(urls))


def _folder_source(root: Path, settings: Settings) -> Sources:
    if not settings.source.base_url:
        raise UsageError(
            f"Say where {root} is served, so that its pages can be cited: "
            "--source-url https://docs.example.com/"
        )
    output = Path(settings.output.dir)
    if root.resolve().is_relative_to(output.resolve()):
        raise UsageError(f"The output {output} holds the source {root}. Choose another --output.")
    folder = Folder(
        root,
        typed_url(settings.source.base_url),
        ignored=(output, Path(settings.output.state_dir)),
        max_bytes=settings.crawl.max_body_bytes,
    )
    return Sources((folder.url,), folder)
