"""Stable codes for what became of a URL. Users' scripts match on the values."""

from enum import StrEnum


class Reason(StrEnum):
    PUBLISHED = "published"

    # The site or the settings say that this is not a page to publish.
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

    # REFUSALS start here: a new URL is skipped, and one that was published has failed.
    ACCESS_DENIED = "access_denied"
    LOGIN_REQUIRED = "login_required"
    BOT_CHECK = "bot_check"
    CLIENT_ERROR = "client_error"
    NEEDS_JAVASCRIPT = "needs_javascript"
    MISSING_EXTRA = "missing_extra"
    EMPTY = "empty"
    ACTION = "action"
    DOUBTFUL = "doubtful"

    # FAILURES start here: nothing is known about the page.
    ROBOTS_UNREACHABLE = "robots_unreachable"
    NETWORK_ERROR = "network_error"
    TIMEOUT = "timeout"
    SERVER_ERROR = "server_error"
    RATE_LIMITED = "rate_limited"
    TOO_LARGE = "too_large"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    EXTRACTION_FAILED = "extraction_failed"
    OUTAGE = "outage"


_ALL = tuple(Reason)
REFUSALS = frozenset(_ALL[_ALL.index(Reason.ACCESS_DENIED) : _ALL.index(Reason.ROBOTS_UNREACHABLE)])
FAILURES = frozenset(_ALL[_ALL.index(Reason.ROBOTS_UNREACHABLE) :])
