"""The page's title without its site's name, and the H1 that opens the Markdown."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from turbohtml import Element, Text

from sitefold._extract.read.invisible import clean_line
from sitefold._extract.tree import HEADING_TAGS, HEADINGS, VERBATIM, make
from sitefold._model.urls import origin_of

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«›/~]|::|--)\s+|\s+\|\s*|\s*[｜]\s*")
# Any of these parts a title where the page's name or the site's is known to lie on one side.
_MARK = re.compile(r"\s+[^\w\s&+]{1,2}\s+|:\s+|\s*[|｜：]\s*")
# Javadoc and Texinfo: "Files (The Manual)". DokuWiki: "files [Handbook]".
_BRACKETED_SITE = re.compile(r"([^()]+) (?:\((?=[A-Z][^() ]* )|\[(?=\D{1,100}$))([^()\[\]]+)[)\]]")
# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_A_WORD = re.compile(r"[\W_]+")
_LONGEST_SITE_NAME_WORDS = 6
_LONGEST_KICKER = 200
_LONGEST_TITLE = 300


class Title(NamedTuple):
    text: str
    site_name: str
    headline: Element | None = None
    """Where the page shows it."""
    is_home: bool = False


def split_title(full: str, site_name: str, headlines: list[str], url: str | None) -> Title:
    """Part a <title> into the page's name and the site's. `headlines` are other names for it."""
    cuts = list(_SEPARATOR.finditer(full))[:20]
    site = site_keys(site_name, url)
    names = {name_key(headline) for headline in headlines} - site
    bracketed = _BRACKETED_SITE.fullmatch(full)
    if bracketed and not cuts and not any(name_key(bracketed[2]) in name for name in names):
        return Title(bracketed[1], site_name or bracketed[2])
    parts = [(full[: cut.start()], full[cut.end() :]) for cut in islice(_MARK.finditer(full), 20)]
    first, last = (full[: cuts[0].start()], full[cuts[-1].end() :]) if cuts else ("", "")
    if name_key(full) in names and not (last and name_key(last) in site):
        return Title(full, site_name)
    for front, back in reversed(parts):
        if name_key(front) in names and name_key(back):
            return Title(front, site_name or last)
    for front, back in parts:
        if name_key(back) in names and name_key(front):
            return Title(back, site_name or first)
    for front, back in parts:
        # A tagline may follow the site's name.
        ends = {name_key(back), name_key(title_parts(back)[0])} - {""}
        if name_key(front) and ends & site:
            return Title(front, site_name or back)
        if name_key(front) in site - {""} and ends:
            return Title(back, site_name or front)
    if last and len(last.split()) <= _LONGEST_SITE_NAME_WORDS:
        return Title(full[: cuts[-1].start()], site_name or last)
    return Title(full, site_name)


def title_parts(full: str) -> list[str]:
    bracketed = _BRACKETED_SITE.fullmatch(full)
    return list(bracketed.groups()) if bracketed else _SEPARATOR.split(full)


@lru_cache(maxsize=64)
def name_key(text: str) -> str:
    return _NOT_A_WORD.sub("", text.casefold())


def site_keys(site_name: str, url: str | None) -> frozenset[str]:
    """The keys of texts that name no page: the site's name, its host, and no words at all."""
    host = (urlsplit(origin_of(url)).hostname or "").removeprefix("www.") if url else ""
    return frozenset(map(name_key, ("", site_name, host, host.rpartition(".")[0])))


def name_from_url(url: str | None) -> str:
    """What to call a page that gives itself no name."""
    if not url:
        return ""
    parts = urlsplit(url)
    steps = [re.sub(r"\.\w{1,5}$", "", unquote(step)) for step in parts.path.split("/")]
    named = [step for step in steps if step not in ("", "index")]
    return clean_line(named[-1] if named else parts.hostname or "")


def heading_text(heading: Element) -> str:
    """A heading as plain text, without the marks of footnotes."""
    if len(heading) == 1 and isinstance(heading[0], Text):
        return clean_line(heading.text)
    pieces = []
    for node in heading.descendants:
        parent = node.parent
        if isinstance(node, Element):
            pieces.append(" " if node.tag in ("br", "div", "p") else "")
        elif isinstance(node, Text) and not (
            isinstance(parent, Element) and parent.tag == VERBATIM and parent.attr("note")
        ):
            pieces.append(node.data)
    return clean_line("".join(pieces))


def ensure_h1(root: Element, title: Title, *, is_marked: bool) -> str:
    """Make the content open with an H1, and return the page's title."""
    heading = _own_heading(root, title, is_marked)
    if heading is None:
        if title.text:
            _demote_rivals(root, None)
            root.insert(0, make("h1", title.text))
        return title.text
    text = heading_text(heading)
    if heading.tag != "h1":
        _promote(root, heading)
    _demote_rivals(root, heading)
    heading.strip_tags("a")
    heading.remove("img")
    root.insert(0, heading)
    # A <title> that is not set against a site's name is often the same on every page.
    is_own_title = title.is_home or name_key(title.site_name) not in ("", name_key(title.text))
    return title.text if is_own_title and not is_marked and not likeness(text, title.text) else text


def likeness(heading: str, title: str) -> float:
    """From 0, unless half the words of the shorter are in the other, to 1 for the same words."""
    if name_key(heading) == name_key(title):
        return 1.0
    one, other = (set(_WORD.findall(_HUMP.sub(" ", text).casefold())) for text in (heading, title))
    shared = len(one & other)
    return shared / len(one | other) if 2 * shared >= min(len(one), len(other)) > 0 else 0.0


def _own_heading(root: Element, title: Title, is_marked: bool) -> Element | None:
    """The heading that names the whole content: it says the title, or it comes first."""
    headings = [
        heading
        for heading in islice(root.iter_elements(HEADING_TAGS), 10)
        if len(heading.text) < _LONGEST_TITLE or heading.tag == "h1"
    ]
    if not headings:
        return None
    shown = title.headline
    if shown and shown in headings and (shown.tag == "h1" or _is_near_top(shown, root)):
        return shown
    key = name_key(title.text)
    may_rule = is_marked or shown is None
    is_sole_h1 = may_rule and sum(heading.tag == "h1" for heading in headings) == 1
    for heading in sorted(headings, key=lambda heading: heading.tag != "h1"):
        is_h1, name = heading.tag == "h1", name_key(heading_text(heading))
        if name == key and (is_h1 or _is_near_top(heading, root)):
            return heading
        # Of several H1s, as in a list of posts, the first is no more the title than the rest.
        stands_out = is_h1 and (is_sole_h1 or likeness(heading.text, title.text))
        if stands_out and _is_near_top(heading, root) and name != name_key(title.site_name):
            return heading
    first = headings[0]
    name = name_key(heading_text(first))
    is_similar = not key or (name and (name in key or key in name))
    outranks_rest = len(root.select(first.tag)) == 1 and all(first.tag <= h.tag for h in headings)
    # An index opens with a heading of one letter.
    is_name = first.tag == "h1" or (is_marked and (len(name) > 1 or not key))
    # An H1 above the content leaves the headings inside it to be sections.
    is_open = shown is None or shown.tag != "h1"
    names_page = is_open and is_name and (outranks_rest or is_similar)
    return first if names_page and _is_near_top(first, root) else None


def _is_near_top(heading: Element, root: Element) -> bool:
    """Whether no more than a kicker, a date or a trail comes before the heading."""
    length = 0
    for node in root.descendants:
        if node == heading or length > _LONGEST_KICKER:
            break
        if isinstance(node, Text):
            length += len(node.data.strip())
    return length <= _LONGEST_KICKER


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
