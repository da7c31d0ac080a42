"""Text that a reader does not see. It stays only if a control on the page reveals it."""

import re
from functools import cached_property
from typing import NamedTuple

from turbohtml import Element, Node, Text

from sitefold._extract.read.styles import hidden_by_sheet, hides, same_colours, sets_only_type_size
from sitefold._extract.read.white_text import white_on_white
from sitefold._extract.tree import (
    TAB_PANEL,
    Region,
    attribute,
    has_words,
    is_inside,
    matches,
    next_content,
    outermost,
    parent_of,
    previous_content,
    shows_something,
    stands_alone,
    text_of,
)

_FOR_SCREEN_READERS = (
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only,"
    ".element-invisible, .show-for-sr, .offscreen, .a11y-hidden, .u-sr-only"
)
_HIDDEN = f"[hidden], .hidden, .d-none, .hide, .is-hidden, .invisible, {_FOR_SCREEN_READERS}"
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:^|\s)(?:(?:sm|md|lg|xl|2xl|@\w+|min-\S+):(?:block|flex|grid|inline|table|contents|not-sr)"
    r"|d-(?:sm|md|lg|xl|xxl)-(?!none))"
)
_NARROW_ONLY = (
    r".sm\:hidden, .md\:hidden, .lg\:hidden, .xl\:hidden, .d-sm-none, .d-md-none, .d-lg-none,"
    ".d-xl-none, .visible-xs, .hidden-lg, .hidden-desktop, .is-hidden-desktop, .is-hidden-tablet,"
    ".mobile-only, .only-mobile, .show-for-small-only, .hide-for-large, .hide-on-desktop,"
    ".hide-desktop, .show-on-mobile, .elementor-hidden-desktop"
)
# A site's own class for its phone layout, and the aria-hidden second copy in a marquee.
_LIKELY_REPEATS = "[class*=mobile], [class*=Mobile], [aria-hidden=true]:is(div, ul)"
_SECOND_COPIES = (
    ".only-dark, .dark-only, [class*=themedComponent--dark], [class*=themedImage--dark],"
    "img[src$='#gh-dark-mode-only'], img[src$='#only-dark'], .slick-cloned,"
    ".swiper-slide-duplicate, .tablesaw-cell-label, .ui-table-cell-label"
)
_PANELS = (
    "[role=tabpanel], [hidden=until-found], .tab-pane, .tab-content, .tab-panel, .tabcontent,"
    "[data-testid*=accordion],"
    ".collapse, [class*=-collapse], [class*=collapsible], [class*=accordion],"
    "[class*=accordion] > *, [class*=collapsible] > *, [class*=foldable] > *"
)
_CONTROLS = "button, summary, [aria-expanded], [onclick], [role=button], [data-toggle]"
_SWITCHES = f"{_CONTROLS}, [role=tab], label, [class*=tab i]:not(table, [class*=table i])"
_SWITCH_LEVELS = 4
_NOT_PANELS = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=status], .modal"
_ID_REFERENCES = ("aria-controls", "data-target", "data-bs-target", "data-tab", "onclick", "href")
_REFERRERS = "[aria-controls], [data-target], [data-bs-target], [data-tab], [onclick], [href^='#']"
_NAME = re.compile(r"[\w:.-]+")
_TOGGLE_CLASS = re.compile(r"accordion|collaps|toggle|expand|faq|spoiler|question", re.IGNORECASE)
_COPY_BUTTON = re.compile(r"copy|clipboard|close|submit", re.IGNORECASE)
_LONGEST_LABEL = 40
_SHORTEST_PROSE = 8
_FEWEST_PARTS_OF_A_PAGE = 30
_FEWEST_SECTIONS = 5
_MAX_COMPARISONS = 500


class Hidden(NamedTuple):
    place: Element
    """The element that held the text."""
    text: str
    is_prose: bool
    """False for a closed menu or a form."""


