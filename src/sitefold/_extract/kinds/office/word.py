"""Mends a .docx: hidden text, raised text, symbols, restarted lists, headers and footers."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from xml.etree.ElementTree import Element, SubElement

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.package import Package, children, remove_all, tag, value
from sitefold._extract.kinds.office.white_text import (
    WHITE,
    blank,
    has_backdrop,
    is_shaded,
    is_white_run,
)
from sitefold._extract.kinds.symbol_fonts import symbol_table

_SIGNS = {"noBreakHyphen": "-", "ptab": " "}
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_RISE = re.compile(r"-?\d\d?$")
_OFF = ("0", "false", "off")
_PAGE_NUMBER = re.compile(r"(?i)(?:\bpage\s*)?\0(?:\s*(?:of|/)\s*\0)?")
COUNTS_PAGES = re.compile(r"\b(?:NUM|SECTION)?PAGES?\b")
_DEEPEST_STYLE = 20

_Properties = dict[str, Element]


def mend_word(package: Package) -> bool:
    """True if anything was hidden."""
    main = package.main("word/document.xml")
    styles = _Styles(package.related_tree(main, "styles"))
    document = package.edit(main)
    others = package.related(main, "footnotes", "endnotes", "header", "footer")
    parts = [document, *map(package.edit, others)]
    had_hidden = _blank_white_text(parts, styles)
    for part in parts:
        had_hidden |= _mend_runs(part, styles)
    marks.mark_code(
        [(run, value(style.get("rFonts"), "ascii")) for _, run, style in styles.runs(paragraph)]
        for paragraph in document.findall("{*}body/{*}p")
    )
    _follow_restarts(document, package.related_tree(main, "numbering"), styles)
    if (body := document.find("{*}body")) is not None:
        body.extend([_paragraph(body, text) for text in _running_texts(package, main)])
    return had_hidden


class _Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {value(style, "styleId"): style for style in root.findall("{*}style")}
        self._inherited, self.root = cache(self._collect), root

    def chain(self, name: str) -> list[Element]:
        """The style, after those that it is based on."""
        found: list[Element] = []
        while name in self._styles and len(found) < _DEEPEST_STYLE:
            found.insert(0, self._styles[name])
            name = value(found[0].find("{*}basedOn"))
        return found

    def _collect(self, name: str, kind: str) -> _Properties:
        return {key: one for style in self.chain(name) for key, one in _own(style, kind).items()}

    def of_table(self, table: Element) -> list[Element]:
        return self.chain(value(table.find("{*}tblPr/{*}tblStyle")))

    def of_paragraph(self, paragraph: Element) -> _Properties:
        own = _own(paragraph, "pPr")
        return self._inherited(value(own.get("pStyle")), "pPr") | own

    def runs(self, paragraph: Element) -> Iterator[tuple[Element, Element, _Properties]]:
        """(parent, run, properties) for each of its runs, without those of its text boxes."""
        outer = self._inherited(value(_own(paragraph, "pPr").get("pStyle")), "rPr")
        parents = [paragraph]
        for parent in parents:
            for child in parent:
                if tag(child) == "r":
                    own = _own(child, "rPr")
                    styled = self._inherited(value(own.get("rStyle")), "rPr")
                    yield parent, child, outer | styled | own
                elif tag(child) not in ("pPr", "oMath", "oMathPara"):
                    parents.append(child)


def _own(element: Element, kind: str) -> _Properties:
    return {tag(one): one for holder in element if tag(holder) == kind for one in holder}


def _is_hidden(properties: _Properties) -> bool:
    return "vanish" in properties and value(properties["vanish"]) not in _OFF


def _blank_white_text(parts: list[Element], styles: _Styles) -> bool:
    colours = (one for root in (*parts, styles.root) for one in root.findall(".//{*}color"))
    if WHITE not in (value(colour).upper() for colour in colours) or has_backdrop(parts):
        return False
    texts = [
        text
        for part in parts
        for paragraph in _unshaded_paragraphs(part, styles)
        for _, run, properties in styles.runs(paragraph)
        if is_white_run(properties)
        for text in run.findall("{*}t")
    ]
    return blank(texts)


def _unshaded_paragraphs(parent: Element, styles: _Styles) -> Iterator[Element]:
    for child in parent:
        if tag(child) == "p":
            yield from () if is_shaded(styles.of_paragraph(child).values()) else [child]
        elif tag(child) != "tbl" or not is_shaded([child, *styles.of_table(child)]):
            yield from _unshaded_paragraphs(child, styles)


def _mend_runs(root: Element, styles: _Styles) -> bool:
    hidden = []
    for holder, paragraph in children(root, "p"):
        runs = list(styles.runs(paragraph))
        # A field's marks may be hidden, as those of an index entry are, and must stay in pairs.
        unseen = [
            (p, run) for p, run, s in runs if _is_hidden(s) and run.find("{*}fldChar") is None
        ]
        is_wholly = unseen and len(unseen) == len(runs) and tag(holder) == "body"
        hidden += [(holder, paragraph)] if is_wholly else unseen
        for _, run, properties in runs:
            _mend_run(run, properties)
    remove_all(hidden)
    return any(text.text for _, part in hidden for text in part.findall(".//{*}t"))


def _mend_run(run: Element, properties: _Properties) -> None:
    script = _script(run, properties)
    fonts = properties.get("rFonts")
    symbols = symbol_table(value(fonts, "ascii") or value(fonts, "hAnsi"))
    for part in list(run):
        text_tag = part.tag.removesuffix(tag(part)) + "t"
        if (box := part.find("{*}ffData/{*}checkBox")) is not None:
            run.insert(0, tick := Element(text_tag))
            tick.text = "☒" if _is_ticked(box) else "☐"
        elif (text := _text_of(part, symbols)) is not None:
            part.tag, part.text, part[:] = text_tag, marks.scripted(text, script), []
            part.set(_SPACE, "preserve")


def _script(run: Element, properties: _Properties) -> str | None:
    rise = _RISE.match(value(properties.get("position")))
    shifted = rise and marks.shifted(run.findtext("{*}t", ""), int(rise[0]))
    return shifted or marks.ALIGNMENTS.get(value(properties.get("vertAlign")))


def _is_ticked(box: Element) -> bool:
    states = [*box.findall("{*}checked"), *box.findall("{*}default")]
    return bool(states) and value(states[0]) not in _OFF


def _text_of(part: Element, symbols: dict[int, str]) -> str | None:
    match tag(part):
        case "t":
            return (part.text or "").translate(symbols)
        case "sym":
            return _symbol(value(part, "font"), value(part, "char"))
        case "ruby":
            return "".join(text.text or "" for text in part.findall("{*}rubyBase//{*}t"))
    return _SIGNS.get(tag(part))


def _symbol(font: str, code: str) -> str:
    """An unknown symbol becomes U+FFFD, so that its neighbours do not run together."""
    sign = chr(int(code, 16)) if re.fullmatch(r"[0-9a-fA-F]{2,4}", code) else "\ufffd"
    sign = sign.translate(symbol_table(font))
    return sign if sign.isprintable() else "\ufffd"


def _follow_restarts(document: Element, numbering: Element, styles: _Styles) -> None:
    """Word saves a restart on a list's first item alone, and counts the next ones on from it."""
    lists = {
        value(num, "numId"): (value(num.find("{*}abstractNumId")), num.find(".//{*}startOverride"))
        for num in numbering.findall("{*}num")
    }
    restarted: dict[str, str] = {}
    for paragraph in document.findall(".//{*}p[{*}pPr]") if lists else ():
        place = styles.of_paragraph(paragraph).get("numPr", Element(""))
        name = value(place.find("{*}numId"))
        scheme, restart = lists.get(name, ("", None))
        if restart is not None:
            restarted[scheme] = name
        elif scheme in restarted:
            properties = paragraph.findall("{*}pPr")[0]
            properties[:] = [*(p for p in properties if tag(p) != "numPr"), own := deepcopy(place)]
            number = own.findall("{*}numId")[0]
            number.attrib = dict.fromkeys(number.attrib, restarted[scheme])


