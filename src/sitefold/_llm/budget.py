"""Counts the tokens of a run, and keeps it within its budget."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sitefold._llm.exchange import Prompt, Reply
from sitefold._model.errors import ModelError
from sitefold._model.tokens import estimate_tokens


class OverBudgetError(ModelError):
    pass


def input_estimate(prompt: Prompt) -> int:
    return estimate_tokens(prompt.system + prompt.user)


def _worst_case(prompt: Prompt) -> int:
    # Code and scripts other than Latin take more tokens than prose: about one in three bytes.
    return len((prompt.system + prompt.user).encode()) // 3 + prompt.max_tokens


class Budget:
    def __init__(self, limit: int | None) -> None:
        self.calls = self.input_tokens = self.output_tokens = 0
        self._limit = limit
        self._reserved = 0
        self._released = asyncio.Event()

    @asynccontextmanager
    async def reserve(self, prompt: Prompt) -> AsyncIterator[None]:
        """Hold back the most that the call can cost, waiting for calls in flight if need be."""
        cost = _worst_case(prompt)
        while not self._affords(self._reserved + cost):
            if not self._affords(cost):
                raise OverBudgetError(f"the budget of {self._limit:,} tokens allows no more calls")
            self._released.clear()
            await self._released.wait()
        self._reserved += cost
        try:
            yield
        finally:
            self._reserved -= cost
            self._released.set()

    def charge(self, prompt: Prompt, reply: Reply) -> None:
        self.calls += 1
        # Some local servers report no usage.
        self.input_tokens += reply.input_tokens or input_estimate(prompt)
        self.output_tokens += reply.output_tokens or estimate_tokens(reply.text)

    def _affords(self, cost: int) -> bool:
        return self._limit is None or self.input_tokens + self.output_tokens + cost <= self._limit
