"""A Document's fields other than the Markdown, and the ways to choose its content."""

import json
import pickle

import msgspec
import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import Crumb, Definition, ExtractOptions, Heading
from sitefold._model.errors import UsageError

SITE = "https://example.com"
PROSE = "Each run copies the changed files, checks every copy, and only then reports its success."


def extract(page, url=f"{SITE}/docs/page.html", content_type="", **options):
    return extract_html(page, url, ExtractOptions(**options), content_type)


def marked(body, head=""):
    return f'<head>{head}</head><body><div class="body" role="main">{body}</div>'


@pytest.mark.parametrize(
    ("head", "h1", "title", "site_name"),
    [
        ("<title>Keys | Larkspur</title>", "", "Keys", "Larkspur"),
        ("<title>os — Files — Lark 3</title>", "os — Files", "os — Files", "Lark 3"),
        ("<title>Keys - a guide</title>", "Keys - a guide", "Keys - a guide", ""),
        ("<title>Example: Keys</title>", "Keys", "Keys", ""),
        ("<title>Example » Keys</title>", "", "Keys", "Example"),
        ("<title>Pricing · Lark</title>", "Pay as you grow", "Pricing", "Lark"),
        (
            '<title>A - B - L - Docs</title><meta property="og:site_name" content="L - Docs">',
            "",
            "A - B",
            "L - Docs",
        ),
        ('<meta property="og:title" content="Keys">', "", "Keys", ""),
        ("<title>Keys (Lark 3 API)</title>", "", "Keys", "Lark 3 API"),
        ("<title>App</title>", "Page one", "Page one", ""),
        ("", "", "page", ""),
    ],
)
def test_title_and_site_name(head, h1, title, site_name):
    document = extract(f"{head}<main><h1>{h1}</h1><p>{PROSE}</p></main>")
    assert (document.title, document.site_name) == (title, site_name)
    assert document.markdown == f"# {h1 or title}\n\n{PROSE}\n"


def test_a_title_stays_text():
    document = extract(marked(PROSE, "<title>One](/x) [two\n## &lt;b></title>"))
    assert document.markdown.startswith("# One\\](/x) \\[two ## \\<b>\n")


def test_the_pages_own_heading_opens_the_markdown():
    document = extract(marked("<p>Guide</p><h2>Keys</h2><p>a</p><h3>Size</h3>"))
    assert document.markdown == "# Keys\n\nGuide\n\na\n\n## Size\n"


def test_a_section_is_not_taken_for_the_title():
    document = extract(marked("<h2>One</h2><p>a</p><h2>Two</h2>", "<title>Keys</title>"))
    assert [heading[:2] for heading in document.headings] == [(1, "Keys"), (2, "One"), (2, "Two")]


def test_one_of_several_h1s_is_not_the_title():
    document = extract(marked("<h1>One</h1><h2>Part</h2><h1>Two</h1>", "<title>Posts</title>"))
    assert document.markdown == "# Posts\n\n## One\n\n### Part\n\n## Two\n"


def test_a_fragment_gains_no_title():
    assert extract("<h2>A</h2><p>b</p>", extractor="full").markdown == "## A\n\nb\n"


def test_headings_carry_anchors_that_exist():
    document = extract(
        marked(
            '<section id="top"><span id="old"></span><h1>A<a href="#top">¶</a></h1>'
            '<h2 id="b">B <code>x</code></h2><p>.</p><h2><a name="c"></a>C</h2><p>.</p>'
            '<a id="d"></a><h2>D</h2><p>.</p><h2>E<a href="#nowhere">#</a></h2>'
            "<blockquote><h2>Quoted</h2></blockquote></section>"
        )
    )
    assert document.headings == (
        Heading(1, "A", "top"),
        Heading(2, "B x", "b"),
        Heading(2, "C", "c"),
        Heading(2, "D", "d"),
        Heading(2, "E", None),
    )


