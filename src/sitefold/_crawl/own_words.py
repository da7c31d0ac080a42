"""Tells a page from a listing of other pages, by whether it says anything that they do not."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache

from cachetools import LRUCache

from sitefold._crawl.findings import Findings
from sitefold._crawl.wording import LINK, RUN, Runs, body_of, runs_of, share, text_as_read, words_of
from sitefold._model.ledger import Ledger
from sitefold._software.actions import in_manual, is_static
from sitefold._software.listings import Hint, hint_of, is_category, is_tab_of, unpaged
from sitefold._store.records import Copy
from sitefold._store.store import Store

_PAGES_COMPARED = 120
_SENTENCES_REMEMBERED = 100_000
_LONGEST_TEASER = 80
# What a listing says of itself, such as "Here are all posts on soil", stays below these.
_LEAST_WORDS = 15
_LEAST_SENTENCE = 6
_LEAST_SCATTERED_WORDS = 30

_HEADING = re.compile(r"^(?:[-*] +| +)?#{2,6} +(.*)$", re.MULTILINE)
_NUMBERED = re.compile(r"(?<=[^\W\d])[_-]?\d{1,4}(?=\.\w+$)|(?<=/)\d{1,3}/$")
_VERSION = re.compile(r"[?&]version=\d+$")
_PRICE = re.compile(r"[$€£¥₹₽]\s?\d|\d\s?(?:[$€£¥₹₽円元]|zł|kr\b)")
_BREAK = re.compile(r"[.!?:](?:\s|$)|[。！？|\n\0…]")
_LOG_LINE = re.compile(
    r"^(?=.{0,400}$)(?=.*\0).*(?:\d:\d\d|\b[0-9a-f]{7,}\b(?<=\d)).*$", re.MULTILINE
)
_FIRST_PAGE = re.compile(r"\D[01]/?$")
_ENDING = re.compile(r"(?:\.\w+|/)$")
_PART_NUMBER = re.compile(r"[\W_]+(?:[a-z]+[\W_]?)?\d{1,4}(?:/|\.\w+)?", re.IGNORECASE)


class OwnWords:
    def __init__(self, store: Store, found: Findings, starts: Mapping[str, Copy]) -> None:
        self._store = store
        self._found = found
        self._starts = starts
        self._runs_at = lru_cache(maxsize=2 * _PAGES_COMPARED)(self._read_runs)
        self._said: LRUCache[int, bool] = LRUCache(_SENTENCES_REMEMBERED)
        # The store also has the pages that lie ahead: from the last build, or from quick replies.
        self._headings: Ledger[str] = Ledger()

    def note(self, page: Copy) -> None:
        """The crawl has come to this page."""
        self._headings[page.url] = page.heading

    def suspicion(self, page: Copy, source: str) -> Hint | None:
        """Why a page may be a listing: NONE where only its content suggests that."""
        if page.url in self._starts or "#" in page.url:
            return None
        hint = Hint.LISTING if page.link_notes.is_listing else hint_of(page.url)
        if not page.is_html:
            # Another format of the page that links to it.
            is_same = _plain(page.url) == _plain(source) or is_tab_of(page.url, source)
            return Hint.TOOL if hint >= (Hint.LISTING if is_same else Hint.TOOL) else None
        if page.link_notes.is_manual and "?" not in page.url:
            return None
        if hint:
            is_contents = "?" not in page.url and in_manual(page.url) and _shows_its_folder(page)
            return None if is_contents else hint
        if self._varies(page, source):
            return Hint.TOOL if _VERSION.search(page.url) else Hint.PAGING
        if is_tab_of(page.url, source):
            return Hint.PAGING
        is_all_teasers = page.teasers > (not is_category(page.url)) and not self._is_hub(page)
        return Hint.NONE if is_all_teasers and not self._has_an_opening(page) else None

    def continues(self, page: Copy) -> bool:
        """Whether it adds a number to its canonical URL, and says other things than that page."""
        first = page.canonical not in (None, page.url) and self._page_at(page.canonical or "")
        if not first or not page.url.startswith(stem := _ENDING.sub("", first)):
            return False
        is_numbered = _PART_NUMBER.fullmatch(page.url.removeprefix(stem))
        return bool(is_numbered) and share(self._runs_at(page.url), self._runs_at(first)) < 0.5

    def is_listing(self, page: Copy, hint: Hint, source: str) -> bool:
        if hint is Hint.TOOL:
            return True
        body = body_of(self._text(page.url))
        first = self._page_at(unpaged(page.url)) if hint_of(page.url) else None
        if not (
            hint_of(page.url) or is_tab_of(page.url, source) or _plain(source) == _plain(page.url)
        ):
            # That a page is quoted by one which merely links to it does not make it the copy.
            source = _plain(page.url)
        # Every page of a thread links to its forum and its authors, who may quote it in turn.
        base = (first or self._page_at(source)) if hint is Hint.PAGING else None
        usual = self._shown_in(self._text(base)) if base else []
        left_out = {first, page.url, *usual}
        shown = [url for url in self._shown_in(body) if url not in left_out]
        related = filter(None, (first, self._page_at(source), *shown[:_PAGES_COMPARED]))
        others = [url for url in related if url != page.url and not self._presents(url, page)]
        known: Runs = set().union(*map(self._runs_at, others))
        text, teasers = self._without_teasers(body, first, known)
        text = LINK.sub("\0", text)
        if hint is Hint.LISTING:
            text = _LOG_LINE.sub("", text)
        pieces = list(_pieces(text))
        own = [words for words in pieces if share(runs_of(words), known) < 0.7]
        fresh = [words for words in own if hash(tuple(words)) not in self._said]
        # What it quotes of pages that are not read yet remains theirs.
        quoted = {tuple(words) for _, text in _linked_sections(body) for words in _pieces(text)}
        self._said.update((hash(words), True) for words in map(tuple, own) if words not in quoted)
        if hint is Hint.LISTING:
            scattered = len({word for words in fresh for word in words}) - 2 * len(shown)
            least = _LEAST_WORDS if shown or len(fresh) < len(pieces) else _LEAST_SENTENCE
            is_a_copy = _count(own, 1) < _count(pieces, 1) // 10 and not teasers
            return is_a_copy or (
                _count(fresh, _LEAST_SENTENCE) < least and scattered < _LEAST_SCATTERED_WORDS
            )
        if hint is Hint.NONE:
            return teasers > 0 and _count(own, _LEAST_SENTENCE) < _LEAST_WORDS
        # The last page of a thread may hold one short reply, and that of a table only numbers.
        if first and own and not shown and not _FIRST_PAGE.search(page.url):
            return False
        is_quoted = _count(pieces, RUN) - _count(own, RUN) >= _LEAST_WORDS
        repeats = bool(shown) or is_quoted or self._repeats(body, first or self._page_at(source))
        # A later page may repeat a long article above its comments; any other copy adds little.
        slack = 0 if hint_of(page.url) else _count(pieces, RUN) // 5
        return repeats and _count(own, RUN) < max(RUN, 2 * len(shown), slack)

    def _varies(self, page: Copy, source: str) -> bool:
        """Whether it has the heading of the page whose address it extends by a query or number."""
        if (plain := _plain(page.url)) == page.url:
            return False
        others = (url for url in (plain, source) if _plain(url) == plain)
        landed = (url for url in map(self._found.landing, others) if url != page.url)
        return page.heading in map(self._headings.get, landed)

    def _is_hub(self, page: Copy) -> bool:
        """A page of the main menu, or the index of a folder, gives the site its structure."""
        if _shows_its_folder(page) or (in_manual(page.url) and not is_category(page.url)):
            return True
        return not is_category(page.url) and any(
            page.url in start.links for start in self._starts.values()
        )

    def _has_an_opening(self, page: Copy) -> bool:
        opening = _HEADING.split(body_of(self._text(page.url)), maxsplit=1)[0]
        return _count(list(_pieces(LINK.sub("|", opening))), _LEAST_SENTENCE) >= _LEAST_WORDS

    def _presents(self, url: str, page: Copy) -> bool:
        """Whether the page at `url` has a teaser for this one, and so is the one that quotes."""
        other = self._store.copy(url)
        if not other.teasers or other.heading == page.heading or page.teasers:
            return False
        return any(to == page.url for to, _ in _linked_sections(self._text(url)))

    def _without_teasers(self, body: str, first: str | None, known: Runs) -> tuple[str, int]:
        """A teaser is a short text under a heading that links to a page by that page's title.

        Those that quote their page are counted: the others may be an author's own comments.
        """
        opening, *parts = _HEADING.split(body)
        headings = Counter(parts[::2])
        kept, teasers = [opening], 0
        for heading, text in zip(parts[::2], parts[1::2], strict=True):
            link = LINK.fullmatch(heading.strip())
            url = link and headings[heading] == 1 and self._page_at(link[2])
            words = words_of(text)
            if link and url and url != first:
                is_named = words_of(link[1]) == words_of(self._store.copy(url).title)
                # A shop's categories are its structure, whatever their tiles quote.
                is_quote = len(words) >= _LEAST_WORDS and share(runs_of(words), known) >= 0.25
                teasers += is_named and is_quote and not _PRICE.search(text)
                if is_named and len(words) <= _LONGEST_TEASER:
                    continue
            kept += heading, text
        return "\n".join(kept), teasers

    def _repeats(self, body: str, url: str | None) -> bool:
        lines = set(body.split("\n"))
        theirs = set(self._text(url).split("\n")) if url else set()
        rows = {line for line in lines if LINK.sub("", line).strip(" -|")}
        return 2 * len(rows & theirs) >= len(rows)

    def _shown_in(self, markdown: str) -> list[str]:
        targets = (self._page_at(link[2]) for link in LINK.finditer(markdown))
        return list(filter(None, dict.fromkeys(targets)))

    def _page_at(self, url: str) -> str | None:
        url = url.partition("#")[0]
        spellings = (url, url.removesuffix("/"), f"{url}index.html")
        return next(filter(None, map(self._found.resolve, spellings)), None)

    def _text(self, url: str) -> str:
        return text_as_read(self._store.document(url))

    def _read_runs(self, url: str) -> Runs:
        text = self._text(url)
        words = words_of(f"{self._store.copy(url).meta_description}\n{text}")
        # The short pieces are labels, such as "In stock", which no run of words would match.
        labels = (runs_of(piece) for piece in _pieces(text) if len(piece) < RUN)
        return runs_of(words).union(*labels)


def _shows_its_folder(page: Copy) -> bool:
    folder = page.url.removesuffix("index.html").removesuffix("/") + "/"
    shown = (page.links[place] for place in page.link_notes.in_content)
    return any(url.startswith(folder) and url != folder and not hint_of(url) for url in shown)


def _linked_sections(markdown: str) -> Iterator[tuple[str, str]]:
    """For each heading that is a link: where it leads, and the text under it."""
    _, *parts = _HEADING.split(markdown)
    for heading, text in zip(parts[::2], parts[1::2], strict=True):
        if link := LINK.fullmatch(heading.strip()):
            yield link[2], text


def extended_address(page: Copy) -> str:
    """The address that a page's own adds a query to, or a number in a file's name."""
    address, has_query, _ = page.url.partition("?")
    is_file = not has_query and is_static(address) and not page.link_notes.is_manual
    return _plain(address) if is_file else address


def _plain(url: str) -> str:
    return _NUMBERED.sub("", url.partition("?")[0])


def _pieces(text: str) -> Iterator[list[str]]:
    """The words of each sentence, table cell or line."""
    return filter(None, map(words_of, _BREAK.split(text)))


def _count(pieces: list[list[str]], least: int) -> int:
    return sum(len(words) for words in pieces if len(words) >= least)
