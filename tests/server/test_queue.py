import asyncio

import pytest

from sitefold._server.queue import BusyError, Queue


def test_a_full_queue_is_shared_out_evenly_and_then_refuses():
    queue = Queue(4)
    with queue.places(["slow"] * 4) as slow, queue.places(["other"] * 2) as other:
        assert [place.is_lost for place in slow] == [False, False, True, True]
        for site in ("slow", "other"):
            with pytest.raises(BusyError), queue.places([site]):
                pass
        assert [place.is_lost for place in slow + other].count(True) == 2
    with queue.places(["third"] * 4) as third:
        assert len(third) == 4


async def test_work_ends_when_its_place_is_lost():
    queue = Queue(2)
    with queue.places(["slow"] * 2) as (_, newest):

        async def wait():
            async with queue.using(newest):
                await asyncio.Event().wait()

        waiting = asyncio.create_task(wait())
        await asyncio.sleep(0)
        with queue.places(["other"]), pytest.raises(BusyError, match="of slow"):
            await waiting
