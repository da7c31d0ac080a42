"""Definition lists, API signatures, and the names that they define."""

import re

from turbohtml import Element, Text

from sitefold._extract.constructs.anchors import keep_inner_anchors
from sitefold._extract.tree import (
    ANY_BLOCK,
    BLOCKS,
    Region,
    anchor_of,
    attribute,
    child_elements,
    make,
    previous_content,
    text_of,
)

DEFINES = "data-defines"
"""The names that an element defines, a line each."""

# Sphinx since 4.0, Sphinx before it, and Texinfo.
_SIGNATURES = "dt.sig, dt:has(> .descname), dt.def-line, dt.deftypefn, dt.deffn"
_SIGNATURE_BLOCKS = ".member-signature, .tsd-signature"
_NOT_SIGNATURE = "a.headerlink, a.copiable-link, a:has(> .viewcode-link)"
_DOTTED_NAME = re.compile(r"(?:c\.)?([^\W\d][\w.]*)")
_OPEN_ENDS = re.compile(r"(?<=[(\[]) |,? (?=[)\]])|,(?=\))")
_SOURCE_SPACE = re.compile(r"[ \t\r\n]+")
_INNER_SPACE = re.compile(r"(?<=\S)[^\S\n]+")
_LONGEST_NAME = 100


def normalise_signatures(region: Region) -> None:
    for table in region.select("table.memname"):  # Doxygen gives each parameter a row.
        rows = [" ".join(map(text_of, row.select("td"))) for row in table.select("tr")]
        signature = " ".join(" ".join(rows).split()).replace(" (", "(", 1)
        table.tag, table.text = "pre", _OPEN_ENDS.sub("", signature)
    for heading in region.select(":is(h3, h4).code-header"):  # rustdoc
        for clause in heading.select("div, .where"):
            clause.insert_before(Text(" "))
        heading.text = _OPEN_ENDS.sub("", text_of(heading)).rstrip(",")
        heading.wrap_children(make("code"))
    for block in region.select(_SIGNATURE_BLOCKS):
        keep_inner_anchors(block)
        block.tag, block.text = "pre", _signature_lines(block)
        del block.attrs["class"]
    if not region.possible(".sig, .descname, .def-line, .deftypefn, .deffn"):
        return
    region.remove(_NOT_SIGNATURE)
    for term in region.select(_SIGNATURES):
        if names := _signature_names(term):
            term.attrs[DEFINES] = "\n".join(names)
        for line_break in (breaks := term.select("br, dd")):
            line_break.insert_before(make("span", " "))
        keep_inner_anchors(term)
        # Parameters that had a line each are joined without spaces inside the brackets.
        term.text = _OPEN_ENDS.sub("", text_of(term)) if breaks else text_of(term)
        term.wrap_children(make("code"))


def _signature_lines(block: Element) -> str:
    """The signature as shown: only <br>, blocks and no-break spaces shape its lines."""
    for line_break in block.select("br"):
        line_break.replace_with(Text("\0"))
    for line in block.select("div, dd"):
        line.insert_before(Text("\0"))
    lines = (_SOURCE_SPACE.sub(" ", line).strip(" ") for line in block.text.split("\0"))
    text = "\n".join(filter(None, lines))
    return _INNER_SPACE.sub(" ", text)


def _signature_names(term: Element) -> list[str]:
    shown = [text_of(name) for name in term.select(".descname, .def-name")]
    anchor = _DOTTED_NAME.fullmatch(attribute(term, "id"))
    if anchor and shown and anchor[1].endswith(shown[-1]):
        return [anchor[1]]
    # A further signature of the same function has no id of its own.
    return shown if term.attr("id") else []


def normalise_terms(region: Region) -> None:
    """Set each term in bold, as the line above its definition, and note what it defines."""
    _make_lists_of_contents(region)
    for function in region.select("a.indexterm + code.function"):
        if isinstance(entry := previous_content(function), Element):
            function.attrs.update({DEFINES: text_of(function), "id": attribute(entry, "id")})
    for term in region.select("dt"):
        if term.attr(DEFINES) is not None or term.has_class("sig"):
            continue
        if names := _term_names(term):
            term.attrs[DEFINES] = "\n".join(names)
        if term.select_one(f"{BLOCKS}, code, tt") is None:
            term.wrap_children(make("strong"))
    for inner in region.select("dd dl:not(.field-list)"):
        # A class's members and a function's fields stay flat, since they may fill a whole page.
        if inner.select_one("dd") and not inner.select_one(_SIGNATURES):
            _make_items(inner)


def _make_items(definitions: Element) -> None:
    """Turn a nested <dl> into a list, which is the only way that Markdown can show nesting."""
    entries: list[list[Element]] = []
    for child in child_elements(definitions):
        if not entries or (child.tag != "dd" and entries[-1][-1].tag != "dt"):
            entries.append([])
        entries[-1].append(child)
    definitions.tag = "ul"
    for entry in entries:
        entry[0].insert_before(item := make("li"))
        item.append(holder := make("dl"))
        holder.extend(entry)


def entry_of(name: Element) -> Element:
    """The block that a defined name opens; for a function in a table, its whole row."""
    block = name.closest(ANY_BLOCK) or name
    return (block.closest("li, tr") if block.has_class("func_signature") else None) or block


def _make_lists_of_contents(region: Region) -> None:
    """DocBook writes a table of contents as terms without definitions."""
    for element in region.select(".toc dl, .toc dt"):
        element.tag = "ul" if element.tag == "dl" else "li"
    region.unwrap(".toc dd")


def _term_names(term: Element) -> list[str]:
    if not term.attr("id") and (inner := term.select_one("[id]:not(.target), a[name]")):
        term.attrs["id"] = anchor_of(inner)
    aliases = term.select("span.term")
    if not (aliases or term.attr("id") or term.matches(".glossary > *")):
        return []
    names = (text_of(alias.select_one("code") or alias).rstrip("¶ ") for alias in aliases or [term])
    return [name for name in names if 0 < len(name) < _LONGEST_NAME]
