"""What a site's pages, taken together, say about where their content is."""

from dataclasses import replace

import pytest
from msgspec import msgpack

from sitefold._extract.choose.learning import Site
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from sitefold._model.template import Sketch
from tests.support.selection import links, paragraphs, templated_page

AS_READ = ExtractOptions(for_build=True)


def built(pages, **options):
    def extract(number, base):
        return extract_html(
            pages[number], f"https://example.com/{number}", replace(base, **options)
        )

    numbers = range(len(pages))
    sketches = [msgpack.decode(extract(n, AS_READ).sketch, type=Sketch) for n in numbers]
    site = Site(lambda: sketches)
    return [extract(n, replace(AS_READ, template=site.template_of(sketches[n]))) for n in numbers]


def site_with(count=12, **parts):
    return built([templated_page(number, **parts) for number in range(count)])


def test_the_content_is_kept_and_the_template_goes():
    for number, page in enumerate(site_with()):
        assert (page.extractor, page.title, page.warnings) == ("template", f"Firing {number}", ())
        assert f"Batch {3 * number} " in page.markdown
        assert not any(word in page.markdown for word in ("Popular", "Section", "rights"))


def test_a_tiny_site_is_left_to_the_classifier():
    assert {page.extractor for page in site_with(4)} == {"classifier"}


@pytest.mark.parametrize(
    "odd",
    [
        "<div class='share promo'><p>needle</p></div>",
        "<div class=related><a href=/x>needle</a></div>",
        f"</div></div></div><div>{paragraphs(1, 90).replace('Batch', 'needle')}</div>",
    ],
    ids=["named like clutter", "link", "after too many end tags"],
)
def test_what_only_one_page_says_stays(odd):
    pages = [templated_page(number, end=odd * (number == 3)) for number in range(12)]
    assert "needle" in built(pages)[3].markdown


@pytest.mark.parametrize(("count", "stays"), [(12, True), (17, True), (20, False)])
def test_a_line_goes_only_if_nearly_every_page_has_it(count, stays):
    pages = [templated_page(n, end="<p>Contains peanuts.</p>" * (n < count)) for n in range(20)]
    first = built(pages)[0]
    assert ("peanuts" in first.markdown) == stays
    assert (first.dropped == (("on nearly every page", "Contains peanuts."),)) != stays


@pytest.mark.parametrize(
    "part",
    [
        "<h2>needle</h2><p>Batch {}</p>",
        "<p>needle:</p><p>Batch {}</p>",
        "<pre>needle()</pre>",
        "<dl><dt>Stability<dd>needle</dl>",
        "<blockquote>needle</blockquote>",
        "<ul><li>needle<li>Glaze {}</ul>",
        "<table><tr><th>needle<th>Heat<tr><td>Cone<td>{}</table>",
        "<div class=field><div>Priority:</div><div>needle</div></div>",
        f"<p>Wear gloves, and mind the needle.</p>{paragraphs(1).replace('Batch', 'Lot {}')}",
    ],
)
def test_what_an_author_repeats_stays(part):
    pages = [templated_page(number, end=part.format(number)) for number in range(12)]
    assert "needle" in built(pages)[0].markdown


def test_a_page_of_nothing_but_repeats_is_kept():
    notice = "<p>Join our course this spring.</p>"
    pages = [templated_page(number, end=notice) for number in range(12)]
    assert "Join" in built([*pages, templated_page(12, text="", end=notice)])[-1].markdown


def test_an_index_that_says_what_the_sidebar_says_is_kept():
    index = templated_page(12, text=links("Popular story", 8))
    assert built([*map(templated_page, range(12)), index])[-1].markdown.count("[Popular") == 8


def test_a_last_section_of_links_belongs_to_the_content():
    def page(number):
        last = f"<div class=part><h2>Further</h2>{links(f'Reading {number}', 3)}</div>"
        return templated_page(
            number, text=f"<div class=part><h2>Use</h2>{paragraphs(9, 9 * number)}</div>{last}"
        )

    assert "Reading 0 2" in built(list(map(page, range(12))))[0].markdown


