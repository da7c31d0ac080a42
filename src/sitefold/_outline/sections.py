"""The top level of an outline: the configured sections, then the site's, then its lists."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, takewhile
from urllib.parse import unquote

from msgspec.structs import replace

from sitefold._model.outline import OutlineNode
from sitefold._model.settings import SectionRule
from sitefold._model.text import one_line
from sitefold._model.urls import target_of
from sitefold._outline.names import name_key

OVERVIEW = "Overview"
SET_ASIDE_TITLE = "Indexes and listings"
_ALL, _FIRST, _MIDDLE, _LAST = "Pages", "General", "More pages", "Other pages"
PLAIN_HEADINGS = (OVERVIEW, SET_ASIDE_TITLE, _ALL, _FIRST, _MIDDLE, _LAST)
"""The headings that are ours and not the site's."""
# A group with this share of the pages is the site itself, and its parts are the sections.
WHOLE_SITE_SHARE = 0.9
MAX_OVERVIEW_PAGES = 10
# One page may have a heading to itself for every so many groups.
GROUPS_PER_LONE_PAGE = 3
# The characters of a heading that lists its pages' titles.
_LONGEST_LIST = 60


def arrange(
    nodes: Sequence[OutlineNode],
    set_aside: Sequence[OutlineNode],
    *,
    home: str,
    rules: Sequence[SectionRule],
) -> tuple[OutlineNode, ...]:
    start = [node for node in nodes if node.url == home]
    nodes = _unwrapped(start + _tidy([node for node in nodes if node.url != home], ""))
    configured = []
    for rule in rules:
        matches = _matcher(rule)
        if taken := _kept([*nodes, *set_aside], matches, True):
            tidy = _without_thin_labels(OutlineNode("", None, tuple(taken)))
            children = (tidy,) if tidy.url else tidy.children
            configured.append(OutlineNode(one_line(rule.title), None, children))
        nodes, set_aside = _kept(nodes, matches, False), _kept(set_aside, matches, False)
    first = _first_heading(nodes, home)
    lists = [OutlineNode(SET_ASIDE_TITLE, None, tuple(set_aside))] if set_aside else []
    return (*configured, *_same_names_joined(under_headings(nodes, first, _MIDDLE)), *lists)


def _first_heading(nodes: Sequence[OutlineNode], home: str) -> str:
    """The heading for the pages before the first group."""
    front = list(takewhile(lambda node: not is_group(node), nodes))
    if not any(node.url == home for node in front):
        return _FIRST
    return OVERVIEW if len(front) < len(nodes) and len(front) <= MAX_OVERVIEW_PAGES else _ALL


def is_group(node: OutlineNode) -> bool:
    return len(list(islice(node.urls(), 2))) > 1


def under_headings(nodes: Sequence[OutlineNode], first: str, middle: str) -> list[OutlineNode]:
    """Put each run of loose pages between the groups under a heading.

    No heading may come twice. So up to three runs get a plain one such as "More pages", short runs
    and a few lone pages are headed by their titles, and the rest join the nearest plain heading.
    """
    groups, runs, room = _groups_and_runs(nodes)
    plain = _plain_headings(runs, first, middle)
    others = [place for place, run in enumerate(runs) if run and place not in plain]
    lone = set(islice((place for place in others if len(runs[place]) == 1), room))
    titles = plain | {place: title for place in others if (title := _listed_titles(runs[place]))}
    headed: dict[int, list[OutlineNode]] = defaultdict(list)
    for place, run in enumerate(runs):
        stays = place in titles or place in lone
        headed[place if stays else min(sorted(plain), key=lambda n: abs(n - place))] += run
    result = []
    for place in range(len(runs)):
        if pages := headed.get(place):
            result += pages if place in lone else [OutlineNode(titles[place], None, tuple(pages))]
        result += groups[place : place + 1]
    return result


def _listed_titles(run: Sequence[OutlineNode]) -> str:
    heading = ", ".join(page.title for page in run)
    return heading if len(run) > 1 and len(heading) <= _LONGEST_LIST else ""


