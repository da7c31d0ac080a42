"""Look-alike cards, each headed by a link to another page of the same site."""

from collections import defaultdict
from collections.abc import Iterator

from turbohtml import Element

from sitefold._extract.choose.layout import Layout, Span
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.tally import Tally
from sitefold._extract.tree import attribute

_FEWEST_PARAGRAPHS = 3
_SHORTEST_PARAGRAPH = 100
_SHORTEST_HEADLINE = 12
_MOST_BLOCKS = 6
_LONGEST_TEASER = 800
_WITHIN_THE_PAGE = "a[href^='#'], a[href^=javascript], [aria-expanded], pre"


def teaser_runs(layout: Layout, subject: Subject, start: int = 0) -> Iterator[list[int]]:
    """The cards from block `start` on, in runs of siblings that make up most of their parent."""
    runs: dict[tuple[int, str], dict[int, None]] = defaultdict(dict)
    for block in range(start, len(layout.texts)):
        card = _card(layout, block) if _is_headline(layout, block) else None
        if card is not None and _is_teaser(layout, card, subject):
            runs[layout.parents[card], layout.tags[card]][card] = None
    for (holder, _), cards in runs.items():
        if len(cards) > 1 and 2 * sum(map(layout.size_of, cards)) > layout.size_of(holder):
            yield list(cards)


def teasers_after_the_article(tally: Tally, subject: Subject) -> Iterator[Span]:
    layout = tally.layout
    article = _article(tally)
    if not article or layout.ends[article] > tally.extent[1]:
        return
    for cards in teaser_runs(layout, subject, layout.ends[article]):
        # Where the cards outweigh the text, it is their introduction.
        if sum(map(tally.kept, cards)) < 1.5 * tally.kept(article):
            yield from map(layout.span_of, cards)


def _article(tally: Tally) -> int:
    """The element that holds the text under the page's heading; 0 if none does.

    A story ends with its paragraphs, while a guide may go on with cards for its next steps.
    """
    layout = tally.layout
    bodies = defaultdict(list)
    for block, size in enumerate(layout.sizes):
        if size > _SHORTEST_PARAGRAPH and tally.flags[block] and layout.link_shares[block] < 0.5:
            bodies[layout.parents[layout.boxes[block]]].append(block)
    text = max(bodies.values(), key=len, default=[])
    if len(text) < _FEWEST_PARAGRAPHS:
        return 0
    headlines = [start for start, _ in layout.spans("h1") if start < text[0]]
    if not headlines:
        return 0
    body = layout.holder_of(headlines[-1] if layout.matches("pre, code") else text[0], text[-1] + 1)
    return layout.numbers.get(layout.elements[body].closest("article"), body)


def _is_headline(layout: Layout, block: int) -> bool:
    return layout.link_shares[block] > 0.75 and layout.sizes[block] > _SHORTEST_HEADLINE


def _card(layout: Layout, headline: int) -> int:
    """The widest element around a headline that is small enough for a teaser and holds only one."""
    element = layout.boxes[headline]
    while element:
        parent = layout.parents[element]
        own, around = range(*layout.span_of(element)), range(*layout.span_of(parent))
        if len(around) > _MOST_BLOCKS or _parent_has_another(layout, element, around, own):
            break
        element = parent
    return element


def _parent_has_another(layout: Layout, element: int, around: range, own: range) -> bool:
    is_whole_card = len(own) > 1 and not all(_is_headline(layout, block) for block in own)
    is_whole_card = is_whole_card or layout.tags[element] in ("a", "li", "article")
    return is_whole_card and any(_is_headline(layout, b) for b in around if b not in own)


def _is_teaser(layout: Layout, card: int, subject: Subject) -> bool:
    """A row of a table and a question that unfolds its answer are headed by links too."""
    if layout.ends[card] - layout.starts[card] < 2 or layout.size_of(card) > _LONGEST_TEASER:
        return False
    element = layout.elements[card]
    if element.closest("table") or element.select_one(_WITHIN_THE_PAGE):
        return False
    return leads_within_site(element, subject)


def leads_within_site(element: Element, subject: Subject) -> bool:
    """Whether most of the element's links stay on the site."""
    links = element.select("a[href]") or [element]
    local = sum(subject.is_local(attribute(link, "href")) for link in links)
    return 2 * local > len(links)
