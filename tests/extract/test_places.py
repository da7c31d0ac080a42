"""Where a Document says that its headings, definitions and anchors are."""

import random
import re

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._extract.tree import parse_html
from sitefold._model.document import ExtractOptions, every_anchor
from sitefold._retrieve.derive import with_own_text
from tests.extract.test_syntax import FRAMES, SOUP, some_inline

WHOLE = ExtractOptions(extractor="full")
# Text that is put in these is moved or dropped.
NO_TEXT = ("ul", "ol", "button", "code", "math", "table", "tr", "br", "img")
URL = "https://example.com/page"


def targets(document):
    extents = every_anchor(document.headings, document.definitions, document.places)
    return {name: document.markdown[start:end] for name, (start, end) in extents.items()}


def target(body):
    return targets(extract_html(f"<h1>T</h1><p>before</p>{body}<p>after</p>", URL, WHOLE))["x"]


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("<p>one <span id=x>two</span> three</p>", "one two three\n"),
        ("<a name=x></a><a name=y></a><p>one</p>", "one\n"),
        ("<p><a name=x></a></p><p>one</p>", "one\n"),
        ("<div>one<br><br><a name=x></a><b>two</b><br>three</div>", "**two**  \n"),
        ("<span id=x></span><h2 id=y>A</h2><p>a</p><h2>B</h2>", "## A\n\na\n\n"),
        ("<h2 id=x>A</h2><h3>a</h3><h2>B</h2>", "## A\n\n### a\n\n"),
        ("<h2 id=x>#</h2><h2>B</h2>", "## \\#\n\n"),
        ("<pre>a\n<b id=x>b</b></pre>", "```\na\nb\n```\n"),
        ("<ul><li>a<li id=x>b<ul><li>c</ul><li>d</ul>", "- b\n  - c\n"),
        (
            "<table id=x><tr><td>a<td>b<tr><td>c<td>d</table>",
            "|  |  |\n| --- | --- |\n| a | b |\n| c | d |\n",
        ),
        ("<table><tr><th>a<th>b<tr><td>c<td><a id=x></a>d<tr><td>e<td>f</table>", "| c | d |\n"),
        ("<div class=note id=x><p>one</p></div>", "> [!NOTE]\n> one\n"),
        ("<div class=math id=x>\\[a\\]</div>", "$$\na\n$$\n"),
        ("<p><img id=x src=/a.png></p>", "![](https://example.com/a.png)\n"),
        ("<dl><dt id=x>a<dt>b<dd>c<dd>d<dt>e<dd>f</dl>", "**a**\n\n**b**\n\nc\n\nd\n"),
    ],
)
def test_a_fragment_leads_to_its_own_lines(body, lines):
    assert target(body) == lines


def test_a_function_in_a_table_is_its_whole_entry():
    rows = "".join(
        f"<tr><td><p class=func_signature><a id=i{name} class=indexterm></a>"
        f"<code class=function>{name}</code> ( )</p><p>Unlike <code>a</code>.</p>"
        for name in "abc"
    )
    page = extract_html(f"<table><thead><tr><th>Function</thead>{rows}</table>", URL, WHOLE)
    assert targets(page)["ib"] == "- `b` ( )\n\n  Unlike `a`.\n"


def test_ids_that_are_too_long_or_made_anew_for_each_visit_are_left_out():
    body = (
        f"<h2 id={'a' * 201}>A</h2><p id={'b' * 201}>b</p><p id=box-65f3a9c1>c</p>"
        "<p id=comment-1234567><a href=#comment-1234567>d</a></p>"
    )
    assert list(targets(extract_html(body, URL, WHOLE))) == ["comment-1234567"]


def test_places_follow_the_page_into_the_site_s_own_markdown():
    page = extract_html(
        "<h1>T</h1><h2 id=api>API</h2><p>See stop.</p>"
        "<dl><dt id=go>go(a)<dd>Goes.<dt id=stop>stop()<dd>Stops.</dl><p id=end>The end.</p>",
        URL,
        WHOLE,
    )
    own = "# T\n\n## API\n\nSee stop.\n\n`go(a)`\n: Goes.\n\n`stop()`\n: Stops.\n\nThe *end*.\n"
    found = targets(with_own_text(markdown_document(own, URL, WHOLE), page, None))
    assert found["stop"] == "`stop()`\n: Stops.\n\n"
    assert found["end"] == "The *end*.\n"
    assert found["api"] == own[own.index("## API") :]


@pytest.mark.parametrize("seed", range(2))
def test_anchors_do_not_change_the_markdown(seed):
    rng = random.Random(seed)
    for _ in range(500):
        page = rng.choice(FRAMES).format(some_inline(rng)).replace("h2", "p")
        with_ids = re.sub(r"<(?:p|li|div|th)\b", lambda tag: f"{tag[0]} id=n{tag.start()}", page)
        plain, pinned = (extract_html(html, URL, WHOLE).markdown for html in (page, with_ids))
        # A lone "<", "!" or "#" is escaped where it need not be.
        assert re.sub(r"\\(?=[<!#])", "", pinned) == re.sub(r"\\(?=[<!#])", "", plain), page


def test_in_tag_soup_an_anchor_holds_its_own_words():
    rng = random.Random(0)
    for _ in range(500):
        page = "".join(
            rng.choice((f"<{tag}>", f"</{tag}>", f"<{tag} id=n{number}x>w{number}x "))
            for number, tag in enumerate(rng.choices([t for t in SOUP if t not in NO_TEXT], k=25))
        )
        document = extract_html(page, URL, WHOLE)
        assert "\x01" not in document.markdown
        for heading, extent in zip(document.headings, document.places.headings, strict=True):
            assert document.markdown.startswith("#" * heading.level + " ", extent.start), page
        for name, start, end in document.places.anchors:
            word = name.replace("n", "w")
            if len(parse_html(page).select(f"#{name}")) > 1:
                continue  # The parser copies an element that is left open.
            assert word not in document.markdown or word in document.markdown[start:end], page
