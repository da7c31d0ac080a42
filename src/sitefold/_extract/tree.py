"""Helpers for the parsed tree, and `Region`, which skips selectors that cannot match."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple, Self, TypeGuard, cast
from urllib.parse import unquote

from turbohtml import Document, Element, Node, NodeFilter, NodeIterator, Text, parse

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HEADINGS = ",".join(HEADING_TAGS)
IN_HEADING = ", ".join(f"{tag} *" for tag in HEADING_TAGS)
BLOCKS = f"p,div,pre,ul,ol,dl,table,blockquote,figure,section,article,{HEADINGS}"
ANY_BLOCK = (
    f"{BLOCKS},li,dt,dd,tr,td,th,caption,figcaption,aside,header,footer,main,details,summary"
)

MAIN = "main, [role=main]"
NAVIGATION = "nav, [role=navigation]"
FOOTER = "footer, [role=contentinfo]"

IGNORED = "[data-markdown-ignore]"
"""What a page's author keeps out of its Markdown."""

AFTER_TAG = "\x02"
"""Put after HTML tags and removed at the end. The serialiser rereads a line that ends in ">"."""

ASKS = "data-asks"
"""Marks a form that had fields to type in, such as one for comments."""

TAB_PANEL = "data-tab-panel"
"""Marks a panel whose tab was found."""

PIN = "\x01"
"""Delimits a pin's number. No page can forge it, since control characters are removed."""

VERBATIM = "_verbatim"
"""A tag whose text is written unescaped. No page can forge it: HTML tags cannot start with "_"."""

_WORD_CHARACTER = re.compile(r"[^\W_]")
_TOP_LEVEL_COMMA = re.compile(r",(?![^()]*\))")
_ARGUMENTS = re.compile(r"\([^()]*\)")
_CLASS_OR_ID = re.compile(r"[.#](?:[\w-]|\\.)++(?![^\[]*\])")
_CLASS_PART = re.compile(r"\[class[*^]=([\w-]+)\]")
_ROLE = re.compile(r"\[role=([\w-]+)\]")
_TAG = re.compile(r"(?:^|[ >+~])([a-z][\w-]*)(?![^\[]*\])")
# Rules create these, so they may appear after the page was indexed.
_ASSUMED_TAGS = {
    *("span", "a", "code", "div", "img", "li", "p", "pre", "strong", "ul", "body"),
    *("table", "tr", "td", "th"),
}


@dataclass(frozen=True, slots=True)
class Region:
    """A subtree, with the tags, classes, ids and roles that occur in it.

    Each arm of a selector costs a walk of the tree, and nearly all of ours name markup that a given
    page lacks. `select` runs only the arms that can match.
    """

    root: Element
    names: frozenset[str]
    class_text: str
    rare_tags: frozenset[str]

    @classmethod
    def survey(cls, root: Element) -> Self:
        classes = set(" ".join(set(strings(root, "descendant-or-self::*/@class"))).split())
        tags = frozenset(map(attrgetter("tag"), root.select(":not(span, a, div, code, li, p)")))
        names = tags.union(
            map(".".__add__, classes),
            map("#".__add__, strings(root, "descendant-or-self::*/@id")),
            map("=".__add__, set(strings(root, "descendant::*/@role"))),
        )
        return cls(root, names, " ".join(classes), tags)

    def within(self, root: Element) -> Self:
        return type(self)(root, self.names, self.class_text, self.rare_tags)

    def select(self, selector: str) -> list[Element]:
        possible = self.possible(selector)
        return self.root.select(possible) if possible else []

    def first(self, selector: str) -> Element | None:
        possible = self.possible(selector)
        return self.root.select_one(possible) if possible else None

    def remove(self, selector: str) -> None:
        if possible := self.possible(selector):
            self.root.remove(possible)

    def unwrap(self, selector: str) -> None:
        if possible := self.possible(selector):
            self.root.strip_tags(possible)

    def possible(self, selector: str) -> str:
        """The selector list without its arms, the parts between commas, that cannot match here."""
        always, names, by_name, by_class_part = _arms(selector)
        if not by_class_part and names.isdisjoint(self.names):
            return always
        arms = [always] if always else []
        for part, arm in by_class_part:
            if part in self.class_text:
                arms.append(arm)
        for name in names & self.names:
            for needed, arm in by_name[name]:
                if needed <= self.names:
                    arms.append(arm)
        return ",".join(arms)


class _Arms(NamedTuple):
    always: str
    names: frozenset[str]
    by_name: dict[str, list[tuple[set[str], str]]]
    """Each arm with all the names that it needs, filed under the first."""
    by_class_part: list[tuple[str, str]]


