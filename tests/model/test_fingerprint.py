import random

import pytest

from sitefold._model import fingerprint
from sitefold._model.fingerprint import fingerprint_of, hashes, label_key, words_of
from sitefold._software.url_kinds import kind_of, pattern_of, satellite_pattern

URL = "https://example.com/a"


def wording(text):
    return fingerprint_of(text, URL, 0).wording


def test_pages_that_differ_only_in_numbers_and_dates_have_one_wording():
    assert wording("# May 2024\n\nMonday: 3 events") == wording("# June 2025\n\nFri: 12 events")
    assert wording("# May 2024\n\nMonday: 3 events") != wording("# May 2024\n\nMonday: 3 talks")


def test_words_are_the_same_with_or_without_a_letter_beyond_ascii():
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices("aB1 _-|[]()\n.", k=30))
        assert words_of(f"{text} é") == [*words_of(text), "é"]


@pytest.mark.parametrize("line", ["## The kiln", "- 3 May [The *Kiln*](/k) by Ada", "**The kiln**"])
def test_a_title_is_a_label_linked_or_not(line):
    labels = hashes(fingerprint_of(f"# Posts\n\n{line}\n", URL, 0).labels)
    assert label_key("# The kiln") in labels


def test_any_url_has_a_kind_and_a_pattern():
    chance = random.Random(2)
    pieces = [*"//??&;==%:.#", "Kiln", "page", "2", "tag", "%C3", "index.html", "edit"]
    for _ in range(1000):
        url, page = (f"{URL}{''.join(chance.choices(pieces, k=6))}" for _ in range(2))
        assert kind_of(url) >= 0 and pattern_of(url).startswith("/")
        assert satellite_pattern(url, page, 0)[:1] in ("", "/")


def test_the_quick_way_to_split_words_agrees_with_the_pattern():
    chance = random.Random(1)
    for _ in range(300):
        rare = "".join(chance.choices("éß—’\xa0日ก✓²_ .\u0301\ud800a", k=6))
        text = f"{'plain words, 12 ' * 30}x{rare}y"
        assert fingerprint.words_of(text) == fingerprint._WORD.findall(text)
