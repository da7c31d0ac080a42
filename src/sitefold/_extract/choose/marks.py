"""Finds the content by its mark: the element in which a known generator always puts it."""

import re
from collections.abc import Iterator
from itertools import chain

from turbohtml import Element

from sitefold._extract.choose.chrome import prose_in
from sitefold._extract.tree import (
    MAIN,
    NAVIGATION,
    Region,
    child_elements,
    outermost,
    parent_of,
    shows_something,
    text_of,
)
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
_LANDMARKS = ("#main-content", "[role=main] article", "[role=main]", "main", ".contents:has(h1)")
_CHROME = (
    "dialog, [role=dialog], [role=search], .breadcrumb, .breadcrumbs, .edit-this-page,"
    ".edit-link, .page-edit, .prev-next, .pagination, .skip-link, .feedback,"
) + ",".join(software.controls for software in KNOWN if software.controls)
_CONTENTS_BOXES = "div.toc, div.table-of-contents, div[id$=toc]"
_LONGEST_BOX_TITLE = 40
_PROSE = "p, pre, dd"
_NAMED_CHROME = (
    "nav, aside, footer, dialog, noscript, template, [role=dialog], [hidden], "
    + ",".join(
        f"[{attribute}*={name} i]"
        for attribute in ("class", "id")
        for name in ("footer", "sidebar", "cookie", "consent", "comment", "modal", "banner")
    )
)
_LONGEST_NOTICE = 200


def marked_content(page: Region, generator: str) -> Element | None:
    """The element that holds the content and little else, if the page's generator marks one."""
    for content in chain(_by_mark(page), _by_generator(page, generator)):
        if not _misses_prose(content, page.root):
            return content if shows_something(content) else None
    return None


def _by_mark(page: Region) -> Iterator[Element]:
    found = page.select(_ANY_MARK)
    for selector in _MARKS if found else ():
        if matches := [element for element in found if element.matches(selector)]:
            # Several marks side by side are excerpts on a page of another kind.
            if len(matches) > 1 and not set(matches[0].select(selector)).issuperset(matches[1:]):
                return
            yield matches[0]


def _by_generator(page: Region, generator: str) -> Iterator[Element]:
    document = parent_of(page.root) or page.root
    if _WHOLE_BODY.search(generator) or page.first(_WHOLE_BODY_MARKS):
        yield from filter(None, [page.first(MAIN), page.root])
    elif _MAIN_LANDMARK.search(generator) or document.select_one(_MAIN_LANDMARK_MARKS):
        yield from filter(None, map(page.first, _LANDMARKS))
        section = page.first("section[id]:has(> h1), div.section[id]:has(> h1), h1 + .highlight")
        if holder := section and parent_of(section):
            yield holder


def _misses_prose(mark: Element, body: Element) -> bool:
    """Whether most of the page's prose lies outside the mark, and not in named chrome."""
    above = set(mark.ancestors)
    outside = 0
    for part in beside(mark, body):
        for paragraph in outermost([part] if part.matches(_PROSE) else part.select(_PROSE)):
            # A wrapper of the whole page may well be named "with-sidebar".
            if (chrome := paragraph.closest(_NAMED_CHROME)) is None or chrome in above:
                links = sum(len(text_of(link)) for link in paragraph.select("a"))
                outside += len(text_of(paragraph)) - links
    return outside > _LONGEST_NOTICE and outside > len(text_of(mark))


def beside(content: Element, body: Element) -> Iterator[Element]:
    """The parts of the page beside the content and beside each of its ancestors."""
    while content != body and (parent := parent_of(content)):
        yield from (part for part in child_elements(parent) if part != content)
        content = parent


def take_chrome(content: Region) -> list[Element]:
    """Remove, and return, the few controls that generators put inside their own mark."""
    chrome = outermost(content.select(_CHROME))
    menus = content.select(NAVIGATION)
    length = len(content.root.text) if menus else 0
    chrome += (menu for menu in menus if not _is_content(menu, length))
    chrome += filter(_lists_own_headings, content.select(_CONTENTS_BOXES))
    return [part.extract() for part in dict.fromkeys(chrome)]


def _is_content(menu: Element, content_length: int) -> bool:
    """On a page of contents the menu is the content, and so are cards that describe their pages."""
    if menu.select_one("a[href]:not([href^='#'])") is None:
        return False
    return 2 * len(menu.text) >= content_length or any(prose_in(menu))


def _lists_own_headings(box: Element) -> bool:
    if not box.select_one("li a") or box.select_one("a[href]:not([href^='#'])"):
        return False
    unlinked = len("".join(box.text.split())) - sum(
        len("".join(link.text.split())) for link in box.select("a")
    )
    return unlinked < _LONGEST_BOX_TITLE