@cache
def _arms(selector: str) -> _Arms:
    always, by_class_part = [], []
    by_name: dict[str, list[tuple[set[str], str]]] = {}
    for arm in selector_arms(selector):
        bare = _ARGUMENTS.sub("", arm)
        names = [name.replace("\\", "") for name in _CLASS_OR_ID.findall(bare)]
        roles = [f"={role}" for role in _ROLE.findall(bare)]
        tags = [tag for tag in _TAG.findall(bare) if tag not in _ASSUMED_TAGS]
        if part := _CLASS_PART.search(bare):
            by_class_part.append((part[1], arm))
        elif needed := names + roles + tags:
            by_name.setdefault(needed[0], []).append((set(needed), arm))
        else:
            always.append(arm)
    return _Arms(",".join(always), frozenset(by_name), by_name, by_class_part)


def selector_arms(selector: str) -> list[str]:
    return [arm.strip() for arm in _TOP_LEVEL_COMMA.split(selector)]


def parse_html(source: str) -> Document:
    # The parser crashes on deeply nested shadow roots, so they stay plain templates.
    return parse(source, positions=False, allow_declarative_shadow_roots=False)


def strings(node: Node, xpath: str) -> list[str]:
    """The values of the attributes that an XPath expression selects."""
    return cast("list[str]", node.xpath(xpath))


def text_nodes(root: Node) -> Iterator[Text]:
    """Make a list of them before changing the tree."""
    return cast("Iterator[Text]", NodeIterator(root, NodeFilter.SHOW_TEXT))


def make(tag: str, *children: Node | str, **attrs: str) -> Element:
    """A new element. To move nodes of the page into it, put it in the page first."""
    nodes = [Text(child) if isinstance(child, str) else child for child in children]
    return Element(tag, attrs, nodes)


def with_breaks(lines: list[str]) -> list[Element | Text]:
    return [part for line in lines for part in (make("br"), Text(line))][1:]


def label(text: str) -> Element:
    """The line that names a tab, a panel or a callout."""
    return make("p", make("strong", text))


def attribute(element: Element, name: str) -> str:
    return element.attr(name) or ""


def tag_of(node: Node | None) -> str:
    """An element's tag; nothing for text, a comment or no node."""
    return node.tag if isinstance(node, Element) else ""


def matches(node: Node | None, selector: str) -> TypeGuard[Element]:
    return isinstance(node, Element) and node.matches(selector)


def anchor_of(element: Element) -> str:
    return element.attr("id") or attribute(element, "name")


def fragment_of(link: Element) -> str:
    return unquote(attribute(link, "href").partition("#")[2])


def first_text(root: Node) -> Text | None:
    return next((text for text in text_nodes(root) if text.data.strip()), None)


def replace_matches(node: Text, found: Iterable[tuple[re.Match[str], Node]]) -> None:
    """Put each node in the place of its match in the text."""
    text, pieces, done = node.data, list[Node](), 0
    for match, replacement in found:
        pieces += Text(text[done : match.start()]), replacement
        done = match.end()
    if pieces:
        node.replace_with(*pieces, Text(text[done:]))


def text_of(node: Node) -> str:
    return " ".join(node.text.split())


def has_words(text: str) -> bool:
    return _WORD_CHARACTER.search(text) is not None


def shows_something(element: Element) -> bool:
    return next(element.stripped_strings, None) is not None or element.select_one("img") is not None


def parent_of(node: Node) -> Element | None:
    parent = node.parent
    return parent if isinstance(parent, Element) else None


def has_few_children(element: Element) -> bool:
    """Unlike `len`, it does not walk them all."""
    first = next(element.descendants, None)
    return first is None or next(islice(first.next_siblings, 4, None), None) is None


def child_elements(element: Element) -> list[Element]:
    return [child for child in element if isinstance(child, Element)]


def next_content(node: Node) -> Node | None:
    """The next sibling that is an element, or text other than white space."""
    return first_content(node.next_siblings)


def previous_content(node: Node) -> Node | None:
    return first_content(node.previous_siblings)


def first_content(nodes: Iterable[Node]) -> Node | None:
    for node in nodes:
        if isinstance(node, Element) or (isinstance(node, Text) and node.data.strip()):
            return node
    return None


def stands_alone(node: Node) -> bool:
    return previous_content(node) is None and next_content(node) is None


def is_inside(node: Node, root: Element) -> bool:
    return node == root or root in node.ancestors


def outermost(elements: list[Element]) -> list[Element]:
    """Of elements in page order, those that no other one contains."""
    kept: list[Element] = []
    for element in elements:
        if not kept or kept[-1] not in element.ancestors:
            kept.append(element)
    return kept


def by_id(root: Element) -> dict[str, Element]:
    """Maps each URL fragment to its element."""
    targets = reversed(root.select("[id], a[name]"))
    return {anchor_of(target): target for target in targets}
