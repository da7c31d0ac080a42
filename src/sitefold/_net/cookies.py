"""The cookies that a site sets while one page is read. They live in memory only."""

from collections.abc import Mapping, Sequence
from email.message import Message
from http.cookiejar import CookieJar
from io import BytesIO
from urllib.request import Request
from urllib.response import addinfourl


class Cookies:
    def __init__(self, inherited: "Cookies | None" = None) -> None:
        # Not aiohttp's jar, which adds quotes to a value or strips them.
        self._jar = CookieJar()
        for cookie in inherited._jar if inherited else ():
            self._jar.set_cookie(cookie)
        self._was_used = bool(inherited)

    def __bool__(self) -> bool:
        # Counting a jar is slow, and most stay empty.
        return self._was_used and len(self._jar) > 0

    def receive(self, url: str, lines: Sequence[str]) -> None:
        """Take the Set-Cookie lines of a response."""
        if not lines:
            return
        headers = Message()
        for line in filter(str.isprintable, lines):
            headers["Set-Cookie"] = line
        response = addinfourl(BytesIO(), headers, url)
        self._jar.extract_cookies(response, Request(url))  # type: ignore[arg-type]
        self._was_used = True

    def header(self, url: str) -> str:
        if not self:
            return ""
        request = Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")

    def names(self, url: str) -> set[str]:
        return set(_by_name(self.header(url)))

    def added_to(self, headers: Mapping[str, str], url: str) -> Mapping[str, str]:
        """A cookie that the site renews replaces the one that was given."""
        if not (own := self.header(url)):
            return headers
        given, renewed = _by_name(headers.get("Cookie", "")), _by_name(own)
        kept = (pair for name, pair in given.items() if name not in renewed)
        return {**headers, "Cookie": "; ".join((*kept, own))}


def _by_name(header: str) -> dict[str, str]:
    pairs = filter(None, map(str.strip, header.split(";")))
    return {pair.partition("=")[0]: pair for pair in pairs}
