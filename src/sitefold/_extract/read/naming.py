"""Choose the page's title from one list of candidates, and open the content with it."""

from collections.abc import Iterator
from enum import IntEnum, auto
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from sitefold._extract.read.title import Title, heading_text, likeness, name_key
from sitefold._extract.tree import HEADING_TAGS, HEADINGS, make

LONGEST_HEADLINE = 300
_LONGEST_KICKER = 200
_MOST_HEADINGS = 10


class Rank(IntEnum):
    """Why a text may be the title, from the weakest reason to the strongest."""

    ADDRESS = auto()
    SHARED = auto()
    """The name of the site, or one that other pages have too."""
    SLOGAN = auto()
    """An H1 that opens the content and has nothing to do with the page's own <title>."""
    DECLARED = auto()
    """In <title> or the metadata."""
    SOLE_H1 = auto()
    """An article's only H1, whatever the page tells search engines."""
    HOME = auto()
    """The site's name, on its home page."""
    REPEATS_NAME = auto()
    """A lesser heading that says a declared name word for word, as in most forums."""
    OPENS_CONTENT = auto()
    RESEMBLES_NAME = auto()
    """An H1 that rewords a declared name."""
    HEADS_CONTENT = auto()
    """A heading in the content that matches the best candidate, or marked content's only H1."""


class Candidate(NamedTuple):
    rank: Rank
    text: str
    element: Element | None = None
    likeness: float = 0.0


class Candidates(NamedTuple):
    """The candidates that are known before the content is chosen."""

    found: list[Candidate]
    site_name: str
    shared: frozenset[str]
    """The keys of the texts that name more than this page."""

    def best(self) -> Candidate:
        return max(self.found, key=lambda one: (one.rank, one.likeness))

    def likeliest(self) -> Title:
        best = self.best()
        return Title(best.text if best.rank > Rank.ADDRESS else "", self.site_name, best.element)


def open_with_title(root: Element, candidates: Candidates, *, is_marked: bool) -> str:
    """Make the content open with an H1, and return the page's title."""
    headings = list(_in_content(root, candidates, is_marked))
    title = candidates._replace(found=candidates.found + headings).best()
    # A slogan is no title, but it stays the H1 of a page that shows no other.
    shown = (one for one in headings if one is title or title.element is None)
    if heading := next((one.element for one in shown), None):
        _put_first(root, heading)
    elif title.text:
        _demote_rivals(root, None)
        root.insert(0, make("h1", title.text))
    return title.text


def _in_content(root: Element, candidates: Candidates, is_marked: bool) -> Iterator[Candidate]:
    best = candidates.best()
    headings = [
        heading
        for heading in islice(root.iter_elements(HEADING_TAGS), _MOST_HEADINGS)
        if len(heading.text) < LONGEST_HEADLINE or heading.tag == "h1"
    ]
    content = _Content(root, headings, _near_top(root), best, is_marked, candidates)
    for heading in sorted(headings, key=lambda one: (one != best.element, one.tag != "h1")):
        text = heading_text(heading)
        if rank := content.rank_of(heading, text):
            yield Candidate(rank, text, heading)


class _Content(NamedTuple):
    root: Element
    headings: list[Element]
    near_top: set[Node]
    best: Candidate
    is_marked: bool
    candidates: Candidates

    def rank_of(self, heading: Element, text: str) -> Rank | None:
        is_h1, key = heading.tag == "h1", name_key(text)
        says_best = heading == self.best.element or key == name_key(self.best.text)
        if not (says_best and is_h1) and heading not in self.near_top:
            return None
        if says_best:
            return Rank.HEADS_CONTENT if self.best.rank > Rank.SHARED else Rank.SLOGAN
        if is_h1 and key not in self.candidates.shared and self._stands_out(text):
            return self._unless_slogan(text, Rank.HEADS_CONTENT)
        if heading == self.headings[0] and self._names_content(heading, key):
            return self._unless_slogan(text, Rank.OPENS_CONTENT)
        return None

    def _stands_out(self, text: str) -> bool:
        """Of several H1s, as in a list of posts, the first is no more the title than the rest."""
        may_rule = self.is_marked or self.best.element is None
        is_sole = sum(heading.tag == "h1" for heading in self.headings) == 1
        return (may_rule and is_sole) or likeness(text, self.best.text) > 0

    def _names_content(self, first: Element, key: str) -> bool:
        """Whether the first heading titles all of the content, and not only a section."""
        is_unnamed = self.best.rank <= Rank.SHARED
        # An index opens with a heading of one letter.
        may_name = first.tag == "h1" or is_unnamed or (self.is_marked and len(key) > 1)
        best = name_key(self.best.text)
        is_similar = self.best.rank is Rank.ADDRESS or (key and (key in best or best in key))
        outranks_rest = len(self.root.select(first.tag)) == 1 and all(
            first.tag <= heading.tag for heading in self.headings
        )
        return may_name and bool(outranks_rest or is_similar)

    def _unless_slogan(self, text: str, rank: Rank) -> Rank:
        """A heading unlike the <title> is a slogan, if the <title> is surely the page's own."""
        site = name_key(self.candidates.site_name)
        is_own = self.best.rank is Rank.HOME or site not in ("", name_key(self.best.text))
        is_unlike = self.best.rank > Rank.SHARED and not likeness(text, self.best.text)
        return Rank.SLOGAN if is_own and is_unlike and not self.is_marked else rank


def _put_first(root: Element, heading: Element) -> None:
    # A bar for phones often shows the title a second time.
    for h1 in list(islice(root.iter_elements("h1"), 2)):
        if h1 != heading and h1.text == heading.text and h1 in _near_top(root):
            h1.extract()
    if heading.tag != "h1":
        _promote(root, heading)
    _demote_rivals(root, heading)
    heading.strip_tags("a")
    heading.remove("img")
    root.insert(0, heading)


def _near_top(root: Element) -> set[Node]:
    """The nodes that have no more than a kicker, a date or a breadcrumb trail before them."""
    found, length = set(), 0
    for node in root.descendants:
        found.add(node)
        if isinstance(node, Text) and (length := length + len(node.data.strip())) > _LONGEST_KICKER:
            break
    return found


def _promote(root: Element, heading: Element) -> None:
    """Make the heading the H1, and raise the rest with it if they all lie below it."""
    level = int(heading.tag[1])
    others = [other for other in root.select(HEADINGS) if other != heading]
    if all(int(other.tag[1]) > level for other in others):
        for other in others:
            other.tag = f"h{int(other.tag[1]) - level + 1}"
    heading.tag = "h1"


def _demote_rivals(root: Element, title: Element | None) -> None:
    """If other H1s remain, move every heading but the title down a level."""
    others = [heading for heading in root.iter_elements(HEADING_TAGS) if heading != title]
    if any(heading.tag == "h1" for heading in others):
        for heading in others:
            heading.tag = f"h{min(int(heading.tag[1]) + 1, 6)}"
