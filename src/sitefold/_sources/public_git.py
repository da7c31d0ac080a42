"""A repository named by a package's metadata: https only, guarded addresses, and no login."""

import asyncio
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from sitefold._config.environment import environment
from sitefold._config.network import AUTHORITY_VARIABLES, proxy_for
from sitefold._model.errors import BuildError
from sitefold._model.settings import CrawlSettings
from sitefold._model.urls import normalise_url
from sitefold._model.work import Notify
from sitefold._net.addresses import require_public_host
from sitefold._net.http import HttpTransport
from sitefold._net.request import REDIRECTS, Request
from sitefold._sources.git import run_git

_GREETING = "/info/refs?service=git-upload-pack"
_ANSWERS = (200, 401, 403, 404, 410)
# All else is withheld: git's own variables, and the home folder with its config and .netrc.
_INHERITED = ("PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "GIT_EXEC_PATH", "GIT_SSL_CAINFO")
_LONGEST_SECONDS = 600


async def find_repository(url: str, settings: CrawlSettings, notify: Notify) -> str | None:
    """Its address after redirects, which git would follow unguarded. None if it is not public."""
    transport = HttpTransport(settings, notify)
    try:
        for _ in range(settings.max_redirects + 1):
            headers = {"Git-Protocol": "version=2"}
            request = Request(url=url + _GREETING, max_bytes=1024, headers=headers, truncate=True)
            reply = await transport.send(request)
            if reply.status not in REDIRECTS:
                if reply.status not in _ANSWERS:
                    raise BuildError(f"{url} answered {reply.status}.")
                return url if "git-upload-pack" in reply.content_type else None
            moved = normalise_url(reply.headers.get("location", ""), request.url) or ""
            if not (moved.startswith("https://") and moved.endswith(_GREETING)):
                break
            url = moved.removesuffix(_GREETING)
    finally:
        await transport.close()
    return None


class PublicRepository:
    def __init__(self, url: str, folder: Path, settings: CrawlSettings) -> None:
        """`folder` is an empty one, which becomes git's home and holds the checkout."""
        self._url, self._home = url, folder
        variables = environment()
        proxy = proxy_for(url, variables)
        self._proxy = settings.proxy or (proxy.url if proxy else "")
        files = (Path(variables.get(name, "")).expanduser() for name in AUTHORITY_VARIABLES)
        self._authorities = next(filter(Path.is_file, files), None)

    async def tags(self) -> list[str]:
        lines = await self._git("ls-remote", "--tags", "--refs", "--", self._url)
        return [line.partition("refs/tags/")[2] for line in lines.splitlines()]

    async def check_out(self, tag: str) -> Path:
        root = self._home / "checkout"
        shallow = ("--quiet", "--depth=1", "--template=", f"--branch={tag}")
        await self._git("clone", *shallow, "--", self._url, str(root))
        return root

    async def _git(self, *arguments: str) -> str:
        if shutil.which("git") is None:
            raise BuildError(f"Reading {self._url} needs git. Install it.")
        command, variables = ["git", *arguments], self._variables(await self._settings())
        return await asyncio.to_thread(
            run_git, command, self._home, variables, self._url, _LONGEST_SECONDS
        )

    async def _settings(self) -> dict[str, str]:
        settings = {
            "http.followRedirects": "false",
            "http.proxy": self._proxy,
            "core.longpaths": "true",
        }
        if self._authorities:
            settings["http.sslCAInfo"] = str(self._authorities.absolute())
        # Pin git to the addresses that the guard checked, so that DNS cannot change them.
        if addresses := await require_public_host(self._url):
            parts = urlsplit(self._url)
            listed = ",".join(f"[{one}]" if ":" in one else one for one in addresses)
            settings["http.curloptResolve"] = f"{parts.hostname}:{parts.port or 443}:{listed}"
        elif not self._proxy:
            raise BuildError(f"Cannot find the host of {self._url}.")
        return settings

    def _variables(self, settings: dict[str, str]) -> dict[str, str]:
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        variables |= {
            "HOME": str(self._home),
            "GIT_CEILING_DIRECTORIES": str(self._home.parent),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "https",
            "GIT_CONFIG_COUNT": str(len(settings)),
        }
        for number, (key, value) in enumerate(settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables
