"""Keys and tokens in the query of a URL."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

# A paging token only says where a list goes on.
_SECRET_NAME = re.compile(
    r"(?!.*(?:page|next|continu|skip|cursor))"
    r"(?:.*(?:token|secret|pass(?:w(?:or)?d|code|phrase)|credential|signature|(?<!an)nonce)\]?"
    r"|(?:.*[_-])?(?:api|access|auth|feed|rss|sess|user)[_-]?key|jwt|pass|pwd)",
    re.IGNORECASE,
)
# These also name ordinary things, as in ?key=colour, so the value must look random too.
_MAYBE_SECRET_NAME = re.compile(r"(?:.*[_-])?(?:key|auth|sig|bypass|vercel_share)", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z0-9]{12})[\w%.~+/=-]{16,}", re.ASCII)
_PAIR = re.compile(r"(?<=[?&;])([\w.\[\]-]{1,60})=([^&#\s]+)")


def secrets_in(url: str) -> list[str]:
    """Each "name=value" that may let its holder in."""
    return [pair[0] for pair in _PAIR.finditer(url) if _is_secret(*pair.groups())]


def looks_random(value: str) -> bool:
    return _RANDOM.fullmatch(value) is not None


def masked(url: str) -> str:
    """The URL with an "x" for each character of its secrets."""

    def mask(pair: re.Match[str]) -> str:
        name, value = pair.groups()
        return f"{name}={'x' * len(value.encode())}" if _is_secret(name, value) else pair[0]

    return _PAIR.sub(mask, url) if "=" in url else url


def without_pairs(url: str, pairs: Collection[str]) -> str:
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair not in pairs)
    return path + (f"?{kept}" if kept else "") + mark + fragment


def cited_starts(urls: Iterable[str]) -> dict[str, str]:
    """Maps each start URL to the one to store and cite, which has no secrets.

    Where only such a value tells two URLs apart, as in /doc?key=ID, it names a page and stays.
    """
    cited = {url: without_pairs(url, secrets_in(url)) for url in urls}
    uses = Counter(bare for url, bare in cited.items() if bare != url)
    return {url: bare if uses[bare] == 1 else url for url, bare in cited.items()}


def _is_secret(name: str, value: str) -> bool:
    if _MAYBE_SECRET_NAME.fullmatch(name) and looks_random(value):
        return True
    return _SECRET_NAME.fullmatch(name) is not None