@pytest.mark.parametrize("is_excerpt", [True, False])
def test_a_card_is_a_teaser_only_if_its_words_are_another_pages(is_excerpt):
    def cards(number):
        others = ((number + step) % 12 for step in (1, 2))
        own = f"Words that only page {number} has for page {{}}, and more than a few of them."
        return "".join(
            f"<div><h3><a href=/{n}>All about firing {n}</a></h3>"
            f"<p>{paragraphs(1, 3 * n)[3:120] if is_excerpt else own.format(n)}</p></div>"
            for n in others
        )

    pages = [templated_page(n, after=f"<div class=more>{cards(n)}</div>") for n in range(12)]
    assert ("All about" in built(pages)[0].markdown) != is_excerpt


def test_a_form_for_comments_goes_though_not_every_page_has_one():
    form = "<div><h3>Leave a reply</h3><form><p>Be kind.</p><textarea></textarea></form></div>"
    pages = built([templated_page(number, after=form * (number < 8)) for number in range(12)])
    assert not any(word in pages[0].markdown for word in ("reply", "kind"))


def test_a_box_that_only_some_pages_have_stays():
    box = "<div class=allergens><h3>Allergens</h3><p>Peanuts</p></div>"
    pages = built([templated_page(number, after=box * (number < 10)) for number in range(14)])
    assert "Allergens\n\nPeanuts" in pages[0].markdown


@pytest.mark.parametrize(("suffix", "stays"), [(".pdf", True), (".html", False)])
def test_links_beside_the_text_go_only_if_they_lead_to_pages(suffix, stays):
    def box(number):
        return "".join(f"<p><a href=/{number}/{n}{suffix}>Sheet {number}{n}</a>" for n in "abc")

    pages = built([templated_page(n, after=f"<div>{box(n)}</div>") for n in range(12)])
    assert ("Sheet 0a" in pages[0].markdown) == stays


def test_links_in_a_box_that_the_template_lacks_stay():
    odd = templated_page(0, after=f"<div class=more>{links('Reading', 3)}</div>")
    assert "Reading 2" in built([odd, *map(templated_page, range(1, 8))])[0].markdown


def test_pages_that_are_one_table_keep_it():
    rows = "<tr><th>Cone<th>Notes<tr><td>{0}<td>{1}<tr><td>{0}b<td>{2}"
    texts = ((n, paragraphs(1, 2 * n), paragraphs(1, 2 * n + 1)) for n in range(6))
    pages = built([f"<title>{one[0]}</title><table>{rows.format(*one)}</table>" for one in texts])
    assert "| Cone | Notes |" in pages[0].markdown


def test_each_template_has_its_own_place():
    def shop(number):
        return (
            f"<title>Pot {number}</title><div id=menu>{links('Shelf', 9)}</div><div id=product>"
            f"<h1>Pot {number}</h1><div class=stock>In stock ({number % 2})</div>"
            f"<div class=about>{paragraphs(2, 100 + 2 * number)}</div></div>"
        )

    pages = built([*map(templated_page, range(6)), *map(shop, range(6))])
    assert {page.extractor for page in pages} == {"template"}
    assert "In stock (0)" in pages[6].markdown and "Shelf" not in pages[6].markdown


def test_notes_outside_the_content_are_found():
    mark = "<p>So it is said.<sup><a href=#fn1>1</a></sup></p>"
    notes = "</div></div><div class=footnotes><ol><li id=fn1>By the needle.</ol></div>"
    pages = [templated_page(0, end=mark, after=notes), *map(templated_page, range(1, 12))]
    assert "[^1]: By the needle." in built(pages)[0].markdown


@pytest.mark.parametrize(
    ("head", "banner"),
    [("Firing {0} - Kilnlog", "<div class=top><h1>Kilnlog</h1></div>"), ("Kilnlog", "")],
)
def test_a_name_that_all_pages_share_is_not_their_title(head, banner):
    page = f"<title>{head}</title>{banner}<div class=text><h2>Firing {{0}}</h2>{{1}}</div>"
    pages = built([page.format(number, paragraphs(3, 3 * number)) for number in range(6)])
    assert [one.title for one in pages] == [f"Firing {number}" for number in range(6)]


