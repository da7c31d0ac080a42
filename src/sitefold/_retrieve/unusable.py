"""Errors for Documents that are bot checks, login walls, soft 404s or empty."""

import re

from sitefold._model.document import Document, WarningCode
from sitefold._model.errors import ExtractionError, FetchError, PageError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._retrieve.statuses import bot_check, login_required
from sitefold._software.logins import leads_to_login

_PASSWORD_FIELD = re.compile(rb"""<input\s[^<>]*type=["']?password""", re.IGNORECASE)
_WORDS_OF_A_LOGIN_PAGE = 60


def trouble(document: Document, url: str) -> PageError | None:
    """The error for a bot check, login wall, soft 404 or unrendered shell."""
    codes = document.warning_codes
    if WarningCode.BOT_CHECK in codes:
        return bot_check(url)
    if WarningCode.LOGIN_WALL in codes:
        return login_required(url, url)
    if WarningCode.SOFT_404 in codes:
        return FetchError(f"{url} says that there is no such page.", Reason.SOFT_404, url)
    if WarningCode.JAVASCRIPT_SHELL in codes:
        return needs_javascript(url, "Fetch its URL with --render auto to run it in Chromium.")
    return None


def require_content(document: Document, url: str) -> None:
    """For a single page. A login or "not found" page with text passes, with its warning."""
    error = trouble(document, url)
    if error and error.reason not in (Reason.LOGIN_REQUIRED, Reason.SOFT_404):
        raise error
    if empty := emptiness(document, url):
        raise error or empty


def needs_javascript(url: str, remedy: str) -> ExtractionError:
    message = f"{url or 'The input'} is empty until its JavaScript runs. {remedy}"
    return ExtractionError(message, Reason.NEEDS_JAVASCRIPT, url)


def emptiness(document: Document, url: str) -> PageError | None:
    if WarningCode.NO_CONTENT not in document.warning_codes:
        return None
    message = f"{url or 'The input'} has no content. If it should, try --extractor full."
    return ExtractionError(message, Reason.EMPTY, url)


def landed_on_login(asked: str, page: Snapshot, document: Document) -> bool:
    """Whether a redirect, by the server or by a script, ended at a login form."""
    if page.url.partition("#")[0] == asked:
        return False
    if leads_to_login(asked, page.url):
        is_form = _PASSWORD_FIELD.search(page.body) is not None
        if is_form or document.word_count < _WORDS_OF_A_LOGIN_PAGE:
            return True
    return WarningCode.LOGIN_WALL in document.warning_codes
