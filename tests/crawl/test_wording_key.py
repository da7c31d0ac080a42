import pytest

from sitefold._crawl.traps import wording_key

URL = "https://example.com/calendar/2031"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No events on Monday, 3 May.", "NO events on Friday (14 June)"),
        ("Größe—über 12\u00a0cm", "über: 7 cm, größe"),
        ("予定なし。2031", "予定なし、2032"),
    ],
)
def test_numbers_dates_and_marks_are_no_part_of_a_wording(one, other):
    assert wording_key(one, URL) == wording_key(other, URL)


@pytest.mark.parametrize(("one", "other"), [("open", "shut"), ("a—größe", "a—grüße")])
def test_another_word_is_another_wording(one, other):
    assert wording_key(one, URL) != wording_key(other, URL)
