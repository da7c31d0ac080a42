"""Makes every request, checking scope, robots.txt and the address guard before each hop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, Self

from sitefold._formats.signals import header_signals
from sitefold._model.errors import FetchError, PageError, PolicyError, UsageError, require_extra
from sitefold._model.hooks import Fetcher
from sitefold._model.policy import Policy
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings, Settings
from sitefold._model.snapshot import Snapshot, Validator
from sitefold._model.url_secrets import masked
from sitefold._model.urls import MAX_URL_LENGTH, normalise_url, origin_of
from sitefold._model.work import Notify
from sitefold._net.cookies import Cookies
from sitefold._net.polite import PoliteClient
from sitefold._net.request import REDIRECTS, Request, Transport
from sitefold._retrieve.hooks import FetcherTransport
from sitefold._retrieve.policy.access import Access, is_valid_header
from sitefold._retrieve.policy.permissions import Permissions, enforce_purpose, with_signals
from sitefold._retrieve.statuses import login_required, redirect_target, status_error
from sitefold._retrieve.validators import conditions
from sitefold._software.logins import leads_to_login, surely_leads_to_login

if TYPE_CHECKING:
    from sitefold._net.browser import Browser

Admit = Callable[[str], Reason | None]


def admit_all(url: str) -> Reason | None:
    return None


@dataclass(frozen=True, slots=True, kw_only=True)
class RequestOptions:
    access: Access
    admit: Admit = admit_all
    accept: str = "text/html, application/xhtml+xml, */*;q=0.8"
    known: Validator | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """More headers, for the origin of the first hop."""
    cookies: Cookies = field(default_factory=Cookies, repr=False)
    body: bytes | None = field(default=None, repr=False)
    """Makes the request a POST."""
    fragment: str = ""
    """A client-side route such as "#/guide". It is never sent."""
    max_bytes: int | None = None
    documents_only: bool = True
    paced: bool = True
    retry: bool = True


class Answer(NamedTuple):
    reply: Snapshot
    policy: Policy
    is_negotiated: bool = False
    """The server sent Markdown because of our Accept header."""


class Gate:
    """All jobs of a Client go through one, and so share delays, robots rules and the browser."""

    def __init__(self, settings: Settings, fetcher: Fetcher | None, notify: Notify) -> None:
        if not is_valid_header("User-Agent", settings.crawl.user_agent):
            raise UsageError("The user agent must be one line of text.")
        self._settings = settings.crawl
        self._client = PoliteClient(
            _transport(settings.crawl, fetcher, notify), settings.crawl, notify
        )
        self.permissions = Permissions(self._client, settings, notify)
        self._notify = notify
        self._browser: Browser | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self._browser:
                await self._browser.close()
        finally:
            await self._client.close()

    def browser(self) -> "Browser":
        if self._browser is None:
            require_extra("browser", "playwright", "Rendering")
            from sitefold._net.browser import Browser

            self._browser = Browser(self._settings, self._notify)
        return self._browser

    def is_slow(self, url: str) -> bool:
        """Whether the site's Crawl-delay makes each further request a noticeable wait."""
        return self._client.host(url).crawl_delay >= 1

    async def get(self, url: str, how: RequestOptions) -> Answer:
        """A success, or a 304 for `how.known`. All else is raised."""
        return accepted(url, await self.follow(url, how), how)

    async def follow(self, asked: str, how: RequestOptions) -> Answer:
        """The response, of any status, at the end of a URL's redirects."""
        full = how.access.full_urls.get(asked, asked)
        asked = how.access.cited(full)
        # A redirect to the same URL with a new cookie is not a loop.
        tried = {(full, how.cookies.header(full))}
        answer = await self._hop(full, asked, how)
        passed: list[str] = []
        while answer.reply.status in REDIRECTS and (full := redirect_target(answer.reply) or ""):
            passed.append(answer.reply.url)
            attempt = (full, how.cookies.header(full))
            if attempt in tried or len(passed) > self._settings.max_redirects:
                raise _endless(asked, is_loop=attempt in tried)
            tried.add(attempt)
            if answer.reply.status < 307:
                how = replace(how, body=None)
            answer = await self._redirected_hop(full, asked, how)
        if not passed:
            return answer
        landed = normalise_url(answer.reply.url) or answer.reply.url
        return Answer(replace(answer.reply, url=landed, redirects=tuple(passed)), answer.policy)

    async def _redirected_hop(self, full: str, asked: str, how: RequestOptions) -> Answer:
        url = how.access.cited(full)
        if surely_leads_to_login(asked, url):
            raise login_required(asked, url)
        try:
            if reason := Reason.URL_TOO_LONG if len(url) > MAX_URL_LENGTH else how.admit(url):
                raise PolicyError(f"{asked} redirects to {url} ({reason}).", reason, url)
            return await self._hop(full, asked, how)
        except PageError as error:
            # A redirect to a forbidden login page means a missing login, not a removed page.
            if leads_to_login(asked, url):
                raise login_required(asked, url) from error
            raise

    async def _hop(self, full: str, asked: str, how: RequestOptions) -> Answer:
        """`full` may hold a key that the user typed, which only the transport gets to see."""
        url = how.access.cited(full)
        policy = await self.permissions.require(url if url == full else masked(full), how.access)
        origin = origin_of(url)
        headers = {"Accept": how.accept}
        if how.headers and origin == origin_of(asked):
            headers.update(how.headers)
        headers.update(how.access.headers.get(origin, ()))
        if how.known and how.known.url == url:
            headers.update(conditions(how.known))
        request = Request(
            url=url,
            full_url=full,
            headers=headers,
            may_be_private=origin in how.access.private,
            cookies=how.cookies,
            body=how.body,
            max_bytes=how.max_bytes or self._settings.max_body_bytes,
            documents_only=how.documents_only,
            paced=how.paced,
            retry=how.retry,
        )
        reply = await self._client.send(request)
        is_private = how.access.has_credentials
        return Answer(replace(reply, is_private=True) if is_private else reply, policy)


def accepted(asked: str, answer: Answer, how: RequestOptions) -> Answer:
    """Raises if the response has an error status, or its headers forbid our purpose."""
    reply = answer.reply
    stands = reply.status == 304 and how.known and how.known.url == reply.url
    if not stands and (error := status_error(reply)):
        error.reply = reply
        raise login_required(asked, reply.url) if leads_to_login(asked, reply.url) else error
    policy = with_signals(answer.policy, header_signals(reply.headers))
    enforce_purpose(policy)
    return Answer(reply, policy)


def _transport(settings: CrawlSettings, fetcher: Fetcher | None, notify: Notify) -> Transport:
    if fetcher:
        return FetcherTransport(fetcher, settings)
    from sitefold._net.http import HttpTransport

    return HttpTransport(settings, notify)


def _endless(url: str, *, is_loop: bool) -> FetchError:
    trouble = "in a loop" if is_loop else "more often than max_redirects allows"
    return FetchError(f"{url} redirects {trouble}.", Reason.TOO_MANY_REDIRECTS, url)
