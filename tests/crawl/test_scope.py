"""Where the scope lies once a start URL has moved to another host."""

import pytest

from sitefold._crawl.scope import Scope
from sitefold._model.settings import CrawlSettings


@pytest.mark.parametrize(
    ("asked", "landed", "root", "old_link_is_same_site"),
    [
        ("/docs/", "/docs/", "/docs/", True),
        ("/docs/", "/docs/intro/", "/docs/", True),
        ("/", "/project/", "/project/", True),
        ("/docs/", "/", "/", False),
    ],
)
def test_a_start_that_moves_to_another_host(asked, landed, root, old_link_is_same_site):
    scope = Scope(CrawlSettings())
    scope.add_start(f"https://old.test{asked}", f"https://new.test{landed}")
    assert scope.roots == [f"https://new.test{root}"]
    host = "new" if old_link_is_same_site else "old"
    assert scope.respell("https://old.test/pricing") == f"https://{host}.test/pricing"


def test_a_second_start_on_the_old_host_stays_there():
    scope = Scope(CrawlSettings())
    scope.add_start("https://old.test/docs/", "https://new.test/docs/")
    scope.add_start("https://old.test/blog/", "https://old.test/blog/")
    assert scope.respell("https://old.test/blog/post") == "https://old.test/blog/post"