def test_definitions_are_qualified_and_placed():
    document = extract(
        marked(
            '<h1>A</h1><dl><dt class="sig" id="os.path.join"><span class="descname">join</span>(a)'
            '<dt class="sig"><span class="descname">join</span>(a, b)<dd>x</dl><h2>B</h2><dl>'
            '<dt class="sig" id="cmdoption-q"><span class="descname">-q</span>, '
            '<span class="descname">--quiet</span><dt id="WAL"><span class="term">'
            "<code>wal_level</code> (<code>enum</code>)</span><dt>Returns</dl>"
        )
    )
    assert document.definitions == (
        Definition("os.path.join", "os.path.join", 0),
        Definition("-q", "cmdoption-q", 1),
        Definition("--quiet", "cmdoption-q", 1),
        Definition("wal_level", "WAL", 1),
    )


def test_lead_text_links_and_word_count():
    page = marked(f'<h1>A</h1><p><a href="s">Source code</a></p><p class="note">No.<p>{PROSE}</p>')
    document = extract(page)
    assert document.lead == PROSE
    assert document.text.split() == ["A", "Source", "code", "No.", *PROSE.split()]
    assert document.word_count == 19
    assert document.links == (f"{SITE}/docs/s",)
    built = extract(page, for_build=True)
    assert (built.text, built.links, built.word_count) == ("", (), 19)


def test_the_lead_may_be_loose_text_and_is_never_a_version_note():
    page = marked(
        f'<div class="deprecated"><p>Old. {PROSE}</p></div><div>{PROSE}<p>More.</p></div>'
    )
    assert extract(page).lead == PROSE


def test_metadata_from_the_head():
    document = extract(
        '<html lang="fa_IR"><meta name="Description" content=" A\n b "><meta name="author" '
        'content="By Docs Team"><meta property="article:published_time" content="2024-02-30">'
        '<meta http-equiv="last-modified" content="Tue, 05 Mar 2024 10:00:00 GMT">'
        '<nav aria-label="Breadcrumb"><ol><li><a href="/">Home</a><li>Guides<li>Page</ol></nav>'
        f'<main><h1>A</h1><time datetime="2024-03-01T10:00">x</time><p>{PROSE}</p></main>'
    )
    assert (document.description, document.author) == ("A b", "Docs Team")
    assert (document.published, document.modified) == ("2024-03-01", "2024-03-05")
    assert (document.language, document.direction) == ("fa-IR", "rtl")
    assert document.breadcrumbs == (Crumb("Home", f"{SITE}/"), Crumb("Guides", None))


def test_metadata_from_json_ld():
    graph = [
        {"@type": "Article", "author": [{"@id": "#a"}, "Ops"], "datePublished": "2023-01-02T03"},
        {"@type": "Organization", "@id": "#a", "name": "Docs &amp; Co"},
        {"@type": "WebSite", "name": "Lark"},
        {
            "@type": "BreadcrumbList",
            "itemListElement": [{"name": "Up", "item": "."}, {"name": "P"}],
        },
    ]
    script = f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
    document = extract(marked(PROSE, script + '<script type="application/ld+json">{oops</script>'))
    assert (document.author, document.published) == ("Docs & Co, Ops", "2023-01-02")
    assert document.site_name == "Lark"
    assert document.breadcrumbs == (Crumb("Up", f"{SITE}/docs/"),)


def test_what_a_crawler_needs():
    document = extract(
        '<link rel="canonical" href="/c"><link rel="alternate" type="text/markdown" href="p.md">'
        '<link rel="describedby" href="/llms.txt"><meta name="ROBOTS" content="NoIndex, follow">'
        '<link rel="alternate" type="application/atom+xml" href="/feed">'
        '<nav><a href="b#x">b</a><a href="?p=2&utm_source=x">2</a><a href="b">b</a></nav>'
        '<a href="n" rel="ugc NOFOLLOW">n</a><a href="mailto:a@example.com">m</a>',
        for_build=True,
    )
    assert document.outlinks == (f"{SITE}/docs/b", f"{SITE}/docs/page.html?p=2", f"{SITE}/docs/n")
    assert document.link_notes.signs == ((f"{SITE}/docs/n", "nofollow"),)
    assert (document.canonical, document.described_by) == (f"{SITE}/c", f"{SITE}/llms.txt")
    assert document.markdown_alternate == f"{SITE}/docs/p.md"
    assert document.feeds == (f"{SITE}/feed",)
    assert (document.noindex, document.nofollow) == (True, False)


