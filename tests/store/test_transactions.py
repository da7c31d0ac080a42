import asyncio
import sqlite3
from contextlib import closing

import pytest

from sitefold._model.errors import StateError
from sitefold._store.database import writing
from sitefold._store.store import Store


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.db"


def committed(path):
    with closing(sqlite3.connect(path)) as other:
        return sorted(key for (key,) in other.execute("SELECT key FROM meta"))


def put(store, key, value=1, *, can_wait=True):
    with store.transaction(can_wait=can_wait):
        store.put_meta(key, value)


async def test_a_waiting_write_is_committed_though_nothing_follows_it(path):
    with writing(path) as connection:
        store = Store(connection)
        put(store, "a")
        assert (store.meta("a", int), committed(path)) == (1, [])
        async with asyncio.timeout(30):
            while committed(path) != ["a"]:
                await asyncio.sleep(0.02)


async def test_a_write_that_cannot_wait_takes_the_waiting_ones_with_it(path):
    with writing(path) as connection:
        store = Store(connection)
        put(store, "a")
        put(store, "b", can_wait=False)
        assert committed(path) == ["a", "b"]


def test_a_write_that_fails_alone_leaves_the_store_usable(path):
    with writing(path) as connection:
        store = Store(connection)
        with pytest.raises(KeyError), store.transaction():
            store.put_meta("half", 1)
            raise KeyError
        put(store, "whole", can_wait=False)
    assert committed(path) == ["whole"]


async def test_nobody_goes_on_as_if_lost_writes_were_there(path):
    with pytest.raises(StateError, match="Free some disk space"), writing(path) as connection:
        connection.execute("PRAGMA max_page_count = 40")
        store = Store(connection)
        put(store, "a")
        with pytest.raises(sqlite3.OperationalError):
            put(store, "large", bytes(1 << 20))
        with pytest.raises(sqlite3.OperationalError):
            put(store, "b")
        store.meta("a", int)
    assert committed(path) == []
