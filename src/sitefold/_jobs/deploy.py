"""Files that serve a mirror and keep it fresh, filled in for one site and one machine."""

import hashlib
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from os import sep
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from sitefold._mirror.mirror import CURRENT_LINK, Mirror
from sitefold._model.errors import UsageError
from sitefold._model.mirror_files import CORPUS_FILE
from sitefold._model.settings import Settings
from sitefold._publish.deploy.hosts import HOSTS, needed_extras, passed_limits
from sitefold._publish.deploy.server_rules import server_config
from sitefold._publish.site import SiteInfo, mirror_base_url
from sitefold._publish.templating import render

Target = Literal["apache", "nginx", "headers", "systemd", "cron", "github"]

_LOOPBACK = {"localhost": "127.0.0.1", "127.0.0.1": "127.0.0.1", "::1": "[::1]"}
_HOST = re.compile(r"[\w.:-]+")
# Each of these is special, and cannot be quoted, in Apache, nginx, systemd or cron.
_UNQUOTABLE = re.compile(r'["\\$%`*?\[\]\x00-\x1f]')
# The user in ssh://git@host is no secret.
_UNSCHEDULABLE = re.compile(r"(?<!ssh:)//[^/]*@|//[^/]*:[^/]*@|[\x00-\x1f]")


@dataclass(frozen=True, kw_only=True)
class Deployment:
    settings: Settings
    build_arguments: tuple[str, ...]
    """What a scheduled run passes to `sitefold build`."""
    working_folder: Path
    user: str

    def files(self, target: Target) -> dict[str, str]:
        """The text of each file that `target` needs, by name."""
        in_place = self.settings.output.in_place
        match target:
            case "apache" | "nginx" if in_place:
                return self._server(f"{target}-in-place.conf")
            case "github" if in_place:
                raise UsageError(
                    "In place, sitefold needs no workflow of its own. Add the build command to "
                    "the job that runs your generator."
                )
            case "apache":
                return self._server("apache-vhost.conf")
            case "nginx":
                return self._server("nginx.conf")
            case "headers":
                return self._server("_headers")
            case "systemd":
                return self._schedule("sitefold.service") | self._schedule("sitefold.timer")
            case "cron":
                return self._schedule("crontab")
            case "github":
                return self._workflow("github-pages.yml")

    @property
    def mirror(self) -> Path:
        """The folder to serve, as the settings spell it."""
        output = Path(self.settings.output.dir).expanduser()
        return output / CURRENT_LINK if self.settings.output.releases else output

    def passed_limits(self, target: Target) -> Iterator[str]:
        """A sentence for each limit of the target's host that the built mirror passes."""
        if (host := HOSTS.get(target)) and not self.settings.output.in_place:
            mirror = self._built
            paths = ((name, Path(mirror.path(name))) for name in mirror.manifest().files)
            sizes = ((name, path.stat().st_size) for name, path in paths if path.exists())
            yield from passed_limits(host, sizes)

    @property
    def _built(self) -> Mirror:
        return Mirror(self.working_folder / self.mirror)

    def _site(self) -> SiteInfo:
        if not (base_url := mirror_base_url(self.settings.cache.base_url)):
            raise UsageError("say where the mirror will be served, with --base-url")
        return SiteInfo(
            name="",
            source_url="",
            base_url=base_url,
            deploy=self.settings.deploy,
            index_twin=self.settings.output.index_twin,
            in_place=self.settings.output.in_place,
        )

    def _server(self, name: str) -> dict[str, str]:
        site = self._site()
        address = urlsplit(site.base_url)
        host = address.hostname or ""
        if not _HOST.fullmatch(host):
            raise UsageError(f"{host!r} is not a host's name: correct the base URL")
        root = self._built.root
        text = server_config(
            f"deploy/{name}",
            self._built.entries() if self._built.stamp(CORPUS_FILE) else (),
            site,
            host=host,
            address=_LOOPBACK.get(host, ""),
            # certbot, or a proxy in front, adds TLS to a plain server on port 80.
            port=str(address.port or 80) if address.scheme == "http" else "80",
            prefix=_quotable(unquote(address.path).rstrip("/")),
            url_prefix=address.path.rstrip("/"),
            root=_quotable(_slashed(root)),
            # nginx's variables are global, so two mirrors need two sets.
            id="sitefold_" + hashlib.sha256(site.base_url.encode()).hexdigest()[:4],
        )
        return {name: text}

    def _schedule(self, name: str) -> dict[str, str]:
        text = render(
            f"deploy/{name}",
            user=_quotable(self.user),
            working_folder=_quotable(_slashed(self.working_folder)),
            command=shlex.join((_slashed(sys.executable), "-m", "sitefold", *self._build())),
        )
        return {name: text}

    def _workflow(self, name: str) -> dict[str, str]:
        enrich, output = self.settings.enrich, self.settings.output
        needs_key = enrich.enabled and enrich.provider != "ollama"
        pages = self._built.pages() if self._built.stamp(CORPUS_FILE) else ()
        extras = needed_extras(self.settings, pages)
        text = render(
            f"deploy/{name}",
            requirement=f"sitefold[{','.join(extras)}]" if extras else "sitefold",
            command=shlex.join(("sitefold", *self._build())),
            cached=[
                _quotable(_slashed(path))
                for path in (output.dir, output.state_dir, enrich.cache_dir)
            ],
            mirror=_slashed(self.mirror),
            key_variable=f"{enrich.provider.upper()}_API_KEY" if needs_key else "",
        )
        return {name: text}

    def _build(self) -> tuple[str, ...]:
        if any(map(_UNSCHEDULABLE.search, self.build_arguments)):
            raise UsageError(
                "a scheduled command must hold no password and no line break:"
                " name the site as source_url in the config"
            )
        return "build", *map(_slashed, self.build_arguments)


def _slashed(path: str | Path) -> str:
    """Apache and nginx take C:/site on Windows too, and a workflow runs on Linux."""
    return str(path).replace(sep, "/")


def _quotable(text: str) -> str:
    if found := _UNQUOTABLE.search(text):
        raise UsageError(
            f"a server's configuration cannot hold the {found[0]!r} in {text}: rename it"
        )
    return text
