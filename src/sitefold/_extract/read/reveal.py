"""Content that is in the HTML but not in the plain tree."""

import re

from turbohtml import Comment, Element, Node

from sitefold._extract.tree import (
    HEADINGS,
    Region,
    attribute,
    by_id,
    make,
    matches,
    parent_of,
    previous_content,
    text_of,
)

_STREAMED = re.compile(r'\$R([CSR])\(\\?"([^"\\]+)\\?",\s*\\?"([^"\\]+)')
_SCRIPT_NOTICE = re.compile(r"javascript|\bjs\b", re.IGNORECASE)
_ASKS_FOR_SCRIPT = re.compile(
    r"(?:enabl|disabl|turn|requir|activ|aktiv|best with|need|support).{0,60}javascript"
    r"|javascript.{0,40}(?:enabl|disabl|turn|requir|activ|aktiv)",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 400
_MAX_COMPARED = 100


def place_templates(body: Element) -> None:
    """Do what a browser would with shadow roots and React's streamed segments."""
    if body.select_one("template") is None:
        return
    _place_streamed_segments(body)
    while templates := body.select("template[shadowrootmode], template[shadowroot]"):
        for template in reversed(templates):
            _flatten_shadow_root(template)


def _place_streamed_segments(body: Element) -> None:
    segments = body.select("[hidden][id*='S:'], [hidden] [id*='S:']")
    if not segments:
        return
    targets = by_id(body)
    slots: dict[str, str] = {}
    for script in body.select("script"):
        for call, first, second in _STREAMED.findall(script.text):
            slots |= {first: second} if call == "S" else {second: first}
    for segment in segments:
        name = attribute(segment, "id")
        names = (slots.get(name, ""), name.replace("S:", "B:"), name.replace("S:", "P:"))
        slot = next(filter(None, map(targets.get, filter(None, names))), None)
        if slot is None or slot.tag != "template" or not slot.parent or segment in slot.ancestors:
            continue
        if "B:" in attribute(slot, "id"):
            _remove_fallback(slot, segment)
        slot.replace_with(*segment.children)
        segment.extract()


def _remove_fallback(slot: Element, segment: Element) -> None:
    """Remove what is shown while loading: all up to the comment that closes the boundary."""
    fallback: list[Node] = []
    depth = 0
    for node in slot.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
        if depth < 0 or node == segment:
            break
        fallback.append(node)
    for node in fallback if depth < 0 else ():
        node.extract()


def _flatten_shadow_root(template: Element) -> None:
    host = parent_of(template)
    template.extract()
    if host is None:
        return
    assigned: dict[str, list[Node]] = {}
    for child in list(host):
        name = attribute(child, "slot") if isinstance(child, Element) else ""
        assigned.setdefault(name, []).append(child.extract())
    shadow = make("span")
    host.append(shadow)
    shadow.set_inner_html(template.inner_html)
    for slot in shadow.select("slot"):
        nodes = assigned.pop(attribute(slot, "name"), [])
        if any(isinstance(node, Element) or node.text.strip() for node in nodes):
            slot.clear()
            slot.extend(nodes)


def unwrap_noscript(region: Region) -> None:
    """Keep a <noscript> that holds the content or a picture; drop notices and trackers.

    Scripts and styles must be gone, or they would count as the page's text.
    """
    copies = region.select("noscript")
    if not copies:
        return
    texts = [text_of(copy) for copy in copies]
    page = text_of(region.root) if any(texts) else ""
    shown = len(page) - sum(map(len, texts))
    for index, (copy, text) in enumerate(zip(copies, texts, strict=True)):
        if not text:
            _keep_pictures(copy)
        elif _holds_content(copy, text, shown) and (
            index > _MAX_COMPARED or page.count(text[:200]) == 1
        ):
            for block in copy.select("p, div, footer"):
                if len(block.text) < _LONGEST_NOTICE / 4 and _ASKS_FOR_SCRIPT.search(block.text):
                    block.extract()
            copy.tag = "div"
        else:
            copy.extract()


def _holds_content(copy: Element, text: str, shown: int) -> bool:
    if len(text) < _LONGEST_NOTICE and _SCRIPT_NOTICE.search(text):
        return False
    return 2 * len(text) > shown or copy.select_one(f"table, pre, article, {HEADINGS}") is not None


def _keep_pictures(copy: Element) -> None:
    """A gallery stays. One picture replaces the lazy image before it, or stays if described."""
    if len(copy.select("img[alt]:not([alt=''])")) > 1:
        copy.tag = "div"
        return
    image = copy.select_one("img[src]")
    lazy = previous_content(copy)
    if image is not None and matches(lazy, "img"):
        lazy.replace_with(image)
    elif image is not None and image.attr("alt") and not _beside_image(copy):
        copy.insert_before(image)
    copy.extract()


def _beside_image(copy: Element) -> bool:
    neighbours = (copy.previous_sibling, copy.next_sibling, previous_content(copy))
    return any(matches(node, "img, :has(img)") for node in neighbours)
