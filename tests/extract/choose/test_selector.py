import random
import subprocess
import sys

import pytest
from turbohtml import parse

from sitefold._extract.choose.classifier.model import SHIPPED_FILE, shipped_model
from sitefold._extract.choose.layout import read_layout
from sitefold._extract.choose.prune import prune
from sitefold._extract.choose.subject import Subject
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from tests.support.selection import links, paragraphs, selected, web_page


def extract(html, **options):
    return extract_html(html, "https://example.com/a", ExtractOptions(for_build=True, **options))


def test_an_article_loses_its_chrome_and_keeps_every_paragraph():
    document = extract(web_page(paragraphs(8)))
    assert document.extractor == "classifier"
    assert all(f"Batch {number} " in document.markdown for number in range(8))
    for clutter in (
        "Section 3",
        "Popular story",
        "All rights reserved",
        "Share on",
        "We use cookies",
    ):
        assert clutter not in document.markdown
    assert document.quality > 0.8


@pytest.mark.parametrize(
    "part",
    [
        "<p>Needle.</p>",
        "<p><a href=/x>Needle</a></p>",
        "<ul><li><a href=/x>Needle</a><li><a href=/y>Thread</a></ul>",
        "<table><tr><th>File<th>Sum<tr><td><a href=/x>Needle</a><td><a href=/y>sig</a></table>",
        "<dl><dt>Needle<dd>A pointer.</dl>",
        "<pre>Needle()</pre>",
        "<figure><img src=/a.png alt=''><figcaption>Needle</figcaption></figure>",
    ],
)
def test_whatever_stands_between_paragraphs_stays(part):
    assert "Needle" in extract(web_page(paragraphs(4) + part + paragraphs(4, 4))).markdown


@pytest.mark.parametrize("wrapper", ["<main>{}</main>", "<div class=a>{}</div>", "{}"])
def test_a_long_plain_page_keeps_its_first_and_last_lines(wrapper):
    content = f"<p>First line.</p>{paragraphs(80)}<h2>Terms</h2><dl><dt>burr<dd>Last line.</dl>"
    markdown = extract(f"<nav>{links('Menu', 4)}</nav>{wrapper.format(content)}").markdown
    assert "First line" in markdown
    assert "Last line" in markdown
    assert "Menu" not in markdown


@pytest.mark.parametrize("entries", [3, 300])
@pytest.mark.parametrize("wrapper", ["<main>{}</main>", "<div class=a>{}</div>"])
def test_an_index_of_links_is_content(wrapper, entries):
    content = wrapper.format(f"<h1>Commands</h1>{links('Command', entries)}")
    markdown = extract(f"<title>Commands</title><nav>{links('Menu', 4)}</nav>{content}").markdown
    assert markdown.count("[Command ") == entries
    assert "Menu" not in markdown


@pytest.mark.parametrize(
    "sentence",
    [
        "Перед обжигом глину сушат несколько дней, иначе она треснет в печи. ",
        "粘土は窯に入れる前に数日かけて乾かします。そうしないと割れてしまいます。",
        "يجفف الطين عدة أيام قبل حرقه في الفرن حتى لا يتشقق. ",
    ],
)
def test_content_is_found_in_any_script(sentence):
    markdown = extract(web_page("".join(f"<p>{n} {sentence * 4}</p>" for n in range(6)))).markdown
    assert markdown.count(sentence.strip()) == 24
    assert "Popular story" not in markdown


def test_a_small_page_keeps_all_that_its_headline_opens():
    card = "<a class=card href=/x><h3>Glazes</h3><p>Mixing and dipping.</p></a>"
    content = f"<div><h1>Guides</h1>{paragraphs(2)}<div class=cards>{card}</div></div>"
    markdown = extract(f"<div>{links('Menu', 4)}</div>{content}").markdown
    assert "Mixing and dipping" in markdown
    assert "Menu" not in markdown


@pytest.mark.parametrize("page", ["{}", "<h1>Contents</h1>{}", "<main><h1>A</h1><p>B</p>{}</main>"])
def test_a_menu_is_kept_where_it_is_the_page(page):
    assert extract(page.format(f"<nav>{links('Part', 5)}</nav>")).markdown.count("[Part ") == 5


def test_a_menu_is_the_page_beside_a_notice():
    notice = "<noscript>Please enable JavaScript.</noscript><dialog>We use cookies.</dialog>"
    assert extract(f"<nav>{links('Part', 5)}</nav>{notice}").markdown.count("[Part ") == 5


def test_a_section_that_the_menu_reveals_stays():
    menu = "<nav><a href=#dry>Dry</a> <a href=#fire>Fire</a></nav>"
    sections = f"<div id=dry>{paragraphs(2)}</div><div id=fire hidden>{paragraphs(2, 2)}</div>"
    assert "Batch 3" in extract(f"{menu}<div><h1>Clay</h1>{sections}</div>").markdown


def test_text_survives_a_menu_with_no_end_tag():
    assert "Batch 7" in extract(f"<p>Hello.</p><nav>{links('Menu', 9)}{paragraphs(8)}").markdown


