"""Content by HTML's own landmarks, with no learned selection."""

from turbohtml import Element

from sitefold._extract.tree import MAIN, Region, outermost

_CONTENT = (MAIN, "article", "#content, #main, #main-content")
_CHROME = (
    "nav, aside, footer, dialog, search, [role=navigation], [role=complementary], [role=banner],"
    "[role=contentinfo], [role=dialog], [role=alertdialog], [role=search], .sidebar, #sidebar,"
    "#header, #footer, .breadcrumb, .breadcrumbs, header:not(main *, article *)"
)


def take_landmarks(page: Region) -> list[Element]:
    """Remove, and return, the landmarks of chrome."""
    chrome = [part for part in page.select(_CHROME) if not part.select_one(MAIN)]
    return [part.extract() for part in outermost(chrome)]


def main_landmark(page: Region) -> Element:
    """The page's one main landmark, or else its body."""
    for selector in _CONTENT:
        found = [element for element in outermost(page.select(selector)) if element.text.strip()]
        if len(found) == 1:
            return found[0]
    return page.root
