"""Finds keys and tokens in a URL's query, fragment and path."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from urllib.parse import unquote

NOT_PAGING = "(?!.*(?:page|next|continu|skip|cursor))"
"""Rules out names such as `pageToken`, which only say where a list continues."""

_SECRET_NAME = re.compile(
    rf"{NOT_PAGING}"
    r"(?:.*(?:token|secret|pass(?:w(?:or)?d|code|phrase)|credential|signature|(?<!an)nonce)\]?"
    r"|(?:.*[_-])?(?:api|access|auth|feed|rss|sess|user)[_-]?key|jwt|pass|pwd)",
    re.IGNORECASE,
)
# These also name ordinary things, as in ?key=colour, so the value must look random too.
_MAYBE_SECRET_NAME = re.compile(r"(?:.*[_-])?(?:key|auth|sig|bypass|vercel_share)", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z0-9]{12})[\w%.~+/=-]{16,}", re.ASCII)
# A product's code is short or in capitals, and a playground's source code has spaces or brackets.
_CODE_NAME = re.compile(r"(?:(?:access|auth|invite|login)[_-]?)?code", re.IGNORECASE)
_ACCESS_CODE = re.compile(r"(?=.*[a-z])[\w.~+/=-]{20,128}", re.ASCII)
_PAIR = re.compile(r"(?<=[?&;#])([\w.\[\]-]{1,60})=([^&#\s]+)")

_PATH = re.compile(r"(?<=//)[^\s?#]+")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{12,}")
# What no word of a slug such as "internationalization-in-2020" has.
_SCRAMBLED = re.compile(r"\d[A-Za-z]|[a-z][A-Z]{2}")
_KEY_FOLDER = re.compile(
    r"(?:\w+[-_])?(?:token|(?:api)?key|secret|invit\w+|reset|confirm\w*|verify|activate"
    r"|unsubscribe|magic)(?:[-_](?:link|password|e?mail))?",
    re.IGNORECASE,
)
_FEED = re.compile(r"\b(?:feeds?|rss|atom|ical|ics|(?:web)?hooks?)(?=[/.?&#]|$)", re.IGNORECASE)


def secrets_in(url: str) -> list[str]:
    """Each "name=value" of the query or fragment that may grant access."""
    return [pair[0] for pair in _PAIR.finditer(url) if _is_secret(*pair.groups())]


def is_surely_secret(name: str) -> bool:
    """True of `api_key`, and not of `key`, which may also hold a record's id."""
    return _SECRET_NAME.fullmatch(name) is not None


def looks_random(value: str) -> bool:
    return _RANDOM.fullmatch(value) is not None


def is_feed(url: str) -> bool:
    """Feeds, calendars and webhooks are called without a login, so their URLs hold a key."""
    return _FEED.search(url) is not None


def named_keys_in_path(url: str) -> Iterator[str]:
    """The random segment of /invite/KEY or /reset-password/KEY."""
    for path in _PATH.findall(url):
        for folder, segment in pairwise(path.split("/")):
            if _KEY_FOLDER.fullmatch(folder):
                yield from _scrambled_stems([segment])


def feed_keys_in_path(url: str) -> Iterator[str]:
    """The random segment of /feed/KEY or /calendar/KEY/basic.ics."""
    for path in filter(is_feed, _PATH.findall(url)):
        yield from _scrambled_stems(path.split("/")[1:])


def masked(url: str) -> str:
    """The URL with an "x" for each byte of its secrets."""

    def mask(pair: re.Match[str]) -> str:
        name, value = pair.groups()
        return f"{name}={'x' * len(value.encode())}" if _is_secret(name, value) else pair[0]

    for key in (*named_keys_in_path(url), *feed_keys_in_path(url)):
        url = url.replace(key, "x" * len(key.encode()))
    return _PAIR.sub(mask, url)


def without_pairs(url: str, pairs: Collection[str]) -> str:
    def kept(mark: str, text: str) -> str:
        rest = "&".join(pair for pair in text.split("&") if pair not in pairs)
        return rest and mark + rest

    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    return path + kept("?", query) + kept("#", fragment)


def cited_starts(urls: Iterable[str]) -> dict[str, str]:
    """Maps each start URL to the one to store and cite, which has no secrets.

    If only that value tells two start URLs apart, as in /doc?key=ID, it is an id and stays.
    """
    cited = {url: without_pairs(url, secrets_in(url)) for url in urls}
    uses = Counter(bare for url, bare in cited.items() if bare != url)
    return {url: bare if uses[bare] == 1 else url for url, bare in cited.items()}


def _is_secret(name: str, value: str) -> bool:
    if _CODE_NAME.fullmatch(name):
        return looks_random(value) and _ACCESS_CODE.fullmatch(unquote(value)) is not None
    if _MAYBE_SECRET_NAME.fullmatch(name) and looks_random(value):
        return True
    return is_surely_secret(name)


def _scrambled_stems(segments: Iterable[str]) -> Iterator[str]:
    """Each random segment, without a label or suffix such as those of private-KEY.ics."""
    for segment in segments:
        if any(map(_SCRAMBLED.search, _LONG_WORD.findall(segment))):
            yield re.sub(r"^[a-z]{4,}-|\.[a-z]{2,4}$", "", segment)
