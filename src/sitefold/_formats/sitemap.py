"""Sitemaps in all their forms: XML lists and indexes, plain text, RSS and Atom, gzipped or not."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass
from xml.parsers import expat

from w3lib.encoding import html_to_unicode

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.urls import normalise_url

# The protocol allows 50 MiB and 50,000 URLs, which large sites overstep.
MAX_SITEMAP_BYTES = 64 << 20
MAX_SITEMAP_URLS = 500_000
MAX_SITEMAP_MARKUP = 5_000_000
MAX_SITEMAP_DEPTH = 256
_MAX_BASE_LENGTH = 512

_PAGE = ("urlset", "url", "loc")
_CHILD_SITEMAP = ("sitemapindex", "sitemap", "loc")
_RSS_LINK = ("rss", "channel", "item", "link")
_RSS_GUID = ("rss", "channel", "item", "guid")
_RDF_LINK = ("rdf", "item", "link")
_ATOM_LINK = ("feed", "entry", "link")
_URL_IN_TEXT = {_PAGE, _CHILD_SITEMAP, _RSS_LINK, _RSS_GUID, _RDF_LINK}
_ROOTS = {path[0] for path in (*_URL_IN_TEXT, _ATOM_LINK)}

_DECLARATION = re.compile(r"<\?xml\s[^<>]*>", re.IGNORECASE)
_CDATA = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});)")
_URL_LINE = re.compile(r"^[^\S\n]*+(https?://.+)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Sitemap:
    """Normalised URLs, each once, in the file's order."""

    pages: tuple[str, ...] = ()
    sitemaps: tuple[str, ...] = ()


def parse_sitemap(body: bytes, url: str) -> Sitemap:
    """The URLs that the sitemap or feed at `url` lists.

    Raises ExtractionError. Its reason is UNSUPPORTED_TYPE for what is no sitemap at all, TOO_LARGE
    past a limit, and EXTRACTION_FAILED for a damaged one: a part of a list is never returned.
    """
    reader = _Reader(url)
    text = html_to_unicode(None, reader.inflate(body))[1].strip()
    if text.startswith("<"):
        reader.read_xml(text)
    else:
        reader.read_lines(text)
    return Sitemap(tuple(reader.pages), tuple(reader.sitemaps))


class _Reader:
    def __init__(self, url: str) -> None:
        self.pages: dict[str, None] = {}
        self.sitemaps: dict[str, None] = {}
        self._url = url
        self._entries = 0
        self._root_prefix: str | None = None
        self._path: tuple[str, ...] = ()
        self._bases = [url]
        self._text: list[str] | None = None

    def inflate(self, body: bytes) -> bytes:
        if body.startswith(b"\x1f\x8b"):
            try:
                body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_SITEMAP_BYTES + 1)
            except (OSError, EOFError, zlib.error) as error:
                raise self._damaged(f"its gzip data is broken ({error})") from None
        if len(body) > MAX_SITEMAP_BYTES:
            raise self._too_large(f"{MAX_SITEMAP_BYTES >> 20} MiB")
        return body

    def read_lines(self, text: str) -> None:
        for line in _URL_LINE.finditer(text.replace("\r", "\n")):
            self._add(line[1], self.pages)
        if not self.pages:
            raise self._not_a_sitemap()

    def read_xml(self, text: str) -> None:
        if sum(map(text.count, "<&=")) > MAX_SITEMAP_MARKUP:
            raise self._too_large(f"{MAX_SITEMAP_MARKUP:,} tags, attributes and references")
        parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler = self._open
        parser.CharacterDataHandler = self._characters
        parser.EndElementHandler = self._close
        parser.buffer_text = True
        try:
            parser.Parse(_well_formed(text), True)
        except expat.ExpatError as error:
            if self._root_prefix is None:
                raise self._not_a_sitemap() from None
            # What follows the root element, such as a cache's footer, takes nothing from the list.
            if self._path:
                raise self._damaged(f"its XML is broken ({error})") from None

    def _doctype(self, name: str, system: str | None, public: str | None, has_subset: int) -> None:
        if has_subset:
            raise self._damaged("it declares XML entities, which sitefold refuses")

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        prefix, _, name = tag.lower().rpartition(":")
        if self._root_prefix is None:
            if name not in _ROOTS:
                raise self._not_a_sitemap()
            self._root_prefix = prefix
        if len(self._path) >= MAX_SITEMAP_DEPTH:
            raise self._too_large(f"{MAX_SITEMAP_DEPTH} levels of nesting")
        # An extension's element, such as image:loc, names no page.
        self._path += (name if prefix in ("", self._root_prefix) else tag,)
        self._bases.append(self._base(attributes))
        if self._path in _URL_IN_TEXT:
            if attributes.get("isPermaLink", "").lower() != "false":
                self._text = []
        elif self._path == _ATOM_LINK and attributes.get("rel", "alternate") == "alternate":
            self._add(attributes.get("href", ""), self.pages)

    def _base(self, attributes: dict[str, str]) -> str:
        inherited = self._bases[-1]
        own = "xml:base" in attributes and normalise_url(attributes["xml:base"], inherited)
        # Every relative link repeats its base, so a long one would multiply the file's size.
        return own if own and len(own) <= _MAX_BASE_LENGTH else inherited

    def _characters(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def _close(self, tag: str) -> None:
        if self._text is not None and self._path in _URL_IN_TEXT:
            href, self._text = "".join(self._text), None
            if self._path == _CHILD_SITEMAP:
                self._add(href, self.sitemaps)
            elif self._path != _RSS_GUID or "://" in href:
                self._add(href, self.pages)
        self._path = self._path[:-1]
        self._bases.pop()

    def _add(self, href: str, urls: dict[str, None]) -> None:
        self._entries += 1
        if self._entries > MAX_SITEMAP_URLS:
            raise self._too_large(f"{MAX_SITEMAP_URLS:,} URLs")
        if (href := href.strip()) and (url := normalise_url(href, self._bases[-1])):
            urls[url] = None

    def _not_a_sitemap(self) -> ExtractionError:
        message = f"{self._url} is not a sitemap, a feed or a list of URLs: check its address"
        return ExtractionError(message, Reason.UNSUPPORTED_TYPE, self._url)

    def _damaged(self, cause: str) -> ExtractionError:
        message = f"cannot read the sitemap {self._url}: {cause}; the site must repair it"
        return ExtractionError(message, Reason.EXTRACTION_FAILED, self._url)

    def _too_large(self, limit: str) -> ExtractionError:
        message = f"the sitemap {self._url} has more than {limit}: split it under a sitemap index"
        return ExtractionError(message, Reason.TOO_LARGE, self._url)


def _well_formed(text: str) -> str:
    """Mend the slips of templates: a declaration that is not first, a query's unescaped "&"."""
    parts = _CDATA.split(_DECLARATION.sub("", text, count=1))
    parts[::2] = [_BARE_AMPERSAND.sub("&amp;", part) for part in parts[::2]]
    return "".join(parts)
