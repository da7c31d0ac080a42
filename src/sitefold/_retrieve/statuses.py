"""Maps a response's status to a redirect target or an error."""

import re

import ada_url

from sitefold._model.errors import FetchError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url, origin_of

_CHALLENGE = re.compile(
    rb"<title>\s*(?:just a moment|attention required|checking your browser|are you a (?:ro)?bot)"
    rb"|_cf_chl_opt|captcha-delivery\.com|px-captcha|_Incapsula_Resource|anubis_challenge"
    rb"|verify(?:ing)? (?:that )?you are (?:a )?human",
    re.IGNORECASE,
)


def redirect_target(reply: Snapshot) -> str | None:
    location = reply.headers.get("location", "").partition("\n")[0]
    target = normalise_url(location, reply.url) if location else None
    if target is None or target != reply.url:
        return target
    # The server insists on a session or tracking parameter, which normalising takes out again.
    verbatim = ada_url.join_url(reply.url, location).partition("#")[0]
    return verbatim if origin_of(verbatim) == origin_of(target) else target


def login_required(asked: str, url: str) -> FetchError:
    return FetchError(
        f"{asked} leads to a login page. Send your session with --header 'Cookie: ...'.",
        Reason.LOGIN_REQUIRED,
        # The query of a login URL carries one-time tokens.
        url.partition("?")[0],
    )


def bot_check(url: str) -> FetchError:
    return FetchError(
        f"{url} answered with a bot check. Ask the site's owner to let sitefold through.",
        Reason.BOT_CHECK,
        url,
    )


def status_error(reply: Snapshot) -> FetchError | None:
    """Why a final response holds no page; None for a success."""
    status = reply.status
    if "cf-mitigated" in reply.headers or "x-amzn-waf-action" in reply.headers:
        return bot_check(reply.url)
    if 200 <= status < 300 and status != 206:
        return None
    if status in (401, 403, 405, 429, 503) and _CHALLENGE.search(reply.body):
        return bot_check(reply.url)
    reason, advice = _meaning(status)
    return FetchError(f"{reply.url} answered {status}: {advice}.", reason, reply.url)


def _meaning(status: int) -> tuple[Reason, str]:
    if status in (404, 410):
        return Reason.NOT_FOUND, "there is no such page"
    if status in (401, 403):
        return Reason.ACCESS_DENIED, "access is denied. If it needs a login, pass --header"
    if status == 407:
        return Reason.NETWORK_ERROR, "the proxy wants a login. Put it in the proxy's URL"
    if status == 408:
        return Reason.TIMEOUT, "the server timed out. Try again later"
    if status == 429:
        return Reason.RATE_LIMITED, "too many requests. Try later, with a longer --delay"
    if status >= 500:
        return Reason.SERVER_ERROR, "the server failed. Try again later"
    if status >= 400:
        return Reason.CLIENT_ERROR, "the server refused the request"
    return Reason.CLIENT_ERROR, "that is neither a page nor a redirect to a web address"
