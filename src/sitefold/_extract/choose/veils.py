"""A page's only prose, shown in an overlay or hidden until a script runs."""

import re

from turbohtml import Element

from sitefold._extract.tree import Region, outermost

_OVERLAYS = "dialog, [role=dialog], .modal"
_UNTIL_A_SCRIPT_RUNS = (
    "[hidden], .hidden, .invisible, .d-none, [style*='display:none'], [style*='display: none'],"
    "[style*='visibility:hidden'], [style*='visibility: hidden'],"
    "[style*='opacity:0'], [style*='opacity: 0']"
)
_VEILS = f"{_OVERLAYS}, {_UNTIL_A_SCRIPT_RUNS}"
_CHROME = "nav, footer, aside, [role=navigation], [role=contentinfo]"
_UNSHOWN = "script, style, template, noscript, svg"
_NOTICE = re.compile(r"cookie|consent|privacy|javascript|browser|newsletter|subscri", re.IGNORECASE)
_LONGEST_NOTICE = 1500
_SHORTEST_PARAGRAPH = 60
_SHORTEST_BODY = 250
"""In bytes of UTF-8, as are the other sizes."""
_MOST_BESIDE_A_BODY = 300
_MOST_VEILS = 50


def lift_veil(page: Region) -> bool:
    """Show the body of a page that would otherwise have none, and say whether it was hidden."""
    if _shows_a_paragraph(page.root):
        return False
    veils = outermost(page.select(_VEILS))[:_MOST_VEILS]
    body = max(filter(_may_be_body, veils), key=_prose_size, default=None)
    if body is None or (size := _prose_size(body)) < _SHORTEST_BODY:
        return False
    is_hidden = body.matches(_UNTIL_A_SCRIPT_RUNS)
    if is_hidden and not _has_script(body):
        return False
    beside = _size_without(page.root, f"{_VEILS}, {_CHROME}")
    if beside > min(size / 2, _MOST_BESIDE_A_BODY):
        return False
    # What is hidden within the body is hidden for another reason, and stays so.
    for veil in [body, *body.select(_OVERLAYS)[:1]]:
        veil.tag = "div"
        for name in ("hidden", "class", "style", "role", "aria-hidden"):
            veil.attrs.pop(name, None)
    return is_hidden


def _shows_a_paragraph(root: Element) -> bool:
    return any(
        len(paragraph.text.strip()) > _SHORTEST_PARAGRAPH
        and paragraph.closest(f"{_VEILS}, {_CHROME}, {_UNSHOWN}") is None
        for paragraph in root.iter_elements(("p", "pre"))
    )


def _may_be_body(veil: Element) -> bool:
    """A notice or a sign-up box over an empty shell must not pass for the page."""
    if veil.closest(f"{_CHROME}, {_UNSHOWN}") or veil.select_one("input:not([type=hidden])"):
        return False
    names = f"{veil.attr('id')} {veil.attr('class')} {veil.attr('aria-label')}"
    text = veil.text
    is_notice = _NOTICE.search(names) or (len(text) < _LONGEST_NOTICE and _NOTICE.search(text))
    return not is_notice and len(veil.select("p, section, li, br, div")) > 1


def _has_script(element: Element) -> bool:
    *_, document = element.ancestors
    return document.select_one("script:not([type*=json i])") is not None


def _prose_size(veil: Element) -> int:
    return _size_without(veil, "a, button, select")


def _size_without(root: Element, selector: str) -> int:
    parts = outermost(root.select(f"{selector}, {_UNSHOWN}"))
    return _size(root) - sum(map(_size, parts))


def _size(element: Element) -> int:
    return sum(map(len, element.text.encode(errors="replace").split()))
