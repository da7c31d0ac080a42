"""Running text: the paragraphs, lists and tables that an author wrote one after another.

The classifier doubts a short last line, a list of links or a table of downloads wherever it
stands. Among kept paragraphs, and with no class to mark it as a widget, it is the author's.
"""

from collections import defaultdict
from collections.abc import Iterator

from sitefold._extract.choose.layout import HEADINGS
from sitefold._extract.choose.tally import Tally

_WRITTEN = "h1, h2, h3, h4, h5, h6, p, ul, ol, blockquote, figure, table, dl, pre"
_WRITTEN_DESPITE_A_CLASS = frozenset({"dl", "pre"})
_WIDGETS = {"figure": "aside, form, h2, h3, h4", "table": "form, h1, h2"}
"""What shows a figure to be a sign-up box or a teaser, and a table to lay out the page."""
_PLAUSIBLE = 0.2
_PLAUSIBLE_FOR_LINKS = 0.3


def running_text(tally: Tally) -> Iterator[int]:
    """The elements that belong with their kept siblings."""
    layout = tally.layout
    siblings = defaultdict(list)
    for number in layout.matches(_WRITTEN):
        siblings[layout.parents[number]].append(number)
    for parent, run in siblings.items():
        if len(run) > 1 and tally.kept(parent) and not all(map(tally.is_whole, run)):
            yield from _authors_own(tally, run)


def _authors_own(tally: Tally, run: list[int]) -> list[int]:
    held = list(filter(tally.kept, run))
    if not held:
        return []
    is_mostly_kept = 2 * sum(map(tally.kept, held)) > sum(map(tally.size, run))
    if not is_mostly_kept and tally.layout.tags[held[0]] != "h1":
        return []
    return [
        part
        for part in run
        if not tally.is_whole(part)
        and _is_written(tally, part)
        and (held[0] < part < held[-1] or _belongs_at_edge(tally, part, part > held[0]))
    ]


def _is_written(tally: Tally, part: int) -> bool:
    layout = tally.layout
    if (tag := layout.tags[part]) in _WIDGETS:
        return layout.elements[part].select_one(_WIDGETS[tag]) is None
    return tag in _WRITTEN_DESPITE_A_CLASS or not layout.classes[part]


def _belongs_at_edge(tally: Tally, part: int, is_after: bool) -> bool:
    """Before and after the text is also where plain pages put their menus and notices."""
    layout = tally.layout
    tag, is_linked = layout.tags[part], tally.link_share(part) > 0
    if is_after and layout.texts[layout.ends[part] - 1].endswith(":"):
        return False
    if tally.chance(part) > (_PLAUSIBLE_FOR_LINKS if is_linked else _PLAUSIBLE):
        return True
    is_index = is_after and tally.size(part) > tally.kept(0) and tag != "p"
    return is_index or not (is_linked or tag in HEADINGS)
