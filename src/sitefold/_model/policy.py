"""What a site allows, and how that was decided. Verdicts keep webcanon's names."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal


class Verdict(StrEnum):
    ALLOWED_EXPLICIT = "allowed_explicit"
    ALLOWED_IMPLICIT = "allowed_implicit"
    DISALLOWED_EXPLICIT = "disallowed_explicit"
    UNKNOWN_UNREACHABLE = "unknown_unreachable"
    UNKNOWN_PARSE_ERROR = "unknown_parse_error"
    SKIPPED_BY_USER_POLICY = "skipped_by_user_policy"


class Recommendation(StrEnum):
    RECOMMENDED = "recommended"
    NOT_RECOMMENDED = "not_recommended"
    ALLOWED_BUT_WARN = "allowed_but_warn"
    UNKNOWN_DO_NOT_FETCH_BY_DEFAULT = "unknown_do_not_fetch_by_default"


@dataclass(frozen=True, slots=True)
class RobotsRule:
    type: Literal["allow", "disallow"]
    pattern: str
    source_line: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RobotsDecision:
    verdict: Verdict
    recommendation: Recommendation
    reason: str
    matched_rule: RobotsRule | None = None
    user_agent: str
    requested_url: str
    mode: str
    """"respect", "report_only" or "ignore"."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """A URL that was tried for the page's Markdown, and the result."""

    url: str
    outcome: str


@dataclass(frozen=True, slots=True, kw_only=True)
class LlmsDecision:
    """How the representation was chosen."""

    strategy: str
    selected_url: str
    reason: str
    resolved_by: Literal["rule_based", "ai"] = "rule_based"
    applied_headers: dict[str, str] = field(default_factory=dict)
    attempts: tuple[Attempt, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    robots: RobotsDecision
    purpose: str
    content_signals: dict[str, str]
    """The site's usage preferences for this URL, such as {"ai-train": "no"}."""
    llms: LlmsDecision | None = None