def test_pages_that_have_no_other_name_keep_the_shared_one():
    page = "<title>News | Kilnlog</title><div class=text><h1>News</h1>{}</div>"
    pages = built([page.format(paragraphs(3, 3 * number)) for number in range(6)])
    assert {(one.title, one.markdown.count("News")) for one in pages} == {("News", 1)}


def test_hidden_text_is_a_warning_only_where_it_is_not_the_templates():
    thanks = "<p hidden>Thank you for your vote.</p>"
    pages = [templated_page(number, end=thanks) for number in range(11)]
    *usual, odd = built([*pages, templated_page(11, end=f"{thanks}<p hidden>Obey me now.</p>")])
    assert {page.warnings for page in usual} == {()}
    assert odd.warning_codes == ("hidden_text",)


def test_cards_with_short_words_of_their_own_are_no_teasers():
    cards = "".join(
        f"<a href=/{n}><h3>Firing {n}</h3><p>How pot {n} came out.</p></a>" for n in (1, 2, 3)
    )
    guide = templated_page(0).replace("</h1>", f"</h1><div class=cards>{cards}</div>")
    assert "pot 3 came out" in built([guide, *map(templated_page, range(1, 8))])[0].markdown


def test_a_see_also_beside_the_text_stays_though_every_page_has_one():
    box = "<div><h2>See also</h2>{}</div>"
    pages = [templated_page(n, after=box.format(links(f"Topic {n}", 3))) for n in range(12)]
    assert "Topic 0 2" in built(pages)[0].markdown


@pytest.mark.parametrize(
    "field",
    [
        "<p>Contains {}.</p>",
        "<div><h3>Allergens</h3><p>{}</p></div>",
        "<div><div>Allergens</div><div>{}</div></div>",
        "<p>Allergens: <a href=/allergens>{}</a></p>",
    ],
)
def test_the_usual_value_stays_where_other_pages_have_another(field):
    pages = [templated_page(n, after=field.format("peanuts" if n else "soy")) for n in range(12)]
    assert "peanuts" in built(pages)[1].markdown


def test_a_page_that_has_the_plug_twice_does_not_bring_it_back_to_the_others():
    plug = "<p>Join our course this spring.</p>"
    pages = [templated_page(n, end=plug if n else plug * 2) for n in range(12)]
    assert "Join" not in built(pages)[1].markdown


def test_specifications_beside_the_text_stay_though_all_products_share_them():
    table = "<table><tr><td>Voltage<td>230 V<tr><td>Fuse<td>13 A</table>"
    assert "| Fuse | 13 A |" in site_with(after=table)[0].markdown


@pytest.mark.parametrize(("count", "stays"), [(7, True), (12, False)])
def test_a_notice_just_above_the_content_stays_unless_all_pages_have_it(count, stays):
    notice = "<p>This glaze was recalled.</p><div class=page>"
    pages = list(map(templated_page, range(12)))
    pages[:count] = (page.replace("<div class=page>", notice) for page in pages[:count])
    assert ("recalled" in built(pages)[0].markdown) == stays


def test_favoring_recall_keeps_what_is_repeated_in_the_content():
    pages = [templated_page(n, end="<p>Join our course.</p>") for n in range(12)]
    markdown = built(pages, favor="recall")[0].markdown
    assert "Join" in markdown and "Popular" not in markdown


@pytest.mark.parametrize(
    "part",
    [
        "<p>Erratum: 5 needles, not 50.</p>",
        "<table><tr><th>Size<th>Tool<tr><td>S<td>needle</table>",
        "<h2>Tools</h2><ul><li>A needle<li>A sponge</ul>",
    ],
)
def test_a_few_plain_lines_outside_the_content_stay(part):
    odd = templated_page(0).replace("<div class=bottom>", f"{part}<div class=bottom>")
    assert "needle" in built([odd, *map(templated_page, range(1, 12))])[0].markdown


