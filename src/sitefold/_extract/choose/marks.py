"""Pages that mark their content beyond doubt, as documentation generators do."""

import re

from turbohtml import Element

from sitefold._extract.tree import Region, outermost, parent_of, shows_something
from sitefold._software.known import KNOWN


def _recognised_by(fills: str) -> tuple[re.Pattern[str], str]:
    """The generator tags, and the other signs, of all software that fills a part of the page."""
    known = [software for software in KNOWN if software.fills == fills]
    generators = re.compile("|".join(software.generator for software in known), re.IGNORECASE)
    return generators, ",".join(software.signs for software in known if software.signs)


_MARKS = [software.content for software in KNOWN if software.content]
_ANY_MARK = ",".join(_MARKS)
_WHOLE_BODY, _WHOLE_BODY_MARKS = _recognised_by("body")
_MAIN_LANDMARK, _MAIN_LANDMARK_MARKS = _recognised_by("landmark")
_LANDMARKS = ("#main-content", "[role=main] article", "[role=main]", "main", ".contents")
_CHROME = (
    "dialog, [role=dialog], [role=search], .breadcrumb, .breadcrumbs, .edit-this-page,"
    ".edit-link, .page-edit, .prev-next, .pagination, .skip-link, .feedback,"
) + ",".join(software.controls for software in KNOWN if software.controls)
_NAVIGATION = "nav, [role=navigation]"


def marked_content(page: Region, generator: str) -> Element | None:
    """The element that holds the content and little else, if the page's generator marks one."""
    content = _by_mark(page) or _by_generator(page, generator)
    return content if content is not None and shows_something(content) else None


def _by_mark(page: Region) -> Element | None:
    found = page.select(_ANY_MARK)
    if not found:
        return None
    for selector in _MARKS:
        if matches := [element for element in found if element.matches(selector)]:
            # Several marks side by side are excerpts on a page of another kind.
            inner = set(matches[0].select(selector)) if len(matches) > 1 else set()
            return matches[0] if inner.issuperset(matches[1:]) else None
    return None


def _by_generator(page: Region, generator: str) -> Element | None:
    if _WHOLE_BODY.search(generator) or page.first(_WHOLE_BODY_MARKS):
        return page.first("main, [role=main]") or page.root
    document = parent_of(page.root) or page.root
    if _MAIN_LANDMARK.search(generator) or document.select_one(_MAIN_LANDMARK_MARKS):
        landmark = next(filter(None, map(page.first, _LANDMARKS)), None)
        section = page.first("section[id]:has(> h1), div.section[id]:has(> h1), h1 + .highlight")
        return landmark or (section and parent_of(section))
    return None


def take_chrome(content: Region) -> list[Element]:
    """Remove, and return, the few controls that generators put inside their own mark."""
    chrome = outermost(content.select(_CHROME))
    menus = content.select(_NAVIGATION)
    length = len(content.root.text) if menus else 0
    # On a page of contents, the menu is the content.
    chrome += (
        menu
        for menu in menus
        if menu.select_one("a[href]:not([href^='#'])") is None or 2 * len(menu.text) < length
    )
    return [part.extract() for part in dict.fromkeys(chrome)]
