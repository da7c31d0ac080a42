"""Decides which pages are published: a pure function of the stored pages.

A page is left out only if published pages have its words. In doubt it is set aside. Pages are
judged from the best to the worst, each against those that are already accepted.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sitefold._crawl.catalogue import Catalogue, Entry
from sitefold._crawl.evidence import Evidence, Texts, rendered_from
from sitefold._model.fingerprint import hashes, runs_of, share, words_of
from sitefold._model.ledger import Ledger, Packed
from sitefold._model.reasons import Reason
from sitefold._model.work import Progress, counted, no_progress
from sitefold._software.indexes import GENERATED_PATH
from sitefold._software.url_kinds import COMMIT, UrlKind, is_narrowed

# What a listing or a print view says of itself, such as "Posts tagged soil", stays below this.
_FEW_WORDS = 12
_WORDS_OF_A_FORM = 60
_WORDS_OF_A_PARAGRAPH = 25
# A manual on one page is half of its site, and less where it comes in several formats.
_LEAST_SHARE_OF_SITE = 0.05
_LEAST_PARTS = 3
# A profile may be no more than a name, a role and a link to a department.
_LINKS_ON_A_CARD = 2
_NUMBER = re.compile(r"\d+/$")
NO_RESULTS = "no-results"


class Verdict(NamedTuple):
    reason: Reason
    """`PUBLISHED` for a page that is set aside."""
    detail: str
    original: str = ""
    """A published page that has its words."""
    rule: str = ""


class Rule(NamedTuple):
    name: str
    reason: Reason
    holds: Callable[[Evidence], object]
    why: str
    """The report's text. Empty for a duplicate, whose links are redirected to its original."""


def _is_copy(it: Evidence) -> bool:
    return bool(it.twins) and not it.page.is_named and it.is_word_for_word


def _agrees_with_canonical(it: Evidence) -> bool:
    return it.canonical is not None and _adds_only_a_label(it)


def _is_source(it: Evidence) -> bool:
    """The index.rst that a generator copied beside index.html. Its few own words are markup."""
    return it.rendered is not None and it.own_share <= 0.1 and not it.has_facts


def _is_view(it: Evidence) -> bool:
    """A print view, or the text in another format."""
    is_export = not it.page.is_html and any(twin.is_html for twin in it.twins)
    return (is_export or it.page.kind >= UrlKind.TOOL) and bool(it.twins) and _adds_only_a_label(it)


