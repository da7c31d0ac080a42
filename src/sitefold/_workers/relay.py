"""What runs on a Dask worker: it hands each call to a ProcessPool of its own.

Dask cannot stop a thread that hangs, and it reruns a task that crashes until several workers are
dead. Behind a pool, a bad page has the same limits and the same cost as on one machine.
"""

import pickle

from distributed import Worker, WorkerPlugin, get_worker

from sitefold._model.errors import SitefoldError
from sitefold._workers.pool import ProcessPool


class PoolPlugin(WorkerPlugin):
    """One pool for each Dask worker's life, shared by all the runs that use the cluster."""

    name = "sitefold-pool"
    idempotent = True

    async def setup(self, worker: Worker) -> None:
        self.pool = await ProcessPool(worker.state.nthreads).__aenter__()

    async def teardown(self, worker: Worker) -> None:
        await self.pool.__aexit__()


async def relay(call: bytes) -> bytes:
    """Calls and outcomes stay pickled, so that Dask neither searches nor logs their content."""
    plugin = get_worker().plugins[PoolPlugin.name]
    assert isinstance(plugin, PoolPlugin)
    try:
        return bytes(await plugin.pool.exchange(call))
    except SitefoldError as error:
        return pickle.dumps((None, error))
