"""The metadata that helps to find a page's content."""

import re
from dataclasses import dataclass
from typing import Self

from sitefold._extract.read.page import ParsedPage
from sitefold._model.urls import site_of

_FILE = re.compile(r"\.(?!s?html?|php|asp|jsp)[a-z]\w{1,3}$", re.IGNORECASE)
_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Subject:
    title: str = ""
    description: str = ""
    types: str = ""
    """Its types in Open Graph and JSON-LD, in lower case."""
    address: str = ""
    """Its og:url. The URL that it was fetched from must not change what is chosen."""
    sites: frozenset[str] = frozenset()
    """The sites that it is served from or says it belongs to."""

    @property
    def is_news(self) -> bool:
        return "news" in self.types

    def is_local(self, href: str) -> bool:
        """Whether a link may lead to a page of the same site."""
        host = _HOST.match(href)
        is_page = bool(href) and not _FILE.search(href, host.end() if host else 0)
        return is_page and (not host or not self.sites or host[1].lower() in self.sites)

    @classmethod
    def of(cls, page: ParsedPage, title: str) -> Self:
        head = page.head
        urls = filter(None, (head.addresses.page, head.link("canonical")))
        return cls(
            title,
            description=head.meta("description", "og:description"),
            types=f"og:{head.meta('og:type')} ld:{page.data.work.get('@type', '')}".lower(),
            address=head.meta("og:url"),
            sites=frozenset(map(site_of, urls)),
        )
