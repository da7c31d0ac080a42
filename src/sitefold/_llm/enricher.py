"""Gives pages a summary and an FAQ: from the cache where it can, and else from a model."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import NamedTuple

from sitefold._config.environment import environment
from sitefold._llm.answers import read_enrichment
from sitefold._llm.budget import Budget, OverBudgetError, input_estimate
from sitefold._llm.caller import Caller
from sitefold._llm.endpoint import context_tokens, find_endpoint, model_name
from sitefold._llm.exchange import Prompt
from sitefold._llm.prompts import PromptPage, page_prompt
from sitefold._llm.replies import why_unusable, without_reasoning
from sitefold._model.errors import ModelError, UsageError
from sitefold._model.page import Enrichment
from sitefold._model.report import ModelUsage
from sitefold._model.settings import EnrichSettings
from sitefold._model.tasks import run_together
from sitefold._model.text import content_hash
from sitefold._model.work import AnswerCache, Notify

Keep = Callable[[str, Enrichment], None]
"""Takes a page's URL and what the model wrote about it."""


class _Job(NamedTuple):
    url: str
    prompt: Prompt
    key: str


class Enricher:
    def __init__(self, settings: EnrichSettings, cache: AnswerCache, notify: Notify) -> None:
        self._settings = settings
        self._cache = cache
        self._notify = notify

    async def enrich(self, pages: Iterable[PromptPage], keep: Keep) -> ModelUsage:
        """Call `keep`, in any order, for each page that gets an answer.

        Model errors become notices, and are never raised. Cached answers need no key.
        """
        if not (self._settings.summary or self._settings.faq):
            return ModelUsage()
        jobs = self._uncached(pages, keep)
        if self._settings.dry_run:
            self._estimate(jobs)
            return ModelUsage()
        try:
            endpoint = find_endpoint(self._settings, environment(), self._notify)
        except UsageError as error:
            self._notify(f"{error}. Going on without a model; {_lacking(sum(1 for _ in jobs))}.")
            return ModelUsage()
        budget = Budget(self._settings.budget_tokens)
        async with aclosing(Caller(endpoint, budget)) as caller:
            failed = await self._answer_all(jobs, caller, keep)
        return ModelUsage(
            calls=budget.calls,
            input_tokens=budget.input_tokens,
            output_tokens=budget.output_tokens,
            failed=failed,
        )

    def _uncached(self, pages: Iterable[PromptPage], keep: Keep) -> Iterator[_Job]:
        """The pages that need a call. The others are kept along the way."""
        model = (self._settings.provider, model_name(self._settings))
        context = context_tokens(self._settings, environment())
        for page in pages:
            prompt = page_prompt(page, self._settings, context)
            key = content_hash(json.dumps([*model, *prompt]))
            if known := page.published if page.published.key == key else self._cached(key):
                keep(page.url, known)
            else:
                yield _Job(page.url, prompt, key)

    def _cached(self, key: str) -> Enrichment | None:
        """None also for a refusal or an empty answer, which an earlier release may have stored."""
        with suppress(ModelError):
            return self._read(without_reasoning(self._cache.get(key) or ""), key)
        return None

    def _estimate(self, jobs: Iterable[_Job]) -> None:
        calls = input_tokens = output_tokens = 0
        for job in jobs:
            calls += 1
            input_tokens += input_estimate(job.prompt)
            output_tokens += job.prompt.max_tokens
        self._notify(
            f"Dry run: {calls:,} call{'s' * (calls != 1)} to {model_name(self._settings)}, with "
            f"an estimated {input_tokens:,} tokens in and at most {output_tokens:,} out."
        )

    async def _answer_all(self, jobs: Iterator[_Job], caller: Caller, keep: Keep) -> int:
        """Returns how many pages failed, not counting those skipped for the budget."""
        failed = left = 0

        async def work() -> None:
            nonlocal failed, left
            for job in jobs:
                try:
                    keep(job.url, await self._answer(job, caller))
                except ModelError as error:
                    if caller.stopped_by:
                        left += 1
                    else:
                        failed += 1
                        self._notify(f"No summary for {job.url}: {error}.")

        await run_together(work, self._settings.concurrency)
        if caller.stopped_by:
            self._notify(f"Stopped calling the model: {caller.stopped_by}; {_lacking(left)}.")
        return failed if isinstance(caller.stopped_by, OverBudgetError) else failed + left

    async def _answer(self, job: _Job, caller: Caller) -> Enrichment:
        answer = await caller.ask(job.prompt)
        enrichment = self._read(answer, job.key)
        self._cache.put(job.key, answer)
        return enrichment

    def _read(self, answer: str, key: str) -> Enrichment:
        if cause := why_unusable(answer):
            raise ModelError(cause)
        enrichment = read_enrichment(answer, self._settings)
        # A page can be too slight for an FAQ, so only a missing summary is worth another call.
        if not answer.strip() or (self._settings.summary and enrichment == Enrichment()):
            raise ModelError("the model's answer was empty")
        return replace(enrichment, key=key)


def _lacking(pages: int) -> str:
    if not pages:
        return "every page has a cached summary"
    return f"{pages:,} {'page has' if pages == 1 else 'pages have'} no summary yet"
