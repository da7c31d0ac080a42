import json
import random

import cmarkgfm
import pytest
from selectolax.lexbor import LexborHTMLParser

import sitefold
from sitefold._model.document import Heading
from sitefold._model.page import Enrichment, Faq
from tests.support.mirrors import DATE, SOURCE, locator, make_page, make_site, view_of


def view(page, *others, **site):
    return LexborHTMLParser(view_of(page, make_site(**site), locator(page, *others))[0])


def article(body, **fields):
    return view(make_page(body=body, **fields)).css_first("article")


def attributes(tree, selector, name):
    return [node.attributes.get(name) for node in tree.css(selector)]


def structured_data(tree):
    things = [json.loads(script.text()) for script in tree.css("script[type]")]
    return {thing["@type"]: thing for thing in things}


def test_the_head_points_to_the_source_the_twin_and_the_index():
    tree = view(make_page())
    assert attributes(tree, "meta[name=robots]", "content") == ["noindex,nofollow"]
    assert attributes(tree, "link[rel=canonical]", "href") == [f"{SOURCE}guide/intro.html"]
    assert attributes(tree, "link[rel=alternate][type='text/markdown']", "href") == ["intro.md"]
    assert attributes(tree, "link[rel=describedby]", "href") == ["../llms.txt"]
    assert attributes(tree, "body a", "href")[:2] == ["#_text", "../llms.txt"]
    assert tree.css_first(".facts").text().split() == [
        *("2", "words", "Changed", "2026-03-04", "Copy", "page", "Markdown", "Source")
    ]


def test_structured_data():
    plain = structured_data(view(make_page(title="Intro", breadcrumbs=("Guide",))))
    assert list(plain) == ["WebPage", "BreadcrumbList"]
    assert plain["WebPage"]["dateModified"] == DATE
    trail = plain["BreadcrumbList"]["itemListElement"]
    assert [(item["position"], item["name"]) for item in trail] == [(1, "Guide"), (2, "Intro")]
    enriched = view(make_page(enrichment=Enrichment("Short.", (Faq("Why?", "Because."),))))
    (question,) = structured_data(enriched)["FAQPage"]["mainEntity"]
    assert (question["name"], question["acceptedAnswer"]["text"]) == ("Why?", "Because.")
    assert "Because." in enriched.css_first("main").text()


@pytest.mark.parametrize(
    ("language", "direction", "expected"),
    [("ja", "", "ltr"), ("ar-EG", "", "rtl"), ("ku", "rtl", "rtl"), ("", "", "auto")],
)
def test_language_and_direction(language, direction, expected):
    tree = view(make_page(language=language, direction=direction))
    assert attributes(tree, "html", "lang") == [language or None]
    assert attributes(tree, "article", "dir") == [expected]


def test_a_pages_words_stay_text_everywhere():
    text = "\"'></script></title><!--<i id=live>"
    page = make_page(
        title=text,
        description=text,
        language=text,
        breadcrumbs=(text,),
        headings=(Heading(1, text, text),),
        enrichment=Enrichment(text, (Faq(text, text),)),
    )
    tree = view(page, name=text, brand=text)
    assert not tree.css("#live")
    assert structured_data(tree)["WebPage"]["name"] == tree.css_first("title").text() == text


@pytest.mark.parametrize(
    "body",
    [
        "<script>alert(1)</script>",
        "x <img src=x onerror=alert(1)> <br>",
        '<sup onclick="alert(1)">1<br>',
        "<iframe src=x></iframe><style>*{}</style>",
        "[x](javascript:alert(1)) <JavaScript:alert(1)> [y](data:text/html,x)",
        r"$\text{<script>alert(1)</script>}$ $\bad <script>$",
        '[x](#y "<br>") ![<br>](#z)',
    ],
)
def test_raw_html_never_becomes_markup(body):
    tree = article(body)
    assert not tree.css("script, iframe, style, [onerror], [onclick], [href*=':']")
    assert "<br>" not in "".join(attributes(tree, "img", "src"))


def test_the_inline_tags_of_our_own_markdown_are_kept():
    tree = article(
        "| a |\n|---|\n| 1<br>2 |\n\nx<sup>2</sup> H<sub>2</sub>O \\<br> `<br>` \\* $\\no <br>$"
        "\n\n```\n<sup>\n```"
    )
    assert tree.css_first("td").html == "<td>1<br>2</td>"
    assert tree.css_first("article > p").inner_html == (
        "x<sup>2</sup> H<sub>2</sub>O &lt;br&gt; <code>&lt;br&gt;</code> * "
        '<span data-math-style="inline">$\\no &lt;br&gt;$</span>'
    )
    assert tree.css_first("pre").text() == "<sup>\n"


