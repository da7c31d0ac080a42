"""The data that the contents page's filter searches. It is scripts, so that it loads from disk too.

A small mirror has one group of files. A large one has a group for each hash of a word's first
letters, so that a search loads a small share. templates/filter.js folds and hashes the same way.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from posixpath import dirname, join, normpath

import msgspec

from sitefold._model.page import Page
from sitefold._model.scripts import CJK
from sitefold._publish.pages.body import Body
from sitefold._publish.reading_order import Neighbours
from sitefold._publish.site import CONTENTS_FOLDER, SiteInfo, url_path

GROUPS = 251
FILE_BYTES = 128 << 10
LONGEST_LABEL = 160

# Chinese and Japanese put no spaces between words, so there each character starts one.
_WORD_START = re.compile(rf"([{CJK}]|[^\W_{CJK}]{{1,3}})[^\W_{CJK}]*")

FilterRecord = tuple[int, bytes]
"""A group, and a JSON array to put in it."""
_Name = tuple[str, str]
"""A heading or term, and its anchor or link."""
_Names = list[_Name]


def page_records(
    page: Page, body: Body, index_terms: Iterable[_Name], around: Neighbours, site: SiteInfo
) -> list[FilterRecord]:
    title = page.title[:LONGEST_LABEL]
    where = " › ".join(stop.title[:LONGEST_LABEL] for stop in around.trail[-2:])
    head = url_path(page.paths.view), title, where
    defined = [(name[:LONGEST_LABEL], anchor) for anchor, name in body.definitions.items()]
    headings = [
        (heading[:LONGEST_LABEL], anchor)
        for level, heading, anchor in body.sections
        if level > 1 and heading != title
    ]
    folder = dirname(head[0])
    terms = [(term, normpath(join(folder, href))) for term, href in index_terms]
    if not site.is_large:
        return [(0, msgspec.json.encode((*head, page.description, defined, headings, terms)))]
    return _grouped(head, (defined, headings, terms))


def _grouped(head: tuple[str, str, str], kinds: tuple[_Names, ...]) -> list[FilterRecord]:
    """One record for each group that a word of the title or of a name belongs to."""
    groups: dict[int, tuple[_Names, _Names, _Names]] = defaultdict(lambda: ([], [], []))
    groups.update((group, ([], [], [])) for group in _groups(head[1]))
    for kind, names in enumerate(kinds):
        for name in names:
            for group in _groups(name[0]):
                groups[group][kind].append(name)
    return [(group, msgspec.json.encode((*head, "", *names))) for group, names in groups.items()]


def part_record(anchor: str, part: int) -> FilterRecord:
    """Which part of a large mirror's contents has this row."""
    return _group(anchor), msgspec.json.encode((anchor, part))


class FilterFiles:
    """Turns records into files, holding back less than a file for each group."""

    def __init__(self, *, is_large: bool) -> None:
        self.counts = [0] * (GROUPS if is_large else 1)
        """How many files each group has."""
        self._held: dict[int, bytearray] = defaultdict(bytearray)
        self._digest = hashlib.sha256()

    @property
    def version(self) -> str:
        """For the files' URLs, so that no cache mixes two builds."""
        return self._digest.hexdigest()[:8]

    def add(self, records: Iterable[FilterRecord]) -> Iterator[tuple[str, str]]:
        for group, record in records:
            self._held[group] += record + b",\n"
            if len(self._held[group]) >= FILE_BYTES:
                yield self._file(group)

    def finish(self) -> Iterator[tuple[str, str]]:
        return map(self._file, sorted(self._held))

    def _file(self, group: int) -> tuple[str, str]:
        number, records = self.counts[group], self._held.pop(group)
        self.counts[group] += 1
        self._digest.update(records)
        text = f"filterData({group}, {number}, [\n{records.decode()}]);\n"
        return f"{CONTENTS_FOLDER}/{group}-{number}.js", text


@lru_cache(maxsize=1 << 12)
def _groups(label: str) -> list[int]:
    if not label.isascii():
        letters = unicodedata.normalize("NFKD", label)
        label = "".join(each for each in letters if unicodedata.category(each)[0] != "M")
    return sorted(set(map(_group, _WORD_START.findall(label.lower()))))


def _group(text: str) -> int:
    group = 0
    for character in text:
        group = (group * 31 + ord(character)) % GROUPS
    return group
