"""Manuals that an agent adds: public sites only, within limits, built in the background."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sitefold._client.librarian import Librarian
from sitefold._jobs.library.names import Label, parse_label
from sitefold._jobs.library.remembered import for_strangers, has_login
from sitefold._jobs.library.shelf import Shelf
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome, Report
from sitefold._model.settings import Settings
from sitefold._model.text import shorten
from sitefold._model.urls import typed_url
from sitefold._model.work import Notify
from sitefold._server.live import LiveFetcher

MAX_PAGES = 2000
MAX_MANUALS = 50
MAX_WAITING = 8

_MOST_SECONDS = 3600
_FIRST_LOOK_SECONDS = 5


class Additions:
    def __init__(self, shelf: Shelf, live: LiveFetcher, operator: Settings, notify: Notify) -> None:
        self._shelf = shelf
        self._live = live
        self._notify = notify
        self._settings = for_strangers(operator, MAX_PAGES)
        self._tasks: dict[Label, asyncio.Task[None]] = {}
        self._turn = asyncio.Lock()
        self.news: dict[Label, str] = {}
        """The progress or the error of each addition."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def start(self, name: str, source: str) -> Label:
        label, url = parse_label(name), _public_address(source)
        self._require_room(label)
        # The guard judges every request. This only gives the agent a refusal at once.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._live.policy(url), _FIRST_LOOK_SECONDS)
        self._require_room(label)
        self.news[label] = "being added: waiting its turn"
        self._tasks[label] = asyncio.create_task(self._add(label, url))
        return label

    def _require_room(self, label: Label) -> None:
        Librarian(self._shelf, self._notify).replaceable(label, by_agent=True)
        if label in self._tasks:
            raise UsageError(f"{label} is being added already. libraries shows its progress.")
        if len(self._tasks) >= MAX_WAITING:
            raise UsageError(f"{MAX_WAITING} manuals are being added. Try again when one is done.")
        added = {other for other, record in self._shelf.manuals().items() if record.by_agent}
        if len({label, *added, *self._tasks}) > MAX_MANUALS:
            raise UsageError(
                f"Agents may add {MAX_MANUALS} manuals. Ask the user to run sitefold remove on one."
            )

    async def _add(self, label: Label, url: str) -> None:
        def progress(phase: str, done: int, total: int) -> None:
            self.news[label] = f"being added: {phase.lower()}, {done:,} of {total:,} pages"

        librarian = Librarian(self._shelf, self._notify, progress)
        try:
            async with self._turn, asyncio.timeout(_MOST_SECONDS):
                progress("Starting", 0, 1)
                report = await librarian.add(label, [url], self._settings, by_agent=True)
            self.news[label] = _shortfall(report)
        except TimeoutError:
            self.news[label] = "add failed: the site is too slow. Ask the user to run sitefold add."
        except (SitefoldError, OSError) as error:
            self.news[label] = f"add failed: {shorten(str(error), 400)}"
        except Exception:
            logging.getLogger("sitefold").exception("Adding %s failed", label)
            self.news[label] = "add failed: the server's log says why"
        finally:
            del self._tasks[label]


def _public_address(source: str) -> str:
    source = source.strip()
    if not source.lower().startswith(("http://", "https://")) or has_login(source):
        raise UsageError(
            "The source must be a public http or https URL, with no login in it. For a folder, a "
            "repository or a private site, ask the user to run sitefold add."
        )
    return typed_url(source)


def _shortfall(report: Report) -> str:
    failed = report.counts[Outcome.FAILED]
    notes = [f"{failed:,} pages could not be fetched"] if failed else []
    if Reason.LIMIT in report.skipped:
        notes.append("cut off at the page limit; sitefold add has none")
    return "; ".join(notes)
