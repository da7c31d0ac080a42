"""Pages that a tool made from the others: tag lists, archives, A-Z indexes, source listings."""

import re

from sitefold._model.urls import target_of
from sitefold._outline.evidence import Evidence

_END = r"(?:\.\w+)*/?$"
_CERTAIN = re.compile(
    r"/(?:genindex(?:-[^/]+)?|\w+-modindex|bookindex|theindex|ix\d\d|index-all|index-\d+"
    r"|all(?:classes|packages)(?:-\w+)?|(?:overview|package)-tree|package-use|deprecated-list"
    rf"|constant-values|serialized-form|help-doc|page/\d+){_END}"
    r"|/(?:_modules|_sources|class-use|src-html|index-files)/"
    r"|(?:_8\w+_source|-members|\.rs)\.html$|[?&]paged?=\d+(?:&|$)"
)
_LIKELY_LIST = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|archives?)(?:/[^/]+)?(?:\.html?|/|/index\.html)?$"
    r"|/(?:sitemap|site-map|index\d+|(?:19|20)\d\d(?:/\d\d){0,2})(?:/index\.html|\.html?|/)?$"
)
_LIKELY_VIEW = re.compile(rf"/(?:search|print|all|404){_END}")


def generated_pages(evidence: Evidence) -> list[str]:
    """A guide to tags or to searching has such a name too, so the site's navigation can vouch."""
    certain, likely = set(), set()
    for url in evidence.pages:
        target = target_of(url)
        if _CERTAIN.search(target):
            certain.add(url)
        elif _LIKELY_VIEW.search(target) or (
            url in evidence.listings and _LIKELY_LIST.search(target)
        ):
            likely.add(url)
    suspects = certain | likely
    vouched = {
        url
        for url in likely
        for page in (evidence.pages[url],)
        if any(other and other not in suspects for other in (page.previous, page.next, page.up))
    }
    for parent, children in evidence.sidebars():
        urls = [child.url for child in children]
        if not suspects.issuperset(urls):
            vouched.update(urls, [parent.url] if parent else [])
    return [
        url for url in evidence.pages if url in certain or (url in likely and url not in vouched)
    ]
