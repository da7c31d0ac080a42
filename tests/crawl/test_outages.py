"""An outage that answers 200 changes nothing, and a real change goes through."""

import asyncio
import shutil
from pathlib import Path

import pytest

import sitefold
from sitefold._workers.threads import ThreadRunner
from tests.support.builds import build, corpus, fates, published, stamps
from tests.support.prose import paragraph
from tests.support.site import Reply, page, redirect, text

NAMES = [f"/{name}" for name in ("ash", "birch", "cedar", "elm", "fir", "oak", "yew")]
NOTICE = "<title>Wartung</title><h1>Gleich zurück</h1><p>Die Seite ist zur Wartung zu. {}</p>"


def article(name, body=None):
    return page(name[1:].title(), paragraph(name) if body is None else body, links=NAMES)


@pytest.fixture
def site(serve):
    site = serve({"/": page("Home", paragraph("/"), links=NAMES), **{n: article(n) for n in NAMES}})
    site.routes["/ash"] = page("Ash", paragraph("/ash"), links=[*NAMES, "/behind"])
    site.routes["/behind"] = article("/behind")
    return site


def texts():
    return {url: record["text"] for url, record in corpus().items()}


OUTAGES = {
    "notice": lambda site, name: NOTICE.format(""),
    "notice that differs": lambda site, name: NOTICE.format(f"{name} {hash(name):x}1"),
    "noindex notice": lambda site, name: '<meta name="robots" content="noindex">' + NOTICE,
    "error in the frame": lambda site, name: article(name, "<p>データベースに接続できません。</p>"),
    "empty template": lambda site, name: article(name, " "),
    "redirect": lambda site, name: redirect("/wartung"),
    "redirect off site": lambda site, name: redirect(f"https://status.example/?from={name}"),
    "json": lambda site, name: text('{"error": "down"}', content_type="application/json"),
    "home": lambda site, name: site.routes["/"],
}


@pytest.mark.parametrize("has_state", [True, False])
@pytest.mark.parametrize("outage", OUTAGES)
def test_pages_keep_their_last_good_copy_night_after_night(site, outage, has_state):
    build(site.url())
    good, before = dict(site.routes), texts()
    site.routes["/wartung"] = NOTICE.format("")
    site.routes |= {name: OUTAGES[outage](site, name) for name in NAMES[:3]}
    for _ in range(2):
        if not has_state:
            shutil.rmtree(".sitefold")
        report = build(site.url())
        assert texts() == before
        assert [u for u, fate in fates(report, site).items() if fate == "failed:outage"] == NAMES[
            :3
        ]
    site.routes = good
    assert build(site.url()).complete and texts() == before


@pytest.mark.parametrize("name", ["/", "/ash"])
def test_one_page_that_loses_its_text_and_links_is_kept(site, name):
    build(site.url())
    before = texts()
    site.routes[name] = NOTICE.format("")
    assert fates(build(site.url()), site)[name] == "failed:outage" and texts() == before


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("/elm", article("/elm", "<p>Error establishing a database connection.</p>")),
        ("/elm", article("/hiba", "<p>Az oldal jelenleg nem érhető el.</p>")),
        ("/ash", article("/ash", "<p>Az adatbázis nem válaszol.</p>")),
    ],
)
def test_one_page_that_shows_an_error_in_its_frame_is_kept(site, name, notice):
    links = "".join(f'<a href="{to}">{to}</a> ' for to in ("/behind", "/fir", "/oak"))
    site.routes["/ash"] = article("/ash", f"{paragraph('/ash')}<p>See also {links}.</p>")
    build(site.url())
    before = texts()
    site.routes[name] = notice
    assert fates(build(site.url()), site)[name] == "failed:outage" and texts() == before


def test_a_listing_that_shows_the_same_error_keeps_the_pages_behind_it(site):
    site.routes["/ash"] = page("Ash", paragraph("/ash"), links=[*NAMES, "/page/2"])
    site.routes["/page/2"] = article("/more", '<p><a href="/behind">The one behind it</a></p>')
    build(site.url())
    before = texts()
    error = "<p>Az adatbázis most nem válaszol, próbálja később.</p>"
    site.routes |= {name: article(name, error) for name in (*NAMES[1:4], "/page/2")}
    build(site.url())
    assert texts() == before and site.url("/behind") in before


