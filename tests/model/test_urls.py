import random

import ada_url
import pytest

from sitefold._model.errors import UsageError
from sitefold._model.urls import normalise_url, site_of, typed_url


@pytest.mark.parametrize(
    ("written", "normalised"),
    [
        ("HTTP://Example.COM:80/a/../b/#top", "http://example.com/b/"),
        ("https://example.com", "https://example.com/"),
        ("https://user:secret@example.com/@me", "https://example.com/@me"),
        ("https://example.com/%7euser/a%2fb", "https://example.com/~user/a%2Fb"),
        ("https://example.com/café", "https://example.com/caf%C3%A9"),
        ("https://example.com/p?b=2&utm_source=x&a=1&fbclid=y", "https://example.com/p?b=2&a=1"),
        ("https://example.com/p?gclid=1&PHPSESSID=2", "https://example.com/p"),
        ("https://example.com/p;jsessionid=AB12?id=3", "https://example.com/p?id=3"),
        ("https://example.com/story?sid=42", "https://example.com/story?sid=42"),
        (f"https://example.com/t?sid={'a1' * 16}&t=5", "https://example.com/t?t=5"),
        ("mailto:someone@example.com", None),
        ("javascript:alert(1)", None),
        ("http://", None),
    ],
)
def test_normalising(written, normalised):
    assert normalise_url(written) == normalised


def test_normalising_twice_changes_nothing():
    rng = random.Random(1)
    pieces = [*"/?&#;=@. é%", "..", "%2e", "%2F", "%41", "%25", "utm_x=", ";jsessionid=1", "a"]
    for _ in range(5000):
        url = normalise_url("http://example.com/" + "".join(rng.choices(pieces, k=8)))
        assert normalise_url(url) == url


def test_a_plain_url_is_spelled_as_the_parser_spells_it():
    rng = random.Random(2)
    hosts = ["a.example", "A.Example:80", "a.example:443", "0x7f.1", "1.2.3.4.5", "a_b", "a:x", "."]
    pieces = [*"//aZ0._~-", "..", "/.", "/.."]
    for _ in range(5000):
        path = "".join(rng.choices(pieces, k=rng.randrange(7)))
        url = f"{rng.choice(['http', 'https'])}://{rng.choice(hosts)}/{path}"
        assert normalise_url(url) == (
            ada_url.normalize_url(url) if ada_url.check_url(url) else None
        )


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" example.com/docs ", "https://example.com/docs"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("example.com:443", "https://example.com/"),
        (
            "example.com/go?to=https://other.example/",
            "https://example.com/go?to=https://other.example/",
        ),
    ],
)
def test_a_typed_address_gets_a_scheme(typed, url):
    assert typed_url(typed) == url


def test_a_bad_address_is_named_without_its_password():
    with pytest.raises(UsageError, match=r"'ftp://example\.com/' is not a web address"):
        typed_url("ftp://user:secret@example.com/")


def test_www_and_scheme_do_not_make_another_site_but_a_port_does():
    assert site_of("http://www.example.com/") == site_of("https://example.com/a")
    assert site_of("http://example.com:8000/") != site_of("http://example.com/")
