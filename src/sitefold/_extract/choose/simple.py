"""What a page's markup decides without the classifier."""

from turbohtml import Element

from sitefold._extract.choose.chrome import APP_ROOTS, MUCH_TEXT, continues_text
from sitefold._extract.choose.layout import Layout, Span
from sitefold._extract.tree import MAIN

_SMALL_BLOCKS = 60
_SMALL_CHARACTERS = 3000
_SMALL_CLASSES = 20
_PLAIN_WRAPPERS = 2
_LONGEST_NOTICE = 200
_LIKELY = 0.9

_USUALLY_MAIN = "#content, #main, #main-content"
_CHROME = (
    "nav, search, [role=navigation], [role=search], [role=banner], [role=contentinfo],"
    ":is(footer, aside):not(main *, article *, blockquote *, [role=main] *),"
    "div:is(#footer, #sidebar, #cookie-banner, .footer, .sidebar), .breadcrumb, .breadcrumbs,"
    ".pagination, .ad, .ads, .advert, .advertisement, .ad-slot, .ad-container, .share,"
    ".social-share, .newsletter, .related-posts, .share-buttons, [class$=-buttons]:not(h2 + *),"
    ".cookie-banner, .cookie-notice, .cookie-consent"
)


def textless_content(layout: Layout) -> Element | None:
    """The <main> or app root, if only chrome has text, as in a gallery or an empty shell."""
    place = layout.elements[0].select_one(f"{MAIN}, {APP_ROOTS}")
    if place is None or place in layout.numbers:
        return None
    return place if all(layout.covered(layout.spans(f"{_CHROME}, header"))) else None


def evident_chances(layout: Layout) -> list[float] | None:
    """Each block's chance of being content, if a simple page leaves no doubt about it."""
    content = _evident_content(layout)
    if content is None:
        return None
    inside, chrome = layout.covered([content]), _clutter(layout)
    chances = [float(a and not b) for a, b in zip(inside, chrome, strict=True)]
    # A landmark with only a heading in it is misplaced.
    return chances if sum(chances) > 1 or all(chances) else None


def corrected_if_small(layout: Layout, chances: list[float]) -> list[float]:
    """On a small page the classifier has little to compare, and the markup is the better guide."""
    if not _is_small(layout):
        return chances
    corrected = list(chances)
    for headline in layout.matches("h1")[:1]:
        start = layout.starts[headline]
        for block in range(start):
            corrected[block] *= layout.link_shares[block] < 0.5
        for block in range(start, _end_of_own_wrapper(layout, headline)):
            corrected[block] = max(corrected[block], _LIKELY)
    corrected = [
        chance * (not named) for chance, named in zip(corrected, _clutter(layout), strict=True)
    ]
    return corrected if any(corrected) else chances


def _end_of_own_wrapper(layout: Layout, headline: int) -> int:
    """The end of the element that the headline opens, or else of the headline."""
    wrapper = headline
    while wrapper and layout.ends[wrapper] == layout.ends[headline]:
        wrapper = layout.parents[wrapper]
    opens = wrapper and layout.starts[wrapper] == layout.starts[headline]
    return layout.ends[wrapper if opens else headline]


def _evident_content(layout: Layout) -> Span | None:
    mains = layout.matches(MAIN)
    if _is_small(layout):
        if not mains and not any(layout.link_shares):
            return 0, len(layout.texts)
        mains = mains or layout.matches(_USUALLY_MAIN)
    elif mains and not _is_plain(layout, mains[0]):
        return None
    if not mains:
        return None
    span = layout.span_of(mains[0])
    return None if _misses_prose(layout, span) else span


def _misses_prose(layout: Layout, landmark: Span) -> bool:
    """Whether there is more than a notice outside the landmark, and not in named chrome."""
    start, end = landmark
    explained = _clutter(layout)
    explained[start:end] = [True] * (end - start)
    blocks = zip(layout.sizes, layout.link_shares, explained, strict=True)
    outside = sum(size for size, linked, known in blocks if not (linked or known))
    return outside > min(_LONGEST_NOTICE, sum(layout.sizes[start:end]))


def _is_small(layout: Layout) -> bool:
    if len(layout.texts) > _SMALL_BLOCKS or sum(layout.sizes) > _SMALL_CHARACTERS:
        return False
    # A shop's page can have as little text, but it is built of widgets.
    return len(set(layout.classes)) <= _SMALL_CLASSES


def _is_plain(layout: Layout, main: int) -> bool:
    """Whether it has almost no wrappers, and so no widgets, like a page made from Markdown."""
    wrappers = layout.elements[main].select("div, aside, form, [class]:not(pre, code, a, img)")
    return len(wrappers) <= _PLAIN_WRAPPERS


def _clutter(layout: Layout) -> list[bool]:
    """The blocks within named chrome."""
    named = [number for number in layout.matches(_CHROME) if not _may_be_content(layout, number)]
    return layout.covered(map(layout.span_of, named))


def _may_be_content(layout: Layout, number: int) -> bool:
    element = layout.elements[number]
    if not layout.is_whole_blocks(number) or element.select_one(f"h1, {MAIN}, {MUCH_TEXT}"):
        return True
    if continues_text(element) or (element.tag == "aside" and element.select_one("article")):
        return True
    # On a page of contents, the menu after the heading is most of what there is.
    share = (layout.ends[number] - layout.starts[number]) / len(layout.texts)
    return share >= 0.5 and element.matches("h1 ~ nav, h1 ~ * nav")