def _groups_and_runs(
    nodes: Sequence[OutlineNode],
) -> tuple[list[OutlineNode], list[list[OutlineNode]], int]:
    """The groups, the pages before each and after the last, and the room left for lone pages."""
    real = sum(map(is_group, nodes))
    room = max(1, (real + 1) // GROUPS_PER_LONE_PAGE) if real else 0
    groups: list[OutlineNode] = []
    runs: list[list[OutlineNode]] = [[]]
    for node in nodes:
        # A heading that the site itself puts over a single page stays while there is room.
        is_lone = bool(node.children) and not is_group(node) and room > 0
        room -= is_lone
        if is_lone or is_group(node):
            groups.append(node)
            runs.append([])
        else:
            runs[-1].append(node)
    return groups, runs, room


def _plain_headings(runs: list[list[OutlineNode]], first: str, middle: str) -> dict[int, str]:
    """Headings for the first run of pages, the last, and the longest between them."""
    last = len(runs) - 1
    places = [n for n, run in enumerate(runs) if len(run) > (0 if n in (0, last) else 1)] or [last]
    titles = {places[-1]: _LAST}
    if places[0] != last or last == 0:
        titles[places[0]] = first
    if between := places[1:-1]:
        titles |= {max(between, key=lambda n: len(runs[n])): middle, places[0]: first or OVERVIEW}
    return titles


def _tidy(nodes: Sequence[OutlineNode], above: str) -> list[OutlineNode]:
    """Dissolve groups that repeat the name above or beside them, and labels over a lone group."""
    result: list[OutlineNode] = []
    for node in _same_names_joined(nodes):
        if not node.children:
            result.append(node)
            continue
        children = _tidy(node.children, name_key(node.title))
        if name_key(node.title) == above or (above and not result and node.title == OVERVIEW):
            result += [*front_of(node), *children]
        elif node.url or len(children) > 1 or not children[0].children:
            result.append(replace(node, children=tuple(children)))
        else:
            result.append(
                children[0] if children[0].url else replace(children[0], title=node.title)
            )
    return result


def _same_names_joined(nodes: Sequence[OutlineNode]) -> list[OutlineNode]:
    """Merge siblings of the same name into the first group that has it."""
    hosts: dict[str, int] = {}
    for place, node in enumerate(nodes):
        if node.children:
            hosts.setdefault(name_key(node.title), place)
    parts: dict[int, list[OutlineNode]] = defaultdict(list)
    for place, node in enumerate(nodes if hosts else ()):
        at = hosts.get(name_key(node.title), place)
        parts[at] += node.children if at == place else _opened(node)
    kept = ((nodes[place], parts[place]) for place in sorted(parts))
    return [replace(node, children=tuple(own)) if own else node for node, own in kept] or [*nodes]


def front_of(group: OutlineNode) -> list[OutlineNode]:
    """The group's own page, if it has one, without the pages under it."""
    return [OutlineNode(group.line or group.title, group.url, (), group.line)] if group.url else []


def _opened(node: OutlineNode) -> list[OutlineNode]:
    return [*front_of(node), *node.children]


def _unwrapped(nodes: list[OutlineNode]) -> list[OutlineNode]:
    """Replace a group that holds nearly the whole site, such as "Docs", with its parts."""
    while True:
        sizes = [sum(1 for _ in node.urls()) for node in nodes]
        index = sizes.index(max(sizes))
        largest = nodes[index]
        # The start page is outside every group.
        is_whole_site = sizes[index] >= WHOLE_SITE_SHARE * (sum(sizes) - 1)
        is_whole_site &= sum(map(is_group, nodes)) == 1
        groups = sum(bool(child.children) for child in largest.children)
        lone_pages = len(largest.children) - groups
        if not is_whole_site or groups < 2 or lone_pages > max(groups, MAX_OVERVIEW_PAGES):
            return nodes
        nodes[index : index + 1] = _opened(largest)


def _matcher(rule: SectionRule) -> Callable[[str], bool]:
    patterns = [re.compile(pattern) for pattern in rule.match]

    def matches(url: str) -> bool:
        spellings = target_of(url), unquote(target_of(url))
        return any(pattern.search(target) for pattern in patterns for target in spellings)

    return matches


def _without_thin_labels(node: OutlineNode) -> OutlineNode:
    """Replace each label that has a single child with that child."""
    children = tuple(map(_without_thin_labels, node.children))
    is_thin = node.url is None and len(children) == 1
    return children[0] if is_thin else replace(node, children=children)


def _kept(
    nodes: Sequence[OutlineNode], matches: Callable[[str], bool], wanted: bool
) -> list[OutlineNode]:
    """The tree with only some of its pages. A page that goes stays as its children's label."""
    kept = []
    for node in nodes:
        children = tuple(_kept(node.children, matches, wanted))
        url = node.url if node.url and matches(node.url) == wanted else None
        if url or children:
            kept.append(replace(node, url=url, children=children))
    return kept
