"""Admonitions, notices and hints, as quotations that name one of GitHub's five alerts."""

import re

from turbohtml import Element, Node

from sitefold._extract.tree import (
    BLOCKS,
    Region,
    attribute,
    first_content,
    has_words,
    label,
    make,
    matches,
    tag_of,
    text_of,
)

ALERT = "_alert"
ALERT_KINDS = {
    **dict.fromkeys(("note", "info", "information", "notice", "seealso", "remark"), "NOTE"),
    **dict.fromkeys(("tip", "hint", "success", "tips"), "TIP"),
    **dict.fromkeys(("important", "attention"), "IMPORTANT"),
    **dict.fromkeys(("warning", "warn", "deprecated"), "WARNING"),
    **dict.fromkeys(("caution", "danger", "error", "failure", "bug"), "CAUTION"),
}
_FAMILIES = ("note", "notice", "hint")
_KIND_ATTRIBUTES = ("class", "data-callout", "data-callout-type", "data-type")
_ALWAYS = (
    ".admonition, .theme-admonition, .admonitionblock, .markdown-alert, .starlight-aside,"
    ".notecard, .nextra-callout, .confluence-information-macro, .custom-block:not(.details),"
    ".book-hint, .gdoc-hint, [class*=callout][data-callout], .callout[data-callout-type],"
    "figure.callout, .notion-callout, .kg-callout-card"
)
_PLAIN = (".note", ".tip", ".warning", ".caution", ".important")
# Banners and forms have these classes too, so they need a kind, as in "alert alert-warning".
_WITH_A_KIND = (
    ".alert, .callout, .notice, .notices, .hint, .custom-container, .notification, .danger,"
    "div.NOTE, div.TIP, div.WARNING, div.CAUTION, div.IMPORTANT,"
    f"dl.attention, dl.remark, details.info, {', '.join(_PLAIN)}"
)
_CONTAINERS = frozenset({"div", "aside", "section", "blockquote", "details", "dl", "p", "figure"})
_TITLES = (
    "summary, dt, [class*=title i], [class*=heading i], [class*=header i], .label, .note__title"
)
_HEADED = f":is({', '.join(_PLAIN)}) > :is(h2, h3, h4, h5, h6)"
_TOO_DEEP = "[data-alert] [data-alert] [data-alert]"
_TITLE_SEARCH_STEPS = 8
_LONGEST_TITLE = 200


def normalise_callouts(region: Region) -> None:
    for quotation in region.select("aside.quote:has(> blockquote)"):
        quotation.tag = "div"  # Discourse puts the quoted post in an <aside>.
    for box in region.select(f"{_ALWAYS}, {_WITH_A_KIND}"):
        kind = _kind_of(box)
        if box.tag not in _CONTAINERS or not (kind or box.matches(_ALWAYS)):
            continue
        if box.closest(_TOO_DEEP) or not has_words(box.text) or box.select_one("h1, form"):
            continue
        title = _take_title(box)
        named = title.rstrip(":：!. ").upper()
        if named in ALERT_KINDS.values():
            kind = named
        elif title:
            box.insert(0, label(title))
        box.tag = "blockquote"
        box.attrs["data-alert"] = kind or "NOTE"


def mark_alerts(root: Element) -> None:
    """Give each callout the element that writes its [!KIND] line."""
    for box in root.select("blockquote[data-alert]"):
        if (kind := attribute(box, "data-alert")) not in ALERT_KINDS.values():
            continue
        opening: Node | None = box
        while isinstance(opening, Element) and opening.select_one(BLOCKS):
            opening = first_content(opening)
            if tag_of(opening) not in ("p", "div", "dd", "section"):
                opening = None
        if isinstance(opening, Element) and opening.text.strip():
            opening.wrap_children(make(ALERT, kind=kind))
        else:
            box.insert(0, make("p", make(ALERT, kind=kind)))


def _kind_of(box: Element) -> str:
    names = " ".join(attribute(box, name) for name in _KIND_ATTRIBUTES)
    words = [word for word in re.findall("[a-z]+", names.lower()) if word in ALERT_KINDS]
    # "note warning", "notice--danger" and "hint-info" name the family first.
    word = min(words, key=lambda word: (word in _FAMILIES, ALERT_KINDS[word] == "NOTE"), default="")
    return ALERT_KINDS.get(word, "")


def _take_title(box: Element) -> str:
    """Remove the callout's own title, and return it."""
    node = first_content(box)
    if matches(node, "table"):
        return _take_table_title(node)
    for _ in range(_TITLE_SEARCH_STEPS):
        if not isinstance(node, Element):
            break
        title = text_of(node)
        if not title and node.select_one("img") is None:
            node.extract()
            node = first_content(box)
        elif _is_title(node, title) and title != text_of(box):
            node.extract()
            return title
        else:
            node = first_content(node)
    return ""


def _is_title(node: Element, title: str) -> bool:
    if node.matches(f"{_TITLES}, {_HEADED}"):
        return len(title) < _LONGEST_TITLE and node.select_one("a[href], code, pre") is None
    is_kind = title.rstrip(":：").upper() in ALERT_KINDS.values()
    return is_kind and (title[-1] in ":：" or node.tag in ("p", "div", "h2", "h3", "h4", "h5"))


def _take_table_title(table: Element) -> str:
    """DocBook and Asciidoctor lay out an icon, a title and the text as a table."""
    cells = [cell for cell in table.select("td, th") if cell.closest("table") == table]
    if not 2 <= len(cells) <= 3 or len(text_of(cells[0])) > 20:
        return ""
    title = " ".join(filter(None, map(text_of, cells[:-1])))
    cells[-1].tag = "div"
    table.replace_with(cells[-1])
    return title