def _adds_only_a_label(it: Evidence) -> bool:
    is_alike = not (it.has_facts or it.adds_to_the_body)
    return is_alike and it.own_words <= min(_FEW_WORDS, it.words // 10)


def _is_all_in_one(it: Evidence) -> bool:
    return _repeats_its_parts(it) and (it.field_share <= 0.005 or not it.has_facts)


def _is_manual_as_file(it: Evidence) -> bool:
    """A PDF of the manual may add a title page, a table of contents and page numbers."""
    return not it.page.is_html and _repeats_its_parts(it)


def _repeats_its_parts(it: Evidence) -> bool:
    return bool(it.parts) and it.passage < _WORDS_OF_A_PARAGRAPH and it.own_share <= 0.1


def _is_satellite(it: Evidence) -> bool:
    return bool(it.parents) and not it.says_more_than_a_log


def _is_revision(it: Evidence) -> bool:
    """An old revision or a diff that differs from its page by less than a sentence."""
    is_view = it.page.kind >= UrlKind.TOOL or it.is_satellite or _extends_a_namesake(it)
    return is_view and it.is_revision and it.own_share <= 0.4 and not it.has_sentence


def _is_listing(it: Evidence) -> bool:
    """A bare list of links may be curated, so it needs a URL such as /tags/soil too."""
    return _shows_only_others(it) and (it.page.kind is not UrlKind.PAGE or it.has_excerpts)


def _shows_only_others(it: Evidence) -> bool:
    if not it.shown or it.is_shelf or it.has_entry_facts:
        return False
    if len(it.shown) <= _LINKS_ON_A_CARD and not it.has_excerpts:
        return not (it.fields or it.has_any_field)
    return len(it.fields) <= min(_FEW_WORDS, it.words // 4)


def _mostly_lists(it: Evidence) -> bool:
    """For a page with an ordinary URL: bare links, or excerpts with few words of its own."""
    is_bare = _shows_only_others(it) and len(it.shown) > len(it.fields)
    is_quoting = len(it.shown) > 1 and not it.is_shelf and it.has_excerpts
    return is_bare or (is_quoting and it.field_share <= 0.1)


def _may_be_listing(it: Evidence) -> bool:
    if it.page.kind is UrlKind.PAGE:
        return _mostly_lists(it)
    is_list = bool(it.shown or it.page.linked) and not it.page.is_section
    return is_list and not it.is_shelf and it.field_share <= 0.4


def _has_no_results(it: Evidence) -> bool:
    return is_narrowed(it.page.url) and it.words < _WORDS_OF_A_PARAGRAPH and it.says_nothing_found


def _is_pointer(it: Evidence) -> bool:
    """The stub page that Hugo makes for a menu's link to another site."""
    is_short = it.words < _WORDS_OF_A_PARAGRAPH and not (it.fields or it.has_sentence)
    return is_short and bool(it.twins) and it.links_away


def _may_be_tool(it: Evidence) -> bool:
    """A manual has short pages named `search` and `print` too."""
    page = it.page
    if page.kind < UrlKind.LISTING or page.is_section:
        return False
    if page.kind >= UrlKind.TOOL and not page.is_manual:
        return it.words < _WORDS_OF_A_FORM
    return it.words < _FEW_WORDS and not it.has_facts


def _may_be_satellite(it: Evidence) -> bool:
    return bool(it.parents) and (it.page.kind >= UrlKind.TOOL or it.is_log or it.is_revision)


def _may_be_copy(it: Evidence) -> bool:
    """Such as /instructor/intro beside /intro, or an old revision."""
    is_view = it.canonical or it.rendered or it.parts or _extends_a_namesake(it)
    return bool(is_view) and it.page.kind is not UrlKind.PAGING and it.own_share <= 0.4


def _may_be_later_page(it: Evidence) -> bool:
    """/2/ and /3/ of a front page, which differ from it only in the posts that they list."""
    unnumbered = _NUMBER.sub("", it.page.url)
    is_numbered = any(_NUMBER.sub("", twin.url) == unnumbered for twin in it.namesakes)
    return is_numbered and bool(it.shown) and it.field_share <= 0.1 and not it.has_sentence


def _is_generated(it: Evidence) -> bool:
    return GENERATED_PATH.search(it.page.url) is not None


def _is_commit(it: Evidence) -> bool:
    return COMMIT.search(it.page.url) is not None


def _extends_a_namesake(it: Evidence) -> bool:
    return any(_names(twin) < _names(it.page) for twin in it.namesakes)


def _names(page: Entry) -> set[str]:
    return set(re.split(r"[/?&]", page.url.removesuffix("index.html"))) - {""}


RULES = (
    Rule("generated", Reason.PUBLISHED, _is_generated, "it is named like a generated page"),
    Rule("copy", Reason.DUPLICATE, _is_copy, ""),
    Rule("canonical", Reason.DUPLICATE, _agrees_with_canonical, ""),
    Rule("source", Reason.DUPLICATE, _is_source, ""),
    Rule("file-copy", Reason.DUPLICATE, _is_manual_as_file, "pages such as {}"),
    Rule("all-in-one", Reason.LISTING, _is_all_in_one, "it repeats other pages, such as {}"),
    Rule("view", Reason.LISTING, _is_view, "its words stand on {}"),
    Rule("satellite", Reason.LISTING, _is_satellite, "it is a history, form or view of {}"),
    Rule("revision", Reason.LISTING, _is_revision, "it is an old revision of {}"),
    Rule("commit", Reason.PUBLISHED, _is_commit, "its URL names a commit"),
    Rule("listing", Reason.LISTING, _is_listing, "its words stand on other pages, such as {}"),
    Rule("near-copy", Reason.PUBLISHED, _may_be_copy, "most of its words stand on another page"),
    Rule("likely-listing", Reason.PUBLISHED, _may_be_listing, "it mostly shows other pages"),
    Rule("likely-paging", Reason.PUBLISHED, _may_be_later_page, "it is much like its first page"),
    Rule("likely-satellite", Reason.PUBLISHED, _may_be_satellite, "it may be a history or a form"),
    Rule(NO_RESULTS, Reason.PUBLISHED, _has_no_results, "it is a filter that finds nothing"),
    Rule("pointer", Reason.PUBLISHED, _is_pointer, "it only links to another site"),
    Rule("likely-tool", Reason.PUBLISHED, _may_be_tool, "it is short, and named like a tool"),
)


def _is_suspect(page: Entry, catalogue: Catalogue) -> bool:
    """A quick test of whether any rule could hold, which reads no page's text."""
    if page.canonical or catalogue.copies(page) or rendered_from(page, catalogue):
        return True
    return not page.is_named and bool(
        page.kind or catalogue.is_satellite(page) or catalogue.twins(page) or catalogue.shown(page)
    )


def judge(
    urls: Iterable[str],
    catalogue: Catalogue,
    texts: Texts,
    landing: Callable[[str], str],
    progress: Progress = no_progress,
) -> Iterator[tuple[str, Verdict]]:
    """Yields a verdict for each of `urls` that is left out or set aside.

    `landing` follows redirects.
    """
    pages = Ledger((url, catalogue.entries[url]) for url in urls)
    parts = _parts_of_wholes(pages, catalogue, texts)
    queue = Ledger(
        (_rank(page, catalogue, is_whole=url in parts), url)
        for url, page in pages.items()
        if url in parts or _is_suspect(page, catalogue)
    )
    absent = Ledger((url, None) for url in queue.values())
    first_with: Ledger[str] = Ledger()
    in_order = Packed(url for _, url in queue.by_key())
    for url in counted(in_order, "Comparing", progress):
        page = pages[url]
        evidence = Evidence(page, catalogue, texts, absent, landing, parts.get(url, []))
        verdict = _exact_copy(evidence, first_with.get(page.key)) or _apply_rules(evidence)
        if verdict is None or verdict.reason is Reason.PUBLISHED:
            del absent[url]
            first_with.setdefault(page.key, url)
        if verdict:
            yield url, verdict


def _exact_copy(it: Evidence, first: str | None) -> Verdict | None:
    others = [first] if first else [copy.url for copy in it.copies]
    original = next(filter(it.is_the_same_as, others), None)
    return Verdict(Reason.DUPLICATE, original, original) if original else None


def _apply_rules(it: Evidence) -> Verdict | None:
    is_protected = it.page.is_named and not it.rendered
    for rule in RULES:
        if not (rule.why and is_protected) and rule.holds(it):
            if rule.reason is Reason.PUBLISHED:
                return Verdict(rule.reason, f"set aside: {rule.why} [{rule.name}]", rule=rule.name)
            detail = f"{rule.why.format(it.original)} [{rule.name}]" if rule.why else it.original
            return Verdict(rule.reason, detail, it.original, rule.name)
    return None


def _rank(page: Entry, catalogue: Catalogue, *, is_whole: bool) -> str:
    """Sorts the better of two pages first, and a page before the lists that show it."""
    worse = (
        is_whole,
        not page.is_html,
        bool(page.canonical),
        not catalogue.is_canonical(page),
        not page.is_named,
        catalogue.is_satellite(page),
        bool(catalogue.shown(page)),
        page.kind,
        "?" in page.url,
    )
    return f"{''.join(str(int(sign)) for sign in worse)}{len(page.url):05}{page.url}"


def _parts_of_wholes(
    pages: Ledger[Entry], catalogue: Catalogue, texts: Texts
) -> dict[str, list[Entry]]:
    """For each page that holds several smaller ones, such as a manual's PDF: those pages."""
    if len(pages) <= _LEAST_PARTS:
        return {}
    least = _LEAST_SHARE_OF_SITE * catalogue.words
    wholes = {}
    for url, whole in pages.items():
        if whole.fingerprint.words >= least and not whole.is_named:
            runs = runs_of(words_of(texts(url)))
            parts = [page for page in catalogue.entries.values() if _is_part(page, whole, runs)]
            if len(parts) >= _LEAST_PARTS:
                wholes[url] = parts
    return wholes


def _is_part(page: Entry, whole: Entry, runs: set[int]) -> bool:
    """A folder's index may show its own pages in full without being an all-in-one copy."""
    is_smaller = 0 < 2 * page.fingerprint.words <= whole.fingerprint.words
    if not is_smaller or page.variant != whole.variant or page.url.startswith(whole.url):
        return False
    return share(set(hashes(page.fingerprint.sample)), runs) >= 0.5