def test_alerts_footnotes_and_math():
    tree = article(
        "> [!TIP]\n> Hi.\n\nSo[^1] $a<b$, not $5 or $6.\n\n$$\n\\frac{1}{2}\n$$\n\n[^1]: Yes."
    )
    assert tree.css_first(".markdown-alert-tip").text().split() == ["Tip", "Hi."]
    assert attributes(tree, ".footnote-ref a", "href") == ["#fn-1"]
    assert attributes(tree, "math", "display") == [None, "block"]
    assert tree.css("math mfrac")


@pytest.mark.parametrize("tex", [r"\unknown{x}", r"\def\a#1{\a{#1#1}}\a{x}", "x" * 2001])
def test_math_that_cannot_be_typeset_shows_as_tex(tex):
    assert article(f"${tex}$").css_first("p").text() == f"${tex}$"


@pytest.mark.parametrize(
    "prose",
    [
        "Use $-formatting or ${name} here; a box is $6 and a crate is 11$ each.",
        "From $5-$10, or $5 or 6$.",
        "Set $HOME/$USER:$PATH to ${a}${b}.",
        "価格は$5から10$です。",
    ],
)
def test_dollar_signs_in_prose_are_no_formula(prose):
    assert article(prose).css_first("p").inner_html == prose


def test_markup_between_two_prices_is_kept():
    paragraph = article("$5 for **one** box, 9$ for two").css_first("p")
    assert paragraph.inner_html == "$5 for <strong>one</strong> box, 9$ for two"


@pytest.mark.parametrize("math", ["$n$th", "$2 x + 1$", "$`a`$", r"$a \text{ for all } b$"])
def test_math_among_words_is_typeset(math):
    assert len(article(f"The {math} one.").css("math")) == 1


def test_an_unclosed_tag_ends_with_its_paragraph():
    assert article("a <s>b </em>\n\nc").css("p")[1].inner_html == "c"


@pytest.mark.parametrize("base_url", ["", "https://llm.example.com/"])
def test_links_between_views_are_relative(base_url):
    target = make_page("api/run")
    page = make_page(body=f"[a]({target.url}#x) [b]({SOURCE}guide/intro.html#y) [c]({SOURCE}z)")
    links = attributes(view(page, target, base_url=base_url), "article a", "href")
    assert links == ["../api/run.html#x", "#y", f"{SOURCE}z"]


def test_headings_have_the_sources_anchors_or_derived_ones():
    headings = [(1, "Top", "TOP"), (2, "Use", None), (2, "Use", "use"), (2, "A & b", "use")]
    tree = article(
        "## Use\n\n> ## Quoted\n\n- ## Listed\n\n```\n## Code\n```\n\n## Use\n\nA & `b`\n---",
        headings=tuple(Heading(*heading) for heading in headings),
    )
    assert attributes(tree, "h1, h2", "id") == ["TOP", "use-1", "quoted", "listed", "use", "a--b"]


def test_each_anchor_is_on_the_thing_that_it_named():
    html = """<main><h1>ALTER</h1><p>Für <b>alle</b> Tabellen, and a few more words on them.</p>
    <dl><dt id="default"><code>SET DEFAULT</code></dt><dd><p>Sets a partition's default.</p></dd>
    <dt id="attach"><code>ATTACH PARTITION</code> name | <code>DEFAULT</code></dt><dd>Add</dd></dl>
    <span id="label"></span><h2 id="more">More</h2><ul><li>One</li><li id="item">Two</li></ul>
    <table id="table"><tr><th>A</th><th>B</th></tr><tr id="row"><td>1</td><td>2</td></tr></table>
    <pre id="code">x = 1</pre></main>"""
    document = sitefold.extract(html, url=SOURCE)
    parts = ("markdown", "headings", "definitions", "places")
    tree = article("", **{name: getattr(document, name) for name in parts})
    found = {node.id: (node.text() or node.parent.text()).split() for node in tree.css("[id]")}
    assert found == {
        "alter": ["ALTER"],
        "default": ["SET", "DEFAULT"],
        "attach": ["ATTACH", "PARTITION", "name", "|", "DEFAULT"],
        "more": ["More"],
        "label": ["More"],
        "item": ["Two"],
        "table": ["A", "B", "1", "2"],
        "row": ["1", "2"],
        "code": ["x", "=", "1"],
    }
    assert attributes(tree, ".permalink", "href") == ["#default", "#attach", "#more"]


def test_the_body_is_what_githubs_parser_makes_of_it():
    pieces = [*"*_`[]!& é\n", "**", "a", "](x)", "\n\n", "\n> ", "\n- ", "\n2. ", "\n```\n", "  \n"]

    def shape(tree):
        tags = [node.tag for node in tree.css("article :not(.permalink)")]
        return tags, "".join(tree.css_first("article").text().split())

    rng = random.Random(0)
    for _ in range(300):
        page = make_page(body="".join(rng.choices(pieces, k=12)))
        expected = f"<article>{cmarkgfm.markdown_to_html(page.markdown)}</article>"
        assert shape(view(page)) == shape(LexborHTMLParser(expected)), page.markdown
