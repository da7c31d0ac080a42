"""The collections for large sites behave as a dict and a list do."""

import random

import pytest

from sitefold._model import ledger
from sitefold._model.ledger import Ledger, Packed


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(ledger, "IN_MEMORY", 7)
    monkeypatch.setattr(ledger, "_ROWS_AT_ONCE", 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_ledger_is_a_dict(seed):
    chance, ours, theirs = random.Random(seed), Ledger(), {}
    for step in range(600):
        key = chance.choice("aZé😀") + str(chance.randrange(10))
        if chance.random() < 0.4:
            assert ours.pop(key, "none") == theirs.pop(key, "none")
        else:
            ours[key] = theirs[key] = chance.choice([None, step, (key, step)])
        assert list(ours.items()) == list(theirs.items()) and len(ours) == len(theirs)
    assert list(ours.by_key()) == sorted(theirs.items()) and ours == theirs
    assert list(ours.values()) == list(theirs.values()) and ours != theirs | {"more": 1}


def test_a_ledger_may_lose_entries_while_it_is_walked():
    numbers = Ledger((str(number), number) for number in range(20))
    for key in numbers:
        del numbers[key]
    assert not numbers


def test_a_packed_list_is_a_list_and_a_queue():
    packed = Packed(range(10))
    assert packed == tuple(range(10)) and (packed[4], packed[-1], packed[2:4]) == (4, 9, (2, 3))
    taken = []
    while packed:
        taken += packed.take()
    assert taken == list(range(10))
