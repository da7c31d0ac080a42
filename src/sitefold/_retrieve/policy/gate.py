"""The one way to a URL: scope, robots.txt and the address guard are asked before every hop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sitefold._formats.signals import header_signals
from sitefold._model.errors import FetchError, PageError, PolicyError
from sitefold._model.policy import Policy
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.urls import MAX_URL_LENGTH, normalise_url, origin_of
from sitefold._net.polite import PoliteClient
from sitefold._net.request import REDIRECTS, Request
from sitefold._retrieve.policy.access import Access
from sitefold._retrieve.policy.permissions import Permissions, enforce_purpose, with_signals
from sitefold._retrieve.statuses import (
    leads_to_login,
    login_required,
    redirect_target,
    status_error,
    surely_leads_to_login,
)

Admit = Callable[[str], Reason | None]


def admit_all(url: str) -> Reason | None:
    return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Errand:
    """How a URL is to be asked for, on every hop."""

    access: Access
    admit: Admit = admit_all
    accept: str = "text/html, application/xhtml+xml, */*;q=0.8"
    known: Validator | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """More headers, for the origin of the first hop."""
    body: bytes | None = field(default=None, repr=False)
    """Makes the request a POST."""
    fragment: str = ""
    """Such as "#/guide", by which a page's scripts choose what to draw. It is never sent."""
    max_bytes: int | None = None
    documents_only: bool = True
    paced: bool = True
    retry: bool = True


class Answer(NamedTuple):
    reply: Snapshot
    policy: Policy


class Gate:
    def __init__(
        self, client: PoliteClient, permissions: Permissions, settings: CrawlSettings
    ) -> None:
        self._client = client
        self._permissions = permissions
        self._settings = settings

    def is_slow(self, url: str) -> bool:
        """Whether the site's Crawl-delay makes each further request a noticeable wait."""
        return self._client.host(url).crawl_delay >= 1

    async def get(self, url: str, errand: Errand) -> Answer:
        """A success, or a 304 for `errand.known`. All else is raised."""
        return accepted(url, await self.follow(url, errand), errand)

    async def follow(self, asked: str, errand: Errand) -> Answer:
        """The response, of any status, at the end of a URL's redirects."""
        answer = await self._hop(asked, asked, errand)
        passed: list[str] = []
        while answer.reply.status in REDIRECTS and (url := redirect_target(answer.reply)):
            passed.append(answer.reply.url)
            if url in passed or len(passed) > self._settings.max_redirects:
                raise _endless(asked, is_loop=url in passed)
            if answer.reply.status < 307:
                errand = replace(errand, body=None)
            answer = await self._redirected_hop(url, asked, errand)
        if not passed:
            return answer
        landed = normalise_url(answer.reply.url) or answer.reply.url
        return Answer(replace(answer.reply, url=landed, redirects=tuple(passed)), answer.policy)

    async def _redirected_hop(self, url: str, asked: str, errand: Errand) -> Answer:
        if surely_leads_to_login(asked, url):
            raise login_required(asked, url)
        try:
            if reason := Reason.URL_TOO_LONG if len(url) > MAX_URL_LENGTH else errand.admit(url):
                raise PolicyError(f"{asked} redirects to {url} ({reason}).", reason, url)
            return await self._hop(url, asked, errand)
        except PageError as error:
            # Being sent to a login page that we may not read is still no sign that a page is gone.
            if leads_to_login(asked, url):
                raise login_required(asked, url) from error
            raise

    async def _hop(self, url: str, asked: str, errand: Errand) -> Answer:
        policy = await self._permissions.require(url, errand.access)
        origin = origin_of(url)
        headers = {"Accept": errand.accept}
        if errand.headers and origin == origin_of(asked):
            headers.update(errand.headers)
        headers.update(errand.access.headers.get(origin, ()))
        if errand.known and errand.known.url == url:
            headers.update(_conditions(errand.known))
        request = Request(
            url=url,
            headers=headers,
            may_be_private=origin in errand.access.private,
            body=errand.body,
            max_bytes=errand.max_bytes or self._settings.max_body_bytes,
            documents_only=errand.documents_only,
            paced=errand.paced,
            retry=errand.retry,
        )
        return Answer(await self._client.send(request), policy)


def accepted(asked: str, answer: Answer, errand: Errand) -> Answer:
    """The answer, unless its status or its headers refuse the page."""
    reply = answer.reply
    stands = reply.status == 304 and errand.known and errand.known.url == reply.url
    if not stands and (error := status_error(reply)):
        raise login_required(asked, reply.url) if leads_to_login(asked, reply.url) else error
    policy = with_signals(answer.policy, header_signals(reply.headers))
    enforce_purpose(policy)
    return Answer(reply, policy)


def _conditions(known: Validator) -> dict[str, str]:
    if known.etag:
        return {"If-None-Match": known.etag}
    return {"If-Modified-Since": known.last_modified} if known.last_modified else {}


def _endless(url: str, *, is_loop: bool) -> FetchError:
    trouble = "in a loop" if is_loop else "more often than crawl.max_redirects allows"
    return FetchError(f"{url} redirects {trouble}.", Reason.TOO_MANY_REDIRECTS, url)
