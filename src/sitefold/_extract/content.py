"""The choice of a page's content: by the user, the generator, landmarks or the classifier."""

from collections.abc import Callable
from dataclasses import dataclass

from turbohtml import Element, SelectorSyntaxError

from sitefold._extract.hidden import Hidden
from sitefold._extract.landmarks import landmark_content
from sitefold._extract.marks import marked_content, remove_chrome
from sitefold._extract.normalise import finish, recognise
from sitefold._extract.page import ParsedPage
from sitefold._extract.selection.selector import Selection
from sitefold._extract.tree import Region, is_inside, make, outermost, text_of
from sitefold._model.document import Dropped, ExtractOptions
from sitefold._model.errors import UsageError

Select = Callable[[Element, str, ExtractOptions], Selection]

_SURE = Selection(quality=1.0, block_keys=(), dropped=())
# What these choices score on average where nothing is known about the page.
_LANDMARKS = Selection(quality=0.8, block_keys=(), dropped=())
_WHOLE_PAGE = Selection(quality=0.7, block_keys=(), dropped=())
_FROM_DATA = Selection(quality=0.7, block_keys=(), dropped=())
_FEWEST_SHOWN_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Content:
    root: Element
    method: str
    """selectors, marked, classifier, landmarks, full or json-ld."""
    selection: Selection
    hidden: list[str]
    """The hidden texts that were taken from inside the content."""
    had_invisible_text: bool
    dropped: list[Dropped]


def choose_content(
    page: ParsedPage, title: str, options: ExtractOptions, select: Select
) -> Content:
    """The page's content as a normalised tree. The page's own tree is used up."""
    content = _from_tree(page, title, options, select)
    shown = len(text_of(content.root)) if len(content.root.text) < 20_000 else None
    if content.method == "selectors" or shown is None or shown >= _FEWEST_SHOWN_CHARACTERS:
        return content
    described = page.data.content()
    if described is None or len(text_of(described)) < 1.5 * shown:
        return content
    region = Region.survey(described)
    lifted = recognise(region, "", typesets_math=False)
    had_invisible_text = finish(region, lifted.notes, page.head.addresses)
    hidden = [part.text for part in lifted.hidden]
    return Content(described, "json-ld", _FROM_DATA, hidden, had_invisible_text, content.dropped)


def _from_tree(page: ParsedPage, title: str, options: ExtractOptions, select: Select) -> Content:
    dropped = _strip(page.root, options.strip_selectors)
    method, root = _sure_content(page, options)
    region = page.body.within(root)
    if options.explain and root != page.body.root:
        dropped += _around(root, page.body.root, f"outside the {method} content")
    if method == "marked":
        remove_chrome(region)
    lifted = recognise(region, page.css, typesets_math=page.typesets_math)
    if method == "classifier":
        selection = select(root, title, options)
    elif method == "landmarks":
        selection, region = _LANDMARKS, region.within(landmark_content(region))
    else:
        selection = _WHOLE_PAGE if method == "full" else _SURE
    hidden = _hidden_within(lifted.hidden, region.root)
    region = region.within(_detached(region.root))
    had_invisible_text = finish(region, lifted.notes, page.head.addresses)
    return Content(region.root, method, selection, hidden, had_invisible_text, dropped)


def _sure_content(page: ParsedPage, options: ExtractOptions) -> tuple[str, Element]:
    """The way to choose, and the element to choose from."""
    body = page.body.root
    for selector in options.content_selectors:
        if found := outermost(_matches(page.root, selector)):
            if body in found:
                return "selectors", body
            body.append(holder := make("div"))
            holder.extend(found)
            return "selectors", holder
    if options.extractor == "full":
        return "full", body
    if marked := marked_content(page.body, page.head.generator):
        return "marked", marked
    return ("landmarks" if options.extractor == "landmarks" else "classifier"), body


def _matches(root: Element, selector: str) -> list[Element]:
    try:
        return root.select(selector)
    except SelectorSyntaxError as error:
        raise UsageError(
            f"{selector!r} is not a CSS selector ({error}): "
            "correct it in content_selectors or strip_selectors"
        ) from None


def _strip(root: Element, selectors: tuple[str, ...]) -> list[Dropped]:
    dropped = []
    for selector in selectors:
        for element in outermost(_matches(root, selector)):
            dropped.append(Dropped(f"strip_selectors: {selector}", _shown_text(element)))
            if element.tag == "body":
                element.clear()
            else:
                element.extract()
    return dropped


def _around(content: Element, body: Element, reason: str) -> list[Dropped]:
    """The parts of the page beside the content and beside each of its ancestors."""
    beside = content.xpath(
        "ancestor-or-self::*/preceding-sibling::* | ancestor-or-self::*/following-sibling::*"
    )
    parts = (
        [part for part in beside if isinstance(part, Element)] if isinstance(beside, list) else []
    )
    return [Dropped(reason, _shown_text(part)) for part in parts if is_inside(part, body)]


def _shown_text(element: Element) -> str:
    return "" if element.tag in ("script", "style") else " ".join(element.to_text().split())


def _hidden_within(hidden: list[Hidden], root: Element) -> list[str]:
    return [part.text for part in hidden if is_inside(part.place, root)]


def _detached(root: Element) -> Element:
    """The content as a plain block of its own, so that nothing around it counts as context."""
    root.extract()
    root.tag = "div"
    return root
