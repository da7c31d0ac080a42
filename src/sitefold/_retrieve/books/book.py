"""The interface of a book, and the helpers that make its pages and request its files."""

from dataclasses import replace
from typing import Protocol

from sitefold._model.errors import FetchError, PageError
from sitefold._model.reasons import FAILURES, REFUSALS, Reason
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings
from sitefold._retrieve.policy.gate import Answer, Gate, RequestOptions

# These refusals apply to pages, and not to a book's files. Exclusions apply to both.
_OF_PAGES_ONLY = (Reason.OFF_SITE, Reason.OUT_OF_SCOPE, Reason.UNSUPPORTED_TYPE)
_OF_ONE_FILE = ("etag", "last-modified", "link", "refresh")


def book_page(url: str, markdown: str, around: Surroundings, source: Answer) -> Answer:
    """The page is made from several files, so it drops the validators of any one of them."""
    headers = {k: v for k, v in source.reply.headers.items() if k not in _OF_ONE_FILE}
    snapshot = replace(
        source.reply,
        url=url,
        body=markdown.encode(errors="ignore"),
        content_type="text/markdown; charset=utf-8",
        headers=headers,
        redirects=(),
        surroundings=around,
    )
    return Answer(snapshot, source.policy)


class Book(Protocol):
    async def page(self, route: str) -> Answer:
        """The route of the front page is empty."""


class Files:
    """Requests on behalf of one book. Each passes robots.txt and the address guard."""

    def __init__(self, gate: Gate, how: RequestOptions, page: Snapshot) -> None:
        def admit(url: str) -> Reason | None:
            reason = how.admit(url)
            return None if reason in _OF_PAGES_ONLY else reason

        self._gate = gate
        self._page = page
        self._how = replace(
            how,
            access=how.access.only(page.url),
            admit=admit,
            accept="*/*",
            known=None,
            documents_only=False,
        )

    async def get(self, url: str) -> Answer:
        if reason := self._how.admit(url):
            raise PageError(f"{url} is not requested: {reason}.", reason, url)
        answer = await self._gate.get(url, self._how)
        if answer.reply.starts_as_html():
            # A single-page app serves its own HTML for a missing file. Other HTML may be an outage.
            is_own_page = answer.reply.body == self._page.body
            reason = Reason.NOT_FOUND if is_own_page else Reason.CLIENT_ERROR
            raise FetchError(f"{url} gives a web page in place of the file.", reason, url)
        return answer

    async def find(self, url: str, *, is_expected: bool = False) -> Answer | None:
        """None for a missing file. Hosts such as S3 answer 403 for one, so that counts too."""
        try:
            return await self.get(url)
        except PageError as error:
            if error.reason in FAILURES or (is_expected and error.reason in REFUSALS):
                raise
            return None


def no_such_page(url: str) -> FetchError:
    return FetchError(f"There is no page {url}.", Reason.NOT_FOUND, url)
