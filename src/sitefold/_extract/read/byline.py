"""The short lines around a headline, where a page says who wrote it and when."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text

from sitefold._extract.read.dates import AGE, day_of, find_day
from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import attribute, has_words, matches, parent_of, text_of

_LINES_BEFORE = 8
_LINES_AFTER = 60
_LONGEST_LINE = 150
# A summary and a caption may precede the byline. After this much prose, the article has begun.
_MOST_PROSE = 700
_NODES_BEFORE = 100
_NODES_AFTER = 800
_MOST_NAME_WORDS = 5

_UNREAD = (
    "script, style, svg, template, select, pre, code, nav, figcaption,"
    "#footer, footer:not(article *, main *), [class*=comment-]:not(body, article)"
)
_TEASER = (
    ":is(h2, h3, h4) a[href]:not([href*='#']), a[href]:not([href*='#']) :is(h2, h3, h4),"
    "a:is([class*=topic-name], [class*=topic-title], .topictitle)"
)
_CATEGORY = "a[href*='category/'], a[href*='categories/']"
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en)?|auteurs?|writers?|contributors?|staff|users?|u|members?|profile)/."
    r"|/(?:member|memberlist|profile)\.php\?|[?&]author=\d|action=profile",
    re.IGNORECASE,
)
_AUTHOR_CLASSES = (
    ":is([class*=author i], [class*=byline i], [class*=username i], [class*=user-name],"
    "[class*=writer i], [class*=autor i], [itemprop=author])"
    ":not(body, main, article, [class*=authoriz i], [class*=authorit i])"
)
_BY = re.compile(
    r"(?:^|[|·•—–,-] |\d )(?:(?:written|reported|posted|published|started|submitted|words|text"
    r"|story|article|recipe|geschrieben|écrit|escrito) )?"
    r"(?:by|von|par|por|door|(?:author|autor|auteur)(?:\(s\)|s)?(?=:|$))(?::\s*|\s+|$)",
    re.IGNORECASE,
)
_NAME_END = re.compile(
    r"\s[|·•—–/-](?:\s|$)|\s(?:on|in|at|am|le|(?i:updated|published|posted|last))\b|[(|<]|,? \d"
)
_NAME_JOINT = re.compile(r",|\s(?:and|und|et|y|&|with)\s")
_PARTICLES = frozenset({"the", "van", "von", "de", "der", "den", "da", "di", "del", "la", "of"})
_NOT_A_NAME = re.compile(
    r"\b(?:by|authors?|posts?|posted|written|published|updated|reviewed|edited|share|follow|read"
    r"|about|view|more|comments?|reply|log(?:in)?|sign|subscribe|home|blog|profile|ago|min|default"
    r"|register|members?|contents|sponsored|try|join|prev|next)\b|[:?!@\[]|//",
    re.IGNORECASE,
)
_ANOTHER_ROLE = re.compile(
    r"(?:review|edit|check|photo|image|illustrat|last post|reply)\w* by\W*$", re.IGNORECASE
)
_UPDATED = re.compile(
    r"updat|modifi|edited|revis|reviewed|aktualis|geändert|mis à jour|actualiz|aggiorn|更新", re.I
)
_PUBLISHED = re.compile(
    r"publi|posted|created|written|asked|started|submitted|opened|\bby\b|^(?:post )?(?:date|time)\b"
    r"|datum|veröffentlicht|\bvon\b|公開|投稿|发布",
    re.IGNORECASE,
)
# Separate patterns each start with a literal, which makes searching a whole page quick.
_DATE_LABELS = [
    re.compile(rf"{word}(?: on| am)?:?\s*")
    for word in ("Published", "Posted", "Datum", "Veröffentlicht")
]
_ANOTHER_EVENT = re.compile(
    r"join|regist|since|born|died|deadline|expir|until|\bends?\b|last (?:post|repl)", re.I
)
# Nothing, a weekday, a time of day, or a name set off by a comma.
_NO_LABEL = re.compile(
    r"[\W\d]*(?:(?:on|am|le|el) ?)?(?:\w{2,3}|\w+(?:day|tag|di|dag))?[\W\d]*(?<!:)|[^:]{,40},",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[|·•»—–]|\s-\s")
_WORD = re.compile(r"[^\W\d_]{2,}")


class Byline(NamedTuple):
    author: str = ""
    published: str = ""
    modified: str = ""
    category: str = ""


class _Line(NamedTuple):
    text: str
    holder: Element
    before: str
    """The line in front of it, which may be its label."""


def read_byline(headline: Element) -> Byline:
    texts = islice(_texts(islice(headline.preceding, _NODES_BEFORE), 0), _LINES_BEFORE)
    above = list(takewhile(lambda text: not _is_in_site_header(text[1], headline), texts))
    below = islice(_texts(islice(headline.following, _NODES_AFTER), _MOST_PROSE), _LINES_AFTER)
    lines = [*_labelled(below), *reversed(list(_labelled(reversed(above))))]
    days = dict(reversed([found for line in lines if (found := _dated(line))]))
    category = next((line.text for line in lines if line.holder.closest(_CATEGORY)), "")
    # Away from a date, such a link is part of a menu.
    return Byline(_author(lines), **days, category=category if days else "")


def _texts(nodes: Iterable[Node], room: int) -> Iterator[tuple[str, Element]]:
    """Short texts, up to the page's prose or the first teaser for another page."""
    paragraph, is_prose = None, False
    for node in nodes:
        if not isinstance(node, Text) or not (text := node.data.strip()):
            continue
        holder = parent_of(node)
        if holder is None or not has_words(text) or holder.closest(_UNREAD):
            continue
        if (around := holder.closest("p")) != paragraph:
            paragraph = around
            is_prose = around is not None and _is_prose(around)
        if not is_prose and len(text) <= _LONGEST_LINE:
            if _is_teaser(holder):
                return
            yield clean_line(text), holder
        elif (room := room - len(text)) < 0:
            return


