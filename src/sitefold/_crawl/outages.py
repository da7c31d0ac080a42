"""Finds the pages that an outage has replaced, although they answer 200.

A notice is known by what it does, in any language: pages that differed become alike, or a page
loses its text. A real rewrite leaves pages distinct, and a real merge keeps their words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple
from zlib import crc32

from sitefold._crawl.copies import has_newly_unread_parts
from sitefold._crawl.findings import Findings
from sitefold._crawl.wording import Runs, body_of, runs_of, share, text_as_read, words_in, words_of
from sitefold._model.ledger import Ledger, Packed, tally
from sitefold._model.reasons import Reason
from sitefold._store.records import Copy
from sitefold._store.store import Store

_CHARACTERS_COMPARED = 20_000
_SAMPLE = 24
_WORDS_OF_A_NOTICE = 120
_LEAST_TO_LOSE = 20
_WORDS_OF_A_FRAME = 10
_MANY = 3
# Never enough alone. They decide where too few pages have changed to compare them.
_NOTICE = re.compile(
    r"maintenance|unavailable|be back|back soon|database (?:connection|error)|went wrong|wartung"
    r"|mantenimiento|manuten[zç]|onderhoud|обслуживан|メンテナンス|维护|점검",
    re.IGNORECASE,
)
# No server writes its notice as a PDF or an office file.
_OF_PAPERS = ("sitefold.pdf", "anydoc")
_ROW = re.compile(r"^\|(?=.*\w).*", re.MULTILINE)
_SENT_AWAY = (Reason.OFF_SITE, Reason.OUT_OF_SCOPE, Reason.ROBOTS_DISALLOWED, Reason.EXCLUDED)


class _Text(NamedTuple):
    words: int
    runs: Runs


class _Change(NamedTuple):
    """A page that no longer says most of what it said."""

    url: str
    old_sample: Runs
    new_sample: Runs
    words: int
    has_shrunk: bool
    is_empty: bool
    is_bare: bool
    """It has lost its title, and the links that the site puts on every page."""
    is_home: bool
    is_worded: bool
    """It is short, and has newly gained the words of a notice."""
    is_suspect: bool
    """Where it stood, it has those words, an unrelated heading, or no link left in its text."""
    was_redirected: bool

    @property
    def is_short(self) -> bool:
        return self.words <= _WORDS_OF_A_NOTICE


def find_outages(store: Store, found: Findings, titles: Mapping[str, str]) -> Ledger[str]:
    """Each URL that shows a notice, with the evidence. `titles` serve where no text was kept."""
    home = store.find_copy(found.starts[0])
    changes = Packed(_changes(store, found, titles, home.content_key if home else ""))
    old = tally(change.old_sample for change in changes)
    new = tally(change.new_sample for change in changes)

    def says_nothing(change: _Change) -> bool:
        """A page that was cut down to a few sentences of its own was rewritten."""
        return change.has_shrunk and (
            change.words <= _WORDS_OF_A_FRAME or _pages_sharing(change.new_sample, new, 0.3) > 1
        )

    are_many_mute = sum(map(says_nothing, changes)) >= _MANY
    outages = Ledger(chain(_refused(store, found), _incomplete(store, found)))
    notices: Runs = set()
    for change in changes:
        alike = _pages_sharing(change.new_sample, new, 0.7 if change.is_short else 0.95)
        if 2 * _pages_sharing(change.old_sample, old, 0.7) > alike:
            alike = 1
        # Listings change wholesale, and together, whenever a few posts are added.
        if not (change.url in titles or change.is_bare or change.is_empty or change.is_worded):
            continue
        if why := _evidence(change, alike, is_mute=are_many_mute and says_nothing(change)):
            outages[change.url] = why
            notices.update(() if change.is_home else filter(new.__contains__, change.new_sample))
    for url, sample in _unpublished(store, found, titles, changes) if notices else ():
        if url not in outages and sample and share(sample, notices) >= 0.7:
            outages[url] = "it shows the same notice as other pages"
    return outages


def _unpublished(
    store: Store, found: Findings, titles: Mapping[str, str], changes: Iterable[_Change]
) -> Iterator[tuple[str, Runs]]:
    """A sample of each new page, and of each listing that has changed."""
    yield from ((change.url, change.new_sample) for change in changes if change.url not in titles)
    for url in found.pages:
        if url not in titles and store.previous(url) is None:
            yield url, _sample(_text(text_as_read(store.document(url)), store.copy(url)).runs)


def _evidence(change: _Change, alike: int, *, is_mute: bool) -> str:
    if change.is_home and (alike > 1 or not change.was_redirected):
        return "the home page is served in its place"
    is_odd = change.has_shrunk or change.is_bare or change.is_worded
    if alike >= _MANY or (alike == 2 and is_odd):
        return f"it now says the same as {alike - 1:,} more of the pages"
    if change.is_empty or is_mute or (change.has_shrunk and change.is_suspect):
        return "it has lost its text"
    return "a short notice has replaced it" if change.is_bare and change.is_short else ""


def _changes(
    store: Store, found: Findings, titles: Mapping[str, str], home_key: str
) -> Iterator[_Change]:
    forwarded = (url for url in found.forwards if url in titles)
    textless = (url for url, title in titles.items() if title and store.is_first_copy(url))
    for url in Ledger((url, None) for url in chain(store.changed(), forwarded, textless)):
        landing = found.landing(url)
        was_read = landing in found.pages or landing in found.skipped
        now = store.find_copy(landing) if was_read and url not in found.failed else None
        if now is None or (landing not in found.pages and store.has_failed(landing)):
            continue
        before = store.previous(url)
        if before is None and landing != url and (copy := store.find_copy(url)):
            before = None if store.is_first_copy(url) else (copy, store.document(url))
        markdown = text_as_read(store.document(landing))
        text = _text(markdown, now)
        is_worded = text.words <= _WORDS_OF_A_NOTICE and bool(_NOTICE.search(markdown))
        is_paper = now.provenance.extractor in _OF_PAPERS
        has_lost_table = is_paper and bool(before and _has_lost_table(before[1].markdown, markdown))
        if is_paper and not (is_worded or has_lost_table):
            continue
        is_home = bool(before) and now.content_key == home_key and url not in found.starts
        is_suspect = False
        is_steady = text.words > _WORDS_OF_A_NOTICE or not store.previous(landing)
        if landing != url and landing in titles and is_steady and not (is_home or is_worded):
            # It was given up for a page that is no notice.
            continue
        if before:
            then, old = before[0], _text(text_as_read(before[1]), before[0])
            # Of pages that were merged, any may stand at the far end of the new one.
            is_cut = landing != url and len(markdown) > _CHARACTERS_COMPARED
            runs = runs_of(words_of(markdown)) if is_cut else text.runs
            if not _is_comparable(then, now) or (
                share(old.runs, runs) >= 0.5 and not has_lost_table
            ):
                continue
            is_worded &= not _NOTICE.search(text_as_read(before[1]))
            is_suspect = landing == url and (is_worded or _is_unrelated(then, now))
            is_retitled = then.title != now.title
            has_lost_links = len(now.links) <= len(then.links) // 4 and len(then.links) >= _MANY
            # A file has no links to lose.
            was_file = now.is_html and not then.is_html
            is_bare = is_retitled and (
                has_lost_links or was_file or not (then.validators or now.links)
            )
        elif _may_be_notice(titles.get(url, ""), now, text):
            old = _Text(0, set())
            is_bare = is_worded and len(now.links) < _MANY
            # They may always have been alike, so it takes the same title too.
            text = text._replace(runs={run ^ crc32(now.title.encode()) for run in text.runs})
        else:
            continue
        is_substantial = old.words >= _LEAST_TO_LOSE
        yield _Change(
            url=url,
            old_sample=_sample(old.runs),
            new_sample=_sample(text.runs - old.runs),
            words=text.words,
            has_shrunk=is_substantial and text.words < min(old.words / 5, 2 * _LEAST_TO_LOSE),
            is_empty=has_lost_table or (old.words > 0 and not text.words and "![" not in markdown),
            is_bare=is_bare,
            is_home=is_home,
            is_worded=is_worded,
            is_suspect=is_suspect,
            was_redirected=landing != url,
        )


def _refused(store: Store, found: Findings) -> Iterator[tuple[str, str]]:
    """Pages that now give something else than HTML, or all lead to one place out of reach."""
    senders = defaultdict(list)
    for url, (reason, _) in found.skipped.items():
        if reason is Reason.UNSUPPORTED_TYPE and store.has_failed(url) and store.is_published(url):
            if (copy := store.find_copy(url)) and copy.is_html:
                yield url, "it now answers with something else than a page"
        elif (target := found.refused_targets.get(url)) and reason in _SENT_AWAY:
            senders[target.partition("?")[0]].append(url)
    for target, urls in senders.items():
        published = list(filter(store.is_published, urls))
        if len(published) >= _MANY:
            yield from ((url, f"it now leads to {target}, as other pages do") for url in published)


def _incomplete(store: Store, found: Findings) -> Iterator[tuple[str, str]]:
    """A book's page is made from several files, and any of them may be the one that is down."""
    for url in store.changed():
        is_of_a_book = "#" in url or (url in found.starts and not store.copy(url).text_is_from_html)
        if is_of_a_book and url in found.pages and (before := store.previous(url)):
            then, now = before[0], store.copy(url)
            has_less = now.markdown_size < then.markdown_size or len(now.links) < len(then.links)
            if has_newly_unread_parts(then, now) and has_less:
                yield url, "a part of it can no longer be read"


