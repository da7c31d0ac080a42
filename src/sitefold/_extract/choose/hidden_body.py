"""Reveals a page's only prose, where that is in an overlay or hidden until a script runs."""

import re

from turbohtml import Element

from sitefold._extract.read.page import ParsedPage
from sitefold._extract.read.styles import hidden_by_sheet, hides
from sitefold._extract.tree import attribute, outermost

OVERLAYS = "dialog, [role=dialog], .modal"
_HIDDEN = "[hidden], .hidden, .invisible, .d-none"
_CHROME = "nav, footer, aside, [role=navigation], [role=contentinfo]"
_UNSHOWN = "script, style, template, noscript, svg"
_NOTICE = re.compile(r"cookie|consent|privacy|javascript|browser|newsletter|subscri", re.IGNORECASE)
_LONGEST_NOTICE = 1500
_SHORTEST_PARAGRAPH = 60
_SHORTEST_BODY = 250
"""In bytes of UTF-8 without spaces, as is the next."""
_MOST_BESIDE_A_BODY = 300
_MOST_CANDIDATES = 50


def has_prose(content: Element) -> bool:
    """Whether what was chosen is more than a heading and a byline."""
    size = 0
    for text in content.stripped_strings:
        if (size := size + len(text)) > 2 * _MOST_BESIDE_A_BODY:
            return True
    return any(_size(part) > _SHORTEST_PARAGRAPH for part in content.select("p, pre"))


def reveal_body(page: ParsedPage) -> str | None:
    """Show the body of a page that has none in sight. Say if it was "hidden" or an "overlay"."""
    region = page.body
    hidden = {*region.select(_HIDDEN), *hidden_by_sheet(page.css, region)}
    hidden.update(part for part in region.select("[style]") if hides(attribute(part, "style")))
    covered = hidden.union(region.select(OVERLAYS))
    unseen = covered.union(region.select(f"{_CHROME}, {_UNSHOWN}"))
    unseen_parts = outermost([part for part in region.select("*") if part in unseen])
    candidates = [part for part in unseen_parts if part in covered][:_MOST_CANDIDATES]
    body = max(filter(_may_be_body, candidates), key=_prose_size, default=None)
    if body is None or (size := _prose_size(body)) < _SHORTEST_BODY:
        return None
    if _size(region.root) - sum(map(_size, unseen_parts)) > min(size / 2, _MOST_BESIDE_A_BODY):
        return None
    if body in hidden and page.root.select_one("script:not([type*=json i])") is None:
        return None
    # What is hidden within the body is hidden for another reason, and stays so.
    for part in [body, *body.select(OVERLAYS)[:1]]:
        part.tag = "div"
        part.attrs.clear()
    return "hidden" if body in hidden else "overlay"


def _may_be_body(part: Element) -> bool:
    """A notice or a sign-up box over an empty shell must not pass for the page."""
    if part.matches(f"{_CHROME}, {_UNSHOWN}") or part.select_one("input:not([type=hidden])"):
        return False
    names = f"{part.attr('id')} {part.attr('class')} {part.attr('aria-label')}"
    text = part.text
    return not (_NOTICE.search(names) or (len(text) < _LONGEST_NOTICE and _NOTICE.search(text)))


def _prose_size(part: Element) -> int:
    others = outermost(part.select(f"a, button, select, {_UNSHOWN}"))
    return _size(part) - sum(map(_size, others))


def _size(element: Element) -> int:
    return sum(map(len, element.text.encode(errors="replace").split()))
