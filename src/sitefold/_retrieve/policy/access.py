"""A job's credentials and permissions for each origin: headers, cookies and private addresses."""

import base64
import hashlib
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import unquote_to_bytes

import ada_url

from sitefold._model.errors import UsageError
from sitefold._model.settings import Settings
from sitefold._model.url_secrets import cited_starts, secrets_in, without_pairs
from sitefold._model.urls import origin_of, site_of, typed_url, with_scheme
from sitefold._model.work import Notify
from sitefold._net.cookies import Cookies

_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_FOR_EVERYONE = re.compile(
    r"Accept.*|User-Agent|From|Referer|Origin|Host|Cache-Control|Pragma|Dnt|Sec-.*|X-Forwarded-Proto"
)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Access:
    private: frozenset[str] = frozenset()
    """The origins that may be on a private address."""
    headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)
    robots: dict[str, str] = field(default_factory=dict)
    """What each origin's robots.txt said when this job, or an earlier run of it, last read it."""
    cookies: dict[str, Cookies] = field(default_factory=dict, repr=False)
    """What the start pages of this job set, by site."""
    secrets: frozenset[str] = field(default=frozenset(), repr=False)
    """Each secret "name=value" in the URLs that the user gave, such as an access_token."""
    full_urls: dict[str, str] = field(default_factory=dict, repr=False)
    """Maps a URL without those secrets to the URL with them."""

    @cached_property
    def credentials(self) -> list[str]:
        """Any header may be a key, apart from those that a browser sends for everyone."""
        headers = (header for own in self.headers.values() for header in own.items())
        keys = {f"{name}: {value}" for name, value in headers if not _FOR_EVERYONE.fullmatch(name)}
        return sorted(keys | self.secrets)

    @property
    def has_credentials(self) -> bool:
        return bool(self.credentials)

    def login(self) -> str:
        """A hash that identifies these credentials, and is too short to reveal them."""
        if not self.credentials:
            return ""
        joined = "\n".join(self.credentials).encode()
        return hashlib.pbkdf2_hmac("sha256", joined, b"sitefold", 20_000, 3).hex()

    def cited(self, url: str) -> str:
        """The URL without the keys that the user typed. `full_urls` remembers it with them."""
        if self.secrets and (bare := without_pairs(url, self.secrets)) != url:
            self.full_urls.setdefault(bare, url)
            return bare
        return url

    def only(self, url: str) -> "Access":
        """The part of this access that concerns one URL's origin."""
        origin = origin_of(url)
        return replace(
            self, private=self.private & {origin}, headers={origin: self.headers.get(origin, {})}
        )

    def cookies_for(self, url: str) -> Cookies:
        """A jar of its own for one page, so that no page depends on those read before it."""
        return Cookies(self.cookies.get(site_of(url)))

    def robots_of(self, urls: Iterable[str]) -> dict[str, str]:
        origins = self.robots.keys() & map(origin_of, urls)
        return {origin: self.robots[origin] for origin in sorted(origins)}

    def key(self, url: str) -> Hashable:
        """A cache key for a URL's response, which differs between credentials."""
        origin = origin_of(url)
        return url, origin in self.private, self.secrets, *self.headers.get(origin, {}).items()


def access_to(typed: Sequence[str], settings: Settings, notify: Notify, *, private: bool) -> Access:
    """Access to the origin of each URL that the user gave, and to its https form.

    They get the configured headers and the URL's login. `private` allows private addresses.
    """
    configured, site = _parse_headers(settings.crawl.headers), settings.source.base_url
    headers: dict[str, dict[str, str]] = {}
    for url in typed:
        origin = origin_of(typed_url(url))
        own = headers.get(origin, {}) | _basic_authorization(url)
        # If the config names a site, its headers go to that site only.
        if not (configured and site) or origin in _named_origins(site):
            own |= configured
        else:
            notify(
                f"The headers are for {origin_of(typed_url(site))}, so {origin} does not get them. "
                "--source-url names their site."
            )
        headers |= dict.fromkeys(_named_origins(url), own)
    starts = cited_starts(map(typed_url, typed))
    full_urls = {cited: url for url, cited in starts.items() if cited != url}
    return Access(
        frozenset(headers if private else ()),
        headers,
        secrets=frozenset(pair for url in full_urls.values() for pair in secrets_in(url)),
        full_urls=full_urls,
    )


def _named_origins(typed: str) -> set[str]:
    origin = origin_of(typed_url(typed))
    return {origin, origin.replace("http://", "https://", 1)}


def _parse_headers(lines: Iterable[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not (colon and is_valid_header(name, value)):
            # The line is not quoted: it may be a secret.
            raise UsageError(f'Header {number} is not one line of the form "Name: value".')
        name = name.title()
        separator = "; " if name == "Cookie" else ", "
        headers[name] = headers[name] + separator + value if name in headers else value
    # Headers that are copied from a browser offer compressions which are not read here.
    headers.pop("Accept-Encoding", None)
    return headers


def is_valid_header(name: str, value: str) -> bool:
    return _NAME.fullmatch(name) is not None and not _CONTROL.search(value)


def _basic_authorization(typed: str) -> dict[str, str]:
    if "@" not in typed:
        return {}
    url = ada_url.URL(with_scheme(typed))
    if not (url.username or url.password):
        return {}
    pair = unquote_to_bytes(f"{url.username}:{url.password}")
    return {"Authorization": f"Basic {base64.b64encode(pair).decode()}"}
