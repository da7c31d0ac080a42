"""Measures the pages that have lost most of their text since the last build."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple
from zlib import crc32

from sitefold._crawl.findings import Findings
from sitefold._model.fingerprint import body_of, runs_of, sample_of, share, words_in, words_of
from sitefold._model.ledger import Ledger
from sitefold._store.records import Copy
from sitefold._store.store import Store

FEW_PAGES = 3
_CHARACTERS_COMPARED = 20_000
_WORDS_OF_A_NOTICE = 120
_LEAST_TO_LOSE, _MOST_LEFT = 20, 40
# These words are never enough alone. They tip the balance if only one or two pages changed.
_NOTICE = re.compile(
    r"maintenance|unavailable|be back|back soon|database (?:connection|error)|went wrong|wartung"
    r"|mantenimiento|manuten[zç]|onderhoud|обслуживан|メンテナンス|维护|점검",
    re.IGNORECASE,
)
_LINE = re.compile(r"^(?=.*\w).*", re.MULTILINE)
_ROW = re.compile(r"^\|(?=.*\w).*", re.MULTILINE)


class Change(NamedTuple):
    """A page that no longer says most of what it said."""

    url: str
    old_sample: set[int]
    new_sample: set[int]
    words: int
    was_redirected: bool
    is_bare: bool
    """It has lost its title, and the links that the site puts on every page."""
    says_outage: bool
    """It is short, and now has a word such as "maintenance"."""
    has_shrunk: bool = False
    is_empty: bool = False
    is_home: bool = False
    is_suspect: bool = False
    """Without a redirect, it now has such a word, an unrelated heading or no link in its text."""

    @property
    def is_short(self) -> bool:
        return self.words <= _WORDS_OF_A_NOTICE


class _Text:
    """A page's text without its numbers, since a notice may give the time or an incident's id."""

    def __init__(self, copy: Copy, markdown: str) -> None:
        self.copy, self.markdown = copy, markdown
        words = _letters(body_of(markdown[:_CHARACTERS_COMPARED]))
        # In a script without spaces, two characters make about one word.
        self.words = len(words) - sum(len(word) == 1 and word > "\u0e00" for word in words) // 2
        # A notice may quote the URL that was asked for.
        named = words_in(copy.url) if self.words <= _WORDS_OF_A_NOTICE // 3 else ()
        self.runs = runs_of([word for word in words if word not in named])
        self.is_short = self.words <= _WORDS_OF_A_NOTICE
        self.says_outage = self.is_short and bool(_NOTICE.search(markdown))


def changes_of(store: Store, found: Findings, titles: Mapping[str, str]) -> Iterator[Change]:
    """`titles` has the last build's pages. Titles are compared where no old text is stored."""
    home = store.find_copy(found.starts[0])
    forwarded = (url for url in found.forwards if url in titles)
    textless = (url for url, title in titles.items() if title and store.is_first_copy(url))
    for url in Ledger((url, None) for url in chain(store.changed(), forwarded, textless)):
        if now := _text_now(store, found, url):
            is_like_home = home is not None and now.copy.content_key == home.content_key
            yield from _change(store, url, now, titles, is_like_home and url not in found.starts)


def _change(
    store: Store, url: str, now: _Text, titles: Mapping[str, str], is_like_home: bool
) -> Iterator[Change]:
    then = _text_then(store, url, now)
    is_home = is_like_home and then is not None
    if is_home or not _was_merged(store, url, now, titles):
        change = _compared(url, then, now) if then else _retitled(url, titles.get(url, ""), now)
        if change:
            yield change._replace(is_home=is_home)


def sample_at(store: Store, url: str) -> set[int]:
    return _sample(_Text(store.copy(url), store.document(url).first_markdown).runs)


def _text_now(store: Store, found: Findings, url: str) -> _Text | None:
    landing = found.landing(url)
    was_read = landing in found.pages or (
        landing in found.skipped and not store.has_failed(landing)
    )
    copy = store.find_copy(landing) if was_read and url not in found.failed else None
    return _Text(copy, store.document(landing).first_markdown) if copy else None


