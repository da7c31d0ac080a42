"""Mends OpenDocument files: comments, hidden parts, raised text, symbols and slide titles."""

from xml.etree.ElementTree import Element, SubElement

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.package import Package, remove_all, tag, value
from sitefold._extract.kinds.symbol_fonts import symbol_table

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
_TEXT, _DRAW, _PRESENTATION = (_ODF % name for name in ("text", "drawing", "presentation"))
_HIDING = {
    "display": ("none", "false"),
    "visibility": ("hidden", "collapse", "filter"),
    "is-hidden": ("true",),
}
_DEEPEST_STYLE = 20
_MOST_COLUMNS = 16_384

_Properties = dict[str, str]


def mend_open_document(package: Package) -> bool:
    """True if anything was hidden."""
    content = package.edit("content.xml")
    styles = _styles(package.tree("styles.xml"), content)
    for number, slide in enumerate(content.iter(f"{_DRAW}page"), 1):
        _open_with_title(slide, number)
    for paragraph in content.findall(f"*/{{*}}text/{_TEXT}p")[:1]:
        style = value(paragraph, "style-name")
        if "Title" in (style, styles.get(style, {}).get("parent-style-name")):
            paragraph.tag = f"{_TEXT}h"
    has_white = any(map(_is_white, styles.values()))
    hides_white = has_white and _is_blank_page(content, package.tree("styles.xml"), styles)
    hidden = _mend_texts(content, styles, hides_white=hides_white)
    remove_all(hidden)
    emptied = [_empty_hidden_columns(table) for table in content.findall(".//{*}table")]
    return any(emptied) or any("".join(part.itertext()).strip() for _, part in hidden)


def _mend_texts(
    content: Element, styles: dict[str, _Properties], *, hides_white: bool
) -> list[tuple[Element, Element]]:
    """Returns the comments and hidden parts, each with its parent."""
    hidden = []
    waiting: list[tuple[Element, _Properties]] = [(body, {}) for body in content.findall("{*}body")]
    while waiting:
        parent, outer = waiting.pop()
        parent.text = _mended(parent.text, outer)
        for child in parent:
            child.tail = _mended(child.tail, outer)
            own = styles.get(value(child, "style-name"), {}) | _attributes(child)
            if tag(child) == "annotation" or (tag(child) != "table-column" and _is_hidden(own)):
                hidden.append((parent, child))
            elif hides_white and not len(child) and child.text and _is_white(outer | own):
                hidden.append((parent, child))
                child.tail = f" {child.tail or ''}"
            else:
                waiting.append((child, {} if tag(child) == "note" else outer | own))
    return hidden


def _attributes(element: Element) -> _Properties:
    return {key.rpartition("}")[2]: text for key, text in element.items()}


def _is_hidden(properties: _Properties) -> bool:
    return any(properties.get(name) in values for name, values in _HIDING.items())


def _is_white(properties: _Properties) -> bool:
    is_plain = "true" not in map(properties.get, ("use-window-font-color", "text-outline"))
    return is_plain and properties.get("color", "").lower() == "#ffffff"


def _is_blank_page(content: Element, common: Element, styles: dict[str, _Properties]) -> bool:
    """Whether it has no drawing, fill or conditional style that white text could stand on."""
    page = (part for holder in common if tag(holder) != "styles" for part in holder.iter())
    for part in (*content.iterfind("{*}body//*"), *content.iterfind(".//{*}map"), *page):
        own = _attributes(part)
        named = [styles.get(name, {}) for key, name in own.items() if key.endswith("style-name")]
        fills = {found.get("background-color", "").lower() for found in (own, *named)}
        has_drawing = part.tag.startswith(_DRAW) or tag(part) == "background-image"
        if has_drawing or "base-cell-address" in own or fills - {"", "transparent", "#ffffff"}:
            return False
    return True


def _styles(*roots: Element) -> dict[str, _Properties]:
    named = {value(s, "name"): s for root in roots for s in root.findall("*/{*}style")}
    resolved: dict[str, _Properties] = {}
    for name in named:
        found, style = resolved.setdefault(name, {}), named.get(name)
        found["parent-style-name"] = value(style, "parent-style-name")
        for _ in range(_DEEPEST_STYLE):
            if style is None:
                break
            for properties in style:
                found.update(_attributes(properties) | found)
            style = named.get(value(style, "parent-style-name"))
    return resolved


def _mended(text: str | None, properties: _Properties) -> str | None:
    if not text:
        return text
    position = properties.get("text-position", "0").partition(" ")[0].lstrip("0%")
    script = "sub" if position.startswith(("sub", "-")) else "sup" if position else None
    font = properties.get("font-name", "").rstrip("0123456789")
    return marks.scripted(text.translate(symbol_table(font)), script)


def _repeats(element: Element) -> int:
    return min(int(value(element, "number-columns-repeated") or 1), _MOST_COLUMNS)


def _empty_hidden_columns(table: Element) -> bool:
    is_hidden: list[bool] = []
    for column in table.findall(".//{*}table-column"):
        is_hidden += [_is_hidden(_attributes(column))] * _repeats(column)
        del is_hidden[_MOST_COLUMNS:]
    had_text = False
    for row in table.findall(".//{*}table-row") if any(is_hidden) else ():
        column_number = 0
        for cell in row:
            count = _repeats(cell)
            if column_number < len(is_hidden) and is_hidden[column_number] and len(cell):
                had_text = True
                cell.attrib = {key: text for key, text in cell.items() if "number-" in key}
                cell[:] = []
            column_number += count
    return had_text


def _open_with_title(slide: Element, number: int) -> None:
    mark = marks.SLIDE.format(number)
    titles = (f for f in slide if value(f, "class") == "title" and "".join(f.itertext()).strip())
    if (title := next(titles, None)) is not None and (lines := title.findall(f".//{_TEXT}p")):
        lines[0].text = mark + (lines[0].text or "")
        slide.remove(title)
    else:
        title = Element(f"{_DRAW}frame", {f"{_PRESENTATION}class": "title"})
        line = SubElement(SubElement(title, f"{_DRAW}text-box"), f"{_TEXT}p")
        line.text = f"{mark}Slide {number}"
    slide.insert(0, title)
    for field in slide.iter(f"{_TEXT}page-number"):
        field.text = ""
