"""Checks and adjusts the other settings for --in-place."""

import re
from collections.abc import Sequence
from contextlib import suppress
from os import fspath
from pathlib import Path
from urllib.parse import unquote

from sitefold._config.loading import override
from sitefold._mirror.manifest import read_manifest
from sitefold._mirror.mirror import live_mirror
from sitefold._model.errors import UsageError
from sitefold._model.files import StrPath
from sitefold._model.kinds import kind_named
from sitefold._model.mirror_files import MANIFEST
from sitefold._model.settings import Settings
from sitefold._model.urls import origin_of, target_of, typed_url
from sitefold._sources.arguments import is_on_disk, local_path
from sitefold._sources.files import walk
from sitefold._sources.git import GIT_PREFIX

_ASSET = re.compile(r"""\s(?:href|src)=["']?(/\w[\w./~-]{0,300}\.(?:css|js))\b""")


def settings_for(sources: Sequence[StrPath], settings: Settings) -> Settings:
    """In place, the output is the site's folder and the base URL is the site's address."""
    if not settings.output.in_place:
        if settings.output.add_links:
            raise UsageError("--add-links changes your site's own pages. Add --in-place.")
        return settings
    if settings.output.releases:
        raise UsageError("--releases is for a separate mirror. Leave it out, or --in-place.")
    source = fspath(sources[0]) if sources else settings.source.base_url
    if source.startswith(GIT_PREFIX) or is_on_disk(str(local_path(source)) if source else "://"):
        settings = _for_folder(local_path(source), settings)
    elif source:
        settings = _for_site(source, settings)
    _refuse_a_mirror(Path(settings.output.dir))
    return settings


def _for_folder(folder: Path, settings: Settings) -> Settings:
    if not any(kind_named(name) == "html" for name, _ in walk(str(folder))):
        raise UsageError(
            "--in-place needs a site's URL, or the folder of HTML that its generator wrote. "
            "Run the generator first and name that folder."
        )
    output = settings.output.dir
    if output and Path(output).resolve() != folder.resolve():
        raise UsageError(f"--in-place writes into {folder}. Leave out --output or its setting.")
    source_url, base_url = settings.source.base_url, settings.cache.base_url
    if not (source_url or base_url) and (path := _path_in_links(folder)):
        raise UsageError(
            f"The links in {folder} say that the site is served under {path}. "
            f"Add its address: --base-url https://HOST{path}"
        )
    return override(
        settings,
        output=str(folder),
        source_url=source_url or base_url,
        base_url=base_url or source_url,
    )


def _path_in_links(folder: Path) -> str:
    """The site's base path, such as /docs/ if the home page links to a.css as /docs/a.css."""
    with suppress(OSError):
        for link in _ASSET.findall((folder / "index.html").read_text(errors="replace")):
            steps = link.split("/")
            for depth in range(1, len(steps)):
                if folder.joinpath(*steps[depth:]).is_file():
                    return "/".join((*steps[:depth], "")) if depth > 1 else ""
    return ""


def _for_site(url: str, settings: Settings) -> Settings:
    if not (output := settings.output.dir):
        raise UsageError("--in-place needs the folder that the site is served from: add --output.")
    return override(settings, base_url=settings.cache.base_url or _address_of(Path(output), url))


def _address_of(folder: Path, start: str) -> str:
    """The site's root, unless the folder is named like the start's: html/blog for /blog/."""
    url = typed_url(start)
    segments = target_of(url).partition("?")[0].split("/")[1:]
    for depth in range(len(segments), 0, -1):
        path = tuple(map(unquote, segments[:depth]))
        if folder.resolve().parts[-depth:] == path and not folder.joinpath(*path).exists():
            return "/".join((origin_of(url), *segments[:depth]))
    return origin_of(url)


def _refuse_a_mirror(folder: Path) -> None:
    is_mirror = False
    # Many sites have a manifest.json of another kind.
    with suppress(UsageError):
        is_mirror = bool(read_manifest(live_mirror(folder) / MANIFEST).format_version)
    if is_mirror:
        raise UsageError(f"{folder} is a mirror, which has twins already. Name your site's folder.")
