"""Nothing substantial is lost in silence, whatever the classifier or a mark says."""

import pytest

import sitefold
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from tests.support.selection import links, paragraphs, selected, selection_of, web_page

KEPT = f"<div><p>{'KEEP ' * 30}</p></div>"
SCRIPT = "<script src=/app.js></script>"
SPHINX = "<script src=_static/doctools.js></script>"


@pytest.mark.parametrize(
    "part",
    [
        "<table><tr><td><div>Cone</div><td>Heat<tr><td><div>needle</div><td>1200</table>",
        "<div>a</div><div>b</div><div>c</div><pre>needle()</pre>",
        "<figure><img src=a.png><figcaption>needle</figcaption></figure>",
        "<div><img src=a.png><p class=wp-caption-text>needle</p></div>",
        "<p>needle</p>",
        "<article><aside><p>needle</p></aside></article>",
        "<div class=card><a href=/x><h3>Glazes</h3><p>A needle helps.</p></a></div>",
        "<div class=field><div>Tool:</div><div>needle</div></div>",
        "<div class=download><p>needle</p></div>",
    ],
)
def test_a_wrapped_part_between_kept_blocks_stays(part):
    assert "needle" in selected(f"{KEPT}<div class=w>{part}</div>{KEPT * 9}").text


@pytest.mark.parametrize(
    "part",
    [
        f"<aside class=newsletter><p>clutter MAYBE {'and so on ' * 20}</p></aside>",
        "<div class=ad-slot><figure><img src=a.png><figcaption>clutter</figcaption></figure></div>",
        "<p>clutter</p><form><button>Join</button></form>",
    ],
)
def test_a_widget_between_kept_blocks_goes(part):
    assert "clutter" not in selected(f"{KEPT}<div class=w>{part}</div>{KEPT * 9}").text


@pytest.mark.parametrize(
    "ending",
    [
        "<p>A needle helps.</p>",
        "<p>KEEP</p><div class=box><div>A needle helps.</div></div>",
        "<div><blockquote data-alert=TIP>A needle hurts.</blockquote></div>",
        "<p><a href=/needle.zip>The needle</a></p>",
        "<figure><img src=a.png><h2>More</h2><p>needle</p>",
        "<div class=related><h2>See also</h2><ul><li><a href=/x>needle</a></ul></div>",
        "<pre>KEEP</pre><div class=card><a href=/x><h3>Glazes</h3><p>A needle helps.</p></a></div>",
    ],
)
def test_an_article_keeps_its_ending(ending):
    assert "needle" in selected(f"<article>{KEPT * 9}{ending}</article>").text


def test_every_answer_stays_but_not_its_buttons():
    answers = "".join(
        f"<div class=post><div class=body><p>{text}</p></div><div><a href=/s>Share</a></div></div>"
        for text in ("KEEP one", "KEEP two", "needle")
    )
    text = selected(answers).text
    assert "needle" in text
    assert "Share" not in text


def test_parameters_keep_their_names():
    rows = "".join(
        f"<div class=row><div>{name}</div><div>int</div><div>KEEP KEEP KEEP {name[0]}</div></div>"
        for name in ("limit", "offset")
    )
    assert all(name in selected(rows).text for name in ("limit", "offset"))


def test_a_reference_stays_if_kept_text_cites_it():
    notes = "<div id=r1>Fern, Ageing of clay, 2019</div><div id=r2>Oak, Damp glazes, 2020</div>"
    text = selected(f"<div><p>KEEP it dry <a href=#r1>[1]</a></div><div>{notes}</div>").text
    assert "Fern" in text
    assert "Oak" not in text


def test_a_mark_that_leaves_the_prose_outside_is_wrong():
    html = f"{SPHINX}<div role=main><p>Search</p></div><div><h1>Kilns</h1>{paragraphs(3)}</div>"
    assert "Batch 2" in sitefold.extract(html).markdown


def test_a_short_marked_page_is_not_outweighed_by_its_footer():
    html = f"{SPHINX}<div role=main><h1>Kilns</h1></div><div class=footer>{paragraphs(3)}</div>"
    assert sitefold.extract(html).markdown == "# Kilns\n"


@pytest.mark.parametrize(
    ("cover", "codes"),
    [
        ("<dialog>{}</dialog>", ()),
        ("<div class=modal><div role=dialog>{}</div></div>", ()),
        ("<div style='display: none'>{}</div>", ("hidden_text",)),
        ("<div hidden>{}</div>", ("hidden_text",)),
        ("<style>#late{{display:none}}</style><div id=late>{}</div>", ("hidden_text",)),
    ],
)
def test_the_only_prose_is_kept_though_hidden(cover, codes):
    html = f"<nav>{links('Menu', 4)}</nav><h1>Kilns</h1>{cover.format(paragraphs(3))}{SCRIPT}"
    document = sitefold.extract(html)
    assert "Batch 2" in document.markdown
    assert document.warning_codes == codes


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>Kilns</h1><div hidden>{paragraphs(3)}</div>",
        f"<h1>Kilns</h1>{paragraphs(1, 9)}<div hidden>{paragraphs(3)}</div>{SCRIPT}",
        f"<h1>Kilns</h1>{links('Command', 40)}<div hidden>{paragraphs(3)}</div>{SCRIPT}",
        f"<div id=root></div><div role=dialog id=consent>{paragraphs(3)}</div>{SCRIPT}",
        f"<h1>Kilns</h1><dialog>{paragraphs(3)}<input type=email></dialog>{SCRIPT}",
    ],
)
def test_other_hidden_text_stays_out(page):
    assert "Batch 2" not in extract_html(page, None, ExtractOptions()).markdown


