"""A page's title, author, dates and categories."""

import random
from datetime import date, timedelta

import pytest

from sitefold import extract
from sitefold._extract.read.dates import day_of

PROSE = "<p>" + "Each run copies the changed files and checks every copy before it ends. " * 12


def page(body, head="<title>Cracked tapes | Lark</title>", url="https://example.com/a"):
    return extract(f"<head>{head}</head><body>{body}", url=url)


def post(byline, head="<title>Cracked tapes | Lark</title>"):
    return page(f"<main><h1>Cracked tapes</h1>{byline}{PROSE}</main>", head)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2024-03-05T23:00:00-08:00", "2024-03-05"),
        ("20240305", "2024-03-05"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05"),
        ("Tue Mar 5 10:00:00 UTC 2024", "2024-03-05"),
        ("Sept. 3rd, 2021", "2021-09-03"),
        ("5. März 2024", "2024-03-05"),
        ("5 de marzo de 2024", "2024-03-05"),
        ("2024年3月5日", "2024-03-05"),
        ("05.03.2024", "2024-03-05"),
        ("05.03.24, 14:07", "2024-03-05"),
        ("25/03/2024", "2024-03-25"),
        ("3/25/2024", "2024-03-25"),
        ("03/05/2024", ""),
        ("10.11.12", ""),
        ("March 2024", ""),
        ("2024-02-30", ""),
        ("1970-01-01T00:00:00Z", ""),
    ],
)
def test_a_day_is_read_only_beyond_doubt(text, day):
    assert day_of(text) == day


def test_any_day_is_read_back_from_its_usual_forms():
    chance = random.Random(1)
    for _ in range(200):
        day = date(1990, 1, 1) + timedelta(chance.randrange(20_000))
        for form in ("%Y/%m/%d", "%A, %B %d, %Y", "on %d %b %Y at 10:30", "%d.%m.%Y"):
            assert day_of(day.strftime(form)) == day.isoformat()


@pytest.mark.parametrize(
    ("byline", "author", "published", "modified"),
    [
        ("<p>By Fern Oak · May 6, 2021</p>", "Fern Oak", "2021-05-06", ""),
        ("<div>Written by</div><div>Fern Oak</div>", "Fern Oak", "", ""),
        ('<a href="/users/7/fern">fern</a> <i>6 May 2021</i>', "fern", "2021-05-06", ""),
        (
            "<p>Posted 1 May 2021</p><p>Updated:</p><p>6 May 2021</p>",
            "",
            "2021-05-01",
            "2021-05-06",
        ),
        ('Asked <span title="2021-05-06 10:00Z">3 years ago</span>', "", "2021-05-06", ""),
        ("<p>Photo by <a href='/x'>Fern Oak</a></p>", "", "", ""),
        ("<p>By default, nothing is kept.</p>", "", "", ""),
        ("<p>The vault was dug on 6 May 2021 and closed soon.</p>", "", "", ""),
        ("<table><tr><th>Founded<td>6 May 2021</table>", "", "", ""),
        ("<p><b>Joined:</b> 6 May 2021</p>", "", "", ""),
        ('<h2><a href="/b">Another story</a></h2><p>By Fern Oak, 6 May 2021</p>', "", "", ""),
    ],
)
def test_the_byline(byline, author, published, modified):
    document = post(byline)
    assert (document.author, document.published, document.modified) == (author, published, modified)


def test_a_person_goes_before_the_site_that_declares_itself_the_author():
    head = '<title>Cracked tapes | Lark</title><meta name="author" content="Lark">'
    assert post("", head).author == "Lark"
    assert post("<p>By Fern Oak</p>", head).author == "Fern Oak"


def test_the_date_in_a_masthead_is_not_the_pages():
    assert page(f"<header>May 6, 2021</header><h1>Cracked tapes</h1>{PROSE}").published == ""


def test_a_list_of_posts_has_no_date_author_or_category():
    posts = "".join(
        f'<article><h2><a href="/{n}">Post {n}</a></h2><time class="published">2021-05-0{n}</time>'
        f'<a rel="author" href="/u">Ann {name}</a><a rel="category" href="/c">{name}</a></article>'
        for n, name in enumerate(("Oak", "Elm"), 1)
    )
    document = page(f"<main><h1>Cracked tapes</h1>{posts}</main>")
    assert (document.author, document.published, document.categories) == ("", "", ())


