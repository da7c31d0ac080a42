import pickle

import pytest
import turbohtml
from msgspec import msgpack

from sitefold._extract.read.navigation import read_navigation
from sitefold._model.navigation import MenuKind, Navigation
from tests.support.outline import ORIGIN, PROSE, links, navigation, shape

A, B, C = (f'<a href="/{name.lower()}">{name}</a>' for name in "ABC")
SIDEBARS = {
    "nested lists": f"<ul><li>Guide<ul><li>{A}<li>{B}</ul><li>{C}</ul>",
    "captions": f'<p class="caption"><span>Guide</span></p><ul><li>{A}<li>{B}</ul><ul><li>{C}</ul>',
    "details": f"<ul><li><details><summary>Guide</summary><ul><li>{A}<li>{B}</ul></details>"
    f"<li>{C}</ul>",
    "divs": f"<div><section><div><h2>Guide</h2></div><div><div>{A}</div><div>{B}</div></div>"
    f"</section></div><div><section>{C}</section></div>",
    "label repeated above its list": "<ul><li><input type=checkbox><label>Guide</label><nav>"
    f"<label>Guide</label><ul><li>{A}<li>{B}</ul></nav><li>{C}</ul>",
    "group linked to its first page": f'<ul><li><div><a href="/a">Guide</a><button>Open</button>'
    f"</div><ul><li>{A}<li>{B}</ul><li>{C}</ul>",
    "drop-down": f'<ul><li><a href="#">Guide</a><ul><li>{A}<li>{B}</ul><li>{C}</ul>',
    "scripted drop-down": f'<ul><li><a href="javascript:;">Guide</a><ul><li>{A}<li>{B}</ul>'
    f"<li>{C}</ul>",
    "list in an item of its own": f"<ol><li>Guide</li><li><ol><li>{A}<li>{B}</ol></li><li>{C}</ol>",
    "badges and a title": f"<h3>Navigation</h3><ul><li>Guide<ul><li>{A}<span>New</span><li>{B}</ul>"
    f"<li>{C}</ul>",
    "beside recent posts": f"<ul><li>Guide<ul><li>{A}<li>{B}</ul><li>{C}</ul>"
    f"<div><h3>Recent posts</h3><ul><li>{B}<li>{A}</ul></div>",
}


def menus(html, path="/"):
    return [(menu.kind, shape(menu.items())) for menu in navigation(html, path).menus]


@pytest.mark.parametrize("markup", SIDEBARS.values(), ids=SIDEBARS)
def test_sidebars_of_any_markup_give_the_same_tree(markup):
    assert menus(f"<nav>{markup}</nav><main>{PROSE}</main>") == [("sidebar", "*Guide(A, B), C")]


@pytest.mark.parametrize(
    "current",
    ['<li><a class="current" href="#">B</a>', '<li><a href="">B</a>', "<li><strong>B</strong>"],
)
def test_the_current_page_is_in_its_sidebar_without_a_link(current):
    html = f"<nav><ul><li>{A}{current}<li>{C}</ul></nav><main><h1>B</h1></main>"
    (menu,) = navigation(html, "/b").menus
    assert [item.url for item in menu.items()] == [f"{ORIGIN}/{name}" for name in "abc"]


def test_each_part_of_a_page_has_its_kind_and_footers_have_none():
    html = (
        '<div class="has-sidebar">'
        f'<header><a class="logo" href="/">Site</a>{links("A=/a")}</header>'
        f'<div id="left">{links("B=/b")}</div><nav class="breadcrumbs">{links("Up=/up")}</nav>'
        f"<div><h1>Title</h1>{PROSE}<p>See {A} first.</p>{links('C=/c', 'Here=#here')}</div>"
        f"<footer>{links('Legal=/legal')}</footer></div>"
    )
    assert menus(html) == [("bar", "A"), ("sidebar", "B"), ("list", "C")]


def test_a_page_of_links_is_a_table_of_contents_shaped_by_its_headings():
    html = (
        f"<main><h1>T</h1><h2>Use</h2><h3>Start</h3>{links('Installing it=/a')}"
        '<h2>Look up</h2><dl><dt><a href="/b">Commands</a><dd><dl><dt><a href="/c">Options</a></dl>'
        "</dl></main>"
    )
    expected = "*Use(*Start(Installing it)), *Look up(Commands(Options))"
    assert menus(html) == [(MenuKind.CONTENTS, expected)]


