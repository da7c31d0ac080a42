"""Each failure's status and code, and the two shapes that an error's body has."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse

from sitefold._model.errors import PageError, SitefoldError, UsageError
from sitefold._model.reasons import Reason
from sitefold._model.report import CrawlError
from sitefold._server.queue import BusyError

FIRECRAWL_PREFIXES = ("/v2", "/v1")

_STATUSES = {
    Reason.ROBOTS_DISALLOWED: 403,
    Reason.PURPOSE_REFUSED: 403,
    Reason.PRIVATE_ADDRESS: 403,
    Reason.TOO_LARGE: 413,
    Reason.URL_TOO_LONG: 422,
    Reason.UNSUPPORTED_TYPE: 422,
    Reason.MISSING_EXTRA: 422,
    Reason.TIMEOUT: 504,
}
# Firecrawl's clients read the message of only the statuses that it uses, and retry a 502.
_FIRECRAWL_STATUSES = {413: 400, 422: 400, 502: 500, 503: 429, 504: 408}
# They also retry a 500, so only temporary failures get that status.
_PASSING = (
    Reason.NETWORK_ERROR,
    Reason.SERVER_ERROR,
    Reason.RATE_LIMITED,
    Reason.ROBOTS_UNREACHABLE,
)


class RequestError(SitefoldError):
    def __init__(self, status: int, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.reason = reason


def as_request_error(error: SitefoldError) -> RequestError:
    match error:
        case RequestError():
            return error
        case PageError(reason=reason) | CrawlError(urls=[(_, _, reason, *_), *_]):
            return RequestError(_STATUSES.get(reason, 502), reason, str(error))
        case BusyError():
            return RequestError(503, "busy", str(error))
        case UsageError():
            return RequestError(422, "invalid_request", str(error))
    return RequestError(500, "internal_error", str(error))


def error_responses(meanings: Mapping[Any, str], model: type) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI document."""
    return {status: {"description": text, "model": model} for status, text in meanings.items()}


def problem(
    path: str, status: int, reason: str, detail: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    if status == 503:
        headers = {"Retry-After": "2"}
    if path.startswith(FIRECRAWL_PREFIXES):
        body = {"success": False, "code": reason, "error": detail}
        is_lasting = status == 502 and reason not in _PASSING
        status = 400 if is_lasting else _FIRECRAWL_STATUSES.get(status, status)
        return JSONResponse(body, status, headers)
    return JSONResponse({"detail": detail, "reason": reason}, status, headers)