def test_microdata_and_categories():
    document = page(
        f'<article itemscope itemtype="https://schema.org/Article"><h1>Cracked tapes</h1>{PROSE}'
        '</p><span itemprop="author"><span itemprop="name">Fern Oak</span></span>'
        '<time itemprop="datePublished" datetime="2021-05-06">then</time>'
        '<a rel="category tag" href="/t">Tape</a><a rel="category" href="/u">Uncategorized</a>'
    )
    assert (document.author, document.published) == ("Fern Oak", "2021-05-06")
    assert document.categories == ("Tape",)


@pytest.mark.parametrize(
    ("head", "heading", "title"),
    [
        ("<title>How to mend cracked tapes in 2025</title>", "Cracked tapes", "Cracked tapes"),
        ("", '<span class="kicker">Storage</span>Cracked tapes', "Cracked tapes"),
        ("<title>Cracked tapes</title>", "<span>Storage</span> Cracked tapes", "Cracked tapes"),
        (
            "<title>Storage: Tapes</title>",
            "<span>Storage</span><span>Tapes</span>",
            "Storage: Tapes",
        ),
        ("<title>Tapes | Lark</title>", "Tapes<button>Copy</button>", "Tapes"),
    ],
)
def test_the_title_is_the_headline_even_outside_the_content(head, heading, title):
    document = page(f"<div><h1>{heading}</h1></div><main>{PROSE}</main>", head)
    assert document.title == title
    assert document.markdown.startswith(f"# {title}\n")


def test_a_books_name_in_an_h1_is_not_its_chapters_title():
    body = f"<h1>The Lark Book</h1><main><h2>Tapes</h2>{PROSE}</main>"
    document = page(body, "<title>Tapes - The Lark Book</title>")
    assert (document.title, document.site_name) == ("Tapes", "The Lark Book")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<span title="2024-01-01 09:00:00 +0000">3 min.</span>', "2024-01-01 09:00:00 +0000"),
        ('<time datetime="2024-01-01T09:00Z">vor 2 Tagen</time>', "2024-01-01T09:00Z"),
        ('<a title="See Jan 1, 2024, 9:00 AM">2 weeks</a> ago', "Jan 1, 2024, 9:00 AM"),
        ('<time datetime="PT3M">3 min</time>', "3 min"),
        ('<time datetime="2024-01-01">New Year</time>', "New Year"),
    ],
)
def test_an_age_becomes_its_time(markup, text):
    assert extract(f"<p>Changed {markup}!</p>", extractor="full").text == f"Changed {text}!"


@pytest.mark.parametrize(
    ("title", "masthead", "site_name"),
    [
        ("Mug | Clay Corner - Pots", '<p class="h1"><a href="/s/">Clay Corner</a>', "Clay Corner"),
        ("Mug", '<h1><a href="/">Clay Corner <b>Fine pots</b></a></h1>', "Clay Corner"),
        ("shop:mug [Clay Corner]", "", "Clay Corner"),
        ("Mug", '<h1><a href="/a">Mug</a></h1>', ""),
    ],
)
def test_the_sites_name_is_that_of_its_logo(title, masthead, site_name):
    body = f"<header>{masthead}</header><main><h1>Mug</h1>{PROSE}</main>"
    document = page(body, f"<title>{title}</title>")
    assert (document.title, document.site_name) == ("Mug", site_name)


def test_a_templates_word_for_nothing_is_no_description():
    assert page(PROSE, '<meta name="description" content="None">').description == ""


def test_rustdoc_is_named_after_its_crate_and_loses_what_every_type_has():
    document = page(
        '<div class="rustdoc"><nav><div class="sidebar-crate"><h2><a href="/">lark</a></h2></div>'
        '</nav><main><div class="main-heading">'
        '<h1>Struct Tape<button id="copy-path">Copy</button></h1></div>'
        '<p>A tape.</p><h2 id="blanket-implementations">Blanket Implementations</h2>'
        '<div id="blanket-implementations-list"><h3>impl Any for T</h3></div></main></div>',
        '<title>Tape in lark - Rust</title><meta name="generator" content="rustdoc">',
    )
    assert (document.markdown, document.site_name) == ("# Struct Tape\n\nA tape.\n", "lark")


@pytest.mark.parametrize("age", ["less than a minute", "1 minute", "an hour"])
def test_a_page_s_date_does_not_depend_on_how_its_age_is_worded(age):
    byline = (
        f'<p class="author">Added <a title="12/31/2026 07:39 PM" href="/log">{age}</a> ago.</p>'
    )
    text = "The kiln leaks heat at the door when it is fired high. " * 5
    assert extract(f"<h1>Kiln leaks</h1>{byline}<p>{text}</p>").published == "2026-12-31"