def remove_hidden(region: Region, css: str) -> list[Hidden]:
    """Remove hidden elements, and return those whose text a reader of the result would miss."""
    region.remove(_SECOND_COPIES)
    page = _Page(region.root)
    by_sheet = hidden_by_sheet(css, region)
    if page.is_mostly(by_sheet):
        by_sheet = []
    by_style = [*filter(_hidden_by_style, region.select("[style]")), *white_on_white(region, css)]
    page.unseen = dict.fromkeys([*region.select(_HIDDEN), *by_sheet, *by_style])
    removed = []
    for element in page.unseen:
        parent, text = parent_of(element), text_of(element)
        if parent is None or _shown_when_wide(element) or page.reveals(element, text):
            continue
        if element.tag in ("td", "th") and "visibility" in attribute(element, "style"):
            element.clear()  # It still takes up its column.
        else:
            element.extract()
        is_label = len(text) < _LONGEST_LABEL and element.matches(_FOR_SCREEN_READERS)
        if has_words(text) and not is_label and not element.matches(_NOT_PANELS):
            removed.append(Hidden(parent, text, _is_prose(element, text)))
    _remove_narrow_copies(region)
    return removed


def _is_prose(element: Element, text: str) -> bool:
    controls = outermost(element.select("a, button, label, legend"))
    unlinked = len(text) - sum(len(text_of(control)) + 1 for control in controls)
    is_control = element.matches("a, button, label, form")
    return " " in text and unlinked >= max(_SHORTEST_PROSE, len(text) / 3) and not is_control


def _hidden_by_style(element: Element) -> bool:
    style = attribute(element, "style")
    if "color" in style and _blends_into_parent(element, style):
        return True
    if not hides(style) or element.tag == "img" or element.attr("data-w-id"):
        return False
    if sets_only_type_size(style) and element.select_one("[style*=font-size], [class]"):
        return any(isinstance(child, Text) and child.data.strip() for child in element)
    return True


def _blends_into_parent(element: Element, style: str) -> bool:
    parent = parent_of(element)
    background = attribute(parent, "style") if parent and "background" not in style else ""
    # A class may give the element a background of its own, and a child another colour.
    is_bare = "background" in background and element.matches(":not([class], [bgcolor], :has(*))")
    return is_bare and same_colours(f"{style};{background}")


def _shown_when_wide(element: Element) -> bool:
    return _SHOWN_WHEN_WIDE.search(attribute(element, "class")) is not None


def _remove_narrow_copies(region: Region) -> None:
    """Remove what only phones show, if the page has the same text for wide screens."""
    repeats = outermost(region.select(_LIKELY_REPEATS))
    repeats = [repeat for repeat in repeats if len(repeat.text.strip()) > _LONGEST_LABEL]
    copies = list(dict.fromkeys(region.select(_NARROW_ONLY) + repeats))[:_MAX_COMPARISONS]
    page = _squeezed(region.root) if any(copy.text.strip() for copy in copies) else b""
    removed: dict[bytes, int] = {}
    for copy in copies:
        text = _squeezed(copy)
        is_copy = text and page.count(text) > removed.get(text, 0) + 1
        if is_copy and not _shown_when_wide(copy) and not copy.matches(_PANELS):
            removed[text] = removed.get(text, 0) + 1
            copy.extract()


def _squeezed(element: Element) -> bytes:
    """The text without white space. On bytes, that takes a fraction of the time of a split."""
    return element.text.replace("\xa0", "").encode(errors="replace").translate(None, b" \t\n\r\f")