def _is_teaser(holder: Element) -> bool:
    is_linked_heading = holder.closest(_TEASER) is not None
    return is_linked_heading and not _is_profile_link(holder) and not _has_author_class(holder)


def _is_prose(paragraph: Element) -> bool:
    return len(text_of(paragraph)) > _LONGEST_LINE and paragraph.select_one("br") is None


def _is_in_site_header(holder: Element, headline: Element) -> bool:
    """A site's header shows today's date and the logged-in user, which are no byline."""
    frame = holder.closest(":is(header, [role=banner], #header, aside, head):not(article *)")
    return frame is not None and frame not in headline.ancestors


def _labelled(texts: Iterable[tuple[str, Element]]) -> Iterator[_Line]:
    before = ""
    for text, holder in texts:
        yield _Line(text, holder, before)
        before = text


def labelled_day(text: str) -> str:
    """The date after "Published" or "Posted" anywhere in the text, if there is only one."""
    ends = (found.end() for label in _DATE_LABELS for found in label.finditer(text))
    days = (find_day(text[end : end + 30]) for end in ends)
    found = {day.iso for day in days if day and day.start == 0}
    return found.pop() if len(found) == 1 else ""


def _day_and_label(text: str, holder: Element) -> tuple[str, str]:
    """The line's date, and the words before it. A date inside a sentence does not count."""
    if (day := find_day(text)) is None:
        is_stamp = holder.tag == "time" or any(map(str.isdigit, text)) or AGE.fullmatch(text)
        stamp = is_stamp and holder.closest("[datetime], :is(span, abbr, a)[title]")
        return day_of(attribute(stamp, "datetime"), attribute(stamp, "title")) if stamp else "", ""
    rest = _SEPARATOR.split(text[day.end :])[0]
    if len(_WORD.findall(rest)) > 3 and not _BY.search(rest.strip()):
        return "", ""
    return day.iso, _SEPARATOR.split(text[: day.start])[-1].strip()


def _dated(line: _Line) -> tuple[str, str] | None:
    """Whether the line gives the "published" or the "modified" date, and that date."""
    text, holder, before = line
    iso, label = _day_and_label(text, holder)
    if not iso:
        return None
    is_bare = _NO_LABEL.fullmatch(label) is not None
    if is_bare and len(before) < 30 and not find_day(before):
        is_bare = not before.endswith(":") and not holder.closest("dd, th + td, h2 ~ h2")
        label = f"{before} {label}"
    if _ANOTHER_EVENT.search(label) or len(_WORD.findall(label)) > 8:
        return None
    if _UPDATED.search(label):
        return "modified", iso
    return ("published", iso) if is_bare or _PUBLISHED.search(label) else None


# Each line is searched again as the next one's label, and a site repeats many.
_by = lru_cache(maxsize=256)(_BY.search)


def _author(lines: list[_Line]) -> str:
    """The nearest name after "by" or in a link to a profile; else one with an author's class."""
    by_class = ""
    for text, holder, before in lines:
        if "by" in before.lower() and _ANOTHER_ROLE.search(before):
            continue
        cue, cue_before = _by(text), _by(before)
        is_announced = bool(cue_before and cue_before.end() == len(before))
        if cue or is_announced or _is_profile_link(holder):
            may_be_handle = holder.closest("a") is not None
            if name := person(text[cue.end() :] if cue else text, may_be_handle=may_be_handle):
                return name
        elif not by_class and _has_author_class(holder) and not find_day(text):
            name = person(text, may_be_handle=False)
            by_class = name if " " in name or (holder.closest("a") and name == text) else ""
    return by_class


def _is_profile_link(holder: Element) -> bool:
    link = holder.closest("a")
    return link is not None and bool(
        "author" in attribute(link, "rel")
        or _PROFILE.search(attribute(link, "href"))
        or "username" in attribute(link, "class")
    )


def _has_author_class(holder: Element) -> bool:
    return any(matches(one, _AUTHOR_CLASSES) for one in (holder, *islice(holder.ancestors, 2)))


def person(text: str, *, may_be_handle: bool) -> str:
    """The names that a line opens with, if they look like names. A handle needs no capitals."""
    name = _NAME_END.split(text, 1)[0].strip(" ,;|·•—–-")
    if day := find_day(text):
        name = name[: day.start].strip(" ,")
    if not _WORD.search(name) or name in _PARTICLES or _NOT_A_NAME.search(name):
        return ""
    for part in _NAME_JOINT.split(name):
        words = [word for word in part.split() if word not in _PARTICLES]
        is_lower = any(word[0].islower() or word[0] in "0123456789~#" for word in words)
        if len(words) > _MOST_NAME_WORDS or (is_lower and not (may_be_handle and len(words) == 1)):
            return ""
    return name
