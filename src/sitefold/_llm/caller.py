"""Calls a model, with retries, a shared pause on rate limits, and a stop if it keeps failing."""

import asyncio
import math
import random
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from sitefold._llm.budget import Budget, OverBudgetError
from sitefold._llm.endpoint import Endpoint
from sitefold._llm.exchange import CallError, Prompt, Reply, Trouble
from sitefold._llm.replies import finished_text
from sitefold._model.errors import ModelError

if TYPE_CHECKING:
    from pydantic_ai.models import Model

FIRST_WAIT_SECONDS = 0.5
_THINKING_TOKENS = 4096


class _Patience(NamedTuple):
    tries: int
    failures_in_a_row: float
    """After this many requests have failed all their tries, the run makes no more calls."""


_PATIENCE = {
    Trouble.REQUEST: _Patience(1, math.inf),
    Trouble.REJECTED: _Patience(1, 4),
    Trouble.FORBIDDEN: _Patience(1, 8),
    Trouble.PASSING: _Patience(4, 8),
    # Eight tries wait a minute in all, which is the window of most rate limits.
    Trouble.RATE_LIMIT: _Patience(8, 3),
    Trouble.UNREACHABLE: _Patience(3, 1),
    Trouble.SETUP: _Patience(1, 1),
}


class Caller:
    """Close it with `aclose`. The SDK is imported by the first call."""

    def __init__(self, endpoint: Endpoint, budget: Budget) -> None:
        self.stopped_by: ModelError | None = None
        self._endpoint = endpoint
        self._budget = budget
        self._resources = AsyncExitStack()
        self._model: Model | None = None
        self._first_call = asyncio.Lock()
        self._stopped = asyncio.Event()
        self._resume_at = 0.0
        self._failures: Counter[Trouble] = Counter()
        self._room_to_think = 0

    async def aclose(self) -> None:
        await self._resources.aclose()

    async def ask(self, prompt: Prompt) -> str:
        """Raises ModelError. Once `stopped_by` is set, it does so without a request."""
        # Calls go one by one until the first is answered, so a wrong key costs one request.
        async with self._first_call:
            if not self._budget.calls:
                return await self._ask_for_text(prompt)
        return await self._ask_for_text(prompt)

    async def _ask_for_text(self, prompt: Prompt) -> str:
        room = self._room_to_think
        reply = await self._persist(prompt._replace(max_tokens=prompt.max_tokens + room))
        if reply.was_stopped:
            raise ModelError("the provider withheld the answer, or a part of it")
        text = finished_text(reply)
        if reply.cut_short and not text.strip():
            if room:
                raise ModelError("the model ran out of tokens before it had answered")
            # Some models cannot be told not to think, and spend a short allowance on it.
            self._room_to_think = _THINKING_TOKENS
            return await self._ask_for_text(prompt)
        return text

    async def _persist(self, prompt: Prompt) -> Reply:
        tries = 0
        while True:
            tries += 1
            try:
                return await self._try_once(prompt)
            except CallError as error:
                if tries >= _PATIENCE[error.trouble].tries:
                    await self._note_failure(error, prompt)
                    raise
                await self._back_off(error, tries)
            except OverBudgetError as error:
                self._stop(error)
                raise

    async def _try_once(self, prompt: Prompt) -> Reply:
        self._refuse_if_stopped()
        async with self._budget.reserve(prompt):
            while not self.stopped_by and (pause := self._resume_at - time.monotonic()) > 0:
                await self._sleep(pause)
            self._refuse_if_stopped()
            from sitefold._llm.sdk import open_model, send

            if self._model is None:
                self._model = await self._resources.enter_async_context(open_model(self._endpoint))
            reply = await send(self._model, self._endpoint, prompt)
            self._budget.charge(prompt, reply)
        self._failures.clear()
        return reply

    async def _back_off(self, error: CallError, tries: int) -> None:
        wait = error.retry_after
        if wait is None:
            wait = FIRST_WAIT_SECONDS * 2 ** (tries - 1) * random.uniform(1, 1.25)
        if error.trouble is Trouble.RATE_LIMIT:
            self._resume_at = max(self._resume_at, time.monotonic() + wait)
        await self._sleep(wait)

    async def _note_failure(self, error: CallError, prompt: Prompt) -> None:
        self._failures[error.trouble] += 1
        if self._failures[error.trouble] < _PATIENCE[error.trouble].failures_in_a_row:
            return
        if error.trouble is Trouble.REJECTED:
            # In a rerun only the rejected pages are left. A trivial prompt tells if it is them.
            with suppress(ModelError):
                await self._try_once(prompt._replace(user="Say hello."))
                return
        self._stop(error)

    def _stop(self, error: ModelError) -> None:
        self.stopped_by = self.stopped_by or error
        self._stopped.set()

    def _refuse_if_stopped(self) -> None:
        if self.stopped_by:
            raise ModelError(str(self.stopped_by))

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)
