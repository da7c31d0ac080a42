"""A page's one-line description: its opening sentence, then "Covers: " and its topics."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sitefold._model.document import Document
from sitefold._model.ledger import Ledger
from sitefold._model.text import one_line, shorten
from sitefold._outline.folders import own_folder
from sitefold._outline.names import name_key
from sitefold._outline.openings import SENTENCE_END, STOPS, on_topic, openings, says_more, sentences
from sitefold._outline.topics import Topic, listed_topics, page_topics

MAX_CHARACTERS = 300
# A first sentence this short stays whole, however many topics there are. A longer one keeps 3/4.
SENTENCE_CHARACTERS = 260
# On a reference page, the names that it defines tell more than its prose does.
REFERENCE_SENTENCE_CHARACTERS = 120
# Up to this length a sentence is cut only at the end of a clause.
_UNCUT_CLAUSE_CHARACTERS = 200
MIN_META_CHARACTERS = 20
# A sentence that opens this many pages, with different titles, is a banner.
BANNER_PAGES = 3
# A topic says nothing of one page if this share of its folder has it, or of the whole site.
COMMON_SHARE = 0.2
_FEWEST_IN_COMMON = 3
_PAGES_COUNTED = 2000

_COVERS = "Covers: "
# Commas are then part of a topic, as in a lone "Arrays, unions, and enums".
_OWN_COMMA = re.compile(r"; |, (?:and|or) ")
_WORD = re.compile(r"\w+")
_CLAUSE_END = re.compile(r"[;:,] | [—–(]")
# "This module provides" says no more than "Provides".
_SELF_REFERENCE = re.compile(
    r"(?:This|The (?P<name>\S+)) "
    r"(?:module|package|page|chapter|section|document|article|guide|class)"
    r" (?=(?:provid|describ|defin|implement|contain|explain|document|offer|show|outlin)e?s )"
)
# What a generator leaves when it makes a description by cutting the page's text off.
_CUT_OFF = re.compile(r".*(?:\.{3}|…)\W?|.{150,}[^.!?。]")
_CODE = re.compile(r":=|[;)] ?[{}]|\)\.\w+\(|\w \{ ")
_EXAMPLE_FOLLOWS = re.compile(
    r",? (?:for (?:example|instance)|e\.g\.?|as follows|like (?:this|so))…$"
)
_INTRODUCES_LIST = re.compile(r"[:：]$| (?:are|includes?|following)$")
_SAME_START = 25


class Wording(NamedTuple):
    """What one page offers for its description."""

    url: str
    title: str
    own: str
    """From `describe`."""
    meta: str


def describe(document: Document) -> str:
    """From the page alone: the opening sentence, then its topics and the names that it defines."""
    lead = _first(
        openings(one_line(document.lead), document.markdown, document.title), document.title
    )
    topics = page_topics(document)
    if not lead:
        topics = max(topics, listed_topics(document.markdown), key=len)
    return _line(lead, topics, document.title, is_reference=len(document.definitions) > 2)


def prose_of(description: str) -> str:
    """The part of a description that the page's author wrote as a sentence."""
    return description.partition(_COVERS)[0].strip()


class SiteWording:
    """Revises descriptions with the whole site in view, dropping what many pages repeat."""

    def __init__(self, pages: Mapping[str, Wording], markdown: Callable[[str], str]) -> None:
        """`markdown` gives the text of a URL. It is asked only for pages that a banner opens."""
        self._markdown = markdown
        self._titles: Ledger[tuple[str, ...]] = Ledger()
        self._topics: Counter[tuple[str, str]] = Counter()
        for number, page in enumerate(pages.values()):
            self._count(page.title, page.meta, *sentences(prose_of(page.own))[:2])
            if number < _PAGES_COUNTED:
                topics = ("", *_topics_of(page.own))
                self._topics.update((at, text) for at in _scopes(page.url) for text in topics)
        self._later_leads: Ledger[str] = Ledger()
        """For a page that opens with a banner, the lead below it. That may be a banner too."""
        if any(len(titles) >= BANNER_PAGES for titles in self._titles.values()):
            leads = ((page, self._lead(page)) for page in pages.values())
            later = ((page.url, lead) for page, lead in leads if lead != prose_of(page.own))
            self._later_leads = Ledger(later)
            for url, lead in self._later_leads.items():
                self._count(pages[url].title, *sentences(lead)[:2])

    def _count(self, title: str, *texts: str) -> None:
        for text in filter(None, map(str.strip, texts)):
            titles = self._titles.get(text, ())
            if title not in titles and len(titles) < BANNER_PAGES:
                self._titles[text] = (*titles, title)

    def _lead(self, page: Wording) -> str:
        later = self._later_leads.get(page.url)
        if later is not None and not self._is_banner("".join(sentences(later)[:1]).strip()):
            return later
        own = prose_of(page.own)
        if (lead := on_topic(own, self._is_banner)) or not own:
            return lead
        paragraphs = openings("", self._markdown(page.url), page.title)
        return _first(paragraphs, page.title, self._is_banner)

    def description(self, page: Wording) -> str:
        own, topics, lead = prose_of(page.own), _topics_of(page.own), self._lead(page)
        lead = self._meta(page, lead, topics) or lead
        scopes = _scopes(page.url) if topics else ()
        rare = [text for text in topics if not any(self._is_common(at, text) for at in scopes)]
        if (lead, rare) == (own, topics):
            return page.own
        return _line(lead, [Topic(0, place, text) for place, text in enumerate(rare)], "")

    def _meta(self, page: Wording, lead: str, topics: list[str]) -> str:
        """The meta description, if it was written for this page and is no automatic excerpt."""
        if len(page.meta) < MIN_META_CHARACTERS or len(self._titles.get(page.meta, ())) > 1:
            return ""
        meta = one_line(html.unescape(page.meta[: 2 * MAX_CHARACTERS]))
        if _CODE.search(meta) or (lead and name_key(lead)[:_SAME_START] in name_key(meta)):
            return ""
        if _CUT_OFF.fullmatch(meta):
            if lead or len(topics) > 1:
                return ""
            meta = "".join(sentences(meta.rstrip(".…"))[:-1]) or meta
        return _first([meta], page.title, self._is_banner)

    def _is_banner(self, sentence: str) -> bool:
        return len(self._titles.get(sentence, ())) >= BANNER_PAGES

    def _is_common(self, scope: str, topic: str) -> bool:
        least = max(_FEWEST_IN_COMMON, COMMON_SHARE * self._topics[scope, ""])
        return self._topics[scope, topic] >= least


