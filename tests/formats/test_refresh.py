import random

import pytest

from sitefold._formats.refresh import parse_refresh


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("0; url=/what's-new", (0, "/what's-new")),
        ("0;URL = '/a b' ignored", (0, "/a b")),
        ('1.9,url="/a', (1, "/a")),
        ("0; url=2024", (0, "2024")),
        (" .5 /a ", (0, "/a")),
        ("0; urlish.html", (0, "urlish.html")),
        ("300", (300, "")),
        ("5;", (5, "")),
        ("0url=/a", None),
        ("-1; url=/a", None),
        ("url=/a", None),
        ("", None),
    ],
)
def test_a_refresh_is_read_as_the_standard_reads_it(value, expected):
    assert parse_refresh(value) == expected


def test_any_value_gives_nothing_or_a_part_of_itself():
    chance = random.Random(1)
    pieces = ("0", "9" * 400, ".", ";", ",", " ", "\n", "url", "=", "'", '"', "/a", "é")
    for _ in range(2000):
        value = "".join(chance.choices(pieces, k=chance.randrange(9)))
        refresh = parse_refresh(value)
        assert refresh is None or (refresh.seconds >= 0 and refresh.address in value)
