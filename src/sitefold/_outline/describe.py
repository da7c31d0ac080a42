"""A line that says what a page is and what it covers, made from the page alone."""

import re
from collections.abc import Container, Iterable

from sitefold._model.document import Document
from sitefold._model.ledger import Ledger
from sitefold._model.text import one_line, shorten
from sitefold._outline.topics import Topic, listed_topics, page_topics

MAX_CHARACTERS = 300
# However many topics there are, a first sentence this short stays whole,
SENTENCE_CHARACTERS = 130
# and a longer one keeps this much.
OPENING_CHARACTERS = 100
MIN_META_CHARACTERS = 20

_COVERS = "Covers: "
_STOPS = ".!?。！？…"
_SENTENCE_END = re.compile(
    r"[.!?。！？](?:(?<=[。！？])|(?<!\.[A-Za-z].)(?<!\betc.)(?<!\bvs.)(?=\s+[^a-z]|$))"
)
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
# A line of a callout, a quotation or a list that reads as a sentence.
_STRAY_SENTENCE = re.compile(r"^(?:[ >]|[-*] )*+(\w.{20,}[.!?。])$", re.MULTILINE)
_CODE_BLOCK = re.compile(r"(?ms)^[ >]*```.*?(?:```|\Z)")
_INLINE_MARKUP = re.compile(r"\]\([^)\s]*\)|!?\[|[\]*`\\]")
# What a generator leaves when it makes a description by cutting the page's text off.
_CUT_SENTENCE = re.compile(r"(?<=[.!?] )[^.!?]*(?:\.{3}|…)$")


def describe(document: Document) -> str:
    """The opening sentence, then the page's topics and the names that it defines."""
    lead = one_line(document.lead) or _first_sentence(document.markdown)
    # A manual page opens "name — what it does", and the line has the name already.
    if (purpose := lead.removeprefix(f"{document.title} — ")) != lead:
        lead = purpose[:1].upper() + purpose[1:]
    start = _SELF_REFERENCE.match(lead)
    if start and (start["name"] or "") in document.title:
        lead = lead[start.end()].upper() + lead[start.end() + 1 :]
    topics = page_topics(document)
    if not lead:
        topics = max(topics, listed_topics(document.markdown), key=len)
    # One heading and no more says no more than the title does.
    return _line(lead, topics, document.title) if lead or len(topics) > 1 else ""


def shared_descriptions(metas: Iterable[str]) -> Container[str]:
    """The meta descriptions that say nothing of one page, since several carry them."""
    is_shared: Ledger[bool] = Ledger()
    for meta in metas:
        is_shared[meta] = meta in is_shared
    return Ledger((meta, None) for meta, shared in is_shared.items() if shared)


def choose_description(own: str, meta: str, shared: Container[str]) -> str:
    """`own` is from `describe`. What the author wrote for this one page replaces its opening."""
    if meta in shared or len(meta := one_line(meta)) < MIN_META_CHARACTERS:
        return own
    _, covers, topics = own.rpartition(_COVERS)
    separator = "; " if _OWN_COMMA.search(topics) else ", "
    texts = topics.removesuffix(".").split(separator) if covers else []
    meta = _CUT_SENTENCE.sub("", meta[: 2 * MAX_CHARACTERS]).rstrip()
    return _line(meta, [Topic(0, place, text) for place, text in enumerate(texts)], "")


def prose_of(description: str) -> str:
    """The part of a description that the page's author wrote as a sentence."""
    return description.partition(_COVERS)[0].strip()


def _line(lead: str, topics: Iterable[Topic], title: str) -> str:
    lead = re.sub(r"[:：]$", "…", lead[: 2 * MAX_CHARACTERS])
    if lead and lead[-1] not in _STOPS:
        lead += "."
    first = _SENTENCE_END.search(lead)
    is_short = first is not None and first.end() <= SENTENCE_CHARACTERS
    opening = _opening(lead, first.end() if first and is_short else OPENING_CHARACTERS)
    room = MAX_CHARACTERS - len(opening) - len(_COVERS)
    said = set(_WORD.findall(f"{title} {opening}".lower()))
    chosen: dict[int, str] = {}
    for _, place, text in topics:
        if len(text) + 2 <= room and not said.issuperset(words := _WORD.findall(text.lower())):
            chosen[place] = text
            said.update(words)
            room -= len(text) + 2
    separator = "; " if any(", " in text for text in chosen.values()) else ", "
    covers = separator.join(chosen[place] for place in sorted(chosen))
    covers = covers and f" {_COVERS}{covers}{'' if covers[-1] in _STOPS else '.'}"
    return (_opening(lead, MAX_CHARACTERS - len(covers)) + covers).strip()


def _opening(lead: str, room: int) -> str:
    """Whole sentences if any fit, else the first one up to a clause's end or a word's."""
    if len(lead) <= room:
        return lead
    if ends := [end.end() for end in _SENTENCE_END.finditer(lead) if end.end() <= room]:
        return lead[: ends[-1]]
    if ends := [end.start() for end in _CLAUSE_END.finditer(lead, room * 2 // 3, room)]:
        return lead[: ends[-1]].rstrip(",;:") + "…"
    return shorten(lead, room)


def _first_sentence(markdown: str) -> str:
    """For a page without a paragraph of its own."""
    found = _STRAY_SENTENCE.search(_CODE_BLOCK.sub("", markdown[: 10 * MAX_CHARACTERS]))
    return one_line(_INLINE_MARKUP.sub("", found[1])) if found else ""