def _scopes(url: str) -> set[str]:
    """The whole site, and the page's folder."""
    return {"", own_folder(url).rpartition("/")[0]}


def _topics_of(description: str) -> list[str]:
    _, covers, topics = description.rpartition(_COVERS)
    separator = "; " if _OWN_COMMA.search(topics) else ", "
    return list(filter(None, topics.removesuffix(".").split(separator))) if covers else []


def _first(
    paragraphs: Iterable[str], title: str, is_banner: Callable[[str], bool] = lambda _: False
) -> str:
    """The first paragraph that is about the page, and says more than its title."""
    for paragraph in paragraphs:
        lead = on_topic(paragraph[: 2 * MAX_CHARACTERS], is_banner)
        # A manual page opens "name — what it does", and the line has the name already.
        rest = lead.removeprefix(f"{title} — ")
        if rest == lead and (start := _SELF_REFERENCE.match(lead)):
            rest = lead[start.end() :] if (start["name"] or "") in title else lead
        if rest != lead:
            return rest[:1].upper() + rest[1:]
        if says_more(lead, title, 1):
            return lead
    return ""


def _line(lead: str, topics: Iterable[Topic], title: str, is_reference: bool = False) -> str:
    """The first sentence, as many topics as fit, and further sentences if room remains."""
    lead = _completed(lead)
    opening = _first_sentence(lead, is_reference)
    room = MAX_CHARACTERS - len(opening) - len(_COVERS)
    chosen = _choose_topics(topics, f"{title} {opening}", room)
    # A lone heading says no more than the title does.
    if not lead and len(chosen) < 2:
        return ""
    covers = covers_line(chosen)
    return (_shortened(lead, MAX_CHARACTERS - len(covers)) + covers).strip()


def covers_line(topics: Sequence[str]) -> str:
    """ " Covers: A, B.", with a space in front. Empty without topics."""
    text = ("; " if any(", " in topic for topic in topics) else ", ").join(topics)
    return text and f" {_COVERS}{text}{'' if text[-1] in STOPS else '.'}"


def _completed(lead: str) -> str:
    """End the lead with a stop, dropping a last sentence that only introduces a list."""
    if _INTRODUCES_LIST.search(lead):
        cut = _EXAMPLE_FOLLOWS.sub(".", f"{lead.rstrip(':：')}…")
        lead = "".join(sentences(lead)[:-1]) or cut
    return f"{lead}." if lead and lead[-1] not in STOPS else lead


def _first_sentence(lead: str, is_reference: bool) -> str:
    """The part of the lead that stays however many topics there are."""
    first = lead[: end.end()] if (end := SENTENCE_END.search(lead)) else lead
    limit = REFERENCE_SENTENCE_CHARACTERS if is_reference else SENTENCE_CHARACTERS
    if len(first) <= limit:
        return first
    cut = _shortened(first, limit * 3 // 4)
    is_clause = _CLAUSE_END.match(first, len(cut) - 1)
    return cut if is_clause or len(first) > _UNCUT_CLAUSE_CHARACTERS else first


def _choose_topics(topics: Iterable[Topic], said: str, room: int) -> list[str]:
    """The best topics that fit and add a word to what is `said`, in the page's order."""
    known = set(_WORD.findall(said.lower()))
    chosen: dict[int, str] = {}
    for _, place, text in topics:
        if len(text) + 2 <= room and not known.issuperset(words := _WORD.findall(text.lower())):
            chosen[place] = text
            known.update(words)
            room -= len(text) + 2
    return [chosen[place] for place in sorted(chosen)]


def _shortened(lead: str, room: int) -> str:
    """Whole sentences if any fit, or else the first one up to the end of a clause or word."""
    if len(lead) <= room:
        return lead
    if ends := [end.end() for end in SENTENCE_END.finditer(lead) if end.end() <= room]:
        return lead[: ends[-1]]
    if ends := [end.start() for end in _CLAUSE_END.finditer(lead, room // 2, room)]:
        return lead[: ends[-1]].rstrip(",;:") + "…"
    return shorten(lead, room)
