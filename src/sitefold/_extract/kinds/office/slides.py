"""Mends a .pptx: hidden slides and shapes, the order of shapes, titles and raised text."""

from itertools import chain
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.package import Package, children, remove_all, tag, value
from sitefold._extract.kinds.office.white_text import (
    blank,
    has_any,
    is_filled,
    is_white_slide,
    slide_theme,
    theme_colours,
    white_on_slide,
)
from sitefold._extract.kinds.symbol_fonts import symbol_table

_SHAPES = ("sp", "grpSp", "graphicFrame", "pic", "cxnSp", "AlternateContent")
_TITLE = (
    '<sp xmlns="{0}"><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr>'
    '<txBody><p xmlns="{1}"><r><t>{2}</t></r></p></txBody></sp>'
)
_TREE, _PLACEHOLDER = "{*}cSld/{*}spTree", "*/*/{*}ph"
_MOST_SHAPES_TO_ORDER = 150


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def precedes(self, other: "_Box") -> bool:
        """Whether it is above the other, or level with it and to its left."""
        if self.left < other.right and other.left < self.right:
            return self.top + self.bottom < 2 * other.top
        return self.top < other.bottom and other.top < self.bottom and self.left < other.left

    def overlaps(self, other: "_Box") -> bool:
        is_level = self.top <= other.bottom and other.top <= self.bottom
        return is_level and self.left <= other.right and other.left <= self.right


def mend_slides(package: Package) -> bool:
    """True if anything was hidden. Hidden slides keep their numbers, as in PowerPoint."""
    main = package.main("ppt/presentation.xml")
    targets = {key: target for key, (_, target) in package.relationships(main).items()}
    hidden, shown, had_hidden = [], {}, False
    for number, (listing, entry) in enumerate(children(package.edit(main), "sldId"), 1):
        name = targets.get(value(entry, "id"), "")
        if package.tree(name).get("show") in ("0", "false"):
            hidden.append((listing, entry))
        elif name and name not in shown:
            had_hidden |= _mend_slide(package, name, number)
            shown[name] = package.tree(name).findall(".//{*}sp/{*}txBody/{*}p")
    paragraphs = chain.from_iterable(shown.values())
    marks.mark_code([(run, _font(run, "latin")) for run in p.findall("{*}r")] for p in paragraphs)
    remove_all(hidden)
    return had_hidden or bool(hidden)


def _mend_slide(package: Package, name: str, number: int) -> bool:
    slide, layout = package.edit(name), package.related_tree(name, "slideLayout")
    hidden = [pair for pair in children(slide, *_SHAPES) if is_hidden_shape(pair[1])]
    remove_all(hidden)
    had_white = blank(_white_texts(package, name, layout))
    for part in (name, *package.related(name, "notesSlide")):
        _mend_runs(package.edit(part))
    for shapes in slide.findall(_TREE):
        _order(shapes, layout)
        _open_with_title(shapes, number)
    return had_white or any("".join(shape.itertext()).strip() for _, shape in hidden)


def _white_texts(package: Package, name: str, layout: Element) -> list[Element]:
    """White runs on a white slide, in shapes that touch no picture and no filled shape."""
    master = package.first_related(package.first_related(name, "slideLayout"), "slideMaster")
    layers = package.tree(name), layout, package.tree(master)
    theme = slide_theme(theme_colours(package, master), layers)
    shapes = [shape for layer in layers for shape in layer.findall(f"{_TREE}/*")]
    if not is_white_slide(layers, theme) or len(shapes) > _MOST_SHAPES_TO_ORDER:
        return []
    # A placeholder may have moved away from its layout's place, and kept the fill.
    fills = [None if has_any([s], {"ph"}) else _box(s, layout) for s in filter(is_filled, shapes)]
    return [
        text
        for shape in layers[0].findall(f"{_TREE}/{{*}}sp")
        if (box := _box(shape, layout)) and all(fill and not fill.overlaps(box) for fill in fills)
        for text in white_on_slide(shape, theme)
    ]


def is_hidden_shape(shape: Element) -> bool:
    return any(one.get("hidden") in ("1", "true") for one in shape.findall("*/{*}cNvPr"))


def _font(run: Element, kind: str) -> str:
    return "".join(font.get("typeface", "") for font in run.findall(f"{{*}}rPr/{{*}}{kind}"))


def _mend_runs(root: Element) -> None:
    for run in root.findall(".//{*}r[{*}rPr]"):
        rise = run.findall("{*}rPr")[0].get("baseline", "0").lstrip("0%")
        script = "sub" if rise.startswith("-") else "sup" if rise else None
        private = symbol_table(_font(run, "sym"))
        table = {code: sign for code, sign in private.items() if code > 0xFF}
        for text in run.findall("{*}t"):
            spelt = (text.text or "").translate(table | symbol_table(_font(run, "latin")))
            text.text = marks.scripted(spelt, script)


def _order(group: Element, layout: Element) -> None:
    """Keep the drawing order, but put each shape after those above it or to its left."""
    shapes = [shape for shape in group if tag(shape) in _SHAPES]
    for inner in group.findall("{*}grpSp"):
        _order(inner, layout)
    if len(shapes) > _MOST_SHAPES_TO_ORDER:
        return
    boxes = {shape: box for shape in shapes if (box := _box(shape, layout))}
    earlier = {s: {o for o in boxes if s in boxes and boxes[o].precedes(boxes[s])} for s in shapes}
    ordered: list[Element] = []
    while earlier:
        ordered.append(first := min(earlier, key=lambda shape: bool(earlier[shape])))
        del earlier[first]
        for others in earlier.values():
            others.discard(first)
    group[:] = [*(part for part in group if tag(part) not in _SHAPES), *ordered]


def _box(shape: Element, layout: Element) -> _Box | None:
    """A placeholder without a position of its own has that of the layout's."""
    indexes = [holder.get("idx") for holder in shape.findall(_PLACEHOLDER)[:1]]
    inherited = (
        other
        for other in (layout.findall(".//{*}sp") if indexes else ())
        if any(holder.get("idx") in indexes for holder in other.findall(_PLACEHOLDER))
    )
    for source in (shape, *inherited):
        for place in source.findall(".//{*}xfrm")[:1]:
            numbers = {key: text for part in reversed(place) for key, text in part.items()}
            x, y, width, height = (int(numbers.get(key, 0)) for key in ("x", "y", "cx", "cy"))
            return _Box(x, y, x + width, y + height)
    return None


def _open_with_title(shapes: Element, number: int) -> None:
    """Every slide gets a heading, or its text would fall under the slide before."""
    mark = marks.SLIDE.format(number)
    for parent, shape in children(shapes, "sp"):
        kinds = {holder.get("type") for holder in shape.findall(_PLACEHOLDER)}
        texts = [text for text in shape.findall(".//{*}t") if (text.text or "").strip()]
        if texts and kinds & {"title", "ctrTitle"}:
            texts[0].text = f"{mark}{texts[0].text}"
            parent.remove(shape)
            break
    else:
        namespace = shapes.tag[1:].partition("}")[0]
        drawing = namespace.replace("presentationml", "drawingml")
        shape = fromstring(_TITLE.format(namespace, drawing, f"{mark}Slide {number}"))
    shapes.insert(0, shape)
