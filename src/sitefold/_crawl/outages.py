"""Finds the pages that an outage has replaced, although they answer 200.

A notice is recognised by its effect, in any language: pages that differed become alike, or a page
loses its text. A real rewrite leaves pages distinct, and a real merge keeps their words.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from sitefold._crawl.changes import FEW_PAGES, Change, changes_of, sample_at
from sitefold._crawl.copies import has_newly_unread_parts
from sitefold._crawl.findings import Findings
from sitefold._model.fingerprint import share
from sitefold._model.ledger import Ledger, Packed, tally
from sitefold._model.reasons import Reason
from sitefold._store.store import Store

_WORDS_OF_A_FRAME = 10
_SENT_AWAY = (Reason.OFF_SITE, Reason.OUT_OF_SCOPE, Reason.ROBOTS_DISALLOWED, Reason.EXCLUDED)


class _Crowd(NamedTuple):
    """How one change compares with the others of this build."""

    alike: int
    """How many pages, including this one, now say the same and did not before."""
    is_emptied: bool
    """It is one of several that were cut down to next to nothing."""


def _is_home(change: Change, crowd: _Crowd) -> bool:
    return change.is_home and (crowd.alike > 1 or not change.was_redirected)


def _is_like_others(change: Change, crowd: _Crowd) -> bool:
    is_odd = change.has_shrunk or change.is_bare or change.says_outage
    return crowd.alike >= (2 if is_odd else FEW_PAGES)


def _has_lost_text(change: Change, crowd: _Crowd) -> bool:
    return change.is_empty or crowd.is_emptied or (change.has_shrunk and change.is_suspect)


def _is_bare_notice(change: Change, crowd: _Crowd) -> bool:
    return change.is_bare and change.is_short


_RULES = (
    (_is_home, "the home page is served in its place"),
    (_is_like_others, "it now says the same as {:,} more of the pages"),
    (_has_lost_text, "it has lost its text"),
    (_is_bare_notice, "a short notice has replaced it"),
)


def find_outages(store: Store, found: Findings, titles: Mapping[str, str]) -> Ledger[str]:
    """Maps each URL that shows a notice to the evidence. `titles` has the last build's pages."""
    changes = Packed(changes_of(store, found, titles))
    new = tally(change.new_sample for change in changes)
    outages = Ledger(chain(*(find(store, found) for find in (_not_html, _sent_away, _incomplete))))
    notices: set[int] = set()
    for change, crowd in _with_crowds(changes, new):
        why = next((why for holds, why in _RULES if holds(change, crowd)), "")
        # Listings change wholesale, and together, whenever a few posts are added.
        if why and any((change.url in titles, change.is_bare, change.is_empty, change.says_outage)):
            outages[change.url] = why.format(crowd.alike - 1)
            notices.update(() if change.is_home else filter(new.__contains__, change.new_sample))
    for url, sample in _unpublished(store, found, titles, changes) if notices else ():
        if sample and share(sample, notices) >= 0.7:
            outages.setdefault(url, "it shows the same notice as other pages")
    return outages


def _with_crowds(changes: Sequence[Change], new: Counter[int]) -> Iterator[tuple[Change, _Crowd]]:
    def says_nothing(change: Change) -> bool:
        """A page that was cut down to a few sentences of its own was rewritten."""
        return change.has_shrunk and (
            change.words <= _WORDS_OF_A_FRAME or _pages_sharing(change.new_sample, new, 0.3) > 1
        )

    old = tally(change.old_sample for change in changes)
    are_many_emptied = sum(map(says_nothing, changes)) >= FEW_PAGES
    for change in changes:
        alike = _pages_sharing(change.new_sample, new, 0.7 if change.is_short else 0.95)
        were_alike = 2 * _pages_sharing(change.old_sample, old, 0.7) > alike
        yield change, _Crowd(1 if were_alike else alike, are_many_emptied and says_nothing(change))


def _unpublished(
    store: Store, found: Findings, titles: Mapping[str, str], changes: Iterable[Change]
) -> Iterator[tuple[str, set[int]]]:
    """A sample of each new page, and of each listing that has changed."""
    yield from ((change.url, change.new_sample) for change in changes if change.url not in titles)
    for url in found.pages:
        if url not in titles and store.previous(url) is None:
            yield url, sample_at(store, url)


def _not_html(store: Store, found: Findings) -> Iterator[tuple[str, str]]:
    for url, (reason, _) in found.skipped.items():
        if reason is Reason.UNSUPPORTED_TYPE and store.has_failed(url) and store.is_published(url):
            copy = store.find_copy(url)
            if copy and copy.is_html:
                yield url, "it now answers with something else than a page"


def _sent_away(store: Store, found: Findings) -> Iterator[tuple[str, str]]:
    """Pages that now all redirect to one URL that may not be requested, such as a status page."""
    senders = defaultdict(list)
    for url, target in found.refused_targets.items():
        if found.skipped.get(url, (None,))[0] in _SENT_AWAY:
            senders[target.partition("?")[0]].append(url)
    for target, urls in senders.items():
        published = list(filter(store.is_published, urls))
        if len(published) >= FEW_PAGES:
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


def _pages_sharing(sample: set[int], counts: Counter[int], part: float) -> int:
    """How many pages share at least this fraction of the sample."""
    ranked = sorted(counts[run] for run in sample)
    return ranked[int(len(ranked) * (1 - part))] if ranked else 0
