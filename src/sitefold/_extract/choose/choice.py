"""The choice of a page's content: by the user, a mark, a template, landmarks or the classifier."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice

from turbohtml import Element, SelectorSyntaxError

from sitefold._extract.choose.chrome import remove_menus
from sitefold._extract.choose.footer_prose import footer_keys, mark_own_prose
from sitefold._extract.choose.hidden_body import OVERLAYS, has_prose, reveal_body
from sitefold._extract.choose.landmarks import main_landmark, take_landmarks
from sitefold._extract.choose.marks import beside, marked_content, take_chrome
from sitefold._extract.choose.selector import Selection
from sitefold._extract.choose.sketch import name_boxes, sketch_of
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.templated import OUTSIDE, select_by_template, with_intact_box
from sitefold._extract.constructs.normalise import Lifted, finish, recognise
from sitefold._extract.read.hidden import Hidden
from sitefold._extract.read.page import ParsedPage, parse_page
from sitefold._extract.read.title import Title
from sitefold._extract.tree import IGNORED, Region, is_inside, make, outermost, text_of
from sitefold._model.document import Dropped, ExtractOptions, WarningCode
from sitefold._model.errors import UsageError
from sitefold._model.template import BODY, TEMPLATE_QUALITY, Sketch

Select = Callable[[Element, Subject, ExtractOptions], Selection]

# Only the classifier can estimate its own quality. Each other method has one rough figure.
_SELECTIONS = {
    "selectors": Selection(1.0),
    "marked": Selection(1.0),
    "template": Selection(TEMPLATE_QUALITY),
    "landmarks": Selection(0.8),
    "full": Selection(0.7),
    "json-ld": Selection(0.7),
}
_KEPT_HIDDEN = f"{WarningCode.HIDDEN_TEXT}: kept hidden text, since the page shows no other"
_FEWEST_SHOWN_CHARACTERS = 200
_UNSHOWN = ("script", "style", "template")


@dataclass(frozen=True, slots=True)
class Content:
    root: Element
    method: str
    """selectors, marked, template, classifier, landmarks, full or json-ld."""
    selection: Selection
    hidden: list[Hidden]
    """The hidden text that was removed from inside the content."""
    had_invisible_text: bool
    dropped: list[Dropped]
    sketch: Sketch | None = None


def choose_content(
    page: ParsedPage, title: Title, options: ExtractOptions, select: Select
) -> Content:
    """The page's content as a normalised tree. The page's own tree is used up."""
    content = _from_tree(page, title, options, select)
    may_hide_body = content.hidden or page.body.possible(OVERLAYS)
    if content.method == "classifier" and may_hide_body and not has_prose(content.root):
        content = _with_body_revealed(page, title, options, select) or content
    # JSON-LD may repeat what the author marked as ignored.
    if content.method == "selectors" or not page.data.work or page.ignored:
        return content
    shown = sum(map(len, islice(content.root.stripped_strings, _FEWEST_SHOWN_CHARACTERS)))
    described = page.data.content() if shown < _FEWEST_SHOWN_CHARACTERS else None
    if described is None or len(text_of(described)) < 1.5 * shown:
        return content
    region = Region.survey(described)
    lifted = recognise(region, "", typesets_math=False)
    return _finished(page, region, lifted, "json-ld", _SELECTIONS["json-ld"], content.dropped)


def _with_body_revealed(
    used: ParsedPage, title: Title, options: ExtractOptions, select: Select
) -> Content | None:
    page = parse_page(used.source, used.head.addresses.cited, "")
    page.head.addresses.has_routes = used.head.addresses.has_routes
    if (place := reveal_body(page)) is None:
        return None
    content = replace(_from_tree(page, title, options, select), sketch=None)
    if place == "overlay":
        return content
    warnings = (*content.selection.warnings, _KEPT_HIDDEN)
    return replace(content, selection=replace(content.selection, warnings=warnings))


def _from_tree(page: ParsedPage, title: Title, options: ExtractOptions, select: Select) -> Content:
    dropped = _strip(page, options)
    method, root = _method_and_root(page, options)
    if method == "classifier":
        return _unmarked(page, title, options, select, dropped)
    region = page.body.within(root)
    dropped += _listed(OUTSIDE, beside(root, page.body.root), options)
    if method == "marked":
        dropped += _listed("the generator's controls", take_chrome(region), options)
    lifted = recognise(region, page.css, typesets_math=page.typesets_math)
    if method == "landmarks":
        dropped += _listed("a landmark of chrome", take_landmarks(region), options)
        region = region.within(main_landmark(region))
    content = _finished(page, region, lifted, method, _SELECTIONS[method], dropped)
    return replace(content, sketch=Sketch(title.text)) if method == "marked" else content


def _unmarked(
    page: ParsedPage, title: Title, options: ExtractOptions, select: Select, dropped: list[Dropped]
) -> Content:
    """By the page's template if it has one that fits, and else by the classifier."""
    body, template = page.body.root, options.template
    boxes = name_boxes(body) if options.wants_sketch or template.content is not None else {}
    if {template.content, template.core} <= boxes.keys() and not template.agrees:
        return _by_template(page, boxes, options, dropped)
    region = page.body.within(body)
    footer_prose = footer_keys(body) if options.wants_sketch else ()
    dropped += remove_menus(body, explain=options.explain)
    lifted = recognise(region, page.css, typesets_math=page.typesets_math)
    selection = select(body, Subject.of(page, title.text), options)
    if template.agrees and template.content in boxes:
        region = region.within(boxes[template.content])
        return _finished(page, region, lifted, "template", _SELECTIONS["template"], dropped)
    sketch = _sketch(selection, boxes, title, lifted) if options.wants_sketch else None
    sketch = sketch and sketch._replace(footer_prose=footer_prose)
    if sketch and sketch.intact is not None:
        region = region.within(boxes[sketch.intact])
    return replace(_finished(page, region, lifted, "classifier", selection, dropped), sketch=sketch)


