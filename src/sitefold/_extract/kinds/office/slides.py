"""Mends a .pptx: hidden slides and shapes, the order of shapes, titles and raised text."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from sitefold._extract.kinds.office import marks
from sitefold._extract.kinds.office.package import Package, children, remove_all, tag, value
from sitefold._extract.kinds.symbol_fonts import symbol_table

_SHAPES = ("sp", "grpSp", "graphicFrame", "pic", "cxnSp", "AlternateContent")
_TITLE = (
    '<sp xmlns="{0}"><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr>'
    '<txBody><p xmlns="{1}"><r><t>{2}</t></r></p></txBody></sp>'
)
_MOST_SHAPES_TO_ORDER = 150


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def precedes(self, other: "_Box") -> bool:
        """It stands above the other, or to its left."""
        if self.left < other.right and other.left < self.right:
            return self.top + self.bottom < 2 * other.top
        return self.top < other.bottom and other.top < self.bottom and self.left < other.left


def mend_slides(package: Package) -> bool:
    """Whether it had hidden slides or shapes. They keep their numbers, as in PowerPoint."""
    main = package.main("ppt/presentation.xml")
    related = package.relationships(main)
    hidden, paragraphs, seen = [], [], set()
    for number, (listing, entry) in enumerate(children(package.edit(main), "sldId"), 1):
        name = related[value(entry, "id")].target if value(entry, "id") in related else ""
        if not name or name in seen:
            continue
        seen.add(name)
        slide = package.edit(name)
        if slide.get("show") in ("0", "false"):
            hidden.append((listing, entry))
            continue
        unseen = [pair for pair in children(slide, *_SHAPES) if is_hidden_shape(pair[1])]
        remove_all(unseen)
        hidden += [pair for pair in unseen if any(map(str.strip, pair[1].itertext()))]
        for part in (name, *package.related(name, "notesSlide")):
            _mend_runs(package.edit(part))
        layout = package.tree(next(iter(package.related(name, "slideLayout")), ""))
        for shapes in slide.findall("{*}cSld/{*}spTree"):
            _order(shapes, layout)
            _open_with_title(shapes, number)
            paragraphs += shapes.findall(".//{*}sp/{*}txBody/{*}p")
    marks.mark_code([(run, _font(run, "latin")) for run in p.findall("{*}r")] for p in paragraphs)
    remove_all(hidden)
    return bool(hidden)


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
    """The order of drawing stays, except where a shape's place says that another comes first."""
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
    """A placeholder that does not say where it is stands where the layout has it."""
    holder = shape.find("*/*/{*}ph")
    inherited = (
        other
        for other in (layout.findall(".//{*}sp") if holder is not None else ())
        for twin in other.findall("*/*/{*}ph")
        if holder is not None and twin.get("idx") == holder.get("idx")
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
        kinds = {holder.get("type") for holder in shape.findall("*/*/{*}ph")}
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
