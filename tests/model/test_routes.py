import random

import pytest

from sitefold._model.routes import page_url, route_as_path, split_anchor, split_route, with_anchor

SITE = "https://example.com/docs/"


@pytest.mark.parametrize(
    ("href", "page"),
    [
        ("#/keys", "#/keys"),
        ("#!/keys", "#!/keys"),
        ("#/keys?id=size", "#/keys"),
        ("#/keys#size", "#/keys"),
        ("#/item?id=7", "#/item?id=7"),
        ("#/clé a", "#/cl%C3%A9%20a"),
        *((href, "") for href in ("#/", "#!", "#keys", "#/?id=size")),
    ],
)
def test_a_route_is_part_of_a_page_s_url_and_a_place_is_not(href, page):
    assert page_url(href, SITE) == SITE + page


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("docs/#/a/b", "docs/a/b"),
        ("docs/index.html#!/a", "docs/a"),
        ("openapi.json#/jobs/list", "openapi/jobs/list"),
        ("docs?v=2#/a?b=1", "docs/a?v=2&b=1"),
        ("a.html", "a.html"),
    ],
)
def test_a_route_has_a_path(url, path):
    assert route_as_path(f"https://example.com/{url}") == f"https://example.com/{path}"


def test_a_cited_place_leads_back_to_its_page():
    choose = random.Random(0).choices
    for _ in range(500):
        url = page_url("#/" + "".join(choose("a/?&=é% !", k=5)), SITE)
        assert page_url(url) == url == "".join(split_route(url))
        assert split_anchor(with_anchor(url, "size")) == (url, "#size")
