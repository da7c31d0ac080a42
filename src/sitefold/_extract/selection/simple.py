"""Pages so simple that they need no classifier."""

from sitefold._extract.selection.layout import Layout

_SMALL_CHARACTERS = 2500
_MAIN = "main, [role=main]"
_CHROME = (
    "nav, dialog, search, [role=navigation], [role=dialog], [role=alertdialog], [role=search],"
    ".breadcrumb, .breadcrumbs, .sidebar"
)


def is_small(layout: Layout) -> bool:
    """Whether the page has little text besides its links, however long its menus are."""
    shares = zip(layout.sizes, layout.link_shares, strict=True)
    return sum(size * (1 - linked) for size, linked in shares) < _SMALL_CHARACTERS


def evident_chances(layout: Layout) -> list[float] | None:
    """Each block's chance of being content, if a small page leaves no doubt about it."""
    if not is_small(layout):
        return None
    blocks = len(layout.texts)
    mains = layout.spans(_MAIN)
    if not mains:
        is_bare = not any(layout.link_shares) and not layout.spans(f"{_CHROME}, footer, aside")
        return [1.0] * blocks if is_bare else None
    inside, chrome = layout.covered(mains[:1]), layout.covered(layout.spans(_CHROME))
    chances = [float(a and not b) for a, b in zip(inside, chrome, strict=True)]
    # A main landmark with only a heading in it is misplaced, or its content is a menu.
    return chances if sum(chances) > 1 else None
