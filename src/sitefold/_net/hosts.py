"""One host's rate limit, backoff and outage state."""

import asyncio
from time import monotonic

from sitefold._model.errors import FetchError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.urls import is_loopback
from sitefold._net.request import Request

LONGEST_PAUSE_SECONDS = 120
LONGEST_CRAWL_DELAY_SECONDS = 600
_USUAL_DELAY_SECONDS = 0.1
_MAX_SLOWDOWN = 16
_FAILURES_IN_AN_OUTAGE = 8
_OUTAGE_SECONDS = 60


class Host:
    def __init__(self, name: str, settings: CrawlSettings) -> None:
        self.name = name
        self.slots = asyncio.Semaphore(settings.concurrency)
        self.crawl_delay = 0.0
        self.last_good: Request | None = None
        """A request that succeeded, to be repeated as a health check."""
        self.health_check = asyncio.Lock()
        usual = 0 if is_loopback(f"http://{name}/") else _USUAL_DELAY_SECONDS
        given = settings.request_delay_seconds
        self._delay = usual if given is None else given
        self._patience = settings.retry_backoff_seconds * (2 ** min(settings.max_retries, 16) - 1)
        self._slowdown = 1.0
        self._last_start = self._paused_until = self._down_until = float("-inf")
        self._failures = 0
        self._failing_since = 0.0
        self._last_failure = Reason.NETWORK_ERROR

    async def take_turn(self, request: Request) -> None:
        """Wait, while holding a slot, until the request may start."""
        while True:
            self.require_up(request.url)
            if (wait := self._wait(request)) <= 0:
                break
            await asyncio.sleep(wait)
        # The first page need not wait after robots.txt.
        if not _is_robots(request):
            self._last_start = monotonic()

    def _wait(self, request: Request) -> float:
        now = monotonic()
        pause = self._paused_until - now
        own_delay = self._delay * self._slowdown if request.paced else 0
        spacing = self._last_start + max(own_delay, self.crawl_delay) - now
        if pause > LONGEST_PAUSE_SECONDS or spacing > max(own_delay, LONGEST_CRAWL_DELAY_SECONDS):
            raise FetchError(
                f"{self.name} asks to wait {max(pause, spacing):,.0f} s. Try again after that.",
                Reason.RATE_LIMITED,
                request.url,
            )
        return max(pause, spacing)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)

    def answered(self, request: Request, status: int) -> None:
        self._failures = 0
        self._slowdown = max(1.0, self._slowdown * 0.8)
        # A reverse proxy goes on serving robots.txt while the site behind it is down.
        if status < 400 and request.method == "GET" and not _is_robots(request):
            self.last_good = request

    def failed(self, reason: Reason) -> None:
        if not self._failures:
            self._failing_since = monotonic()
        self._failures += 1
        self._last_failure = reason
        self._slowdown = min(self._slowdown * 2, _MAX_SLOWDOWN)

    @property
    def seems_down(self) -> bool:
        """Whether every request has failed for as long as one URL's retries take."""
        lasted = monotonic() - self._failing_since
        return self._failures >= _FAILURES_IN_AN_OUTAGE and lasted >= self._patience

    def mark_down(self) -> None:
        self._failures = 0
        self._down_until = monotonic() + _OUTAGE_SECONDS

    def require_up(self, url: str) -> None:
        if monotonic() < self._down_until:
            message = f"{self.name} has stopped answering, so {url} was given up. Try again later."
            raise FetchError(message, self._last_failure, url)


def _is_robots(request: Request) -> bool:
    return request.url.endswith("/robots.txt")
