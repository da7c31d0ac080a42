"""Learn a site's templates from the sketches of its pages.

Text that most pages have is the template. A page's own text is what no other page has, and what
the classifier took for content. Pages that keep it in the same box, the core, share a template.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, compress, groupby, repeat
from typing import NamedTuple

from sitefold._model.ledger import tally
from sitefold._model.template import BODY, Box, Sketch, Template, Trait

_FEWEST_PAGES = 5
_FEWEST_FOR_REPEATS = 10
"""Among fewer pages, a block that all of them have goes only if the classifier agrees."""
_NEARLY_ALL = 0.9
_MOST = 0.8
_SHARE_OF_CORE = 0.8
_SHARE_OF_CONTENT = 0.97
_LEAST_OWN_TEXT = 100
_SHORTEST_PROSE = 40
_LONGEST_WORD = 12
_LONGEST_VALUE = 120
_SHARE_OF_OWN_WORDS = 0.25
_MOST_COPIES = 2
_PAGE = None
"""Counted once for each page."""
_TEASERS, _LEAD = ("teasers",), "lead"
_ACTIVE = Trait.LINK | Trait.TEASER | Trait.CONTROL


class _Place(NamedTuple):
    core: Box
    content: Box


class Site:
    def __init__(self, sketches: Callable[[], Iterable[Sketch]]) -> None:
        """`sketches` gives one for each distinct page, anew for each pass."""
        self._texts = tally(
            {*sketch.keys, *sketch.openings, *chain(*sketch.footer_prose), _PAGE}
            for sketch in sketches()
        )
        self._votes = tally(_Page(sketch, self._texts).votes() for sketch in sketches())
        self._shared = tally(map(self._features, sketches()))

    def template_of(self, sketch: Sketch) -> Template:
        page = _Page(sketch, self._texts)
        place = self._place(page)
        title = sketch.title if self._is_shared_title(page, place) else ""
        hidden = sketch.hidden if self._is_shared(place, ("hidden", sketch.hidden)) else 0
        if place is None or self._shared[place.core.name, _PAGE] < _FEWEST_PAGES:
            return Template(shared_title=title, hidden=hidden)
        core, content = place
        pages = self._shared[core.name, _PAGE]
        counts = [self._shared[core.name, key] for key in _placed_keys(sketch, content)]
        repeated = list(map(_is_repeated, counts, sketch.traits, repeat(pages)))
        for at in list(self._fields(page, place, repeated)):
            repeated[at] = False
        usual = (at for at in page.having(Trait.HEADING) if counts[at] >= _FEWEST_PAGES)
        headings = (sketch.keys[at] for at in usual if content.start <= at < content.end)
        is_usual = [count >= _NEARLY_ALL * pages for count in counts]
        strays = _sorted(page.strays(content, is_usual))
        footer_prose = _sorted(page.own_footer_prose())
        inside = slice(content.start, content.end)
        teasers, own_links = self._teasers_and_own_links(page, place)
        template = Template(
            content=content.name,
            core=core.name,
            repeated=_sorted(compress(sketch.keys[inside], repeated[inside])),
            headings=_sorted(headings),
            teasers=_sorted(teasers),
            strays=strays,
            own_links=_sorted(own_links),
            needs_body=bool(strays or footer_prose) or sketch.has_notes,
            footer_prose=footer_prose,
            shared_title=title,
            hidden=hidden,
        )
        return Template(content.name, agrees=True) if _cuts_nothing(template, sketch) else template

    def _teasers_and_own_links(self, page: "_Page", place: _Place) -> tuple[set[int], set[int]]:
        sketch, (core, content) = page.sketch, place
        odd = (box for box in sketch.boxes if self._votes["has", box.name] < _FEWEST_PAGES)
        cards = list(page.cards(place, is_usual=self._is_shared(place, _TEASERS)))
        own = set(page.odd_links(core, odd)).intersection(sketch.keys[content.start : content.end])
        own.update(key for is_teaser, key in cards if not is_teaser)
        return {key for _, key in cards} - own, own

    def _fields(self, page: "_Page", place: _Place, repeated: list[bool]) -> Iterator[int]:
        """Keep "Priority: Normal" on nine pages in ten, if the tenth says "Priority: High"."""
        keys, leads, sizes = page.sketch.keys, page.sketch.leads, page.sketch.sizes
        for at in filter(repeated.__getitem__, values := page.values(place.content)):
            copies = self._texts[keys[at]]
            is_label = repeated[at - 1] and at - 1 in values and sizes[at - 1] < _SHORTEST_PROSE
            if is_label and self._texts[keys[at - 1]] > copies:
                yield from (at - 1, at)
            elif self._shared[place.core.name, (_LEAD, leads[at])] > copies:
                yield at

    def _place(self, page: "_Page") -> _Place | None:
        """The innermost boxes that hold the text of most pages that have them, and of this one."""
        share = 0.5 if page.has_own_text else 0
        around = [box for box in reversed(page.sketch.boxes) if page.holds(box, share)]
        core = next((box for box in around if self._wins("core", box)), None)
        if core is None:
            return None
        around = [box for box in around[around.index(core) :] if box.start <= core.start < box.end]
        return _Place(core, next(b for b in around if b.name == BODY or self._wins("content", b)))

    def _wins(self, role: str, box: Box) -> bool:
        votes = self._votes[role, box.name]
        return votes >= max(_FEWEST_PAGES, _MOST * self._votes["has", box.name])

    def _features(self, sketch: Sketch) -> set[tuple[int | None, object]]:
        """What the page adds to its template: a page, its title, its blocks and so on."""
        place = self._place(page := _Page(sketch, self._texts))
        placed = _placed_keys(sketch, place.content) if place else []
        # Rare blocks are most blocks, and no rule asks about them.
        blocks = [block for block in placed if self._texts[block[0]] >= _FEWEST_PAGES]
        leads = [(_LEAD, sketch.leads[at]) for at in page.values(place.content)] if place else []
        teasers = [_TEASERS for traits in sketch.traits if traits & Trait.TEASER]
        features = (_PAGE, sketch.title, ("hidden", sketch.hidden), *teasers, *blocks, *leads)
        return {(_name(place), feature) for feature in features}

    def _is_shared_title(self, page: "_Page", place: _Place | None) -> bool:
        """Most pages of the template have it, or several have it above their content."""
        title, headline = page.sketch.title, page.headline()
        is_banner = place is not None and headline is not None and headline < place.core.start
        return self._is_shared(place, title, 0 if is_banner else 0.5)

    def _is_shared(self, place: _Place | None, feature: object, share: float = 0.5) -> bool:
        pages = self._shared[_name(place), _PAGE]
        return self._shared[_name(place), feature] >= max(_FEWEST_PAGES, share * pages)


def _cuts_nothing(template: Template, sketch: Sketch) -> bool:
    """Whether the page's first extraction can stand, which saves a third of the page's time."""
    if not template.content == template.core == sketch.intact:
        return False
    blocks = zip(sketch.keys, sketch.traits, strict=True)
    cuttable = {
        key for key, traits in blocks if traits & Trait.LIKELY and not traits & Trait.PROTECTED
    }
    extras = (template.teasers, template.needs_body, template.shared_title, template.hidden)
    return not any(extras) and cuttable.isdisjoint(template.repeated)


def _is_repeated(count: int, traits: int, pages: int) -> bool:
    # Pages with a form for comments and pages without one often have the same core.
    if traits & Trait.CONTROL:
        return count >= _FEWEST_PAGES
    is_enough = pages >= _FEWEST_FOR_REPEATS or not traits & Trait.LIKELY
    return is_enough and count >= _NEARLY_ALL * pages


def _name(place: _Place | None) -> int | None:
    """Pages without a place, such as marked ones, count as one template."""
    return place.core.name if place else None


def _placed_keys(sketch: Sketch, content: Box) -> list[tuple[int, int]]:
    """Each key with how often the content has it: a page may say again what the sidebar says."""
    counts = Counter(sketch.keys[content.start : content.end])
    inside = range(content.start, content.end)
    return [(key, counts[key] if at in inside else 0) for at, key in enumerate(sketch.keys)]


class _Page:
    def __init__(self, sketch: Sketch, texts: Counter[int | None]) -> None:
        self.sketch, self._texts = sketch, texts
        self._common = max(texts[_PAGE] / 2, _MOST_COPIES + 1)
        is_own = map(self._is_own, sketch.keys, sketch.openings, sketch.sizes, sketch.traits)
        self._own = [size * own for size, own in zip(sketch.sizes, is_own, strict=True)]
        self._running = [0, *accumulate(self._own)]
        self.has_own_text = self._running[-1] >= _LEAST_OWN_TEXT

    def _is_own(self, key: int, opening: int, size: int, traits: int) -> bool:
        if traits & Trait.TEASER:
            return self._texts[opening] <= 1 and (size > _SHORTEST_PROSE or not traits & Trait.LINK)
        if traits & Trait.LIKELY:
            return self._texts[key] < self._common
        return not traits & Trait.LINK and self._texts[key] <= _MOST_COPIES

    def holds(self, box: Box, share: float) -> bool:
        return self._running[box.end] - self._running[box.start] >= share * self._running[-1]

    def headline(self) -> int | None:
        return next(self.having(Trait.HEADLINE), None)

    def having(self, trait: int) -> Iterator[int]:
        return (at for at, traits in enumerate(self.sketch.traits) if traits & trait)

    def votes(self) -> Iterator[tuple[str, int]]:
        if not self.has_own_text:
            return
        heading = self._own_heading()
        for box in self.sketch.boxes:
            yield "has", box.name
            if self.holds(box, _SHARE_OF_CORE):
                yield "core", box.name
                is_headed = heading is None or box.start <= heading < box.end
                if is_headed and self.holds(box, _SHARE_OF_CONTENT):
                    yield "content", box.name

    def _own_heading(self) -> int | None:
        """The headline, unless most pages have it; or else the page's first heading of its own."""
        headline = self.headline()
        if headline is not None and self._texts[self.sketch.keys[headline]] < self._common:
            return headline
        return next(filter(self._own.__getitem__, self.having(Trait.HEADING)), None)

    def values(self, content: Box) -> set[int]:
        """The lines of the content that could be a field's value."""
        sizes, traits = self.sketch.sizes, self.sketch.traits
        blocks = range(content.start, content.end)
        return {at for at in blocks if sizes[at] < _LONGEST_VALUE and not traits[at] & _ACTIVE}

    def strays(self, content: Box, is_usual: list[bool]) -> Iterator[int]:
        """The page's own blocks outside the content box, as after a stray </div>."""
        keys, openings, traits = self.sketch.keys, self.sketch.openings, self.sketch.traits
        said = set(openings[content.start : content.end])
        outside = (*range(content.start), None, *range(content.end, len(keys)))
        for is_skipped, group in groupby(outside, lambda at: at is None or is_usual[at]):
            run = [at for at in group if at is not None and not is_skipped]
            own = list(filter(self._own.__getitem__, run))
            if self._is_text([at for at in own if not traits[at] & Trait.LINK]):
                yield from keys[own[0] : own[-1] + 1]
            if self._is_plain(new := [at for at in run if openings[at] not in said]):
                yield from map(keys.__getitem__, new)
            if run and self._is_labelled(run, new, content):
                yield from (keys[at] for at in (run[0] - 1, *new))

    def own_footer_prose(self) -> Iterator[int]:
        """Not a teaser, whose opening is on another page, nor "Generated in 0.02 seconds"."""
        for opening, wording in self.sketch.footer_prose:
            if self._texts[opening] == 1 and self._texts[wording] <= _MOST_COPIES:
                yield opening

    def _is_labelled(self, run: list[int], new: list[int], content: Box) -> bool:
        """Whether the run is the value of the label before it, as in "Version" and "2.1"."""
        label, traits = run[0] - 1, self.sketch.traits
        if run != new or label < 0 or content.start <= label < content.end:
            return False
        # A sidebar's last line does not label the first line of the next column.
        if any(box.start == run[0] and box.end > run[-1] + 1 for box in self.sketch.boxes):
            return False
        is_label = self.sketch.sizes[label] < _SHORTEST_PROSE and not traits[label] & _ACTIVE
        return is_label and not any(traits[at] & (_ACTIVE | Trait.HEADING) for at in run)

    def _is_plain(self, blocks: list[int]) -> bool:
        """Whether they are a notice or facts: more than a word or a heading, and without links."""
        sizes, traits = self.sketch.sizes, self.sketch.traits
        lines = [at for at in blocks if not traits[at] & Trait.HEADING]
        has_words = any(self.sketch.leads[at] != self.sketch.openings[at] for at in lines)
        is_enough = has_words or sum(sizes[at] for at in lines) > _LONGEST_WORD
        return is_enough and not any(traits[at] & _ACTIVE for at in blocks)

    def _is_text(self, blocks: list[int]) -> bool:
        prose = sum(size for at in blocks if (size := self._own[at]) > _SHORTEST_PROSE)
        is_likely = any(self.sketch.traits[at] & Trait.LIKELY for at in blocks)
        return is_likely or prose >= _LEAST_OWN_TEXT

    def cards(self, place: _Place, *, is_usual: bool) -> Iterator[tuple[bool, int]]:
        """For each block of a card: whether its run of cards are teasers, and its key.

        In the core they may be what the page is for, unless they follow the text of most pages.
        """
        core, content = place
        text_end = self._end_of_text(core) if is_usual else core.end
        blocks = (*range(content.start, core.start), *range(text_end, content.end))
        for is_card, group in groupby(blocks, lambda at: self.sketch.traits[at] & Trait.TEASER):
            if is_card:
                is_teaser = self._is_borrowed(run := list(group))
                yield from ((is_teaser, self.sketch.keys[at]) for at in run)

    def _is_borrowed(self, blocks: list[int]) -> bool:
        """Whether other pages have their words, except for a few such as a date."""
        sizes = self.sketch.sizes
        own = [sizes[at] for at in blocks if self._texts[self.sketch.openings[at]] <= 1]
        is_slight = sum(own) <= _SHARE_OF_OWN_WORDS * sum(sizes[at] for at in blocks)
        return is_slight and max(own, default=0) <= _SHORTEST_PROSE

    def odd_links(self, core: Box, odd: Iterable[Box]) -> Iterator[int]:
        """Beside the core, links in a box that the template lacks."""
        for _, start, end in odd:
            if start >= core.end or end <= core.start:
                links = (traits & Trait.LINK for traits in self.sketch.traits[start:end])
                yield from compress(self.sketch.keys[start:end], links)

    def _end_of_text(self, core: Box) -> int:
        """Where the core's own prose ends, if it outweighs what follows."""
        prose = [at for at in range(core.start, core.end) if self._own[at] > _SHORTEST_PROSE]
        end = prose[-1] + 1 if prose else core.end
        return end if self._running[end] > sum(self.sketch.sizes[end : core.end]) else core.end


def _sorted(keys: Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(keys)))