def _text_then(store: Store, url: str, now: _Text) -> _Text | None:
    if before := store.previous(url):
        return _Text(before[0], before[1].first_markdown)
    has_moved = now.copy.url != url and not store.is_first_copy(url)
    copy = store.find_copy(url) if has_moved else None
    return _Text(copy, store.document(url).first_markdown) if copy else None


def _was_merged(store: Store, url: str, now: _Text, titles: Mapping[str, str]) -> bool:
    """Whether it now redirects to a published page that is no outage notice."""
    landing = now.copy.url
    if landing == url or landing not in titles or now.says_outage:
        return False
    return not (now.is_short and store.previous(landing))


def _compared(url: str, then: _Text, now: _Text) -> Change | None:
    has_lost_table = now.copy.is_paper and _has_lost_table(then.markdown, now.markdown)
    has_lost_text = has_lost_table or _has_lost_words(then, now)
    if not (has_lost_text and _is_comparable(then.copy, now.copy)):
        return None
    says_outage = now.says_outage and not _NOTICE.search(then.markdown)
    is_blank = not now.words and "![" not in now.markdown
    return Change(
        url=url,
        old_sample=_sample(then.runs),
        new_sample=_sample(now.runs - then.runs),
        words=now.words,
        was_redirected=now.copy.url != url,
        is_bare=_is_bare(then.copy, now.copy),
        says_outage=says_outage,
        has_shrunk=then.words >= _LEAST_TO_LOSE and now.words < min(then.words / 5, _MOST_LEFT),
        is_empty=has_lost_table or (is_blank and then.words > 0),
        is_suspect=now.copy.url == url and (says_outage or _is_unrelated(then.copy, now.copy)),
    )


def _retitled(url: str, title: str, now: _Text) -> Change | None:
    """For a page of which only the title is known."""
    is_retitled = title and set(_letters(title)).isdisjoint(_letters(now.copy.title))
    if not (is_retitled and now.copy.is_html and now.is_short):
        return None
    # Without the old text, pages may always have been alike. So the title must match too.
    runs = {run ^ crc32(now.copy.title.encode()) for run in now.runs}
    is_bare = now.says_outage and len(now.copy.links) < FEW_PAGES
    return Change(
        url, set(), _sample(runs), now.words, now.copy.url != url, is_bare, now.says_outage
    )


def _has_lost_words(then: _Text, now: _Text) -> bool:
    # No server writes its notice as a PDF or an office file.
    if now.copy.is_paper and not now.says_outage:
        return False
    # If pages were merged, this one's text may be at the far end of the new page.
    is_cut = now.copy.url != then.copy.url and len(now.markdown) > _CHARACTERS_COMPARED
    return share(then.runs, runs_of(_letters(now.markdown)) if is_cut else now.runs) < 0.5


def _is_bare(then: Copy, now: Copy) -> bool:
    has_lost_links = len(then.links) >= FEW_PAGES and len(now.links) <= len(then.links) // 4
    # A file has no links to lose, and those of a page that only a mirror kept are unknown.
    was_file = now.is_html and not then.is_html
    has_none = not (then.validators or now.links)
    return then.title != now.title and (has_lost_links or was_file or has_none)


def _has_lost_table(old: str, new: str) -> bool:
    """A notice in plain text is read as a CSV file: a few rows, with not even the header left."""
    before, after = set(_ROW.findall(old)), set(_LINE.findall(body_of(new)))
    return 0 < len(after) <= FEW_PAGES < len(before) and after.isdisjoint(before)


def _is_unrelated(then: Copy, now: Copy) -> bool:
    was_hub = len(then.link_notes.in_content) >= FEW_PAGES and not now.link_notes.in_content
    words = set(_letters(then.heading))
    return was_hub or (bool(words) and words.isdisjoint(_letters(now.heading)))


def _is_comparable(then: Copy, now: Copy) -> bool:
    """Whether both were extracted with the same options. The key's first word is the version."""
    return not then.extractor_key or then.extractor_key.split()[1:] == now.extractor_key.split()[1:]


def _letters(markdown: str) -> list[str]:
    return list(filter(str.isalpha, words_of(markdown)))


def _sample(runs: set[int]) -> set[int]:
    return set(sample_of(runs))
