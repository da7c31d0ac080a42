import random

from sitefold._extract.addresses import Addresses
from sitefold._model.urls import normalise_url


def test_a_relative_link_leads_where_a_browser_would_take_it():
    choose = random.Random(1)
    parts = ["../", "./", "/", "a", "b.html", "..", "~c", "%2e", "?q=/", "é", " "]
    for _ in range(3000):
        page = "https://example.com/" + choose.choice(["", "x", "x/", "x/y/z?a=b/c", "x//y/"])
        href = "".join(choose.choices(parts, k=choose.randint(1, 5)))
        assert Addresses(page).resolve(href) == normalise_url(href, page), (page, href)
