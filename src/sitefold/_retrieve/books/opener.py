"""Recognises responses that are books, and caches each while a crawl reads its pages."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sitefold._model.errors import PageError
from sitefold._model.routes import split_route
from sitefold._model.surroundings import Surroundings
from sitefold._model.work import Notify, Runner
from sitefold._net.shared_loads import SharedLoads
from sitefold._retrieve.books.book import Book, Files
from sitefold._retrieve.policy.gate import Answer, Gate, RequestOptions
from sitefold._software.viewers import VIEWER_SIGNS

_BOOKS_KEPT = 16
# At each end of a page, which is where its scripts are loaded.
_SEARCHED_BYTES = 32 << 10


class _Opened(NamedTuple):
    book: Book | None = None
    shown: tuple[str, ...] = ()
    """URLs of the OpenAPI files that a page with text of its own embeds."""
    error: PageError | None = None


class BookOpener:
    def __init__(self, gate: Gate, runner: Runner, keep: Sequence[str], notify: Notify) -> None:
        self._kept_patterns = keep
        self._gate = gate
        self._runner = runner
        self._notify = notify
        self._books: SharedLoads[Hashable, _Opened] = SharedLoads(_BOOKS_KEPT)

    async def in_place_of(self, answer: Answer, how: RequestOptions, *, keep: bool) -> Answer:
        """The page at `how.fragment` if the response is a book, or else the response."""
        opened = await self._open(answer, how)
        if opened.shown:
            around = Surroundings(pages=opened.shown)
            return answer._replace(reply=replace(answer.reply, surroundings=around))
        if opened.book is None:
            return answer

        async def kept(_: object) -> tuple[_Opened, float]:
            return opened, math.inf

        if keep:
            await self._books.get(how.access.key(answer.reply.url), kept)
        page = await opened.book.page(split_route(how.fragment)[1])
        return page._replace(reply=replace(page.reply, redirects=answer.reply.redirects))

    async def routed(self, url: str, how: RequestOptions) -> Answer | None:
        """For a crawl, the page at `how.fragment` if the URL's response is a book."""

        async def load(_: object) -> tuple[_Opened, float]:
            try:
                return await self._open(await self._gate.get(url, how), how), math.inf
            except PageError as error:
                # Cache the error, or each page of a book that is down would request it again.
                return _Opened(error=error), math.inf

        opened = await self._books.get(how.access.key(url), load)
        if opened.error:
            raise opened.error.with_traceback(None)
        return await opened.book.page(how.fragment) if opened.book else None

    async def _open(self, answer: Answer, how: RequestOptions) -> _Opened:
        reply = answer.reply
        kind = reply.kind
        if kind != "openapi" and not (kind == "html" and _may_start_viewer(reply.body)):
            return _Opened()
        from sitefold._extract.read.viewers import Docsify, viewer_of
        from sitefold._retrieve.books.api import ApiFinder
        from sitefold._retrieve.books.docsify import DocsifyBook

        files = Files(self._gate, how, reply)
        finder = ApiFinder(files, self._runner, self._notify)
        if kind == "openapi":
            return _Opened(await finder.book(reply.url, [answer], self._kept_patterns))
        viewer = await self._runner.run(viewer_of, reply)
        if isinstance(viewer, Docsify):
            return _Opened(DocsifyBook(reply.url, viewer, files))
        if viewer and not viewer.is_whole_page:
            return _Opened(shown=viewer.urls)
        descriptions = await finder.behind(viewer, answer) if viewer else []
        if not descriptions:
            return _Opened()
        return _Opened(await finder.book(reply.url, descriptions, self._kept_patterns))


def _may_start_viewer(html: bytes) -> bool:
    if len(html) >= 2 * _SEARCHED_BYTES:
        html = html[:_SEARCHED_BYTES] + html[-_SEARCHED_BYTES:]
    return any(sign in html for sign in VIEWER_SIGNS)
