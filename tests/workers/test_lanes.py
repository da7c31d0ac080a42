import asyncio
import os
import time

from sitefold._model.snapshot import Snapshot
from sitefold._workers import lanes
from sitefold._workers.lanes import Lanes
from tests.support import tasks


async def test_a_slow_call_makes_way_and_still_ends(monkeypatch):
    monkeypatch.setattr(lanes, "_QUICK_SECONDS", 0.3)
    async with Lanes(1) as runner:
        slow = asyncio.create_task(runner.run(time.sleep, 1))
        forever = asyncio.create_task(runner.run(time.sleep, 600))
        await asyncio.sleep(0)
        assert await runner.run(tasks.echo, 1) == 1
        assert await slow is None
        assert not forever.done()
        forever.cancel()


async def test_a_large_page_never_enters_the_quick_lane():
    def page(size):
        return (Snapshot(url="", body=b"x" * size),)

    async with Lanes(1) as runner:
        assert await runner.run(tasks.process_id, page(10)) == await runner.run(os.getpid)
        assert await runner.run(tasks.process_id, page(2 << 20)) != await runner.run(os.getpid)