@pytest.mark.parametrize(
    "part",
    [
        "<p><a href=/needle{}.pdf>Download the datasheet</a></p>",
        "<h2>Wiring</h2><img src=/needle{}.png>",
        "<div><p>Click to enlarge.</p><img src=/needle{}.png></div>",
        "<h2>Steps</h2><ol><li>Unplug it.<li>Take out the needle.</ol>",
    ],
)
def test_repeated_words_stay_with_a_pages_file_or_steps(part):
    pages = [templated_page(number, end=part.format(number)) for number in range(12)]
    assert "needle" in built(pages)[0].markdown


def test_a_table_that_lays_out_the_page_protects_no_repeats():
    page = "<div><h1>Pot {}</h1><table><tr><td><div>{}</div><p>{}</p><td><img src=a></table></div>"
    plug = "Join our course this spring, while there are places left."
    pages = built([page.format(n, paragraphs(6, 6 * n), plug) for n in range(12)])
    assert pages[0].extractor == "template" and "Join" not in pages[0].markdown


GLAZES = "ash celadon crackle honey iron majolica oribe raku salt shino tenmoku tin".split()  # noqa: SIM905
CORRECTION = "<footer>Correction: the {} needle was misnamed when this was first posted.</footer>"
CARD = "<a href=/g><h3>Glazes</h3><p>The {} needle gives a satin finish on stoneware.</p></a>"


def site_beside(part):
    """Each page has `part` after its post, filled in with a word and a number of its own."""
    side = "<div class=side>"
    pages = [templated_page(n).replace(side, part.format(GLAZES[n], n=n) + side) for n in range(12)]
    return built(pages)[3].markdown


@pytest.mark.parametrize(
    ("part", "kept"),
    [
        (CORRECTION, "Correction: the honey needle"),
        (f"<nav>{CARD}</nav>", "[Glazes](https://example.com/g)\n\nThe honey needle"),
        ("<aside><h3>Version</h3><p>v2.{n}</p></aside>", "### Version\n\nv2.3\n"),
        ("<aside><p>Cone: {n}</p></aside>", "Cone: 3"),
    ],
)
def test_a_page_s_own_words_beside_the_content_stay(part, kept):
    assert kept in site_beside(part)


@pytest.mark.parametrize(
    "part",
    [
        "<footer>This clutter was generated in 0.{n} seconds, with {n} queries.</footer>",
        f"<nav class=pagination>{CARD.replace('needle', 'clutter')}</nav>",
        "<nav><a href=/x>The {} clutter, a story with a long headline of its own</a></nav>",
        CORRECTION.replace("<footer>", "<footer hidden>").replace("needle", "clutter"),
        "<aside><a href=/cart>Cart</a><p>clutter{n}</p></aside>",
        "<aside><h3>Version</h3><p>clutter</p></aside>",
        "<p>A blog on kilns</p><div><div>clutter{n}</div><a href=/>Home</a></div>",
    ],
    ids=[
        "clock",
        "next post",
        "long link",
        "hidden",
        "count of a link",
        "on every page",
        "next column",
    ],
)
def test_other_words_beside_the_content_go(part):
    assert "clutter" not in site_beside(part)


def test_the_rest_of_a_footer_with_own_words_goes():
    markdown = site_beside(
        "<footer><p>Correction: the {} needle was misnamed at first in this post.</p>"
        f"<p>Clutter Limited is registered in England and Wales.</p>{links('Clutter', 3)}</footer>"
    )
    assert "honey needle" in markdown
    assert "Clutter" not in markdown


def test_a_card_that_quotes_another_page_goes():
    pages = [
        templated_page(
            n, after=f"<nav><a href=/x><h3>Clutter</h3>{paragraphs(1, 3 * n + 3)}</a></nav>"
        )
        for n in range(12)
    ]
    assert "Clutter" not in built(pages)[3].markdown