@pytest.mark.parametrize(
    ("content", "forbidden"), [("none", True), ("max-image-preview: none", False)]
)
def test_robots_none(content, forbidden):
    document = extract(f'<meta name="robots" content="{content}">')
    assert document.noindex == document.nofollow == forbidden


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='/new'\">", f"{SITE}/new"),
        ('<meta http-equiv=refresh content="900;url=/logout">', None),
        ("<meta http-equiv=refresh content=5>", None),
        ('<noscript><meta http-equiv=refresh content="0;url=/no-js"></noscript>', None),
    ],
)
def test_refresh(markup, target):
    assert extract(markup).refresh == target


def test_navigation_is_read_only_for_a_build():
    page = '<link rel="next" href="/n"><p>a</p>'
    assert extract(page, for_build=True).navigation.next == f"{SITE}/n"
    assert extract(page).navigation.next is None


def test_links_stay_relative_without_an_address():
    assert extract('<a href="../a b">x</a>', None, extractor="full").markdown == "[x](../a%20b)\n"


def test_credentials_of_the_address_reach_no_field():
    assert "hunter" not in repr(extract(marked('<a href="a">x</a>'), "https://u:hunter@a.example/"))


@pytest.mark.parametrize(
    ("page", "content_type"),
    [
        ("<p>café “x”".encode("cp1252"), "text/html; charset=ISO-8859-1"),
        ("<p>café “x”".encode("utf-16"), "text/html; charset=utf-8"),
        ("\ufeff<p>café\r\n“x”", ""),
        ('<script src="a"/><p>café “x”</p>'.encode(), "application/xhtml+xml"),
    ],
)
def test_bytes_become_text_as_in_a_browser(page, content_type):
    assert extract(page, None, content_type, extractor="full").markdown == "café “x”\n"


def test_a_document_survives_storage_and_a_process_boundary():
    document = extract(
        marked(f'<h1 id="a">A</h1><dl><dt id="t">T</dl><p>{PROSE}</p>'), for_build=True
    )
    assert pickle.loads(pickle.dumps(document)) == document
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(document), type=type(document)) == document


def generator(name):
    return f'<meta name="generator" content="{name}">'


@pytest.mark.parametrize(
    "page",
    [
        '<div class="rst-content"><p>OUT</p><div itemprop="articleBody">{}</div></div>',
        '<article class="md-content__inner"><a class="md-content__button">OUT</a>{}</article>',
        '<article><p>OUT</p><div class="theme-doc-markdown">{}</div></article>',
        '<main><div class="vp-doc">{}</div></main>',
        '<main><div class="sl-markdown-content">{}</div><footer>OUT</footer></main>',
        '<div class="page-wrapper"><div id="content"><main>{}</main><nav>OUT</nav></div></div>',
        '<article class="doc">{}<nav class="pagination"><a href="n">OUT</a></nav></article>',
        '<div class="td-content">{}<div class="td-page-meta">OUT</div></div>',
        '<div class="container-main"><div class="col-content">{}</div></div>',
        '<body class="mediawiki"><div id="mw-content-text">{}<p class="navbox">OUT</p></div>',
        '<div class="flex-content"><main>{}</main></div>',
        generator("rustdoc") + '<main>OUT<section id="main-content">{}</section></main>',
        generator("mkdocs-1.6") + '<div role="main">{}</div>',
        '<script src="_static/doctools.js"></script><div><section id="a">{}</section></div>',
        '<script src="pkgdown.js"></script><main>{}</main>',
    ],
)
def test_all_inside_a_generators_mark_is_kept_and_nothing_else(page):
    content = '<h1>A</h1><div class="sidebar"><a href="/x">Only a link</a></div>'
    document = extract(page.format(content) + "<p>OUT</p>")
    assert document.markdown == f"# A\n\n[Only a link]({SITE}/x)\n"
    assert (document.extractor, document.quality) == ("marked", 1)


