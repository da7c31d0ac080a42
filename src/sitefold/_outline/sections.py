"""The top level of an outline: the configured sections, then the site's, then its lists."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from urllib.parse import unquote

from sitefold._model.outline import OutlineNode
from sitefold._model.settings import SectionRule
from sitefold._model.text import one_line
from sitefold._model.urls import target_of

GENERATED_TITLE = "Indexes and listings"
# A group with this share of the pages is the site itself, and its parts are the sections.
WHOLE_SITE_SHARE = 0.9
# Up to this many pages between two sections each make a section of their own.
MAX_LONE_PAGES = 3
MAX_OVERVIEW_PAGES = 10


def arrange(
    nodes: Sequence[OutlineNode],
    generated: Sequence[OutlineNode],
    *,
    home: str,
    rules: Sequence[SectionRule],
    keep_top_level: bool,
) -> tuple[OutlineNode, ...]:
    nodes = sorted(nodes, key=lambda node: node.url != home)
    if not keep_top_level:
        nodes = _unwrapped(nodes)
    configured = []
    for rule in rules:
        matches = _matcher(rule)
        if taken := _kept([*nodes, *generated], matches, True):
            tidy = _without_thin_labels(OutlineNode("", None, tuple(taken)))
            children = (tidy,) if tidy.url else tidy.children
            configured.append(OutlineNode(one_line(rule.title), None, children))
        nodes, generated = _kept(nodes, matches, False), _kept(generated, matches, False)
    lists = [OutlineNode(GENERATED_TITLE, None, tuple(generated))] if generated else []
    return (*configured, *_grouped(nodes, home, bool(configured)), *lists)


def _unwrapped(nodes: list[OutlineNode]) -> list[OutlineNode]:
    while True:
        sizes = [sum(1 for _ in node.urls()) for node in nodes]
        index = sizes.index(max(sizes))
        largest = nodes[index]
        # The start page is outside every group.
        is_whole_site = sizes[index] >= WHOLE_SITE_SHARE * (sum(sizes) - 1)
        groups = sum(bool(child.children) for child in largest.children)
        lone_pages = len(largest.children) - groups
        if not is_whole_site or not groups or lone_pages > max(groups, MAX_OVERVIEW_PAGES):
            return nodes
        front = [OutlineNode(largest.title, largest.url)] if largest.url else []
        nodes[index : index + 1] = [*front, *largest.children]


def _grouped(nodes: Sequence[OutlineNode], home: str, follows: bool) -> Iterator[OutlineNode]:
    """Top-level pages with nothing under them need a section too, without leaving their place."""
    runs = [list(run) for _, run in groupby(nodes, key=lambda node: bool(node.children))]
    for run in runs:
        if run[0].children:
            yield from run
        elif len(runs) == 1:
            yield OutlineNode("Other pages" if follows else "Pages", None, tuple(run))
        elif run[0].url == home:
            yield OutlineNode(
                "Overview" if len(run) <= MAX_OVERVIEW_PAGES else "Pages", None, tuple(run)
            )
        elif len(run) == 1 or (len(run) <= MAX_LONE_PAGES and run is not runs[-1]):
            yield from run
        else:
            title = "Other pages" if run is runs[-1] else f"{run[0].title} and other pages"
            yield OutlineNode(title, None, tuple(run))


def _matcher(rule: SectionRule) -> Callable[[str], bool]:
    patterns = [re.compile(pattern) for pattern in rule.match]

    def matches(url: str) -> bool:
        spellings = target_of(url), unquote(target_of(url))
        return any(pattern.search(target) for pattern in patterns for target in spellings)

    return matches


def _without_thin_labels(node: OutlineNode) -> OutlineNode:
    """A label that is left with one thing under it gives way to that thing."""
    children = tuple(map(_without_thin_labels, node.children))
    is_thin = node.url is None and len(children) == 1
    return children[0] if is_thin else OutlineNode(node.title, node.url, children)


def _kept(
    nodes: Sequence[OutlineNode], matches: Callable[[str], bool], wanted: bool
) -> list[OutlineNode]:
    """The tree with only some of its pages. A page that goes stays as its children's label."""
    kept = []
    for node in nodes:
        children = tuple(_kept(node.children, matches, wanted))
        url = node.url if node.url and matches(node.url) == wanted else None
        if url or children:
            kept.append(OutlineNode(node.title, url, children))
    return kept
