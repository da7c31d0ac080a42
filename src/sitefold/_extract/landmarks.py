"""Content by HTML's own landmarks, with no learned selection."""

from turbohtml import Element

from sitefold._extract.tree import Region, outermost

_CONTENT = ("main, [role=main]", "article", "#content, #main, #main-content")
_CHROME = (
    "nav, aside, footer, dialog, search, [role=navigation], [role=complementary], [role=banner],"
    "[role=contentinfo], [role=dialog], [role=alertdialog], [role=search], .sidebar, #sidebar,"
    "#header, #footer, .breadcrumb, .breadcrumbs, header:not(main *, article *)"
)


def landmark_content(page: Region) -> Element:
    """The page's one main landmark, or else its body, without the landmarks of chrome."""
    for chrome in page.select(_CHROME):
        if chrome.select_one("main, [role=main]") is None:
            chrome.extract()
    for selector in _CONTENT:
        found = [element for element in outermost(page.select(selector)) if element.text.strip()]
        if len(found) == 1:
            return found[0]
    return page.root