@pytest.mark.parametrize(
    "page",
    [
        '<div class="navheader">OUT</div><div><h2>A</h2><p>b</p></div>',
        generator("texi2any") + '<div class="nav-panel">OUT</div><hr><h3>A</h3><p>b</p><hr>',
        generator("Asciidoctor 2") + '<div id="header"><h1>A</h1></div>b<div id="footer">OUT</div>',
        generator("Doxygen 1.9")
        + '<div id="top"><div id="titlearea">OUT</div></div><div class="headertitle">'
        '<div class="title">A</div></div>b<address class="footer">OUT</address>',
    ],
)
def test_generators_that_write_little_but_content(page):
    assert extract(page).markdown == "# A\n\nb\n"


@pytest.mark.parametrize(
    "page", ["<main><p>{}</p></main>", '<article class="markdown-body">{}</article>' * 2]
)
def test_a_landmark_or_a_repeated_mark_is_not_beyond_doubt(page):
    assert extract(page.replace("{}", PROSE)).extractor == "classifier"


PAGE = (
    '<title>T</title><nav>menu</nav><main><h1>T</h1><p class="a">one *</p><p class="b">two</p>'
    '<p class="a">three <i class="ad">buy</i></p><aside>more</aside></main>'
)


def test_the_first_content_selector_that_matches_wins():
    document = extract(PAGE, content_selectors=(".none", ".a", ".b"), strip_selectors=(".ad",))
    assert (document.markdown, document.extractor) == ("# T\n\none \\*\n\nthree\n", "selectors")


@pytest.mark.parametrize("selector", ["body", "html", "*"])
def test_selectors_may_name_the_whole_page(selector):
    assert "menu" in extract(PAGE, content_selectors=(selector,)).markdown
    assert extract(PAGE, strip_selectors=(selector,)).warning_codes == ("no_content",)


@pytest.mark.parametrize("option", ["content_selectors", "strip_selectors"])
def test_a_bad_selector_is_named(option):
    with pytest.raises(UsageError, match=r"'p\[' is not a CSS selector"):
        extract(PAGE, **{option: ("p[",)})


@pytest.mark.parametrize(
    ("extractor", "markdown"),
    [
        ("landmarks", "# T\n\none \\*\n\ntwo\n\nthree *buy*\n"),
        ("full", "menu\n\n# T\n\none \\*\n\ntwo\n\nthree *buy*\n\nmore\n"),
    ],
)
def test_named_extractors(extractor, markdown):
    assert extract(PAGE, extractor=extractor).markdown == markdown


def test_the_text_extractor_writes_no_markup_but_the_title():
    page = marked('<h1>T</h1><h2>S</h2><p><b>a</b> <a href="x">b</a></p>')
    assert extract(page, extractor="text").markdown == "# T\n\nS\n\na b\n"


def test_explain_lists_what_was_left_out_and_changes_nothing_else():
    page = marked('<h1>T</h1><p class="ad">buy</p><nav class="prev-next">next</nav>b') + "<p>foot"
    document = extract(page, strip_selectors=(".ad",), explain=True)
    assert dict(document.dropped) == {
        "--strip .ad": "buy",
        "outside the content": "foot",
        "the generator's controls": "next",
    }
    plain = extract(page, strip_selectors=(".ad",))
    assert (plain.markdown, plain.dropped) == (document.markdown, ())
