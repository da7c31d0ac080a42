"""Seeded properties, checked by reading the Markdown back with GitHub's parser."""

import html
import random

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from selectolax.lexbor import LexborHTMLParser

from sitefold._extract.addresses import Addresses
from sitefold._extract.kinds.html import extract_html
from sitefold._formats.markdown import escape_inline, link_destination
from sitefold._model.document import ExtractOptions
from sitefold._model.urls import normalise_url

PIECES = [*'ab1é語    *_~`[]()<>!#|\\&:.-+="', "&amp;", "a_b", "[x]", " * ", "1.", "<b>", "。"]
INLINE = ["b", "i", "s", "code", "span", "sup", 'a href="/x"']
FRAMES = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</ul>",
    '<div class="note">x{}</div>',
    "<table><tr><th>{}<th></table>",
]
SOUP = [
    *("div", "p", "span", "a", "b", "i", "code", "pre", "ul", "ol", "li", "dl", "dt", "dd", "nav"),
    *("table", "tr", "td", "th", "caption", "h1", "h2", "blockquote", "sup", "br", "img", "main"),
    *("details", "summary", "button", "noscript", "template", "math", "mfrac", "svg"),
]
ATTRIBUTES = [
    *("", "", "", "hidden", 'href="#a"', 'id="a"', "rowspan=0 colspan=3", "shadowrootmode=open"),
    *(f"role={role}" for role in ("tablist", "tab", "tabpanel", "table", "row", "cell")),
    *(f"class={name}" for name in ("note", "math", "sig", "footnote", "sidenote", "line")),
]


def rendered(markdown):
    page = cmarkgfm.markdown_to_html_with_extensions(
        markdown, options=Options.CMARK_OPT_UNSAFE, extensions=["table", "strikethrough"]
    )
    return LexborHTMLParser(f"<body>{page}").body


def some_text(rng):
    return "".join(rng.choices(PIECES, k=rng.randint(1, 6)))


def some_inline(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 3)):
        if depth < 2 and rng.random() < 0.5:
            tag = rng.choice(INLINE)
            parts.append(f"<{tag}>{some_inline(rng, depth + 1)}</{tag.split()[0]}>")
        else:
            parts.append(html.escape(some_text(rng)) + ("<br>" if rng.random() < 0.1 else ""))
    return "".join(parts)


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("seed", range(4))
def test_text_reads_back_as_the_same_text(seed):
    rng = random.Random(seed)
    for _ in range(400):
        page = rng.choice(FRAMES).format(some_inline(rng))
        markdown = extract_html(page, None, ExtractOptions(extractor="full")).markdown
        read_back = squeezed(rendered(markdown).text()).removeprefix("[!NOTE]")
        assert read_back == squeezed(LexborHTMLParser(page).body.text()), (page, markdown)


@pytest.mark.parametrize("extractor", ["default", "full", "landmarks", "text"])
def test_tag_soup_gives_a_document_that_lists_its_headings(extractor):
    rng = random.Random(extractor)
    for _ in range(300):
        page = "".join(
            rng.choice(
                (f"<{tag} {rng.choice(ATTRIBUTES)}>",) * 2 + (f"</{tag}>", "1", "some words")
            )
            for tag in rng.choices(SOUP, k=40)
        )
        document = extract_html(page, "https://example.com/", ExtractOptions(extractor=extractor))
        headings = rendered(document.markdown).css("body > :is(h1, h2, h3, h4, h5, h6)")
        assert [int(h.tag[1]) for h in headings] == [h.level for h in document.headings], page
        assert extractor == "full" or document.markdown.startswith("# "), page


def test_deep_and_broken_lists_never_come_out_as_html():
    rng = random.Random(0)
    tags = ["<ul>", "<ol>", "<menu>", "<li>", "<li>", "<div>", "<blockquote>", "<dd>", "x"]
    for _ in range(500):
        page = "".join(rng.choices(tags, k=40)) + "x"
        markdown = extract_html(page, None, ExtractOptions(extractor="full")).markdown
        assert "<" not in markdown, page
        assert markdown.count("x") == page.count("x"), page


def test_escaped_text_is_text_in_a_heading_and_in_a_link():
    rng = random.Random(0)
    for _ in range(2000):
        text = " ".join((some_text(rng) + some_text(rng)).split())
        body = rendered(f"# {escape_inline(text)}\n\n[{escape_inline(text)}](x)")
        assert [node.text() for node in body.css("h1, a")] == [text, text]


def test_the_shortcut_for_plain_paths_agrees_with_the_url_parser():
    rng = random.Random(0)
    base = "https://example.com/a/b?c"
    pieces = ["https://example.com", "/", "/", "/", "a", ".", "..", "~", "%7e", "?", "é", ":1", "@"]
    for _ in range(5000):
        href = "".join(rng.choices(pieces, k=rng.randint(0, 6)))
        assert Addresses(base).resolve(href) == normalise_url(href, base), href


def test_only_syntax_is_escaped():
    assert escape_inline("max_pack_size in C# & 1 < 2") == "max_pack_size in C# & 1 < 2"


@pytest.mark.parametrize(
    ("url", "read_back"),
    [("/a_(b)", "/a_(b)"), ("/a) b", "/a%29%20b"), ("/?a&copy;", "/?a&copy;"), ("/<", "/%3C")],
)
def test_a_destination_reads_back(url, read_back):
    link = rendered(f"[a]({link_destination(url)})").css_first("a")
    assert link.attributes["href"] == read_back
