"""What a page tells crawlers: its <meta> and <link> elements."""

import re
from typing import NamedTuple

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import attribute, strings
from sitefold._formats.refresh import parse_refresh

_ROBOT_NAMES = ("robots", "sitefold")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_WORDS_OF_A_FORWARDING_PAGE = 60


class _Link(NamedTuple):
    relations: list[str]
    media_type: str
    href: str


class Head:
    def __init__(self, root: Element, url: str | None) -> None:
        self._root = root
        self._meta: dict[str, list[str]] = {}
        self._links: list[_Link] = []
        base = ""
        for element in root.iter_elements(("meta", "link", "base")):
            if element.tag == "meta":
                self._add_meta(element)
            elif element.tag == "base":
                base = base or attribute(element, "href")
            elif (relation := attribute(element, "rel")) != "stylesheet":
                media_type = attribute(element, "type").partition(";")[0].strip().lower()
                href = attribute(element, "href").strip()
                self._links.append(_Link(relation.lower().split(), media_type, href))
        self.addresses = Addresses(url, base)

    def _add_meta(self, element: Element) -> None:
        if content := element.attr("content"):
            for key in ("name", "property", "http-equiv", "itemprop"):
                if name := element.attr(key):
                    self._meta.setdefault(name.strip().lower(), []).append(content)

    def meta(self, *names: str) -> str:
        """The content of the first of these that the page gives."""
        for name in names:
            if name in self._meta and (content := clean_line(self._meta[name][0])):
                return content
        return ""

    @property
    def generator(self) -> str:
        return " ".join(self._meta.get("generator", ()))

    def links(self, relation: str, *media_types: str) -> tuple[str, ...]:
        urls = (
            self.addresses.resolve(link.href)
            for link in self._links
            if link.href
            and relation in link.relations
            and (not media_types or link.media_type in media_types)
        )
        return tuple(dict.fromkeys(filter(None, urls)))

    def link(self, relation: str, *media_types: str) -> str | None:
        return next(iter(self.links(relation, *media_types)), None)

    def feeds(self) -> tuple[str, ...]:
        return self.links("alternate", *_FEED_TYPES)

    def forbids(self, directive: str, agent: str) -> bool:
        """Whether a robots meta element says this directive, or "none"."""
        names = (*_ROBOT_NAMES, agent)
        contents = " ".join(text for name in names for text in self._meta.get(name, ()))
        # The "none" of "max-image-preview: none" is a value.
        words = re.split(r"[\s,;]+", re.sub(r":\s+", ":", contents.lower())) if contents else []
        return directive in words or "none" in words

    def refresh(self) -> str | None:
        """The target of the first valid meta refresh, if that is a redirect."""
        if "refresh" not in self._meta:
            return None
        for meta in self._root.select("meta[http-equiv=refresh i]"):
            refresh = parse_refresh(attribute(meta, "content"))
            if refresh and (
                not meta.closest("noscript") or self._redirects_everyone(refresh.address)
            ):
                target = self.addresses.resolve(refresh.address) if refresh.forwards else None
                return target if target != self.addresses.page else None
        return None

    def _redirects_everyone(self, address: str) -> bool:
        """Whether a refresh in <noscript> is a real redirect, not one to an "enable JS" page."""
        texts = strings(self._root, ".//body//text()[not(ancestor::script or ancestor::style)]")
        if sum(len(text.split()) for text in texts) > _WORDS_OF_A_FORWARDING_PAGE:
            return False
        scripts = [script.text for script in self._root.select("script")]
        links = strings(self._root, ".//a[not(ancestor::noscript)]/@href")
        quoted = re.compile(f"[\"'`]{re.escape(address)}[\"'`]")
        return address in links or any(map(quoted.search, scripts))
