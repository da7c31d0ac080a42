"""Applies a learnt template: keeps all of the content box, except the template's own blocks."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, compress
from operator import gt, or_

from turbohtml import Element

from sitefold._extract.choose.article import SEE_ALSO
from sitefold._extract.choose.chrome import remove_chrome
from sitefold._extract.choose.copies import second_copies
from sitefold._extract.choose.footer_prose import OWN
from sitefold._extract.choose.layout import Layout, Span, read_layout
from sitefold._extract.choose.marks import beside
from sitefold._extract.choose.prune import dropped_blocks, prune
from sitefold._extract.choose.selector import Selection
from sitefold._extract.choose.sketch import block_keys
from sitefold._extract.choose.structure import keep_headings
from sitefold._extract.choose.subject import Subject
from sitefold._extract.choose.teasers import leads_within_site
from sitefold._extract.tree import strings
from sitefold._model.document import ExtractOptions
from sitefold._model.kinds import kind_named, names_a_download
from sitefold._model.template import BODY, NO_TEMPLATE, TEMPLATE_QUALITY, Sketch, Template, Trait

OUTSIDE = "outside the content"
_REPEATED, _TEASER = "on nearly every page", "a teaser for another page"
_MENUS = (
    "nav, [role=navigation], [class*=breadcrumb], .pagination, .pager, .toc, #toc, #markdown-toc,"
    ".table-of-contents"
)
_NEIGHBOURS = "a:is([rel~=next], [rel~=prev], [rel~=previous], [accesskey=n], [accesskey=p])"
_NEIGHBOURS_TEXT = re.compile(r"(?:Next|Previous|Up): .* (?:Next|Previous|Up): ", re.DOTALL)
_LONGEST_NEIGHBOURS = 200
# Real content repeats too: a sample, a warning, "Stability: 2", a table's header.
_NEVER_TEMPLATE = "pre, dl, blockquote, summary, table:has(th), .math, [role=tabpanel], [role=note]"
# A product's specifications often stand beside its description.
_DATA = "dl, ol, table, blockquote[data-alert]"
_BEFORE_A_PICTURE = ":is(h2, h3, h4, p):has(+ img, + figure, + p > img), :has(> :is(h2, p) + img)"
_ATTACHED = ("pdf", "word", "excel", "csv")
_ITEMS = frozenset({"li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "caption", "figcaption"})
_WRITTEN = frozenset({"p", "ul", "ol", "table", "figure", "details", "section"})
_MEDIA = "img, svg, video, audio, iframe, object, embed, hr, input"
_SHORTEST_PROSE = 60
_LONGEST_LABEL = 40


def select_by_template(
    root: Element, content: Element, core: Element, options: ExtractOptions, subject: Subject
) -> Selection:
    """Remove from `root` what is not content."""
    chrome = remove_chrome(root, explain=options.explain)
    layout = read_layout(root)
    if core not in layout.numbers:
        return Selection(TEMPLATE_QUALITY)
    page = _Page(layout, options.template, layout.numbers[content], layout.numbers[core])
    reasons = [""] * len(layout.texts)
    rules = {
        _REPEATED: page.repeats(),
        _TEASER: page.teasers(),
        "navigation": chain(page.menus(), page.neighbours(), page.boxes_of_links(subject)),
        "a second copy": second_copies(layout, page.inside),
    }
    if options.favor == "recall":
        del rules[_REPEATED], rules[_TEASER]
    for reason, spans in rules.items():
        for start, end in spans:
            reasons[start:end] = [reason] * (end - start)
    kept = list(map(gt, page.inside, map(bool, reasons)))
    if options.template.footer_prose:
        kept = list(map(or_, kept, layout.covered(layout.spans(f"[{OWN}]"))))
    page.restore_what_is_needed(kept)
    why = (
        "" if keep else reason or "the heading of dropped text" if is_in else OUTSIDE
        for keep, reason, is_in in zip(kept, reasons, page.inside, strict=True)
    )
    dropped = (*chrome, *dropped_blocks(layout, why))
    prune(layout, kept)
    if not options.explain:
        dropped = tuple(part for part in dropped if part.reason in (_REPEATED, _TEASER))
    return Selection(TEMPLATE_QUALITY, dropped)


def with_intact_box(sketch: Sketch, layout: Layout, boxes: dict[int, Element]) -> Sketch:
    """Note where a template could only agree with the classifier. Call it on the pruned tree."""
    kept = [block for block, traits in enumerate(sketch.traits) if traits & Trait.LIKELY]
    span = range(kept[0], kept[-1] + 1) if kept else range(0)
    exact = [box.name for box in sketch.boxes if range(box.start, box.end) == span]
    if not exact or len(kept) < len(span):
        return sketch
    box = boxes[exact[-1]]
    page = _Page(layout, NO_TEMPLATE, layout.numbers[box], layout.numbers[box])
    has_navigation = layout.matches(_MENUS) or any(at in span for at, _ in page.neighbours())
    if has_navigation or box.select(_MEDIA) != layout.elements[0].select(_MEDIA):
        return sketch
    flags = zip(sketch.traits, page.protected_in_core(), strict=True)
    traits = tuple(traits | Trait.PROTECTED * is_protected for traits, is_protected in flags)
    return sketch._replace(traits=traits, intact=exact[-1])


class _Page:
    def __init__(self, layout: Layout, template: Template, content: int, core: int) -> None:
        self._layout, self._template = layout, template
        self._content, self._core = content, core
        self._core_blocks = range(*layout.span_of(core))
        self._keys = block_keys(layout)
        self._is_repeated = self._among(template.repeated)
        self._repeats_before = [0, *accumulate(self._is_repeated)]
        self.inside = self._among(template.strays)
        """Which blocks are in the content, or are the page's own outside it."""
        start, end = layout.span_of(content)
        self.inside[start:end] = [True] * (end - start)

    def _among(self, keys: tuple[int, ...]) -> list[bool]:
        return list(map(set(keys).__contains__, self._keys))

    def _repeated_share(self, element: int) -> float:
        start, end = self._layout.span_of(element)
        return (self._repeats_before[end] - self._repeats_before[start]) / (end - start)

    def repeats(self) -> Iterator[Span]:
        """The repeated blocks, but for those that belong to the author's text."""
        layout = self._layout
        own = (block for block in self._core_blocks if not self._is_repeated[block])
        prose = [block for block in own if layout.sizes[block] > _SHORTEST_PROSE]
        amid = range(prose[0], prose[-1]) if prose else ()
        protected = layout.covered(map(layout.span_of, chain(self._never_template(), self._data())))
        for part, (start, end) in self._repeated_parts():
            if not self._is_authors(part, start, end, is_amid=start in amid):
                yield from ((at, at + 1) for at in range(start, end) if not protected[at])

    def _never_template(self) -> Iterator[int]:
        return filter(self._is_in_core, self._layout.matches(_NEVER_TEMPLATE))

    def _data(self) -> Iterator[int]:
        for part in self._layout.matches(_DATA) if self._template.content != BODY else ():
            # A table around the core lays out the page.
            if not self._holds_core(part) and self._layout.link_share_of(part) < 0.2:
                yield part

    def protected_in_core(self) -> list[bool]:
        """The blocks that `repeats` spares, and the headings that have text of their own below."""
        layout = self._layout
        protected = layout.covered(map(layout.span_of, self._never_template()))
        for block in self._core_blocks[1:-1]:
            if layout.is_heading(block) and not layout.is_heading(block + 1):
                protected[block] |= layout.ends[layout.parents[layout.boxes[block]]] > block + 1
        return protected

    def _repeated_parts(self) -> Iterator[tuple[int | None, Span]]:
        """The widest elements that hold only repeated blocks. Loose text has no element."""
        layout, reached = self._layout, 0
        for block in compress(range(len(self._keys)), self._is_repeated):
            if block >= reached:
                part, element = None, layout.boxes[block]
                while element and self._repeated_share(element) == 1:
                    part, element = element, layout.parents[element]
                span = (block, block + 1) if part is None else layout.span_of(part)
                reached = span[1]
                yield part, span

    def _holds_core(self, element: int) -> bool:
        return element <= self._core and self._layout.ends[element] > self._core_blocks.start

    def _is_in_core(self, element: int) -> bool:
        return element > self._core and self._layout.starts[element] in self._core_blocks

    def _introduces_a_file(self, part: int) -> bool:
        """Words such as "Download PDF" repeat, but lead to each page's own file or picture."""
        element = self._layout.elements[part]
        if hrefs := strings(element, ".//a/@href"):
            return all(names_a_download(href) or kind_named(href) in _ATTACHED for href in hrefs)
        return self._is_in_core(part) and element.matches(_BEFORE_A_PICTURE)

    def _is_authors(self, part: int | None, start: int, end: int, *, is_amid: bool) -> bool:
        """Whether a repeated part stays: a field, an item of a varying list, or text amid prose."""
        layout = self._layout
        tag = "p" if part is None else layout.tags[part]
        is_plain = not any(layout.link_shares[start:end])
        if end - start <= 2 and _is_field(layout, end - 1):
            return is_plain or (end - start == 2 and start < self._core_blocks.stop)
        if part is not None and self._introduces_a_file(part):
            return True
        if part is not None and tag in _ITEMS:
            is_menu = self._repeated_share(layout.parents[part]) > 0.8 or end - start > 2
            return is_plain or not is_menu
        is_prose = is_plain and layout.sizes[start] > _LONGEST_LABEL
        return is_amid and (tag in _WRITTEN or is_prose)

    def teasers(self) -> Iterator[Span]:
        return ((at, at + 1) for at, one in enumerate(self._among(self._template.teasers)) if one)

    def menus(self) -> Iterator[Span]:
        """Links that the site declares to be navigation."""
        layout = self._layout
        for menu in layout.matches(_MENUS):
            # On a page of contents, the menu is the content.
            is_content = self._holds_core(menu)
            if self._is_in_core(menu):
                is_content = 2 * layout.size_of(menu) > layout.size_of(self._core)
            if not is_content and layout.link_share_of(menu) > 0.4:
                yield layout.span_of(menu)

    def neighbours(self) -> Iterator[Span]:
        """Lines of links to the next page and the one before."""
        layout = self._layout
        declared = {block for block, _ in layout.spans(_NEIGHBOURS)}
        for block, share in enumerate(layout.link_shares):
            is_links = share > 0.3 and layout.sizes[block] < _LONGEST_NEIGHBOURS
            if is_links and (block in declared or _NEIGHBOURS_TEXT.match(layout.texts[block])):
                yield block, block + 1

    def boxes_of_links(self, subject: Subject) -> Iterator[Span]:
        """Boxes beside the core that are mostly links to other pages of the site."""
        layout = self._layout
        own = self._among(self._template.own_links)
        parts = beside(layout.elements[self._core], layout.elements[self._content])
        for part in filter(None, map(layout.numbers.get, parts)):
            element = layout.elements[part]
            start, end = layout.span_of(part)
            is_links = layout.link_share_of(part) > 0.6 and leads_within_site(element, subject)
            # One or two lines may be a title, or a field whose value is a link.
            is_long = end - start > 2 or len(element.select("a")) > 2
            headings = layout.texts[max(start - 1, 0) : start + 1]
            is_own = any(own[start:end]) or any(map(SEE_ALSO.fullmatch, headings))
            if is_links and is_long and not is_own and not element.matches("h1, :has(h1)"):
                yield start, end

    def restore_what_is_needed(self, kept: list[bool]) -> None:
        """A repeated heading or label, such as "Synopsis" or "Returns:", stays with its text."""
        core = self._core_blocks
        # If only headings would be left, this page is the home of the repeated text.
        if all(map(self._layout.is_heading, compress(range(len(kept)), kept))):
            kept[core.start : core.stop] = [True] * len(core)
        headed = [keep and not self._layout.is_heading(block) for block, keep in enumerate(kept)]
        keep_headings(self._layout, headed)
        # A heading that several pages have goes with all that stood under it.
        is_usual = self._among(self._template.headings)
        for block in reversed(range(kept.index(True) + 1, len(kept) - 1)):
            if is_usual[block] and not kept[block + 1] and self.inside[block + 1]:
                kept[block] = kept[block] and headed[block]
        # Before any of the page's own words, a repeated heading is the site's.
        for block in reversed(range(kept.index(True), len(kept) - 1)):
            if self._is_repeated[block] and not kept[block]:
                kept[block] = headed[block] or (kept[block + 1] and _is_label(self._layout, block))


def _is_field(layout: Layout, block: int) -> bool:
    """A short value after its name, as in "Priority: Normal"."""
    name, _, value = layout.texts[block].rpartition(": ")
    is_named = 0 < len(name) < _LONGEST_LABEL or (block > 0 and layout.is_label(block - 1))
    return is_named and len(value) < _LONGEST_LABEL


def _is_label(layout: Layout, block: int) -> bool:
    """A line such as "Returns:" or a bold "Example" is a heading in all but its tag."""
    pieces = layout.pieces[block]
    is_bold = len(pieces) == 1 and layout.tags[layout.numbers[pieces[0].parent]] in ("b", "strong")
    return layout.is_label(block) or (is_bold and layout.sizes[block] < _LONGEST_LABEL)
