"""URL identity: the one spelling under which a page is requested, stored and cited."""

import os
import re
import string
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath
from urllib.parse import quote, unquote

import ada_url

from sitefold._model.errors import UsageError

MAX_URL_LENGTH = 4096
FOLDER_URL = "http://folder.invalid/"
"""Stands for a folder that is served nowhere. It is never requested, and never shown."""

_TRACKING_OR_SESSION = re.compile(
    r"(?:utm_\w+|mtm_\w+|pk_(?:campaign|kwd|source|medium)|[dfgy]b?clid|[gw]braid|gad_source"
    r"|msclkid|ttclid|twclid|igshid|srsltid|mc_[ce]id|mkt_tok|_ga|_gl|_hsenc|_hsmi|__hs\w+"
    r"|phpsessid|jsessionid|aspsessionid\w*|sessionid|sessid|cfid|cftoken|oscsid|zenid)(?:=|$)"
    # "sid" also names stories and sections, so only a value that looks random counts.
    r"|(?:sid|session|session_id)=[0-9a-z]{24,}$",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/?&]*", re.IGNORECASE)
# Most URLs have a path that parsing and normalising would leave as it is.
_PLAIN = re.compile(r"(https?://[\w.:-]++)/((?:[\w~-][\w.~-]*+/?)*+)", re.ASCII)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_LOGIN = re.compile(r"^(\s*\w+://)?.*@", re.DOTALL)
_LOOPBACK = re.compile(
    r"https?://(?:(?:[^/]*\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])(?::\d+)?/"
)
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+|\[[0-9a-f:]+\]|[^/?#]+:(?!443\b)\d+)(?:[:/?#]|$)")


def normalise_url(url: str, base: str | None = None) -> str | None:
    """The URL without fragment, credentials, or tracking and session parameters.

    None if it is not a valid http or https URL. The result is ASCII and always has a path.
    """
    if (plain := _PLAIN.fullmatch(url)) and (root := _root(plain[1])):
        return root + plain[2]
    try:
        href = ada_url.normalize_url(url) if base is None else ada_url.join_url(base, url)
    except ValueError:
        return None
    if not href.startswith(("https://", "http://")):
        return None
    return _without_extras(href.partition("#")[0])


def _without_extras(href: str) -> str | None:
    if "@" in href:
        scheme, _, authority, rest = href.split("/", 3)
        href = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    if ";" in href and _PATH_SESSION.search(href):
        return normalise_url(_PATH_SESSION.sub("", href))
    path, mark, query = href.partition("?")
    if not mark:
        return _normal_escapes(path)
    pairs = map(_normal_escapes, query.split("&"))
    kept = [pair for pair in pairs if pair and not _TRACKING_OR_SESSION.match(pair)]
    return f"{_normal_escapes(path)}?{'&'.join(kept)}" if kept else _normal_escapes(path)


@lru_cache(maxsize=256)
def _root(origin: str) -> str | None:
    return normalise_url(origin)


def _normal_escapes(part: str) -> str:
    # Beside a stray "%", a decoded character could complete a new escape.
    if "%" not in part or _STRAY_PERCENT.search(part):
        return part
    return _ESCAPE.sub(_normal_escape, part)


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def with_scheme(text: str) -> str:
    """A typed address with the scheme that a browser would assume."""
    text = text.strip()
    if _SCHEME.match(text):
        return text
    return f"{'http' if _LOCAL_HOST.match(text.lower()) else 'https'}://{text}"


def typed_url(text: str) -> str:
    """A URL as a person typed it, normalised."""
    if url := normalise_url(with_scheme(text)):
        return url
    raise UsageError(
        f"{without_login(text)!r} is not a web address: give one like https://example.com/docs/"
    )


def without_login(text: str) -> str:
    """The typed address without any user:password@, even if it does not parse."""
    return _LOGIN.sub(r"\1", text)


def file_url(folder_url: str, relative: str) -> str | None:
    """Where a file is served, spelled as a browser spells a link to it."""
    return normalise_url(folder_url + quote(os.fsencode(relative), "/@:+,=;!$&'()*[]"))


def folder_url_of(path: str) -> str:
    """The URL that a build of its folder gives a file, which is then cited by its name."""
    return file_url(FOLDER_URL, PurePath(path).name) or ""


def citation_of(url: str) -> str:
    """The URL to show: a page of a folder that has no source URL is cited by its path."""
    return (url.removeprefix(FOLDER_URL) or "./") if url.startswith(FOLDER_URL) else url


def without_folder_url(message: str) -> str:
    return message.replace(f"{FOLDER_URL} ", "./ ").replace(FOLDER_URL, "")


def cited_url(citation: str) -> str:
    return citation if _SCHEME.match(citation) else FOLDER_URL + citation.removeprefix("./")


def origin_of(url: str) -> str:
    """Scheme, host and port of a normalised URL."""
    return url[: url.index("/", 8)]


def target_of(url: str) -> str:
    """Path and query of a normalised URL."""
    return url[url.index("/", 8) :]


def matches_target(patterns: Iterable[str | re.Pattern[str]], url: str) -> bool:
    """Patterns are tried on both the percent-encoded and the decoded path and query."""
    target = target_of(url)
    return any(re.search(one, target) or re.search(one, unquote(target)) for one in patterns)


def site_of(url: str) -> str:
    """What URLs of one site share: the host without "www.", and any explicit port."""
    return origin_of(url).partition("//")[2].removeprefix("www.")


def is_loopback(url: str) -> bool:
    """Whether a normalised URL names this machine."""
    return _LOOPBACK.match(url) is not None