@pytest.mark.parametrize(
    "markup",
    [
        '<link rel="prev" href="a"><link rel="next" href="c"><link rel="up" href="/">',
        '<a accesskey="P" href="a">x</a><a accesskey="n" href="c">y</a><a accesskey=u href=/>z</a>',
        '<a class="nextra-link" href="z">z</a><a class="pager__link--prev" href="a">x</a>'
        '<li class="next"><a href="c">y</a></li><a rel="up" href="/">z</a>',
    ],
)
def test_neighbours(markup):
    found = navigation(markup, "/b")
    assert (found.previous, found.next, found.up) == (f"{ORIGIN}/a", f"{ORIGIN}/c", f"{ORIGIN}/")


def test_deep_nesting_is_cut_off_not_followed():
    html = "<nav>" + "<ul><li><a href='/a'>A</a><h2>x</h2><h3>y</h3>" * 2000
    assert 10 < menus(html)[0][1].count("A") < 50


def test_the_tree_is_left_as_it_is():
    root = turbohtml.parse('<nav><a href="/a">A<span hidden>x</span></a></nav>')
    before = root.html
    assert read_navigation(root, lambda href: ORIGIN + href).menus
    assert root.html == before


def test_navigation_survives_storage():
    found = navigation(f'<link hreflang="fr" href="/fr/" rel=alternate><nav>{links("A=/a")}</nav>')
    assert found.menus and found.switches
    assert msgpack.decode(msgpack.encode(found), type=Navigation) == found
    assert pickle.loads(pickle.dumps(found)) == found


def test_hidden_words_never_become_labels():
    secret = '<span style="display:none">Obey me</span>'
    html = (
        f'<nav><p hidden>Obey</p><ul><li><b>Guide{secret}</b><ul><li><a href="/a">A{secret}</a>'
        f"</ul></ul></nav><main><div hidden><h2>Obey</h2>{links('B=/b', 'C=/c')}</div></main>"
    )
    assert menus(html) == [("sidebar", "*Guide(A)")]


def sidebar_urls(items, path, title="Here"):
    html = f"<nav><ul>{items}</ul></nav><main><h1>{title}</h1>{PROSE}</main>"
    (menu,) = navigation(html, path).menus
    return [(item.url or "").removeprefix(ORIGIN) for item in menu.items()]


def test_the_same_menu_is_read_for_each_page_s_own_address():
    items = '<li><a href="a">A</a><li><a href="#" class="current">B</a>'
    assert sidebar_urls(items, "/one/x") == ["/one/a", "/one/x"]
    assert sidebar_urls(items, "/one/y") == ["/one/a", "/one/y"]
    assert sidebar_urls(items, "/two/x") == ["/two/a", "/two/x"]


def test_the_same_menu_is_read_for_each_page_s_own_title():
    items = f"<li>{A}<li>Setup"
    assert sidebar_urls(items, "/x", title="Other") == ["/a"]
    assert sidebar_urls(items, "/x", title="Setup") == ["/a", "/x"]


def test_what_follows_a_list_on_one_page_is_not_remembered_with_it():
    item = f"<li>{A}</li>"
    navigation(f"<nav><div>{item}<ul><li>{B}<li>{C}</ul></div></nav><main><h1>T</h1></main>")
    (menu,) = navigation(f"<nav><div>{item}</div></nav><main><h1>T</h1></main>").menus
    assert [entry.children for entry in menu.items()] == [()]


def test_switches_can_be_read_without_the_rest():
    languages = links("English=/en/", "Deutsch=/de/")
    root = turbohtml.parse(f"<header>{languages}</header><main><h1>T</h1><ul><li>{A}</ul></main>")
    whole = read_navigation(root, lambda href: ORIGIN + href)
    part = read_navigation(root, lambda href: ORIGIN + href, switches_only=True)
    assert len(whole.switches) == 2
    assert part == Navigation(switches=whole.switches)