def test_a_notice_on_every_page_fails_the_build_until_it_is_accepted(site):
    build(site.url())
    before = stamps()
    site.routes = {"*": NOTICE.format("")}
    with pytest.raises(sitefold.BuildError, match="outage"):
        build(site.url())
    assert stamps() == before
    site.routes = {"/": NOTICE.format("")}
    assert build(site.url(), allow_mass_removal=True).pages == 1


@pytest.mark.parametrize("words", [15, 200])
def test_a_real_rewrite_of_every_page_goes_through(site, words):
    site.routes |= {name: article(name, paragraph(name, 200)) for name in NAMES[1:]}
    build(site.url())
    site.routes |= {name: article(name, paragraph(f"new {name}", words)) for name in NAMES[1:]}
    report = build(site.url())
    assert report.complete and report.counts["changed"] == 6


@pytest.mark.parametrize("merged", [paragraph("/elm") + paragraph("/fir"), paragraph("both")])
@pytest.mark.parametrize("is_redirected", [True, False])
def test_a_real_merge_of_two_goes_through(site, merged, is_redirected):
    build(site.url())
    site.routes["/elm"] = article("/both", merged)
    site.routes["/fir"] = redirect("/elm", 301) if is_redirected else site.routes["/elm"]
    report = build(site.url())
    assert report.complete and report.counts["removed"] == 1


@pytest.mark.parametrize("target", ["/yew", "/all"])
def test_pages_may_be_given_up_for_another_or_merged_into_a_long_one(site, target):
    long = {name: paragraph(name, 3000) for name in NAMES[1:5]}
    site.routes |= {name: article(name, body) for name, body in long.items()}
    build(site.url())
    site.routes["/all"] = article("/all", "".join(long.values()))
    site.routes |= dict.fromkeys(long, redirect(target, 301))
    report = build(site.url())
    assert report.complete and report.counts["removed"] == 4


def test_a_hub_that_is_not_published_keeps_its_links_through_an_outage(site):
    hidden = '<meta name="robots" content="noindex">'
    site.routes["/ash"] = page("Ash", paragraph(1), links=[*NAMES, "/behind"], head=hidden)
    build(site.url())
    site.routes["/ash"] = NOTICE.format("")
    build(site.url())
    assert "/behind" in published(site) and "/ash" not in published(site)
    site.routes["/ash"] = Reply("", 403)
    shutil.rmtree(".sitefold")
    for _ in range(2):
        build(site.url())
        assert "/behind" in published(site)


@pytest.mark.parametrize(
    ("later", "is_outage"),
    [("Sorry, no luck today", True), ("Fehler 17\nBitte warten", True), ("day,mm\n9,4", False)],
)
def test_a_plain_notice_does_not_replace_a_linked_table(site, later, is_outage):
    site.routes["/oak"] = page("Oak", paragraph("/oak"), links=["/rain.csv"])
    rows = "".join(f"{day},{day * 3}\n" for day in range(8))
    site.routes["/rain.csv"] = text(f"day,mm\n{rows}", content_type="text/csv")
    build(site.url())
    before = texts()
    site.routes["/rain.csv"] = text(later)
    assert build(site.url()).complete is not is_outage
    assert (texts() == before) is is_outage


def index(*urls, **options):
    quick = {"delay": 0, "max_retries": 0, "runner": ThreadRunner()}
    return asyncio.run(sitefold.generate_llms_txt(urls, **quick | options))


@pytest.mark.parametrize("has_state", [True, False])
def test_llms_txt_has_the_same_guards(site, has_state):
    index(site.url())
    before = Path("llms_txt/llms.txt").read_text()
    if not has_state:
        shutil.rmtree(".sitefold")
    site.routes = {"*": NOTICE.format("")}
    with pytest.raises(sitefold.BuildError, match="--allow-mass-removal"):
        index(site.url())
    site.routes = {"/": page("Home", paragraph("/"))}
    with pytest.raises(sitefold.BuildError, match="--allow-mass-removal"):
        index(site.url())
    assert Path("llms_txt/llms.txt").read_text() == before


def test_a_persons_description_is_not_replaced_by_a_notice(site):
    lines = (f"- [{name[1:].title()}]({site.url(name)}): Mine.\n" for name in NAMES[:2])
    Path("mine.txt").write_text(f"# Trees\n\n## All\n\n{''.join(lines)}")
    site.routes["/ash"] = NOTICE.format("")
    report = index(
        existing_llms_file="mine.txt", update_descriptions_only=True, source_url=site.url()
    )
    assert not report.complete and Path("llms_txt/llms.txt").read_text().count("Mine.") == 1
