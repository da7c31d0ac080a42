"""Numbers the runs of one output, so that an interrupted run can resume."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sitefold._crawl.context import Context
from sitefold._model.errors import BuildError
from sitefold._model.text import content_hash
from sitefold._store.store import Store

RESUMABLE_SECONDS = 12 * 3600


class Run(NamedTuple):
    number: int
    key: str = ""
    """A hash of the sources and settings; empty once the run has ended."""
    active: float = 0
    """When it was last seen to be at work."""


@contextmanager
def resumable_run(context: Context, starts: Sequence[str]) -> Iterator[int]:
    """Yields the run's number. After any exception but a BuildError, the run can be resumed."""
    store, number = context.store, _begin(context, starts)
    context.access.robots.update(store.meta("robots", dict[str, str]) or {})
    try:
        yield number
    except BuildError:
        # The user will fix something before trying again, so what this run saw is stale.
        _end(store, number)
        raise
    with store.transaction():
        store.forget_all_but(number)
        store.put_meta("robots", context.access.robots)
        store.put_meta("last login", store.login)
    _end(store, number)


def keep_resumable(store: Store) -> None:
    if run := store.meta("run", Run):
        with store.transaction():
            store.put_meta("run", run._replace(active=time.time()))


def _begin(context: Context, starts: Sequence[str]) -> int:
    settings = context.settings
    asking = (settings.policy, settings.crawl.user_agent, context.store.login)
    key = content_hash(repr((starts, asking, context.retriever.extractor_key)))
    last = context.store.meta("run", Run) or Run(0)
    # A folder is quick to read again, and its files may have changed or gone since.
    if last.key == key and not context.is_folder and time.time() - last.active < RESUMABLE_SECONDS:
        context.notify("Resuming the run that was cut short.")
        return last.number
    with context.store.transaction():
        context.store.put_meta("run", Run(last.number + 1, key, time.time()))
    return last.number + 1


def _end(store: Store, number: int) -> None:
    with store.transaction():
        store.put_meta("run", Run(number))
