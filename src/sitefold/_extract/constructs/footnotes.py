"""Footnotes: marks become [^1], and their notes move to the end of the page."""

import re

from turbohtml import Element, Node, Text

from sitefold._extract.tree import (
    HEADINGS,
    VERBATIM,
    Region,
    anchor_of,
    attribute,
    by_id,
    first_content,
    first_text,
    fragment_of,
    has_words,
    make,
    next_content,
    parent_of,
    previous_content,
    text_of,
)

NOTE = "_note"
_MARKS = (
    "sup a[href*='#'], a[href*='#']:has(> sup), a.footnote-reference, a.footnote-ref, a.footnote,"
    "a[role=doc-noteref], a.footnote-anchor,"
    "a[href^='#']:is([href^='#fn'], [href^='#footnote'], [href^='#_ftn'], [href^='#_edn'])"
)
_BACKLINKS = (
    "[role=doc-backlink], [data-footnote-backref], .footnote-backref, .footnote-back,"
    ".reversefootnote, .footnote-return, .mw-cite-backlink, .fn-backref, .backrefs, span.label,"
    "td.label, .footnote-definition-label, .footnote-number"
)
_LISTS = ".footnotes, .footnote, #footnotes, [role=doc-endnotes], [data-footnotes]"
_LABEL = re.compile(r"[\[(]?\s*((?:[a-z]+ )?\w{1,4}|[*†‡§]+)\s*[\])]?", re.IGNORECASE)
_LONGEST_NOTE = 10_000

Notes = dict[str, Element]


def lift_footnotes(region: Region, inline: list[Element]) -> Notes:
    """Rewrite the marks, and take the notes out of the page, by label."""
    notes = _lift_linked_notes(region)
    linked = {_wording(note) for note in notes.values()} if inline else set()
    for note in filter(parent_of, inline):
        if _wording(note) in linked:
            note.extract()
            continue
        name = _free_label("", notes)
        note.replace_with(make(VERBATIM, f"[^{name}]", note=name))
        note.tag = "div"
        notes[name] = note
    return notes


def _wording(note: Element) -> str:
    """The note's letters, so that copies compare equal however they are numbered and spaced."""
    return re.sub(r"[\W\d]", "", note.text) or note.text


def _lift_linked_notes(region: Region) -> Notes:
    links = [link for link in region.select(_MARKS) if _LABEL.fullmatch(text_of(link))]
    if not links:
        return {}
    targets = by_id(region.root)
    labels: dict[Node, str] = {}
    notes: Notes = {}
    mark_ids: set[str] = set()
    for link in links:
        fragment = fragment_of(link)
        target = targets.get(fragment) or targets.get(f"user-content-{fragment}")
        note = None if fragment in mark_ids or target is None else _note_at(target, link)
        if note is None or _leads_back(link, note, labels):
            continue
        if note not in labels:
            labels[note] = _free_label(text_of(link), notes)
            notes[labels[note]] = note
        mark_ids.update(_replace_mark(link, labels[note]))
    for name, note in notes.items():
        _lift(note, name, mark_ids)
    for emptied in region.select(_LISTS) if notes else ():
        emptied.remove("hr")
    return notes


def restore_footnotes(root: Element, notes: Notes) -> None:
    """Append the notes whose marks are still in the content, or in another such note."""
    holders = [root] if notes else []
    for holder in holders:
        for mark in holder.select(f"{VERBATIM}[note]"):
            if note := notes.pop(attribute(mark, "note"), None):
                root.append(note)
                note.wrap_children(make(NOTE, label=attribute(mark, "note")))
                holders.append(note)


def _note_at(target: Element, link: Element) -> Element | None:
    note: object = target
    if target.tag == "dt":
        note = next_content(target)
    elif target.tag in ("a", "sup", "span") and len(text_of(target)) < 8:
        note = target.closest("li, p, div, td")
        if note is None or not text_of(note).startswith(text_of(target)):
            return None
    if not isinstance(note, Element) or note.matches(f"{HEADINGS}, section") or not note.parent:
        return None
    if note in link.ancestors or note == link or note.select_one(HEADINGS):
        return None
    return note if has_words(note.text) and len(note.text) < _LONGEST_NOTE else None


def _leads_back(link: Element, target: Element, notes: dict[Node, str]) -> bool:
    """Whether it is a backlink: a link in a note to the text that cites the note."""
    own = next((notes[one] for one in link.ancestors if one in notes), "")
    return bool(own) and target.select_one(f"[note='{own}']") is not None


def _free_label(shown: str, notes: Notes) -> str:
    name = "-".join(re.findall(r"[^\W_]+", shown.lower()))
    # A note marked "*" gets "note-1", so that it takes no number from a numbered note.
    prefix = "note-" if shown and not name else ""
    number = len(notes)
    while not name or name in notes:
        number += 1
        name = f"{prefix}{number}"
    return name


def _replace_mark(link: Element, name: str) -> list[str]:
    """Put the mark in place of the link, and return the ids that backlinks may point to."""
    parent = parent_of(link)
    is_wrapped = parent and parent.tag == "sup" and parent.text.strip("[]() \n") in link.text
    old = parent if parent and is_wrapped else link
    ids = list(filter(None, map(anchor_of, old.iter_elements(include_self=True))))
    after = old.next_sibling
    # "[^1](" would open a link.
    guard = "\\" if isinstance(after, Text) and after.data.startswith("(") else ""
    old.replace_with(make(VERBATIM, f"[^{name}]{guard}", note=name))
    return ids + [name.removeprefix("user-content-") for name in ids]


def _lift(note: Element, name: str, mark_ids: set[str]) -> None:
    if note.tag == "dd" and (term := previous_content(note)):
        term.extract()
    note.extract()
    note.remove(_BACKLINKS)
    for link in note.select("a[href*='#']"):
        if fragment_of(link) in mark_ids or "↩" in link.text:
            link.extract()
    _remove_own_label(note, name)
    note.tag = "div"
    if note.select_one("td") and not note.select_one("table"):
        note.strip_tags("colgroup, tbody, tr, td")


def _remove_own_label(note: Element, name: str) -> None:
    node = first_content(note)
    while isinstance(node, Element) and text_of(node).strip("[]().") != name:
        node = first_content(node)
    if isinstance(node, Element):
        node.extract()
    if (opening := first_text(note)) is not None:
        opening.data = re.sub(rf"^\s*(?:\[{name}\]|{name}[.)]|[.:^])\s", "", opening.data)