def _running_texts(package: Package, main: str) -> list[str]:
    """The text of the headers and footers in use, once, without page numbers."""
    related = package.relationships(main)
    has_even = package.related_tree(main, "settings").find("{*}evenAndOddHeaders") is not None
    used = dict.fromkeys(_running_part_ids(package.tree(main), has_even=has_even))
    parts = (package.tree(related[key].target) for key in used if key in related)
    paragraphs = (p for part in parts for p in part.findall(".//{*}p"))
    return without_page_numbers("".join(_pieces(p)) for p in paragraphs)


def without_page_numbers(lines: Iterable[str]) -> list[str]:
    """Each line once, if any text is left in it. A null stands for a field that counts pages."""
    texts = (_PAGE_NUMBER.sub("", line).strip(" |-–") for line in lines)
    return [text for text in dict.fromkeys(texts) if any(map(str.isalnum, text))]


def _running_part_ids(document: Element, *, has_even: bool) -> Iterator[str]:
    for section in document.findall(".//{*}sectPr"):
        shown = {"even": has_even, "first": section.find("{*}titlePg") is not None}
        references = (one for one in section if tag(one) in ("headerReference", "footerReference"))
        yield from (value(one, "id") for one in references if shown.get(value(one, "type"), True))


def _pieces(paragraph: Element) -> Iterator[str]:
    """A null stands for a field that counts pages."""
    is_count = False
    for part in paragraph.iter() if paragraph.find(".//{*}p") is None else ():
        if tag(part) in ("instrText", "fldSimple"):
            is_count |= bool(COUNTS_PAGES.search(part.text or value(part, "instr")))
        elif tag(part) == "t":
            yield "\0" if is_count else part.text or ""
            is_count = False
        elif tag(part) in ("tab", "ptab", "br"):
            yield " "


def _paragraph(body: Element, text: str) -> Element:
    namespace = body.tag.removesuffix("body")
    paragraph = Element(f"{namespace}p")
    SubElement(SubElement(paragraph, f"{namespace}r"), f"{namespace}t").text = text
    return paragraph
