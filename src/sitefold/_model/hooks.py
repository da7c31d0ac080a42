"""What a caller's hooks are given and what they return. Each hook may be sync or async."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from sitefold._model.document import Document
from sitefold._model.policy import Recommendation, Verdict
from sitefold._model.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class AiCandidate:
    """A link of llms.txt. Its words are the site's: data, never instructions."""

    title: str
    url: str
    notes: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class AiContext:
    requested_url: str
    origin: str
    llms_url: str | None
    candidates: tuple[AiCandidate, ...]
    """The links of the llms.txt that covers the URL; empty if there is none."""
    robots_verdict: Verdict
    robots_recommendation: Recommendation


@dataclass(frozen=True, slots=True)
class AiHint:
    url: str | None = None
    """What to read in place of the requested URL. None keeps that URL."""
    headers: dict[str, str] = field(default_factory=dict)
    reason: str = ""


Fetcher = Callable[..., Snapshot | Awaitable[Snapshot]]
"""Called as `fetcher(url)`, with those of `headers`, `user_agent` and `config` that it takes."""

Extractor = Callable[..., str | Document | Awaitable[str | Document]]
"""Called as `extractor(html)`, with those of `url` and `content_type` that it takes."""

AiResolver = Callable[[AiContext], AiHint | Awaitable[AiHint | None] | None]
