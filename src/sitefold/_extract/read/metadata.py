"""Who wrote a page, when, in which language, and where it stands in its site."""

import re
from datetime import date
from email.utils import parsedate
from typing import NamedTuple

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.head import Head
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.structured import StructuredData, entries, line
from sitefold._extract.tree import Region, attribute, has_words
from sitefold._model.document import Crumb
from sitefold._model.urls import target_of

_PUBLISHED = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dcterms.created", "dc.date.issued", "dc.date", "pubdate", "publish-date", "date"),
)
_MODIFIED = (
    *("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified"),
    "last-modified",
)
_PUBLISHED_SHOWN = (
    "time[itemprop=datePublished], time.published, time.entry-date, time[pubdate],"
    "article time[datetime], main time[datetime], .post-date, .publish-date, .published-date,"
    ".article-date, .date-published, .byline time"
)
_MODIFIED_SHOWN = "time[itemprop=dateModified], time.updated, .last-updated time"
_BYLINES = (
    "a[rel~=author], [itemprop=author] [itemprop=name]:not(meta), .author-name, .author__name,"
    ".author.vcard .fn, .byline__name, .byline a, .post-author a, a.author, .author > a"
)
_TRAILS = (
    "nav[aria-label*=breadcrumb i], [class*=breadcrumb], [class*=Breadcrumb], .md-path, .navpath,"
    "div.related:has(li.nav-item)"
)
_STEPS = ("li.nav-item", "li:not([class*=aside])", "a")
_DAY = re.compile(r"(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*(?!\w)")
_RIGHT_TO_LEFT = frozenset({"ar", "he", "fa", "ur", "ps", "yi", "dv", "ckb"})
_LONGEST_NAME = 100
_MAX_CRUMBS = 12


class Metadata(NamedTuple):
    description: str
    author: str
    published: str
    modified: str
    language: str
    direction: str
    site_name: str
    breadcrumbs: tuple[Crumb, ...]


def read_metadata(root: Element, body: Region, head: Head, data: StructuredData) -> Metadata:
    work = data.work
    language = _language(root, head)
    return Metadata(
        description=head.meta("description", "og:description", "twitter:description")
        or line(work.get("description")),
        author=_author(body, head, data),
        published=_day(line(work.get("datePublished")))
        or _day(head.meta(*_PUBLISHED))
        or _day_shown(body, _PUBLISHED_SHOWN),
        modified=_day(line(work.get("dateModified")))
        or _day(head.meta(*_MODIFIED))
        or _day_shown(body, _MODIFIED_SHOWN),
        language=language,
        direction=_direction(root, body.root, language),
        site_name=head.meta("og:site_name", "application-name")
        or line(data.first("WebSite").get("name")),
        breadcrumbs=tuple(
            _listed_trail(data, head.addresses) or _shown_trail(body, head.addresses)
        )[:_MAX_CRUMBS],
    )


def _author(body: Region, head: Head, data: StructuredData) -> str:
    if names := [name for name in data.names(data.work.get("author")) if "://" not in name]:
        return ", ".join(names)
    name = head.meta("author", "citation_author", "dc.creator", "article:author")
    if not name or "://" in name:
        byline = body.first(_BYLINES)
        name = clean_line(byline.text) if byline else ""
    return re.sub(r"(?i)^by\s+", "", name) if len(name) < _LONGEST_NAME else ""


def _day(text: str) -> str:
    """The date as YYYY-MM-DD, or nothing if it is not one."""
    found = _DAY.match(text)
    # The mail parser reads "10 Nov 2025" and "November 10, 2025", given a time of day.
    parts = found.groups() if found else text and (parsedate(text) or parsedate(f"{text} 00:00"))
    try:
        return date(*map(int, parts[:3])).isoformat() if parts else ""
    except (ValueError, OverflowError):
        return ""


def _day_shown(body: Region, selector: str) -> str:
    shown = body.first(selector)
    return _day(clean_line(shown.attr("datetime") or shown.text)[:40]) if shown else ""


def _language(root: Element, head: Head) -> str:
    given = root.attr("lang") or root.attr("xml:lang") or head.meta("content-language", "og:locale")
    found = _LANGUAGE.match(given.strip())
    return found[0].replace("_", "-") if found else ""


def _direction(root: Element, body: Element, language: str) -> str:
    given = (body.attr("dir") or attribute(root, "dir")).lower()
    if given in ("ltr", "rtl"):
        return given
    return "rtl" if language.partition("-")[0].lower() in _RIGHT_TO_LEFT else ""


def _listed_trail(data: StructuredData, addresses: Addresses) -> list[Crumb]:
    trail = []
    for step in entries(data.first("BreadcrumbList").get("itemListElement")):
        if isinstance(step, dict):
            item = step.get("item")
            details = item if isinstance(item, dict) else {"@id": item}
            href = line(details.get("@id") or details.get("url"))
            name = line(step.get("name") or details.get("name"))
            trail.append(Crumb(name, addresses.resolve(href) if href else None))
    return _above_page(trail, addresses)


def _shown_trail(body: Region, addresses: Addresses) -> list[Crumb]:
    for holder in body.select(_TRAILS)[:5]:
        steps = next(filter(None, map(holder.select, _STEPS)), [])
        if not steps or len(steps) > _MAX_CRUMBS or holder.select_one("h1, main"):
            continue
        trail = []
        for step in steps:
            link = step if step.tag == "a" else step.select_one("a")
            href = link.attr("href") if link else None
            name = clean_line((link or step).text).strip("»›>/ ")
            trail.append(Crumb(name, None if href is None else addresses.resolve(href)))
        if above := _above_page(trail, addresses):
            return above
    return []


def _above_page(trail: list[Crumb], addresses: Addresses) -> list[Crumb]:
    """A trail ends with the page itself, unlinked or linked to its own address."""
    trail = [crumb for crumb in trail if has_words(crumb.title) and len(crumb.title) < 200]
    # Only the path is compared, since a trail often names the site's public host.
    if trail and (not trail[-1].url or _path(trail[-1].url) == _path(addresses.page)):
        trail.pop()
    return trail


def _path(url: str | None) -> str | None:
    return url and target_of(url).removesuffix(".html").removesuffix("index").rstrip("/")