def test_an_article_beside_the_landmark_is_not_lost():
    featured = f"<aside><article><h2>Newest</h2>{paragraphs(2)}</article></aside>"
    others = f"<div id=content><h1>Older</h1>{paragraphs(3, 2)}</div>"
    assert (
        "Batch 0"
        in extract(f"<nav>{links('Menu', 4)}</nav>{featured}{others}<a href=/>Top</a>").markdown
    )


def test_a_gallery_keeps_its_pictures_and_not_its_menu():
    markdown = extract(
        f"<nav>{links('Menu', 4)}</nav><main><img src=/a.png alt=Vase></main>"
    ).markdown
    assert "![Vase]" in markdown
    assert "Menu" not in markdown


def test_pictures_stay_in_the_content_and_go_with_the_chrome():
    body = selected("<img src=logo><div><p>KEEP</p><img src=photo><p>KEEP</p></div><div>x</div>")
    assert [image.attr("src") for image in body.select("img")] == ["photo"]


@pytest.mark.parametrize(
    "content",
    [
        "<ul class=a><li>KEEP<li>needle<li>KEEP</ul>",
        "<table><tr><td>KEEP KEEP<td>needle<tr><td>KEEP KEEP<td>b</table>",
        "<blockquote class=a><p class=a>needle<p>KEEP KEEP KEEP</blockquote>",
        "<div>KEEP</div><div><pre>needle</pre></div>",
        "<div><h2 class=a>needle</h2></div><div>KEEP</div>",
        "<article><header><h2>needle</h2><div>May</div></header><div>KEEP</div></article>",
        "<h2 class=a>needle</h2><h3 class=a>Part</h3><div>KEEP</div>",
        "<div><b class=username>needle</b><div>KEEP</div></div>"
        "<div><b class=username>fern</b><div>KEEP</div></div>",
    ],
)
def test_structure_stays_whole(content):
    assert "needle" in selected(content, favor="precision").text


@pytest.mark.parametrize(
    "content",
    [
        "<div><h2>clutter</h2><div>x</div></div><div>KEEP</div>",
        "<h2 class=a>clutter</h2><div>x</div><h2 class=a>Part</h2><div>KEEP</div>",
        "<table><tr><td><div>clutter</div><div>x</div><td><div>KEEP</div><p>KEEP<p>KEEP</table>",
        "<p>KEEP KEEP KEEP</p><p class=promo>clutter</p><p>KEEP KEEP KEEP</p>",
    ],
)
def test_structure_does_not_bring_clutter_back(content):
    assert "clutter" not in selected(content).text


def test_favor_moves_the_line():
    content = f"<div>{'KEEP ' * 50}</div><div>MAYBE</div>"
    assert "MAYBE" in selected(content, favor="recall").text
    assert "MAYBE" not in selected(content, favor="precision").text


def test_loose_text_is_not_joined_across_a_dropped_block():
    assert selected("KEEP<div>advert</div>KEEP").to_text().split() == ["KEEP", "KEEP"]


def test_explain_gives_each_dropped_run_a_reason():
    reasons = dict(extract(web_page(paragraphs(8)), explain=True).dropped)
    assert "Section 3" in reasons["navigation"]
    assert "All rights reserved" in reasons["footer"]
    assert not extract(web_page(paragraphs(8))).dropped


def test_a_simple_page_does_not_import_numpy():
    program = (
        "import sys, sitefold;"
        "sitefold.extract('<nav><a href=/>Home</a></nav><main><h1>A</h1><p>Text.</p></main>');"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_the_model_is_small():
    assert SHIPPED_FILE.stat().st_size < 2_000_000


def random_html(rng, depth=0):
    if depth > 4 or rng.random() < 0.3:
        return rng.choice([f" w{rng.randrange(10**6)} ", " ", "<img src=a>", "<br>", "é", "1"])
    tag = rng.choice(
        ["div", "p", "a", "span", "ul", "li", "pre", "h2", "table", "td", "main", "nav"]
    )
    return f"<{tag}>{''.join(random_html(rng, depth + 1) for _ in range(rng.randrange(5)))}</{tag}>"


@pytest.mark.parametrize("seed", range(3))
def test_any_tree_is_scored_and_pruned_to_exactly_its_kept_blocks(seed):
    rng = random.Random(seed)
    for _ in range(60):
        body = parse(f"<body>start{random_html(rng)}{random_html(rng)}").select_one("body")
        layout = read_layout(body)
        assert "".join("".join(layout.texts).split()) == "".join(body.text.split())
        chances = shipped_model().chances(layout, Subject(rng.choice(["", "start"])))
        assert len(chances) == len(layout.texts)
        assert all(0 < chance <= 1 for chance in chances)
        kept = [rng.random() < 0.5 for _ in chances]
        kept[rng.randrange(len(kept))] = True
        prune(layout, kept)
        wanted = "".join(text for text, keep in zip(layout.texts, kept, strict=True) if keep)
        assert "".join(body.text.split()) == "".join(wanted.split())
