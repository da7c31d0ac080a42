import pytest

from sitefold._software.url_kinds import UrlKind, kind_of

KINDS = {
    UrlKind.PAGE: "/ /guide/tagging.html /?p=12 /?q=node/4 /people/ada/ /2024/05/rain/ /#/tags"
    " /kiln/+bug/12 /history/decade",
    UrlKind.PAGING: "/page/2/ /blog/index-3.html /t?id=4&start=20",
    UrlKind.LISTING: "/tags/ /tag/soil/page/2/ /2024/05/ /?@sort=id /genindex.html /category/a/b/",
    UrlKind.TOOL: "/search.html /wiki/Kiln/history /w?title=Kiln&action=history /a?oldid=3"
    " /+history/Kiln /_diff/Kiln /_print/a /Kiln/blame/ee35e7",
    UrlKind.LOGIN: "/login?next=/ /users/sign_in /wp-login.php /doku.php?do=login",
    UrlKind.ACTION: "/notes/12/delete /?add-to-cart=31",
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_of_a_url(kind):
    for target in KINDS[kind].split():
        assert (target, kind_of(f"https://example.com{target}")) == (target, kind)