@pytest.mark.parametrize(
    ("label", "stays"),
    [("GET /jobs", True), ("maxRetries", True), ("<code>id</code>", True), ("Try it", False)],
)
def test_a_button_stays_if_it_names_something(label, stays):
    markdown = sitefold.extract(f"<main><h1>A</h1><p>B</p><button>{label}</button></main>").markdown
    assert (markdown != "# A\n\nB\n") == stays


def test_a_revealed_body_keeps_the_pages_route():
    body = f'{paragraphs(3)}<p>Read on about <a href="#valves">valves</a>.</p>'
    html = f"<nav>{links('Menu', 4)}</nav><h1>Kilns</h1><div hidden>{body}</div>{SCRIPT}"
    document = extract_html(html, "https://example.com/#/guide", ExtractOptions(), has_routes=True)
    assert "(https://example.com/#/guide?id=valves)" in document.markdown


def test_doubt_is_a_warning():
    assert not sitefold.extract(web_page(paragraphs(8))).warnings
    _, selection = selection_of(
        KEPT + "".join(f"<div>PERHAPS so and so {n}</div>" for n in range(20))
    )
    assert [warning.partition(":")[0] for warning in selection.warnings] == ["uncertain_content"]


@pytest.mark.parametrize(
    ("box", "stays"),
    [
        ("<div class=box><div>needle</div><p>It is not safe for food.</p></div>", True),
        ("<div><div>Tool:</div><div>needle</div></div>", True),
        ("<dl><dt>needle<dd>Steel</dl>", True),
        ("<div>needle $4.50</div>", True),
        ("<div><a href=/a>needle</a> on 12 May</div>", False),
        ("<div class=share><a href=/s>Tell friends of this needle.</a></div>", False),
    ],
)
def test_a_box_between_the_headline_and_the_text_stays_if_it_states_something(box, stays):
    page = web_page(paragraphs(30)).replace("</h1>", f"</h1>{box}")
    assert ("needle" in sitefold.extract(page).markdown) == stays


def with_box(box, where):
    sidebar, post = '<div class="sidebar widget">', '<div class="post">'
    place = sidebar if where == "after" else post
    return sitefold.extract(web_page(paragraphs(8)).replace(place, box + place)).markdown


@pytest.mark.parametrize("where", ["before", "after"])
@pytest.mark.parametrize(
    "box",
    [
        "<aside><h3>Facts</h3><dl><dt>Cone<dd>needle<dt>Heat<dd>1200 C</dl></aside>",
        "<div><table><tr><th>Cone<td>needle<tr><th>Heat<td>1200</table></div>",
        "<div class=fact-box><h3>In short</h3><ul><li>needle<li>1200 C</ul></div>",
    ],
)
def test_a_box_of_facts_beside_the_article_stays(box, where):
    assert "needle" in with_box(box, where)


@pytest.mark.parametrize(
    "box",
    [
        "<aside><h3>About the author</h3><p>Clutter has made pots for years.</p></aside>",
        "<div class=footer><dl><dt>Open<dd>Clutter<dt>Closed<dd>Sundays</dl></div>",
        "<dl><dt>Older<dd><a href=/a>Clutter</a><dt>Newer<dd><a href=/b>Glaze</a></dl>",
        "<aside class=infobox><h3>Clutter</h3><p>Get our news</p><button>Join</button></aside>",
    ],
)
def test_other_boxes_beside_the_article_go(box):
    assert "Clutter" not in with_box(box, "after")


CARD = "<a href=/g><h3>Glazes</h3><p>The needle gives a satin finish on white stoneware.</p></a>"
CORRECTION = "<footer>Correction: the needle was misnamed when this was first posted.</footer>"


@pytest.mark.parametrize("ending", [CORRECTION, f"<nav>{CARD}</nav>"])
def test_a_footer_or_nav_that_continues_the_text_stays(ending):
    assert "needle" in sitefold.extract(web_page(paragraphs(8) + ending)).markdown


def test_the_footer_of_a_plain_page_goes():
    assert "needle" not in sitefold.extract(f"<h1>A</h1>{paragraphs(8)}{CORRECTION}").markdown


@pytest.mark.parametrize(("name", "stays"), [("cards", True), ("pagination-nav", False)])
def test_cards_in_a_nav_stay_in_marked_content(name, stays):
    content = f"<h1>Kilns</h1>{paragraphs(3)}<nav class={name}>{CARD}</nav>"
    assert ("needle" in sitefold.extract(f"{SPHINX}<div role=main>{content}").markdown) == stays
