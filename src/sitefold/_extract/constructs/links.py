"""Links: absolute, with something to show, and never around a whole block."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from sitefold._extract.addresses import Addresses
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import BLOCKS, HEADINGS, Region, attribute, first_text, make, tag_of

_PERMALINK_MARKS = frozenset({"¶", "#", "§", "🔗", "⚓", "↩", "↩︎"})
# Google Docs and others send outside links through a redirect that differs at every export.
_REDIRECT = re.compile(
    r"https://(?:www\.google\.com/url|www\.youtube\.com/redirect|l\.facebook\.com/l\.php"
    r"|link\.zhihu\.com/)\?(?:[^&#]*&)*?(?:q|u|url|target)=(https?(?::|%3A)[^&#]+)"
)


def normalise_links(region: Region, addresses: Addresses) -> None:
    root = region.root
    root.strip_tags("a:not([href]), a[href] a")
    for card in root.select(f"a:has({BLOCKS})"):
        _move_inside(card)
    for link in root.select("a"):
        href, text = attribute(link, "href"), link.text.strip()
        destination = addresses.destination(_without_redirect(href))
        if text in _PERMALINK_MARKS and "#" in href and link.select_one("code") is None:
            link.extract()
        elif destination is None or not (text or _shows_something(link, href)):
            link.unwrap()
        else:
            link.attrs["href"] = destination
            if link.attr("title") is not None:
                del link.attrs["title"]
            if tag_of(link.next_sibling) == "a":
                link.insert_after(Text(" "))  # Only CSS kept the two apart.


def _without_redirect(href: str) -> str:
    found = _REDIRECT.match(href)
    return unquote(found[1]) if found else href


def _move_inside(card: Element) -> None:
    """Link a card's heading, or else its first words, and leave its blocks as blocks."""
    href = attribute(card, "href")
    card.tag = "div"
    heading = card.select_one(HEADINGS)
    if heading is not None and heading.text.strip():
        heading.wrap_children(make("a", href=href))
        return
    first = first_text(card) or card.select_one("img")
    if first is not None and "pre" not in map(tag_of, first.ancestors):
        first.wrap(make("a", href=href))


def _shows_something(link: Element, href: str) -> bool:
    """Whether a link without text stays: it has an image, or an aria-label to use as its text."""
    if link.select_one("img"):
        return True
    name = clean_line(attribute(link, "aria-label"))
    if name and "#" not in href and link.closest("td, p"):
        link.text = name
        return True
    return False
