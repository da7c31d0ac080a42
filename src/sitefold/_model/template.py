"""A page's Sketch, from which a build learns templates, and the Template that it learns."""

from typing import NamedTuple

BODY = 0
"""The name of a page's <body>. Any other box is named by a hash of its path in the DOM."""
TEMPLATE_QUALITY = 0.95


class Trait:
    """Bits that describe a block. Plain numbers, because arithmetic on an enum is slow."""

    LIKELY = 1
    """The classifier kept it."""
    LINK = 2
    HEADING = 4
    HEADLINE = 8
    """The heading that was taken for the page's title."""
    TEASER = 16
    CONTROL = 32
    """A button, a link that leads nowhere, or part of a form for comments or logins."""
    PROTECTED = 64
    """It stays even if every page repeats it, as code does. Set only in the `Sketch.intact` box."""


class Box(NamedTuple):
    """An element that could hold the content, with the blocks from `start` up to `end`."""

    name: int
    start: int
    end: int


class Sketch(NamedTuple):
    """A page without its text. The lists after `boxes` have an entry for each block."""

    title: str
    hidden: int = 0
    """A hash of the page's hidden prose."""
    has_notes: bool = False
    boxes: tuple[Box, ...] = ()
    """Parents come before children. A page whose content is marked has none."""
    keys: tuple[int, ...] = ()
    """A hash of the text."""
    openings: tuple[int, ...] = ()
    """A hash of its first words, which a teaser for it shares."""
    leads: tuple[int, ...] = ()
    """A hash of its first word, which may name a field, as in "Priority: High"."""
    sizes: tuple[int, ...] = ()
    traits: tuple[int, ...] = ()
    intact: int | None = None
    """The box that holds exactly what the classifier kept, if it has no navigation in it."""
    footer_prose: tuple[tuple[int, int], ...] = ()
    """For each long text in a <footer> or <nav>: its opening, and a hash of it without digits."""


class Template(NamedTuple):
    """How to read one page of a site."""

    content: int | None = None
    """The box that holds the heading and all the page's own text."""
    core: int = BODY
    """The box within it that holds most of that text."""
    repeated: tuple[int, ...] = ()
    """The keys of its blocks that nearly every page of the template has."""
    headings: tuple[int, ...] = ()
    """The keys of its headings that several pages have, such as "Leave a reply"."""
    teasers: tuple[int, ...] = ()
    """The keys of its blocks that are teasers for other pages."""
    strays: tuple[int, ...] = ()
    """The keys of the page's own blocks outside the content box."""
    own_links: tuple[int, ...] = ()
    """The keys of links beside the core that are the page's own, and no menu."""
    needs_body: bool = False
    """Whether strays or footnotes may be outside the content box."""
    shared_title: str = ""
    """A title that names the site or a part of it, and not this page."""
    hidden: int = 0
    """The hash of hidden text that most pages have, which needs no warning."""
    agrees: bool = False
    """`content` is the page's intact box, and the template takes nothing out of it."""
    footer_prose: tuple[int, ...] = ()
    """The openings of the texts in a <footer> or <nav> that only this page has."""


NO_TEMPLATE = Template()
