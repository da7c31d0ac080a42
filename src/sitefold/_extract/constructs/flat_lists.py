"""Lists from word processors and editors, which state an item's level in place of nesting it."""

import re

from turbohtml import Element

from sitefold._extract.tree import Region, attribute, make, matches, previous_content, tag_of

_LISTS = ("ul", "ol")
_WORD_ITEMS = "p[class^=Mso][style*=mso-list]"
_WORD_LEVEL = re.compile(r"mso-list:\s*(\w+) level([1-9])")
_WORD_NUMBER = re.compile(r"\(?(?:(\d{1,8})[\d.]*\)?|\w+[.)])")
_GOOGLE_LEVEL = re.compile(r"lst-(kix_\w+)-(\d)")
_QUILL_LEVEL = re.compile(r"ql-indent-(\d)")
# Notion writes a list for each item.
_CONTINUATIONS = (
    "ol.numbered-list + ol.numbered-list, ul.bulleted-list + ul.bulleted-list,"
    "ul.to-do-list + ul.to-do-list"
)
_NAME = "data-list"


def nest_flat_lists(region: Region) -> None:
    """Call it while elements still have their styles."""
    for paragraph in region.select(_WORD_ITEMS):
        _make_word_item(paragraph)
    for run in region.select("[class*=lst-kix_]"):
        if run.tag in _LISTS and (found := _GOOGLE_LEVEL.search(attribute(run, "class"))):
            _continue_list(run, found[1], int(found[2]))
    for run in region.select(_CONTINUATIONS):
        if isinstance(before := previous_content(run), Element):
            before.extend(list(run.extract()))
    for item in region.select("li[class*=ql-indent-]"):
        if found := _QUILL_LEVEL.search(attribute(item, "class")):
            _indent(item, int(found[1]), tag_of(item.parent))


def _make_word_item(paragraph: Element) -> None:
    """Word writes an item as a paragraph that opens with its bullet or number."""
    found = _WORD_LEVEL.search(attribute(paragraph, "style"))
    marker = paragraph.select_one("span[style*=mso-list]")
    if found is None or marker is None:
        return
    number = _WORD_NUMBER.fullmatch(marker.extract().text.strip())
    run = make("ol", start=number[1] or "1") if number else make("ul")
    paragraph.tag = "li"
    paragraph.insert_before(run)
    run.append(paragraph)
    _continue_list(run, found[1], int(found[2]) - 1)


def _continue_list(run: Element, name: str, level: int) -> None:
    """Move a run of items into the list just before it, if they belong to that."""
    before = previous_content(run)
    if not matches(before, "ul, ol") or (not level and before.attr(_NAME) != name):
        run.attrs[_NAME] = name
        return
    for item in list(run.extract()):
        before.append(item)
        if isinstance(item, Element):
            _indent(item, level, run.tag)


def _indent(item: Element, level: int, list_tag: str) -> None:
    """Nest the item under the one before it, `level` times."""
    for _ in range(level):
        above = previous_content(item)
        if not matches(above, "li") or list_tag not in _LISTS:
            return
        sublist = above[-1] if len(above) else None
        if not matches(sublist, "ul, ol"):
            above.append(sublist := make(list_tag))
        sublist.append(item)
