"""What a page's markup settles without the classifier."""

from turbohtml import Element

from sitefold._extract.selection.layout import Layout, Span

_SMALL_BLOCKS = 60
_SMALL_CHARACTERS = 3000
_PLAIN_WRAPPERS = 2

APP_ROOTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-app], redoc"
_MAIN = "main, [role=main]"
_USUALLY_MAIN = "#content, #main, #main-content"
_OVERLAYS = (
    "dialog, [role=dialog], [role=alertdialog], #onetrust-consent-sdk, #CybotCookiebotDialog,"
    ".cookie-banner, .cookie-notice, .cookie-consent"
)
_CHROME = (
    f"{_OVERLAYS}, nav, search, [role=navigation], [role=search], [role=banner],"
    "[role=contentinfo], :is(footer, aside):not(main *, article *, blockquote *, [role=main] *),"
    "div:is(#footer, #sidebar, #cookie-banner, .footer, .sidebar), .breadcrumb, .breadcrumbs,"
    ".pagination, .ad, .ads, .advert, .advertisement, .ad-slot, .ad-container, .share,"
    ".social-share, .newsletter, .related-posts, [class$=-buttons]"
)


def textless_content(layout: Layout) -> Element | None:
    """The place for content, if only chrome has text: a gallery's, or an empty shell's."""
    place = layout.elements[0].select_one(f"{_MAIN}, {APP_ROOTS}")
    if place is None or place in layout.numbers:
        return None
    return place if all(layout.covered(layout.spans(f"{_CHROME}, header"))) else None


def evident_chances(layout: Layout) -> list[float] | None:
    """Each block's chance of being content, if a simple page leaves no doubt about it."""
    content = _evident_content(layout)
    if content is None:
        return None
    inside, chrome = layout.covered([content]), _clutter(layout, _CHROME)
    chances = [float(a and not b) for a, b in zip(inside, chrome, strict=True)]
    # A landmark with only a heading in it is misplaced, or its content is a menu.
    return chances if sum(chances) > 1 or all(chances) else None


def without_named_clutter(layout: Layout, chances: list[float]) -> list[float]:
    """A consent notice can outweigh a short page, and a menu can be half of a small one."""
    clutter = _clutter(layout, _CHROME if _is_small(layout) else _OVERLAYS)
    rest = [0.0 if named else chance for chance, named in zip(chances, clutter, strict=True)]
    return rest if len(clutter) - sum(clutter) > 1 else chances


def _evident_content(layout: Layout) -> Span | None:
    mains = layout.matches(_MAIN)
    if _is_small(layout):
        if not mains and not any(layout.link_shares):
            return 0, len(layout.texts)
        mains = mains or layout.matches(_USUALLY_MAIN)
    elif mains and not _is_plain(layout, mains[0]):
        return None
    if not mains:
        return None
    span = layout.starts[mains[0]], layout.ends[mains[0]]
    return None if _is_outweighed(layout, span) else span


def _is_outweighed(layout: Layout, landmark: Span) -> bool:
    """More prose outside a landmark than text in it shows that the landmark is wrong."""
    explained = layout.covered([landmark, *layout.spans(_CHROME)])
    blocks = zip(layout.sizes, layout.link_shares, explained, strict=True)
    outside = sum(size for size, linked, known in blocks if not (linked or known))
    return outside > sum(layout.sizes[slice(*landmark)])


def _is_small(layout: Layout) -> bool:
    return len(layout.texts) <= _SMALL_BLOCKS and sum(layout.sizes) <= _SMALL_CHARACTERS


def _is_plain(layout: Layout, main: int) -> bool:
    """Written by hand or rendered from Markdown: widgets need wrappers, and these have none."""
    wrappers = layout.elements[main].select("div, aside, form, [class]:not(pre, code, a, img)")
    return len(wrappers) <= _PLAIN_WRAPPERS


def _clutter(layout: Layout, selector: str) -> list[bool]:
    """The blocks within matches, except a match that holds the page's H1 or main landmark."""
    named = layout.matches(selector)
    return layout.covered(
        (layout.starts[number], layout.ends[number])
        for number in named
        if layout.is_whole_blocks(number) and not layout.elements[number].select_one(f"h1, {_MAIN}")
    )
