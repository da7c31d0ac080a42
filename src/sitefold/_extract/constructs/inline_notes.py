"""Notes that stand inside the sentence, to be shown in the margin or in a pop-up."""

import re
from collections.abc import Iterator

from turbohtml import Element

from sitefold._extract.tree import (
    Region,
    attribute,
    has_few_children,
    matches,
    parent_of,
    previous_content,
    text_of,
)

_NAMED = ", ".join(
    f":is(span, small, cite)[class*={word}]"
    for word in ("footnote", "Footnote", "sidenote", "side-note", "marginnote", "margin-note")
)
_CANDIDATES = f"{_NAMED}, span.ltx_role_footnote, d-footnote"
_CERTAIN = "span.sidenote, span.marginnote, span.ltx_role_footnote, d-footnote"
_POP_UPS = ":is(aside, div, span, p)[id]:is([hidden], [style*=none], [role=tooltip], [class*=note])"
_NAMING_MARKS = "p :is(sup, span, a, button), li :is(sup, button)"
_NUMBERS = ".ltx_note_mark, .ltx_tag_note, .sidenote-number"
_MARK = re.compile(r"[\[(]?(?:\d{0,3}|[a-z*†‡§⊕])[.\])]?")
_LINKED = "a[href*='#']:not([href$='#'])"
_WRAPPERS = ("span", "sup", "a", "button", "label", "cite")
_SHORTEST_NOTE = 8


def find_inline_notes(region: Region) -> list[Element]:
    """Call it before hidden text is removed: the note's mark is the control that reveals it."""
    notes: list[Element] = []
    for note in reversed(region.select(_CANDIDATES)):
        if (notes and note in notes[-1].ancestors) or note.closest("pre, a[href]:not([href^='#'])"):
            continue
        is_certain = note.matches(_CERTAIN)
        if not is_certain and (len(text_of(note)) < _SHORTEST_NOTE or not note.closest("p, li")):
            continue
        mark = _mark_of(note)
        if mark is not None:
            _remove_mark(mark, note)
        if mark is not None or is_certain:
            notes.append(note.remove(_NUMBERS))
    return [*notes[::-1], *_fetch_named_notes(region)]


def _remove_mark(mark: Element, note: Element) -> None:
    if note in mark.descendants:
        mark.replace_with(note.extract())
    elif not mark.matches(_LINKED) and not mark.select_one(_LINKED):
        mark.extract()
    note.attrs.clear()


def _fetch_named_notes(region: Region) -> Iterator[Element]:
    """Bring each pop-up note to the mark that names its id in a data attribute."""
    popups = {attribute(note, "id"): note for note in region.select(_POP_UPS)}
    for mark in region.root.select(_NAMING_MARKS) if popups else ():
        values = (attribute(mark, name) for name in mark.attrs if name.startswith("data-"))
        name = next(filter(popups.__contains__, (one.removeprefix("#") for one in values)), None)
        if not name or mark.matches(_LINKED) or popups[name] in mark.ancestors:
            continue
        if (shown := text_of(mark)) and _MARK.fullmatch(shown):
            note = popups.pop(name)
            note.attrs.clear()
            note.tag = "span"
            mark.replace_with(note.extract())
            yield note


def _mark_of(note: Element) -> Element | None:
    """The number or sign that a reader sees: around the note, or just before it."""
    holder = parent_of(note)
    is_wrapped = holder and holder.tag in _WRAPPERS and has_few_children(holder)
    if holder and is_wrapped and not holder.select_one(_LINKED):
        rest = holder.text.replace(note.text, "", 1).strip()
        if rest and _MARK.fullmatch(rest):
            return holder
    before = previous_content(note)
    if matches(before, "input"):
        before = previous_content(before)
    if not isinstance(before, Element) or not _MARK.fullmatch(shown := text_of(before)):
        return None
    marks = "label, button, sup, a, [class*=note i]" if shown else "label, button"
    return before if before.matches(marks) else None
