"""What a page says of itself outside its body, which hints at what in the body is content."""

from dataclasses import dataclass
from typing import Self

from sitefold._extract.read.page import ParsedPage


@dataclass(frozen=True, slots=True)
class Subject:
    title: str = ""
    description: str = ""
    types: str = ""
    """Its types in Open Graph and JSON-LD, in lower case."""
    address: str = ""
    """The URL that it claims. The one that it came from must not change what is chosen."""

    @property
    def is_news(self) -> bool:
        return "news" in self.types

    @classmethod
    def of(cls, page: ParsedPage, title: str) -> Self:
        head = page.head
        return cls(
            title,
            description=head.meta("description", "og:description"),
            types=f"og:{head.meta('og:type')} ld:{page.data.work.get('@type', '')}".lower(),
            address=head.meta("og:url"),
        )