def _has_lost_table(old: str, new: str) -> bool:
    """A notice in plain text is read as a CSV file: a few rows, with not even the header left."""
    before, after = (set(_ROW.findall(text)) for text in (old, new))
    return 0 < len(after) <= _MANY < len(before) and after.isdisjoint(before)


def _may_be_notice(title: str, now: Copy, text: _Text) -> bool:
    """For a page of which only the title is known."""
    is_retitled = title and set(words_of(title)).isdisjoint(words_of(now.title))
    return bool(is_retitled) and now.is_html and text.words <= _WORDS_OF_A_NOTICE


def _is_unrelated(then: Copy, now: Copy) -> bool:
    was_hub = len(then.link_notes.in_content) >= _MANY and not now.link_notes.in_content
    words = set(words_of(then.heading))
    return was_hub or (bool(words) and words.isdisjoint(words_of(now.heading)))


def _is_comparable(then: Copy, now: Copy) -> bool:
    """Other options extract other text. The key's first word, the version, does not count."""
    return not then.extractor_key or then.extractor_key.split()[1:] == now.extractor_key.split()[1:]


def _text(markdown: str, copy: Copy) -> _Text:
    words = words_of(body_of(markdown[:_CHARACTERS_COMPARED]))
    # A notice may quote the address that was asked for.
    named = words_in(copy.url) if len(words) <= _WORDS_OF_A_NOTICE // 3 else ()
    return _Text(len(words), runs_of([word for word in words if word not in named]))


def _sample(runs: Runs) -> Runs:
    return set(sorted(runs)[:_SAMPLE])


def _pages_sharing(sample: Runs, counts: Counter[int], part: float) -> int:
    """On how many pages at least this part of the sample is found."""
    ranked = sorted(counts[run] for run in sample)
    return ranked[int(len(ranked) * (1 - part))] if ranked else 0
