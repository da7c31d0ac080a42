"""Finds the opening sentences that say what a page is about."""

import re
from collections.abc import Callable, Iterator
from itertools import dropwhile, pairwise

from sitefold._model.text import one_line

STOPS = ".!?。！？…"
# Under a later heading than this, the text is about a part of the page.
MAX_HEADINGS_BEFORE = 2
_READ = 6000
_FIRST_PART = 500
_SHORTEST_PARAGRAPH = 25
_LEAST_NEWS_BYTES = 12
# Without a full stop, this many words are a label.
_LABEL_WORDS = 5

# Not the stop of "I. J. Good", "e.g." or "Dr.". Starting with the stop keeps the search fast.
SENTENCE_END = re.compile(
    r"[.!?。！？](?:(?<=[。！？])|$|(?=\s+[^a-z])(?<!\b[A-Z].)(?<!\.[A-Za-z].)"
    r"(?<!\b(?:vs|cf|al|Dr|Mr|Ms|St|No).)(?<!\b(?:etc|Inc|Ltd|Mrs|Fig).))"
)
_OFF_TOPIC = {
    "byline": r"(?:(?:posted|written|published|contributed|created) (?:by\b|on\b|in\b|\d)|authors?:"
    r"|(?-i:[Bb]y [A-Z][\w.]* [A-Z])|.{0,60}\b(?:min(?:ute)?|second)s? read\b)",
    "update note": r"(?:last (?:updated?|modified|edited|reviewed|revised)"
    r"|updated(?: on|:| \w* ?\d)|(?:deprecated since|(?:new|added|changed) in) version"
    r"|(?:update|edit)(?: ?\(.*\)| [\d\W]+| \w+ [\d\W]+)?:)",
    "banner": r"(?:you(?: are|['’]re) (?:viewing|reading|looking at|browsing)|(?:note|warning|nb):"
    r"|this (?:\w+ )?(?:page|post|article|document\w*|content|site) (?:is|was|has) (?:\w+ ){0,2}"
    r"(?:outdated|out of date|archived|published|appeared|available in|translated|construction)"
    r"|this is (?:historical|archived|an? (?:old|archived))|.{0,80}\b(?:uses? cookies"
    r"|enable javascript|ad ?blockers? if))",
    "greeting": r"(?:(?:hi|hello|hey|howdy|dear|greetings|happy)\b.{0,50}[!,:]$"
    r"|(?:hi|hello|hey)(?: \w+)?\.$|(?:welcome(?: back)? to|welcome!|thanks|thank you)[^,]{0,60}$)",
    "copyright": r"(?:(?<=©)|copyright)(?: ©| \(c\))? ?\d{4}\b",
    "exclamation": r".{0,24}[!！]$",
    "image": r"(?:image|figure|photo)(?: \d| by| credit)",
    "label or emoji": r"(?:\w+ ){0,3}\w+:$",
    "continuation": r"(?-i:and|or|but|where|which) ",
    "caveat": r"(?:(?:please )?note that |before (?:reading|you (?:begin|start|read))\b)",
    "parameter": r"(?-i:[A-Z] - [a-z])",
    "pointer": r"(?:for (?:more|further|full) \w+,? (?:please )?see|find .{1,40} here\.$)",
    "step": r"(?:suppose|consider|(?:.{0,60}, )?(?:run|add|issue|type|execute))\b"
    r"(?: [\w']+){0,7} (?:following|this)\b.{0,45}:$",
}
_IS_OFF_TOPIC = re.compile(rf"\W*(?:{'|'.join(_OFF_TOPIC.values())})", re.IGNORECASE)
# An epigraph ends with its author: "... still voodoo. -- Ada Oak".
_EPIGRAPH = re.compile(r"[.!?”\"] (?:--|[—–―]) ?[A-Z]\w+(?: [A-Z][\w.]*){1,3}$")
_NOTE_HEADING = re.compile(r"#+ (?:note|warning|caution|important)\n", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_KEYWORDS = re.compile(r"(?:[^\s,]+(?: [^\s,]+)?, ?){3}.*[^.!?]")
_FILLER = re.compile(
    r"\b(?:an?|the|of|for|to|and|official|(?:web)?site|home(?:page)?|page|docs|documentation"
    r"|welcome|api|rust(?= \S+ crate)|crate)\b"
)
_INTRODUCES = re.compile(
    r".{0,30}(?:intro|overview|summary|description|synopsis|about|abstract|background|motivation"
    r"|purpose|goal|problem|glance|what |why |tl;dr|name\b|contents)"
)
_CODE_BLOCK = re.compile(r"(?ms)^[ >]*```.*?(?:```|\Z)")
_HEADING = re.compile(r"^#{2,6} (\[.*\]\([^()#\s]*\)$)?", re.MULTILINE)
_PARAGRAPH = re.compile(r"(?<=\n\n)(?![-*+] |\d+\. |!\[)[^\s#>|<].*(?:\n.+)*")
# A line of a callout, a quotation or a list that reads as a sentence.
_STRAY_SENTENCE = re.compile(r"^(?:[ >]|[-*] )++(\w.{20,}[.!?。])$", re.MULTILINE)
_LIST_AFTER_COLON = re.compile(r"^(.+:)\n\n((?:(?:[-*]|\d+\.) .+\n*)+)", re.MULTILINE)
_ITEM = re.compile(r"(?:[-*]|\d+\.) (.+)")
_LINK = re.compile(r"!?\[[^\[\]]*\]\([^)\s]*\)")
_INLINE_MARKUP = re.compile(r"\[\^\w+\]|\]\([^)\s]*\)|!?\[|[\]*`\\]")


def sentences(text: str) -> list[str]:
    ends = [0, *(end.end() for end in SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if end > start]


def says_more(text: str, title: str, least: int = _LEAST_NEWS_BYTES) -> bool:
    """Whether it adds that many bytes of words to the title, and is no list of keywords."""
    news = set(_WORD.findall(_FILLER.sub("", text.lower()))) - set(_WORD.findall(title.lower()))
    return len("".join(news).encode()) >= least and not _KEYWORDS.fullmatch(text)


def on_topic(text: str, is_repeated: Callable[[str], bool] = lambda _: False) -> str:
    """The text from its first sentence that is no byline, banner or greeting."""
    parts = [] if _EPIGRAPH.search(text) else sentences(text)
    kept = dropwhile(lambda s: is_repeated(s.strip()) or _IS_OFF_TOPIC.match(s.strip()), parts)
    return "".join(kept).strip()


def openings(lead: str, markdown: str, title: str) -> Iterator[str]:
    """The paragraphs that may open a description, best first. `lead` is the extractor's choice."""
    text = _CODE_BLOCK.sub("", markdown[:_READ])
    end = _end_of_introduction(text, title)
    start = lead[:_SHORTEST_PARAGRAPH]
    if start in text[:end] or start in _plain(text[:end]) or start not in _plain(text[end:]):
        yield _with_list(lead, text)
    for found in _PARAGRAPH.finditer(text, 0, end):
        paragraph = _plain(found[0])
        is_prose = len(_LINK.sub("", found[0])) >= _SHORTEST_PARAGRAPH
        if is_prose and (paragraph.endswith((*STOPS, ":")) or paragraph.count(" ") >= _LABEL_WORDS):
            yield _with_list(paragraph, text)
    yield from (_plain(found[1]) for found in _STRAY_SENTENCE.finditer(text, 0, end))


def _end_of_introduction(text: str, title: str) -> int:
    """The offset of the first heading that starts a subtopic or another page's teaser."""
    headings = list(_HEADING.finditer(text))
    if len(headings) > MAX_HEADINGS_BEFORE:
        start = headings[0].start()
        if _NOTE_HEADING.match(text, start):
            return start
        first = _plain(text[start : start + _FIRST_PART]).lower()
        stems = (word.encode()[:5] for word in _WORD.findall(title.lower()) if len(word) > 2)
        if not _INTRODUCES.match(first) and not any(stem in first.encode() for stem in stems):
            return start
    ends = (h.start() for n, h in enumerate(headings) if h[1] or n == MAX_HEADINGS_BEFORE)
    return next(ends, len(text))


def _with_list(paragraph: str, markdown: str) -> str:
    """Append the items of the list that follows a lone sentence ending in a colon."""
    if paragraph.endswith(":") and not SENTENCE_END.search(paragraph):
        for found in _LIST_AFTER_COLON.finditer(markdown):
            if paragraph.endswith(_plain(found[1])):
                items = (_plain(item).rstrip(".,;") for item in _ITEM.findall(found[2]))
                return f"{paragraph} {'; '.join(items)}."
    return paragraph


def _plain(markdown: str) -> str:
    return one_line(_INLINE_MARKUP.sub("", markdown))