class _Page:
    def __init__(self, root: Element) -> None:
        self._root = root
        self.unseen: dict[Element, None] = {}
        self._switches: dict[Element, list[Element]] = {}

    @cached_property
    def _controlled_ids(self) -> set[str]:
        controls = filter(self._is_usable, self._root.select(_REFERRERS))
        values = (control.attr(name) for control in controls for name in _ID_REFERENCES)
        return set(_NAME.findall(" ".join(filter(None, values))))

    def _is_usable(self, control: Element) -> bool:
        """An empty link cannot be clicked, unless a style sheet draws it."""
        is_empty = control.tag == "a" and len(control.attrs) == 1 and not shows_something(control)
        return control not in self.unseen and not (is_empty and not control.select_one("*"))

    def _has_switch(self, panel: Element) -> bool:
        """Whether the panel has a tab, or a visible control or sibling panel nearby."""
        if panel.attr(TAB_PANEL) is not None or panel.attr("hidden") == "until-found":
            return True
        around = panel
        for _ in range(_SWITCH_LEVELS):
            around = (parent_of(around) if around != self._root else None) or around
        if around not in self._switches:
            found = around.select(f"{_SWITCHES}, {_PANELS}")
            self._switches[around] = [part for part in found if part not in self.unseen]
        return any(
            not is_inside(switch, panel) and switch not in panel.ancestors
            for switch in self._switches[around]
        )

    @cached_property
    def _length(self) -> int:
        return len(text_of(self._root))

    @cached_property
    def _titles(self) -> int:
        return len(self._root.select("h1"))

    def is_mostly(self, elements: list[Element]) -> bool:
        """Whether these are most of the page. If so, its scripts must show them."""
        if len(elements) < _FEWEST_SECTIONS:
            return False
        return sum(len(text_of(part)) for part in outermost(elements)) > 0.6 * self._length

    def reveals(self, element: Element, text: str) -> bool:
        if not text:
            return False
        if self._is_whole_page(element, text) or _names_columns(element):
            return True
        if element.matches(_NOT_PANELS) or element.matches(_FOR_SCREEN_READERS):
            return False
        return (
            (element.matches(_PANELS) and self._has_switch(element))
            or _follows_toggle(element)
            or _is_one_of_a_set(element)
            or _says_more(next_content(element))
            or bool(element.attr("id") and element.attr("id") in self._controlled_ids)
        )

    def _is_whole_page(self, element: Element, text: str) -> bool:
        """Some sites hide the whole page until their scripts have loaded."""
        if len(text) < 200 or element.matches(_NOT_PANELS):
            return False
        has_the_title = 0 < len(element.select("h1")) == self._titles
        is_page = has_the_title or len(element.select("[class]")) > _FEWEST_PARTS_OF_A_PAGE
        return is_page and len(text) >= 0.3 * self._length


def _names_columns(element: Element) -> bool:
    """A <thead> for screen readers only is kept, since nothing else names the columns."""
    is_head = element.tag == "thead" and element.matches(_FOR_SCREEN_READERS)
    return is_head and all(len(text_of(cell)) < _LONGEST_LABEL for cell in element.select("tr > *"))


def _follows_toggle(element: Element) -> bool:
    wrapper = parent_of(element) if stands_alone(element) else None
    return _is_toggle(previous_content(wrapper or element))


def _is_one_of_a_set(element: Element) -> bool:
    """Switched panels share a class and differ in a data attribute, as in `data-os="mac"`."""
    keys = {name for name in element.attrs if name.startswith("data-")}
    return bool(keys) and any(
        isinstance(other, Element)
        and other.tag == element.tag != "p"
        and any(other.attr(key) not in (None, element.attr(key)) for key in keys)
        and set(attribute(other, "class").split()) & set(attribute(element, "class").split())
        for other in (previous_content(element), next_content(element))
    )


def _is_toggle(node: Node | None) -> bool:
    if not isinstance(node, Element) or len(node.text) > 300 or node.tag == "pre":
        return False
    control = node if node.matches(_CONTROLS) else node.select_one(_CONTROLS)
    if control is None:
        return _TOGGLE_CLASS.search(attribute(node, "class")) is not None
    # A control that names its panel does not open whatever happens to follow it.
    names_panel = control.attr("aria-controls") is not None
    return not names_panel and not _COPY_BUTTON.search(f"{control.attr('class')} {control.text}")


def _says_more(node: Node | None) -> bool:
    """Whether this is the "Read more" that follows the rest of a shortened text."""
    if not matches(node, f"{_CONTROLS}, a[href='#'], a[href^=javascript], a:not([href])"):
        return False
    return re.search("(?i)more|expand", f"{node.attr('class')} {node.text}") is not None
