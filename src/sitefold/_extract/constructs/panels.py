"""Tabs, accordions and <details>: every panel is kept, under its label."""

import re
from itertools import chain, islice

from turbohtml import Element

from sitefold._extract.tree import (
    BLOCKS,
    HEADINGS,
    TAB_PANEL,
    Region,
    attribute,
    by_id,
    has_words,
    label,
    make,
    outermost,
    text_of,
)

_STRIPS = (
    "[role=tablist], .nav-tabs, .tabbed-labels, .vp-code-group > .tabs, .ui-tabs-nav, ul.tabs,"
    "div.tab:has(> .tablinks)"
)
_PANELS = "[role=tabpanel], .tab-pane, .tabcontent, .tabbed-block, .vp-code-group > .blocks > div"
_INLINE_LABELS = ".tabbed-set > label, .sd-tab-label, .tab-set > label, .book-tabs > label"
# A script builds the strip from these.
_SELF_NAMED = "div.tab[data-title]:not([role]), div.tab-pane[data-title]:not([role])"
_TARGETS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TOGGLES = (
    "button[aria-expanded], button[aria-controls], button[data-toggle=collapse],"
    "button[class*=accordion], button[class*=collapsible], button[class*=faq],"
    "button:has(+ :is([x-show], [hidden], [style*=none]))"
)
_TITLES = f"{HEADINGS}, dt, summary, th, a"
_QUESTION = re.compile(r"[?？]\W*$")
_GENERIC_LABEL = re.compile(r"(?:show|read|see|view|load) (?:more|less|all)|menu|toggle", re.I)
_ACTION = re.compile(
    r"(?:add|buy|cancel|close|collapse|copy|delete|download|edit|expand|hide|more|open|play|remove"
    r"|run|save|select|share|show|toggle|try|view)(?:\s|$)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(
    r"^(?:GET|POST|PUT|PATCH|DELETE)\s*/|^/[\w{]|^[a-z]+(?:[A-Z][a-z]+){1,5}$|^\w+\(\)$"
)
_SEARCH_LEVELS = 4


def normalise_tabs(region: Region) -> None:
    for inline in region.select(_INLINE_LABELS):
        inline.replace_with(label(text_of(inline)))
    strips = region.select(_STRIPS)
    targets = by_id(region.root) if strips else {}
    labelled = {
        attribute(panel, "aria-labelledby"): panel
        for panel in region.select("[role=tabpanel][aria-labelledby]")
    }
    for strip in strips:
        tabs = strip.select("[role=tab]") or strip.select("a, button, label") or strip.select("li")
        if strip.select_one(_PANELS):
            continue  # An accordion: each label already stands before its panel.
        if any(panels := _panels_of(strip, tabs, targets, labelled)):
            _label_panels(tabs, panels)
            strip.extract()
    for panel in region.select(_SELF_NAMED):
        panel.attrs.update({"role": "tabpanel", TAB_PANEL: ""})
        panel.insert(0, label(attribute(panel, "data-title")))


def _panels_of(
    strip: Element, tabs: list[Element], targets: dict[str, Element], labelled: dict[str, Element]
) -> list[Element | None]:
    panels = [_named_panel(tab, targets) for tab in tabs]
    if any(panels):
        return panels
    near = _panels_near(strip, len(tabs))
    named = [labelled.get(attribute(tab, "id")) for tab in tabs]
    return named if set(named) == set(near) else [*near]


def _named_panel(tab: Element, targets: dict[str, Element]) -> Element | None:
    for holder in (tab, *tab.select("a")):
        for name in _TARGETS:
            target = attribute(holder, name).removeprefix("#")
            if target and target in targets:
                return targets[target]
    return None


def _panels_near(strip: Element, count: int) -> list[Element]:
    """The first `count` panels after the strip, for tabs that do not name theirs."""
    for node in islice(chain([strip], strip.ancestors), _SEARCH_LEVELS):
        after = (sibling for sibling in node.next_siblings if isinstance(sibling, Element))
        panels: list[Element] = []
        for sibling in islice(after, count + _SEARCH_LEVELS):
            panels += [sibling] if sibling.matches(_PANELS) else outermost(sibling.select(_PANELS))
            if len(panels) >= count:
                return panels[:count]
        if panels:
            break
    return []


def _label_panels(tabs: list[Element], panels: list[Element | None]) -> None:
    if len(tabs) > 1 and len(set(panels)) == 1:
        return  # Tabs that share one panel are a filter.
    for tab, panel in zip(tabs, panels, strict=True):
        if panel is None:
            continue
        panel.attrs.update({"role": "tabpanel", TAB_PANEL: ""})
        name = text_of(tab)
        if name and (panel.text.strip() or panel.select_one("img")):
            heading = panel.select_one(HEADINGS)
            if heading is None or text_of(heading) != name:
                panel.insert(0, label(name))


def normalise_toggles(region: Region) -> None:
    """Keep the words of a button that titles a section, since other buttons are dropped."""
    titled = {button.closest(_TITLES): button for button in reversed(region.select("button"))}
    for holder, button in titled.items():
        if holder is not None and len(text_of(button)) * 2 > len(text_of(holder)):
            button.tag = "span"
    for button in filter(_holds_content, region.select("button")):
        button.tag = "div" if button.select_one(BLOCKS) else "span"
    for button in region.select(_TOGGLES):
        text = text_of(button)
        if not text or _GENERIC_LABEL.match(text) or button.closest("nav, header, footer, form"):
            continue
        opens_panel = button.matches("[aria-controls]:not([aria-haspopup]), [class*=accordion]")
        if opens_panel or _QUESTION.search(text) or len(text.split()) > 2:
            _make_label(button)


def _holds_content(button: Element) -> bool:
    """Whether a button names a route, a field or its row of a table, and not an action."""
    text = text_of(button)
    if not text or (_ACTION.match(text) and "/" not in text) or button.closest("nav, pre"):
        return False
    names_row = button.closest("tr > :first-child") is not None and has_words(text)
    return names_row or bool(_IDENTIFIER.search(text) or button.select_one("code, a[href]"))


def normalise_summaries(region: Region) -> None:
    for summary in region.select("summary, legend"):
        _make_label(summary)


def _make_label(element: Element) -> None:
    if element.select_one(BLOCKS) is None:
        element.wrap_children(make("strong"))
    element.tag = "div"
