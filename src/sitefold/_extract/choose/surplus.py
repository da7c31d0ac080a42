"""Prose that reads like content and is not: teasers for other pages, and second copies."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, count

from sitefold._extract.choose.layout import Layout, Span
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.tally import Tally

_FEWEST_PARAGRAPHS = 3
_SHORTEST_HEADLINE = 18
_MOST_BLOCKS_OF_A_TEASER = 5
_LONGEST_TEASER = 400
_WITHIN_THE_PAGE = "a[href^='#'], a[href^=javascript], [aria-expanded], pre"
_LINK_TO_A_PAGE = "a[href]:not([href^='#'])"
_SHORTEST_COPY = 200
_SHORTEST_NOTICE = 80
_SURE = 0.85
_LONGEST_ATTRIBUTION = 100


def surplus(tally: Tally, subject: Subject) -> Iterator[Span]:
    yield from _teasers(tally)
    yield from _second_copies(tally)
    if subject.is_news:
        yield from _plugs(tally)


def _teasers(tally: Tally) -> Iterator[Span]:
    """Look-alike cards after an article has ended, each headed by a link to another page."""
    layout = tally.layout
    article = _article(tally)
    if not article:
        return
    runs = defaultdict(set)
    for block in range(layout.ends[article], tally.extent[1] + 1):
        if _is_headline(layout, block):
            card = _card(layout, block)
            if tally.size(card) < _LONGEST_TEASER and _is_teaser(layout, card):
                runs[layout.parents[card], layout.tags[card]].add(card)
    for (holder, _), cards in runs.items():
        is_run = len(cards) > 1 and 2 * sum(map(tally.size, cards)) > tally.size(holder)
        # Where the cards outweigh the text, it is their introduction.
        if is_run and tally.kept(holder) < 1.5 * tally.kept(article):
            yield from ((layout.starts[card], layout.ends[card]) for card in cards)


def _plugs(tally: Tally) -> Iterator[Span]:
    """Other stories' headlines amid a news story. In a manual, such a line is a cross-reference."""
    layout = tally.layout
    if len(tally.paragraphs) < _FEWEST_PARAGRAPHS:
        return
    for block in compress(count(), tally.flags):
        box = layout.boxes[block]
        is_doubted = _is_headline(layout, block) and tally.chance(box) < 0.5
        if is_doubted and not layout.elements[box].closest("h1, table, figure"):
            yield block, block + 1


def _is_headline(layout: Layout, block: int) -> bool:
    return layout.link_shares[block] > 0.75 and layout.sizes[block] > _SHORTEST_HEADLINE


def _article(tally: Tally) -> int:
    """The element that holds the text under the page's heading; 0 if none does.

    A story ends with its paragraphs, while a guide may go on with cards for its next steps.
    """
    layout = tally.layout
    bodies = defaultdict(list)
    for block in tally.paragraphs:
        bodies[layout.parents[layout.boxes[block]]].append(block)
    text = max(bodies.values(), key=len, default=[])
    headlines = [start for start, _ in layout.spans("h1") if text and start < text[0]]
    if len(text) < _FEWEST_PARAGRAPHS or not headlines:
        return 0
    is_guide = bool(layout.matches("pre, code"))
    return layout.holder_of(headlines[-1] if is_guide else text[0], text[-1] + 1)


def _is_teaser(layout: Layout, card: int) -> bool:
    """A row of a table and a question that unfolds its answer are headed by links too."""
    element = layout.elements[card]
    if layout.ends[card] - layout.starts[card] < 2 or element.closest("table"):
        return False
    leads_away = element.matches(_LINK_TO_A_PAGE) or element.select_one(_LINK_TO_A_PAGE)
    return bool(leads_away) and element.select_one(_WITHIN_THE_PAGE) is None


def _card(layout: Layout, headline: int) -> int:
    """The widest element around a headline that is small enough for a teaser, and has no double."""
    element = layout.boxes[headline]
    while element:
        parent = layout.parents[element]
        blocks = range(layout.starts[parent], layout.ends[parent])
        if len(blocks) > _MOST_BLOCKS_OF_A_TEASER:
            break
        if layout.ends[element] - layout.starts[element] > 1 and any(
            _is_headline(layout, block)
            for block in blocks
            if not layout.starts[element] <= block < layout.ends[element]
        ):
            break
        element = parent
    return element


def _second_copies(tally: Tally) -> Iterator[Span]:
    """Text that only says again what was kept, where leaving it out changes no meaning.

    A manual repeats a paragraph under each function that it is true of, so not every copy goes.
    """
    layout = tally.layout
    blocks = list(compress(range(len(tally.flags)), tally.flags))
    texts = list(compress(layout.texts, tally.flags))
    if len(set(texts)) < len(texts):
        yield from _echoes(layout, blocks, texts)
        firsts = dict(zip(reversed(texts), reversed(blocks), strict=True))
        yield from _whole_quotes(tally, firsts)
        if not layout.matches("pre, code, dl"):
            yield from _notices(tally, [at for at in blocks if firsts[layout.texts[at]] < at])


def _echoes(layout: Layout, blocks: list[int], texts: list[str]) -> Iterator[Span]:
    """Runs of kept blocks that repeat the run just before, as a layout for phones does."""
    verbatim = layout.covered(layout.spans("pre, table, figure"))
    previous: dict[str, int] = {}
    period = matched = 0
    for at, text in enumerate(texts):
        if period and text == texts[at - period]:
            matched += 1
        else:
            period, matched = at - previous.get(text, at), 1
        previous[text] = at
        if matched == period:
            copy, matched = blocks[at + 1 - period : at + 1], 0
            size = sum(layout.sizes[block] for block in copy if not verbatim[block])
            if size > _SHORTEST_COPY:
                yield copy[0], copy[-1] + 1


def _notices(tally: Tally, repeats: list[int]) -> Iterator[Span]:
    """Paragraphs that the classifier doubts, such as the plea for consent over each video."""
    layout = tally.layout
    for block in repeats:
        box = layout.boxes[block]
        is_doubted = layout.sizes[block] > _SHORTEST_NOTICE and tally.chance(box) < _SURE
        if is_doubted and not layout.elements[box].closest("table, figure, blockquote, li"):
            yield block, block + 1


def _whole_quotes(tally: Tally, firsts: dict[str, int]) -> Iterator[Span]:
    """A reply's quote of a long post above it. A short one shows what is being answered."""
    layout, reached = tally.layout, 0
    for start, end in layout.spans("blockquote"):
        if start >= reached:
            reached = end
            seen = [firsts.get(text, start) < start for text in layout.texts[start:end]]
            repeated = sum(compress(layout.sizes[start:end], seen))
            # Only who wrote it, above, and a "Click to expand", below, may be new.
            rest = sum(layout.sizes[start:end]) - repeated
            if repeated > _SHORTEST_COPY and rest < _LONGEST_ATTRIBUTION and all(seen[2:-1]):
                yield start, end
