"""The words of a text, and a short fingerprint that says which pages are worth comparing.

Numbers, table rows and short fields are words too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from struct import pack
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from sitefold._model.months import DATE_WORDS
from sitefold._model.scripts import CJK, THAI_AND_LAO
from sitefold._model.text import content_hash
from sitefold._model.urls import citation_of, target_of

RUN = 4
"""Texts are compared by runs of this many words."""
SAMPLE = 24

_OPENING_CHARACTERS = 8000
_WORDS_SAMPLED = 300
_MOST_LABELS = 300
_MOSTLY_ASCII = 1.05
"""Bytes for each character."""
# Each of these is a word: a character of a script without spaces, and a symbol such as a tick.
_ALONE = f"{THAI_AND_LAO}{CJK}\u2600-\u27bf\U0001f300-\U0001faff"
_WORD = re.compile(rf"[^\W_{_ALONE}]+|[{_ALONE}]")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_ASCII_WORDS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_DESTINATION = re.compile(r"\]\([^\s]*\)")
# A link near the start of a line, or a short line: a heading, or the title on a card.
_LABEL = re.compile(r"\n(?:[^\[\n]{0,40}+\[([^\[\]\n]{1,150}+)\]\(|([^\[|\n]{2,120}+)(?=\n|$))")
_MARKS = b"#*_`\\>-. "


class Fingerprint(NamedTuple):
    """Describes a page's text as first extracted, before any template is applied."""

    key: str = ""
    """Equal for exact copies."""
    wording: int = 0
    """Equal for pages that differ only in numbers, dates and the words of their URLs."""
    words: int = 0
    sample: bytes = b""
    """A MinHash of the runs in its opening. Similar pages share many of these hashes."""
    labels: bytes = b""
    """The `label_key` of each line that may be another page's title."""


def fingerprint_of(markdown: str, url: str, word_count: int) -> Fingerprint:
    words = words_of(markdown[:_OPENING_CHARACTERS])
    varying = DATE_WORDS | words_in(url)
    wording = " ".join([word for word in words if word.isalpha() and word not in varying])
    labels = (match[1] or match[2] for match in islice(_LABEL.finditer(markdown), _MOST_LABELS))
    return Fingerprint(
        key=content_key(markdown, url),
        wording=crc32(wording.encode()),
        words=word_count,
        sample=_packed(sample_of(runs_of(words[:_WORDS_SAMPLED]))),
        labels=_packed(dict.fromkeys(map(label_key, labels))),
    )


def content_key(markdown: str, url: str) -> str:
    # Exact copies differ in their links to themselves, such as /a#top and /b#top.
    return content_hash(markdown.replace(f"{citation_of(url).partition('#')[0]}#", "#"))


def label_key(label: str) -> int:
    return crc32(label.casefold().encode().translate(None, _MARKS))


def words_of(markdown: str) -> list[str]:
    text = _DESTINATION.sub(" ", markdown).lower()
    if not text.isascii():
        if len(text.encode(errors="ignore")) > _MOSTLY_ASCII * len(text):
            return _WORD.findall(text)
        text = _NOT_ASCII.sub(lambda found: _spaced(found[0]), text)
    # Several times quicker than the pattern.
    return text.encode().translate(_ASCII_WORDS).decode().split()


@lru_cache(maxsize=256)
def _spaced(character: str) -> str:
    """A letter stays, a one-character word gets spaces around it, and the rest become spaces."""
    if not _WORD.match(character):
        return " "
    return character if _WORD.fullmatch(character * 2) else f" {character} "


def words_in(url: str) -> set[str]:
    return set(words_of(unquote(target_of(url)))) if "://" in url else set()


def sequences(words: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def runs_of(words: Sequence[str]) -> set[int]:
    """The hash of each run. A text that is shorter than one run counts as one."""
    return set(map(crc32, map(str.encode, map(" ".join, sequences(words, min(RUN, len(words)))))))


def sample_of(runs: Iterable[int]) -> list[int]:
    return sorted(runs)[:SAMPLE]


def share(part: set[int], whole: set[int]) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 1.0


def hashes(packed: bytes) -> list[int]:
    return memoryview(packed).cast("I").tolist()


def body_of(markdown: str) -> str:
    """What follows the page's heading."""
    return markdown.partition("\n")[2] if markdown.startswith("# ") else markdown


def _packed(values: Iterable[int]) -> bytes:
    values = list(values)
    return pack(f"{len(values)}I", *values)
