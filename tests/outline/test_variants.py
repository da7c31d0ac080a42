import pytest

from sitefold._outline.variants import Variants
from tests.support.outline import ORIGIN, links, navigation


def learnt(html, start="/", language="en", leads_to=("/guide",)):
    variants = Variants([ORIGIN + start])
    outlinks = [ORIGIN + path for path in leads_to]
    variants.learn(ORIGIN + start, navigation(html, start), language, outlinks)
    return variants


def excluded(variants, *paths):
    return [path for path in paths if variants.excludes(ORIGIN + path)]


def alternates(**hrefs):
    return "".join(
        f'<link rel=alternate hreflang="{tag}" href="{to}">' for tag, to in hrefs.items()
    )


def bar(*items):
    return f"<header>{links(*items)}</header>"


def test_declared_translations_are_left_out_and_named():
    variants = learnt(alternates(en="/", it="/it/", pt_BR="/pt-br/") + bar("Italiano=/it/"))
    paths = "/it/a", "/it", "/pt-br/a", "/items/a", "/guide/it/a", "/go/a", "/de/a"
    assert excluded(variants, *paths) == ["/it/a", "/it", "/pt-br/a"]
    assert [variant.label for variant in variants.found] == ["Italiano", "pt-br"]


@pytest.mark.parametrize(
    ("start", "href", "other", "own"),
    [
        ("/index.en.html", "/index.ja.html", "/ch1.ja.html", "/ch1.en.html"),
        ("/docs/", "/docs/?hl=ja", "/docs/a?x=1&hl=ja", "/docs/a?hl=java"),
        ("/docs/en/a", "/docs/ja/a", "/docs/ja/b", "/docs/en/ja/b"),
    ],
)
def test_other_ways_to_name_a_language(start, href, other, own):
    assert excluded(learnt(alternates(ja=href), start), other, own) == [other]


@pytest.mark.parametrize(
    "html",
    [
        bar("IT=/it/", "Go=/go/", "v2=/v2/", "1.0=/1.0/"),
        f"<aside>{links(('Versions', ['v1=/v1/', 'v2=/v2/', 'latest=/latest/']))}</aside>",
        bar(("Versions", ["1.0=/1.0/", "v2=/v2/"])),
        alternates(it="/go/", en_US="/en-us/"),
        '<main><p>Also <a hreflang="it" href="/it/one-article">in Italian</a></main>',
    ],
)
def test_a_name_alone_excludes_nothing(html):
    assert excluded(learnt(html), "/it/a", "/go/a", "/v2/a", "/1.0/a", "/en-us/a") == []


def test_a_page_that_only_offers_languages_does_not_empty_the_site():
    variants = learnt(alternates(de="/de/", fr="/fr/"), leads_to=("/de/", "/fr/"))
    assert excluded(variants, "/de/a", "/fr/a") == []


def test_a_later_page_in_another_language_does_not_turn_the_site_round():
    variants = learnt("")
    page = navigation(alternates(en="/en/a", fr="/fr/a"), "/fr/a")
    variants.learn(f"{ORIGIN}/fr/a", page, "fr", [f"{ORIGIN}/guide"])
    assert excluded(variants, "/en/a") == []


def test_every_start_urls_language_stays():
    variants = Variants([f"{ORIGIN}/en/", f"{ORIGIN}/fr/"])
    page = navigation(alternates(fr="/fr/", de="/de/"), "/en/")
    variants.learn(f"{ORIGIN}/en/", page, "en", [f"{ORIGIN}/en/a"])
    assert excluded(variants, "/en/a", "/fr/a", "/de/a") == ["/de/a"]


@pytest.mark.parametrize(
    ("start", "html", "gone"),
    [
        ("/", bar(("2.0=/d/a", ["Next=/d/next/a", "2.0=/d/a", "1.0=/d/1.0/a"])), ["next", "1.0"]),
        ("/d/", bar(("v3.1", ["1.0=/d/1.0/"])), ["1.0"]),
        ("/d/1.0/", bar(("Version", ["1.0=/d/1.0/", "stable=/d/stable/"])), ["stable"]),
        (
            "/",
            '<select id="version-switcher"><option value="/d/stable/">stable'
            '<option value="/d/1.0/">1.0</select>',
            ["1.0"],
        ),
    ],
)
def test_a_version_switcher_leaves_the_current_version(start, html, gone):
    paths = [f"/d/{name}/b" for name in ("next", "1.0", "stable", "v2")]
    assert excluded(learnt(html, start), *paths) == [f"/d/{name}/b" for name in gone]


def test_plain_links_to_the_start_pages_counterparts_name_variants():
    others = "/en/v1/a", "/fr/v2/a", "/go/v2/a", "/en/v2/b", "/en/7/a", "/de/v2/other"
    variants = learnt("", "/en/v2/a", leads_to=others)
    assert excluded(variants, *others) == ["/en/v1/a", "/fr/v2/a"]
    assert [variant.label for variant in variants.found] == ["fr", "v1"]


def test_a_page_that_names_its_own_language_is_believed_over_its_template():
    variants = learnt(alternates(de="/", en="/en/"), language="en", leads_to=())
    assert excluded(variants, "/en/a", "/a") == ["/en/a"]
