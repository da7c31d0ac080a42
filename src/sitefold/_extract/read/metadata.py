"""A page's description, author, dates, language, categories and breadcrumbs."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from turbohtml import Element

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.byline import Byline, labelled_day, person, read_byline
from sitefold._extract.read.dates import day_of
from sitefold._extract.read.head import Head
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.read.page import ParsedPage
from sitefold._extract.read.structured import StructuredData, entries, line
from sitefold._extract.read.title import Title, name_key, site_keys
from sitefold._extract.tree import Region, attribute, has_words, parent_of
from sitefold._model.document import Crumb
from sitefold._model.urls import target_of
from sitefold._software.known import KNOWN

_DESCRIPTIONS = ("description", "og:description", "twitter:description")
# What a template prints for a value that was never set.
_UNSET = ("", "none", "null", "undefined")
_PUBLISHED = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished"),
    *("citation_publication_date", "citation_date", "dcterms.created", "dcterms.issued"),
    *("dc.date.issued", "dc.date", "dcterms.date", "pubdate", "publishdate", "publish-date"),
    *("publish_date", "publication_date", "parsely-pub-date", "sailthru.date", "date"),
)
_MODIFIED = (
    *("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified"),
    "last-modified",
)
_PUBLISHED_MARKS = (
    "[itemprop~=datePublished], [itemprop=dateCreated], time.published, abbr.published,"
    ".dt-published, time.entry-date, time[pubdate], .post-date, .entry-date, .publish-date,"
    ".published-date, .article-date, .date-published, .byline time, .wp-block-post-date time"
)
_SPARE_HEADLINES = (
    "main h1:not(:has(a)), article h1:not(:has(a))",
    "h1:not(header *):not(:has(a))",
)
# A thread's date is that of its first post.
_POST_DATES = ".postbody p.author, .post_head .post_date, .posthead .postdate, .blockpost > h2"
_TIMES = "time[datetime]:not([itemprop=dateModified], .updated, td *)"
_MODIFIED_MARKS = "time[itemprop=dateModified], time.updated, .last-updated time," + ",".join(
    software.modified for software in KNOWN if software.modified
)
_AUTHOR_MARKS = (
    "a[rel~=author], .author-name, .author__name, .p-author,"
    ".author.vcard .fn, .byline__name, .byline a, .post-author a, a.author, .author > a,"
    ".wp-block-post-author__name, .wp-block-post-author-name, [class*=author-box__name]"
)
_CATEGORY_MARKS = "a[rel~=category], .cat-links a, .taxonomy-category a, .posted_in a," + ",".join(
    software.categories for software in KNOWN if software.categories
)
_OF_OTHERS = (
    "aside:not(article *), nav, [class*=related]:not(body), [id*=comment], .comment,"
    "[itemprop~=comment], [itemprop=review]"
)
_TRAILS = (
    "nav[aria-label*=breadcrumb i], [class*=breadcrumb], [class*=Breadcrumb], .md-path, .navpath,"
    "div.related:has(li.nav-item)"
)
# Not breadcrumbs: DokuWiki's list of visited pages, and Read the Docs' link to the source.
_NO_TRAIL = ".trace *, :has(> .trace:only-child), li[class*=aside]"
_STEPS = ("li.nav-item", "li:not([class*=aside])", "a")
_DAY_IN_PATH = re.compile(r"/((?:19|20)\d\d[-/]\d\d[-/]\d\d)[-/]\D")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(?:[-_][a-zA-Z0-9]{2,8})*(?!\w)")
_RIGHT_TO_LEFT = frozenset({"ar", "he", "fa", "ur", "ps", "yi", "dv", "ckb"})
_BOOK_GENERATORS = re.compile(
    "|".join(software.generator for software in KNOWN if software.fills == "body"), re.IGNORECASE
)
_WORK = re.compile("Article|Posting|Question|Recipe")
_BY = re.compile(r"^by:?\s+", re.IGNORECASE)
_NO_CATEGORY = re.compile(r"uncategori[sz]ed|misc", re.IGNORECASE)
_LONGEST_NAME = 100
_LONGEST_NAMES = 300
_MAX_CRUMBS = 12
_MAX_CATEGORIES = 12
_MAX_MARKS = 20


class Metadata(NamedTuple):
    description: str
    author: str
    published: str
    modified: str
    language: str
    direction: str
    categories: tuple[str, ...]
    breadcrumbs: tuple[Crumb, ...]


def read_metadata(page: ParsedPage, title: Title) -> Metadata:
    body, head, data = page.body, page.head, page.data
    language = _language(page.root, head)
    headline = title.headline or next(filter(None, map(body.first, _SPARE_HEADLINES)), None)
    byline = read_byline(headline) if headline and _may_have_byline(page) else Byline()
    descriptions = (*map(head.meta, _DESCRIPTIONS), line(data.work.get("description")))
    author = _author(page, title, byline)
    return Metadata(
        description=next((text for text in descriptions if text.lower() not in _UNSET), ""),
        author=author,
        published=_published(page, byline, author),
        modified=day_of(line(data.fact("dateModified")), *map(head.meta, _MODIFIED))
        or byline.modified
        or _sole(map(_marked_day, _own(body, _MODIFIED_MARKS))),
        language=language,
        direction=_direction(page.root, body.root, language),
        categories=_categories(page, byline),
        breadcrumbs=tuple(
            _listed_trail(data, head.addresses) or _shown_trail(body, head.addresses)
        )[:_MAX_CRUMBS],
    )


def _may_have_byline(page: ParsedPage) -> bool:
    """Names and dates under a product's title belong to reviews, and in a book to references."""
    is_product = "Product" in str(page.data.work.get("@type"))
    return not is_product and not _BOOK_GENERATORS.search(page.head.generator)


