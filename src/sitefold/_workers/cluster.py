"""A Runner on a Dask cluster."""

import asyncio
import concurrent.futures
from collections.abc import Callable
from contextlib import AsyncExitStack
from importlib import metadata
from typing import Any, Self, cast

from sitefold._model.errors import ExtractionError, SitefoldError, UsageError, require_extra
from sitefold._model.reasons import Reason
from sitefold._model.version import VERSION
from sitefold._model.work import Arguments, Result
from sitefold._workers.frames import frame, result_of

_CONNECT_SECONDS = 15
_FIRST_WORKER_SECONDS = 30


class ClusterRunner:
    """An async context manager with ProcessPool's limits and errors.

    `size` is the number of calls that the cluster could run at once when it was entered.
    """

    def __init__(self, address: str) -> None:
        require_extra("cluster", "distributed", "--scheduler")
        self._address = address.strip()
        self.size = 0

    async def __aenter__(self) -> Self:
        from sitefold._workers.relay import PoolPlugin

        async with AsyncExitStack() as stack:
            await self._connect(stack)
            await self._check_workers()
            await self._client.register_plugin(PoolPlugin())
            self.size = sum((await self._client.nthreads()).values())
            stack.pop_all()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self._client.close()

    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        from distributed import KilledWorker

        from sitefold._workers.relay import relay

        if self._client.status != "running":
            raise self._lost()
        future = self._client.submit(relay, frame((function, args)), pure=False)
        try:
            outcome = await future
        except KilledWorker:
            message = "several Dask workers died during this extraction: see their logs"
            raise ExtractionError(message, Reason.EXTRACTION_FAILED) from None
        except concurrent.futures.CancelledError:
            raise self._lost() from None
        finally:
            future.release()
        return cast(Result, result_of(outcome))

    async def _connect(self, stack: AsyncExitStack) -> None:
        from distributed import Client

        try:
            self._client: Any = Client(  # type: ignore[no-untyped-call]
                self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
            )
            stack.push_async_callback(self._client.close)
            # Dask's own limit does not cover a port that accepts and then stays silent.
            async with asyncio.timeout(_CONNECT_SECONDS):
                await self._client
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"{self._address!r} is not a scheduler's address ({error}): "
                "give one like tcp://host:8786"
            ) from None
        except OSError:
            raise SitefoldError(
                f"no Dask scheduler answers at {self._address}: start one with `dask scheduler`"
            ) from None

    async def _check_workers(self) -> None:
        try:
            await self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise SitefoldError(
                f"the cluster has no workers: start some with `dask worker {self._address}`"
            ) from None
        versions = await self._client.run(metadata.version, "sitefold", on_error="return")
        if others := sorted(worker for worker, version in versions.items() if version != VERSION):
            raise UsageError(
                f"the Dask worker {others[0]} lacks sitefold {VERSION}: install that version "
                "on the scheduler and on every worker"
            )

    def _lost(self) -> SitefoldError:
        return SitefoldError(
            f"lost the Dask scheduler at {self._address}: start it again, then rerun to resume"
        )