def _sketch(
    selection: Selection, boxes: dict[int, Element], title: Title, lifted: Lifted
) -> Sketch | None:
    if selection.layout is None:
        return None
    sketch = sketch_of(selection.layout, selection.traits, boxes, title)
    sketch = sketch._replace(has_notes=bool(lifted.notes))
    # A template drops the classifier's warnings, and looks for notes and hidden text otherwise.
    if selection.warnings or lifted.notes or any(part.is_prose for part in lifted.hidden):
        return sketch
    return with_intact_box(sketch, selection.layout, boxes)


def _by_template(
    page: ParsedPage, boxes: dict[int, Element], options: ExtractOptions, dropped: list[Dropped]
) -> Content:
    """Nothing outside the content is touched, unless some of the page's own text stands there."""
    template = options.template
    content, core = boxes[template.content or BODY], boxes[template.core]
    region = page.body if template.needs_body else page.body.within(content)
    dropped += _listed(OUTSIDE, beside(region.root, page.body.root), options)
    if template.footer_prose:
        mark_own_prose(page.body.root, template.footer_prose)
    if content != core:
        dropped += remove_menus(region.root, explain=options.explain)
    lifted = recognise(region, page.css, typesets_math=page.typesets_math)
    selection = select_by_template(region.root, content, core, options, Subject.of(page, ""))
    return _finished(page, region, lifted, "template", selection, dropped)


def _finished(
    page: ParsedPage,
    region: Region,
    lifted: Lifted,
    method: str,
    selection: Selection,
    dropped: list[Dropped],
) -> Content:
    hidden = [part for part in lifted.hidden if is_inside(part.place, region.root)]
    # As a detached <div>, so that neither its own tag nor its ancestors affect the rules.
    region.root.extract().tag = "div"
    region.root.attrs.clear()
    had_invisible_text = finish(region, lifted.notes, page.head.addresses)
    return Content(region.root, method, selection, hidden, had_invisible_text, dropped)


def _method_and_root(page: ParsedPage, options: ExtractOptions) -> tuple[str, Element]:
    """The method of choosing, and the element to choose from."""
    body = page.body.root
    for selector in options.content_selectors:
        if found := outermost(_matches(page, selector)):
            if page.root in found or body in found:
                return "selectors", body
            body.append(holder := make("div"))
            holder.extend(found)
            return "selectors", holder
    if options.extractor == "full":
        return "full", body
    if marked := marked_content(page.body, page.head.generator):
        return "marked", marked
    return ("landmarks" if options.extractor == "landmarks" else "classifier"), body


def _matches(page: ParsedPage, selector: str) -> list[Element]:
    try:
        return [page.root] if page.root.matches(selector) else page.root.select(selector)
    except SelectorSyntaxError as error:
        raise UsageError(
            f"{selector!r} is not a CSS selector ({error}): correct it in --select or --strip"
        ) from None


def _strip(page: ParsedPage, options: ExtractOptions) -> list[Dropped]:
    dropped = _take(page, page.ignored, IGNORED.strip("[]"), options)
    for selector in dict.fromkeys(options.strip_selectors):
        found = outermost(_matches(page, selector))
        dropped += _take(page, found, f"--strip {selector}", options)
    return dropped


def _take(
    page: ParsedPage, parts: list[Element], reason: str, options: ExtractOptions
) -> list[Dropped]:
    dropped = _listed(reason, parts, options)
    for element in parts:
        if element in (page.root, page.body.root):
            page.body.root.clear()
        else:
            element.extract()
    return dropped


def _listed(reason: str, parts: Iterable[Element], options: ExtractOptions) -> list[Dropped]:
    if not options.explain:
        return []
    return [Dropped(reason, part.to_text()) for part in parts if part.tag not in _UNSHOWN]