def _author(page: ParsedPage, title: Title, byline: Byline) -> str:
    """Many sites declare themselves the author of every page, so a person's name goes first."""
    site = site_keys(title.site_name, page.head.addresses.page)
    fallback = ""
    for given in _authors(page, byline):
        name = _BY.sub("", given)
        if name.lower() not in _UNSET and len(name) < _LONGEST_NAMES and "://" not in name:
            if name_key(name) not in site:
                return name
            fallback = fallback or name
    return fallback


def _authors(page: ParsedPage, byline: Byline) -> Iterator[str]:
    head, data = page.head, page.data
    yield ", ".join(name for name in data.names(data.fact("author")) if "://" not in name)
    yield _item_author(page.body)
    yield byline.author
    yield from map(head.meta, ("author", "citation_author", "dc.creator", "article:author"))
    if head.meta("twitter:label1").lower() == "written by":
        yield head.meta("twitter:data1")
    marks = (clean_line(m.attr("content") or m.text) for m in _own(page.body, _AUTHOR_MARKS))
    yield _sole(person(_BY.sub("", text), may_be_handle=True) for text in marks)


def _item_author(body: Region) -> str:
    """In microdata, the author of the page's first item: a question's, and not an answer's."""
    author = body.root.select_one("[itemprop=author]")
    item = author and (parent_of(author) or author).closest("[itemtype]")
    if not author or not item or not _WORK.search(attribute(item, "itemtype")):
        return ""
    name = author.select_one("[itemprop=name]") or author
    return person(_BY.sub("", clean_line(name.attr("content") or name.text)), may_be_handle=True)


def _published(page: ParsedPage, byline: Byline, author: str) -> str:
    head, data = page.head, page.data
    declared = day_of(
        line(data.fact("datePublished")),
        *map(head.meta, _PUBLISHED),
        line(data.fact("dateCreated")),
    )
    # The earlier wins, since site builders declare the day on which the site was last deployed.
    if known := min(filter(None, (declared, byline.published)), default=""):
        return known
    in_path = _DAY_IN_PATH.search(head.addresses.page or "")
    return (
        _sole(map(_marked_day, _own(page.body, _PUBLISHED_MARKS)))
        or _sole(map(_marked_day, _own(page.body, _TIMES) if page.is_article else ()))
        or (_marked_day(first_post) if (first_post := page.body.first(_POST_DATES)) else "")
        or day_of(in_path[1] if in_path else "")
        or (labelled_day(page.body.root.text) if author or head.meta("og:title") else "")
        # If the byline gives only the date of an update, use that.
        or ("" if page.body.first(_MODIFIED_MARKS) and not author else byline.modified)
    )


def _categories(page: ParsedPage, byline: Byline) -> tuple[str, ...]:
    links = _own(page.body, _CATEGORY_MARKS)
    # A list of posts shows the categories of each.
    is_list = len({link.closest("article, .post") for link in links}) > 1
    data = page.data
    names = (
        ([] if is_list else [clean_line(link.text) for link in links])
        or data.names(data.work.get("articleSection") or data.work.get("category"))
        or [page.head.meta("article:section") or byline.category]
    )
    named = (n for n in names if 0 < len(n) < _LONGEST_NAME and not _NO_CATEGORY.fullmatch(n))
    return tuple(dict.fromkeys(named))[:_MAX_CATEGORIES]


def _own(body: Region, selector: str) -> list[Element]:
    return [mark for mark in body.select(selector)[:_MAX_MARKS] if not mark.closest(_OF_OTHERS)]


def _sole(values: Iterable[str]) -> str:
    """The value if all agree. Values that differ belong to a list's entries, not to the page."""
    found = set(values) - {""}
    return found.pop() if len(found) == 1 else ""


def _marked_day(mark: Element) -> str:
    stamps = (attribute(mark, name) for name in ("datetime", "content", "title"))
    return day_of(*stamps, clean_line(mark.text[:1000]))


def _language(root: Element, head: Head) -> str:
    given = root.attr("lang") or root.attr("xml:lang") or head.meta("content-language", "og:locale")
    return language_tag(given)


def language_tag(given: str) -> str:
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
        if len(steps) > _MAX_CRUMBS or holder.matches(f"{_NO_TRAIL}, :has(h1, main)"):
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
