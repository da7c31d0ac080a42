"""Bold, italic and struck text, written with delimiters wherever CommonMark reads them as such."""

import string
import unicodedata
from itertools import takewhile

from turbohtml import Element, Text

from sitefold._extract.constructs.escapes import mid_line
from sitefold._extract.tree import AFTER_TAG, ANY_BLOCK, HEADINGS, PIN, has_words, parent_of, tag_of

DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_DELIMITER = "*"
_EDGES = {"a": "]", "code": "]", "img": "]", "br": " ", "p": " ", "div": " "}
_EMPHASIS = ", ".join(DELIMITERS)
_WRITTEN = frozenset({*ANY_BLOCK.split(","), *DELIMITERS, "a", "code", "q", "sub", "sup"})
DOUBLED_EMPHASIS = "strong strong, em em, del del"
_REDUNDANT = (
    f"{DOUBLED_EMPHASIS}, :is({HEADINGS}) strong, "
    f":is({_EMPHASIS}, sup, sub):has({ANY_BLOCK}, hr, br)"
)


def normalise_emphasis(root: Element) -> None:
    if root.select_one(f"{_EMPHASIS}, sup, sub") is None:
        return
    root.strip_tags(_REDUNDANT)
    _unwrap_holders(root)
    for element in root.select(_EMPHASIS):
        before = element.previous_sibling
        if isinstance(before, Element) and before.tag == element.tag:
            before.extend(list(element.extract()))
    root.normalize()
    for element in reversed(root.select(_EMPHASIS)):
        text = element.text
        if len(element) == 1 and type(element[0]) is Text and (text[:1] + text[-1:]).isalnum():
            continue
        is_italic_code = element.tag == "em" and list(map(tag_of, element)) == ["code"]
        if is_italic_code or not has_words(text):
            element.unwrap()
        else:
            _free_edge(element, at_end=False)
            _free_edge(element, at_end=True)


def _unwrap_holders(root: Element) -> None:
    """Unwrap parents that Markdown has no syntax for, so that siblings show what is adjacent."""
    holders = list(dict.fromkeys(map(parent_of, root.select(_EMPHASIS))))
    seen = {root}
    for holder in holders:
        if holder is None or holder in seen or holder.tag in _WRITTEN or holder.tag[0] == "_":
            continue
        seen.add(holder)
        if holder.select_one(ANY_BLOCK) is None:
            holders.append(parent_of(holder))
            holder.unwrap()


def _free_edge(element: Element, *, at_end: bool) -> None:
    """Move white space or punctuation outside where CommonMark needs it: not `**a:**b`."""
    step = -1 if at_end else 1
    move_out = element.insert_after if at_end else element.insert_before
    while True:
        edge = element[-1 if at_end else 0]
        if not isinstance(edge, Text):
            return
        text = edge.data[::step]
        size = len(text) - len(text.lstrip())
        if not size and _touching(element, at_end=at_end).isalnum():
            size = sum(1 for _ in takewhile(_is_detachable, text))
        if size == len(text):
            move_out(edge)
        elif size:
            edge.data = text[size:][::step]
            move_out(Text(text[:size][::step]))
        else:
            return


def _is_detachable(character: str) -> bool:
    """Punctuation that can leave its word, unlike the end of "99.9%" or "C++"."""
    return _is_punctuation(character) and character not in "%‰+#$"


def _is_punctuation(character: str) -> bool:
    return character in string.punctuation or unicodedata.category(character)[0] == "P"


def _touching(element: Element, *, at_end: bool) -> str:
    """The character that will stand beside the element's delimiter, on the outside."""
    node = element.next_sibling if at_end else element.previous_sibling
    if node is None:
        return " "
    if (tag := tag_of(node)) in _EDGES:
        return _EDGES[tag]
    text = node.text
    if not at_end and text.endswith(PIN) and not (text := text[: text.index(PIN)]):
        return "]"  # A pin stands alone only after code, a link or an image.
    character = (text[:1] if at_end else text[-1:]) or "x"
    return _DELIMITER if tag in DELIMITERS and not character.isspace() else character


def write_emphasis(element: Element, content: str) -> str:
    """Write it with delimiters, or as HTML where CommonMark would read them as text."""
    tag = element.tag
    if not content:
        return ""
    is_word = content[0].isalnum() and content[-1].isalnum() and "\\" not in content
    if is_word and tag_of(element.previous_sibling) not in DELIMITERS:
        return f"{DELIMITERS[tag]}{content}{DELIMITERS[tag]}"
    content, text = mid_line(content), element.text
    before = " " if text[:1].isspace() else _touching(element, at_end=False)
    after = " " if text[-1:].isspace() else _touching(element, at_end=True)
    # Between two marks of punctuation, an opening delimiter could also close an outer one.
    is_nested = tag_of(element.parent) in DELIMITERS
    may_close = is_nested and not before.isspace() and not content[0].isalnum()
    opens = before != _DELIMITER and not may_close and _flanks(content[0], before)
    if opens and _flanks(content[-1], after):
        return f"{DELIMITERS[tag]}{content}{DELIMITERS[tag]}"
    return f"<{tag}>{content}</{tag}>{AFTER_TAG}"


def _flanks(inside: str, outside: str) -> bool:
    if inside.isalnum():
        return True
    return not inside.isspace() and (outside.isspace() or _is_punctuation(outside))
