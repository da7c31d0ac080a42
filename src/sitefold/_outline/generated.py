"""Pages that a tool made from the others: tag lists, archives, A-Z indexes, source listings."""

import re
from collections.abc import Container, Iterable

from sitefold._model.urls import target_of
from sitefold._outline.evidence import Evidence

_END = r"(?:\.\w+)*/?$"
_CERTAIN = re.compile(
    r"/(?:genindex(?:-[^/]+)?|\w+-modindex|bookindex|theindex|ix\d\d|index-all|index-\d+"
    r"|all(?:classes|packages)(?:-\w+)?|(?:overview|package)-tree|package-use|deprecated-list"
    rf"|constant-values|serialized-form|help-doc){_END}"
    r"|[?&]id=(?:[\w:]+:)?sidebar$"
    r"|/(?:_modules|_sources|class-use|src-html|index-files)/"
    r"|(?:_8\w+_source|/(?:class|struct)\w+-members|/src/.+\.rs)\.html$"
)
_INDEX_TITLE = re.compile(r"(?i)alphabetical (?:list|index)|(?:\w+ )?a[-–]z(?: index| list)?$")
_PAGED = re.compile(rf"/page/\d+{_END}|[?&]paged?=\d+(?:&|$)")
_LIKELY_LIST = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|archives?)(?:/[^/]+)?(?:\.html?|/|/index\.html)?$"
    r"|/(?:sitemap|site-map|index\d+|(?:19|20)\d\d(?:/\d\d){0,2})(?:/index\.html|\.html?|/)?$"
)
_LIKELY_VIEW = re.compile(rf"/(?:search|404){_END}")
_WHOLE_SITE_ON_ONE_PAGE = re.compile(r"/(?:all|print)\.html$")


def generated_pages(evidence: Evidence, posts: Iterable[str]) -> list[str]:
    """A guide to tags or to searching has such a name too, so the site's navigation can vouch."""
    certain = {url for url in evidence.pages if _is_certain(url, evidence)}
    archives = category_pages(
        evidence, {c for url in posts for c in evidence.pages[url].categories}
    )
    suspects = (
        certain
        | {*archives.values()}
        | {url for url in evidence.pages if _is_likely(url, evidence)}
    )
    vouched = set()
    for url in suspects:
        page = evidence.pages[url]
        if not suspects.issuperset(filter(None, (page.previous, page.next, page.up))):
            vouched.add(url)
    for parent, children in evidence.sidebars():
        urls = [child.url for child in children]
        if not suspects.issuperset(urls):
            vouched.update(urls, [parent.url] if parent else [])
    generated = certain | (suspects - vouched)
    return [url for url in evidence.pages if url in generated]


def category_pages(evidence: Evidence, names: Container[str]) -> dict[str, str]:
    """The page that lists each of these categories, called "Name" or "Category: Name"."""
    fronts: dict[str, str] = {}
    for url in evidence.listings:
        title = evidence.pages[url].title
        if (name := title.partition(":")[2].strip()) in names:
            fronts[name] = url
        elif title in names:
            fronts.setdefault(title, url)
    return fronts


def _is_certain(url: str, evidence: Evidence) -> bool:
    target, page = target_of(url), evidence.pages[url]
    return bool(
        _CERTAIN.search(target)
        or (_INDEX_TITLE.match(page.title) and not page.up)
        or (_PAGED.search(target) and url in evidence.listings)
        or (_WHOLE_SITE_ON_ONE_PAGE.search(target) and not (page.previous or page.next))
    )


def _is_likely(url: str, evidence: Evidence) -> bool:
    target = target_of(url)
    return bool(
        _LIKELY_VIEW.search(target) or (_LIKELY_LIST.search(target) and url in evidence.listings)
    )
