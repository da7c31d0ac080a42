"""Endless link patterns are cut, and long honest ones are not."""

import hashlib
import random
import re
from datetime import date, timedelta

import pytest

from sitefold._crawl import chains
from tests.support.builds import build, corpus, fates, set_aside
from tests.support.site import Reply, page


def generated(first, links_of, body_of=lambda target: ""):
    """A site that answers under /t/ with a page named after its address."""

    def route(request):
        target = request.target
        if not target.startswith("/t/"):
            return Reply("", 404)
        return page(f"At {target}", body_of(target), links=links_of(target))

    return {"/": page("Home", links=[first]), "*": route}


def numbers(target):
    return [int(number) for number in re.findall(r"-?\d+", target)]


def steps(pattern, *offsets, last=10**12):
    def links_of(target):
        following = (numbers(target)[0] + offset for offset in offsets)
        return [pattern.format(number) for number in following if number <= last]

    return links_of


def months_and_days(target):
    year, month, *day = numbers(target)
    near = (divmod(year * 12 + month - 1 + offset, 12) for offset in (-1, 1))
    days = [f"{target}/{number}" for number in range(1, 8)]
    return [] if day else [f"/t/{year}/{month + 1:02}" for year, month in near] + days


def prose(target):
    letters = random.Random(target).choices("aeioubdfgklmnprst    ", k=200)
    return f"<p>{''.join(letters)}.</p>"


@pytest.mark.parametrize(
    ("first", "links_of", "most"),
    [
        ("/t/?n=1", steps("/t/?n={}", -1, 1), 220),
        ("/t/2030/01", months_and_days, 290),
        ("/t/x", lambda at: [f"/t/{hashlib.sha1(at.encode()).hexdigest()}"], 220),
        ("/t/", lambda at: ["more/"], 15),
        ("/t/", lambda at: ["a/", "b/"], 100),
    ],
)
def test_an_endless_site_is_cut_and_named(serve, first, links_of, most):
    site = serve(generated(first, links_of))
    report = build(site.url(), limit=1000)
    assert report.complete and report.skipped["trap"] and len(site.requests) < most
    assert report.pages < 200 or len(set_aside(site)) > 150


def test_a_chain_of_pages_that_differ_fails_at_the_limit(serve, monkeypatch):
    monkeypatch.setattr(chains, "MAX_DEPTH", 5)
    site = serve(generated("/t/1", steps("/t/{}", 1), prose))
    report = build(site.url())
    assert not report.complete and fates(report, site)["/t/6"] == "failed:trap"


def test_a_page_that_answers_at_any_depth_is_not_followed_for_ever(serve):
    echo = page("Echo", links=["x/", "y/", "z/"])
    site = serve({"/": page("Home", links=["/x/"]), "*": echo})
    assert build(site.url()).skipped["trap"] and len(site.requests) < 40


def test_a_book_of_any_length_is_followed_to_its_end(serve):
    site = serve(generated("/t/1", steps("/t/{}", 1, last=300), prose))
    assert build(site.url()).pages == 301


def test_a_diary_is_not_a_calendar(serve):
    def next_day(target):
        day = date.fromisoformat(target[3:]) + timedelta(1)
        return [f"/t/{day}"] if day.month < 3 else []

    assert build(serve(generated("/t/2020-01-01", next_day, prose)).url()).pages == 61


def test_an_archive_whose_days_lead_to_posts_is_not_a_calendar(serve, monkeypatch):
    monkeypatch.setattr(chains, "MAX_REPEATS", 10)

    def links_of(target):
        day = numbers(target)[2]
        return [] if "post" in target or day > 60 else [f"../{day + 1}/", "a-new-post"]

    def body_of(target):
        return prose(target) if "post" in target else ""

    build(serve(generated("/t/2020/01/1/", links_of, body_of)).url())
    assert sum("post" in url for url in corpus()) == 60


def test_articles_behind_one_script_are_not_filters(serve, monkeypatch):
    monkeypatch.setattr(chains, "MAX_FILTERED_VIEWS", 5)
    articles = [f"/t/index.php?option=content&view=article&id={n}" for n in range(20)]
    filters = [f"/t/shop?a={a}&b={b}&c={c}" for a in "xyz" for b in "xyz" for c in "xyz"]
    report = build(serve(generated("/t/", lambda at: articles + filters)).url())
    cut = {entry.url.partition("/t/")[2][:4] for entry in report.urls if entry.reason == "trap"}
    assert cut == {"shop"}
