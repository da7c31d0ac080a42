"""A worker that dies or hangs costs a build one page at most."""

import pickle
import sys

import psutil
import pytest

from sitefold import Client
from sitefold._cli.app import run
from sitefold._model.reasons import Reason
from sitefold._model.report import Outcome
from sitefold._workers.pool import ProcessPool
from tests.support import tasks
from tests.support.faults import OUTPUT, build_arguments, corpus_text, marked, routes_around

ITEMS = {f"/item-{n}": marked(f"item{n}") for n in range(20)}


class Poisoned:
    """A real pool in which the work on one page is a call that takes the worker down."""

    def __init__(self, pool, call):
        self.pool = pool
        self.call = call

    async def run(self, *call):
        return await self.pool.run(*(self.call if b"MARKpoison" in pickle.dumps(call) else call))


def check_items():
    text = corpus_text()
    assert all(f"MARKitem{n} " in text for n in range(20))


def test_workers_killed_half_way_cost_nothing(serve):
    others = set(psutil.Process().children())
    killed = []

    def halfway(request):
        killed.extend(set(psutil.Process().children()) - others)
        for worker in killed:
            worker.kill()
        return marked("item10")

    site = serve(routes_around({**ITEMS, "/item-10": halfway}))
    assert run(build_arguments(site)) == 0
    assert killed
    check_items()


@pytest.mark.parametrize(
    ("call", "limits"),
    [
        pytest.param([tasks.crash], {}, id="crash"),
        pytest.param([tasks.spin], {"deadline": 3}, id="hang"),
        pytest.param(
            [bytearray, 1 << 30],
            {"max_bytes": 500 << 20},
            id="memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA"),
        ),
    ],
)
async def test_a_page_that_takes_its_worker_down_fails_alone(serve, call, limits):
    site = serve(routes_around({"/poison": marked("poison"), **ITEMS}))
    async with (
        ProcessPool(1, preload=["sitefold._retrieve.derive", "numpy"], **limits) as pool,
        Client(runner=Poisoned(pool, call), output=str(OUTPUT), delay=0) as client,
    ):
        report = await client.build(site.url())
    failed = [(entry.url, entry.reason) for entry in report.urls if entry.outcome is Outcome.FAILED]
    assert failed == [(site.url("/poison"), Reason.EXTRACTION_FAILED)]
    check_items()
