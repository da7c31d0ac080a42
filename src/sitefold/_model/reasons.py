"""Stable codes for what became of a URL. Users' scripts match on the values."""

from enum import StrEnum


class Reason(StrEnum):
    PUBLISHED = "published"

    # Answers: the site or the settings say that this is not a page to publish.
    NOT_FOUND = "not_found"
    SOFT_404 = "soft_404"
    ROBOTS_DISALLOWED = "robots_disallowed"
    PURPOSE_REFUSED = "purpose_refused"
    PRIVATE_ADDRESS = "private_address"
    NOINDEX = "noindex"
    UNSUPPORTED_TYPE = "unsupported_type"
    NO_MARKDOWN = "no_markdown"
    EXCLUDED = "excluded"
    BLACKLISTED = "blacklisted"
    OUT_OF_SCOPE = "out_of_scope"
    OFF_SITE = "off_site"
    OTHER_VARIANT = "other_variant"
    MAX_DEPTH = "max_depth"
    LIMIT = "limit"
    TRAP = "trap"
    LISTING = "listing"
    FRUITLESS = "fruitless"
    FOLLOW_ONLY = "follow_only"
    NOFOLLOW = "nofollow"
    URL_TOO_LONG = "url_too_long"
    REDIRECTED = "redirected"
    DUPLICATE = "duplicate"
    TOO_SHORT = "too_short"
    UNLINKED = "unlinked"
    GIT_IGNORED = "git_ignored"
    PROTECTED = "protected"
    DRAFT = "draft"
    NOT_A_PAGE = "not_a_page"

    # Refusals: an answer for a URL that was never published, a failure for one that was.
    ACCESS_DENIED = "access_denied"
    LOGIN_REQUIRED = "login_required"
    BOT_CHECK = "bot_check"
    CLIENT_ERROR = "client_error"
    NEEDS_JAVASCRIPT = "needs_javascript"
    MISSING_EXTRA = "missing_extra"
    EMPTY = "empty"
    ACTION = "action"
    DOUBTFUL = "doubtful"

    # Failures: nothing is known about the page.
    ROBOTS_UNREACHABLE = "robots_unreachable"
    NETWORK_ERROR = "network_error"
    TIMEOUT = "timeout"
    SERVER_ERROR = "server_error"
    RATE_LIMITED = "rate_limited"
    TOO_LARGE = "too_large"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    EXTRACTION_FAILED = "extraction_failed"
    OUTAGE = "outage"


REFUSALS = frozenset(
    {
        Reason.ACCESS_DENIED,
        Reason.LOGIN_REQUIRED,
        Reason.BOT_CHECK,
        Reason.CLIENT_ERROR,
        Reason.NEEDS_JAVASCRIPT,
        Reason.MISSING_EXTRA,
        Reason.EMPTY,
        Reason.ACTION,
        Reason.DOUBTFUL,
    }
)
FAILURES = frozenset(
    {
        Reason.ROBOTS_UNREACHABLE,
        Reason.NETWORK_ERROR,
        Reason.TIMEOUT,
        Reason.SERVER_ERROR,
        Reason.RATE_LIMITED,
        Reason.TOO_LARGE,
        Reason.TOO_MANY_REDIRECTS,
        Reason.EXTRACTION_FAILED,
        Reason.OUTAGE,
    }
)
