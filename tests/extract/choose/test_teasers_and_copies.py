"""Teasers and second copies go, however much they read like content."""

import pytest

from sitefold._extract.choose.subject import Subject
from tests.support.selection import selected

LONG = "and so on " * 25
STORY = "".join(f"<p>KEEP {number} {LONG}</p>" for number in range(3))


def cards(count):
    card = "<div><h3><a href=/{0}>KEEP another story {0}</a></h3><p>KEEP teaser {0}</p></div>"
    return f"<div>{''.join(map(card.format, range(count)))}</div>"


def test_teasers_after_an_article_go():
    text = selected(f"<div><h1>KEEP</h1>{STORY}</div>{cards(3)}").text
    assert "teaser" not in text
    assert "KEEP 2" in text


@pytest.mark.parametrize(("code", "stay"), [("", False), ("<pre>KEEP</pre>", True)])
def test_a_story_ends_with_its_paragraphs_and_a_guide_does_not(code, stay):
    page = f"<div><h1>KEEP</h1><div>{STORY}{code}</div>{cards(3)}</div>"
    assert ("teaser" in selected(page).text) == stay


@pytest.mark.parametrize(
    "page",
    [
        f"<div><h1>KEEP</h1>{STORY}{cards(3)}</div>",
        f"<article><h1>KEEP</h1><div>{STORY}</div>{cards(3)}</article>",
        f"<div><h1>KEEP</h1>{STORY}</div>{cards(40)}",
        f"<div><h1>KEEP</h1><p>KEEP {LONG}</p></div>{cards(3)}",
    ],
)
def test_cards_stay_within_an_article_or_after_an_introduction(page):
    assert "teaser 2" in selected(page).text


def test_cards_that_lead_to_other_sites_are_no_teasers():
    page = f"<div><h1>KEEP</h1>{STORY}</div>{cards(3).replace('=/', '=https://shop.example/')}"
    assert "teaser 2" in selected(page, subject=Subject(sites=frozenset({"example.com"}))).text


@pytest.mark.parametrize(("types", "stays"), [("ld:newsarticle", False), ("ld:techarticle", True)])
def test_a_linked_headline_amid_the_text_goes_only_from_news(types, stays):
    page = f"<div>{STORY}<p><a href=/x>The kiln that would not cool</a></p><p>KEEP</p></div>"
    assert ("would not cool" in selected(page, subject=Subject(types=types)).text) == stays


def test_a_section_that_is_set_again_for_each_screen_is_kept_once():
    section = f"<div><h2>KEEP Glazes</h2>{STORY}</div>"
    assert selected(section * 3).text == selected(section).text


def test_a_paragraph_that_is_true_of_two_functions_is_kept_twice():
    page = "".join(f"<h2>KEEP {name}</h2><p>KEEP {LONG}</p>" for name in ("fire", "cool"))
    assert selected(page).text.count(LONG) == 2


@pytest.mark.parametrize(("post", "copies"), [(f"KEEP it {LONG}", 1), ("KEEP it short", 2)])
def test_a_reply_keeps_a_short_quote_and_not_a_whole_post(post, copies):
    quote = f"<blockquote><div>KEEP Fern said:</div><p>{post}</p></blockquote>"
    text = selected(f"<div><p>{post}</p></div><div>{quote}<p>KEEP reply</p></div>").text
    assert text.count(post) == text.count("Fern said") + 1 == copies
