"""`sitefold build` against 38 sites that each have one fault of the real web."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import cmarkgfm
import pytest
import yaml
from selectolax.lexbor import LexborHTMLParser

from sitefold._cli.app import run
from tests.support import faults
from tests.support.faults import OUTPUT, build_arguments, error, marked, routes_around, sitemap
from tests.support.processes import SITEFOLD, run_measured, wait_until
from tests.support.site import Reply, redirect, text

SOME_PAGES_FAILED = 3
MAX_MEGABYTES = 500
WAIT_SECONDS = 1
DENY_SECRET = text("User-agent: *\nDisallow: /secret/\n")


@pytest.fixture
def build(serve, capfd):
    """Builds a site with these routes, checks what must hold of any build, and returns the site."""

    def build_site(routes, *, links=None, kept="", dropped="", code=0):
        site = serve(routes_around(routes, links))
        assert run(build_arguments(site)) == code
        assert "Traceback" not in capfd.readouterr().err
        check_mirror(site, kept, dropped)
        return site

    return build_site


def files(pattern):
    return [path for path in OUTPUT.rglob(pattern) if path.is_file()]


def check_mirror(site, kept="", dropped=""):
    marks = Counter(re.findall(r"MARK(\w+)", faults.corpus_text()))
    twins = [path.read_text("utf-8") for path in files("*.md") if path.name != "sitemap.md"]
    for word in f"home before after {kept}".split():
        assert marks[word] == 1, word
        assert any(f"MARK{word}" in twin for twin in twins), word
    assert not marks.keys() & {"errorpage", *dropped.split()}
    assert len(site.requests) <= 300
    for twin in twins:
        assert yaml.safe_load(twin.partition("\n---\n")[0])["url"].startswith(site.origin)
    names = [str(path).lower() for path in files("*")]
    assert len(names) == len(set(names))
    strays = {path for path in Path().rglob("*") if path.is_file()} - set(files("*"))
    assert all(path.parts[0] == ".sitefold" for path in strays)
    assert len(rendered_index().css("h1")) == 1


def rendered_index():
    index = (OUTPUT / "llms.txt").read_text("utf-8")
    return LexborHTMLParser(cmarkgfm.markdown_to_html(index, cmarkgfm.Options.CMARK_OPT_UNSAFE))


def test_a_healthy_site_keeps_every_page(build):
    build({"/target": marked("target")}, kept="target")


@pytest.mark.parametrize("as_date", [False, True], ids=["seconds", "date"])
def test_a_429_is_retried_no_sooner_than_asked(build, as_date):
    site = build({"/target": faults.rate_limited(WAIT_SECONDS, as_date=as_date)}, kept="target")
    assert [asked.status for asked in site.requests if asked.target == "/target"] == [429, 200]


def test_a_503_is_retried(build):
    build({"/target": faults.first_then(error(503), marked("target"))}, kept="target")


def test_a_cut_body_is_fetched_again_and_never_kept(build):
    body = marked("target", faults.prose("tail") * 4 + "<p>The end is MARKtail.</p>").encode()
    cut = Reply([body[: len(body) // 2]], headers={"Content-Length": str(len(body))})
    build({"/target": faults.first_then(cut, body)}, kept="target tail")


@pytest.mark.parametrize(
    ("route", "timeout"),
    [
        pytest.param(faults.unending(b"a", 0.1), "2", id="drip"),
        pytest.param(faults.unending(b"a " * faults.MIB, 0), "60", id="endless"),
        pytest.param(
            lambda _: Reply(faults.gzip_of_one_gib(), headers={"Content-Encoding": "gzip"}),
            "60",
            id="inflate",
        ),
    ],
)
def test_a_body_without_end_costs_that_page_and_little_memory(serve, monkeypatch, route, timeout):
    monkeypatch.setenv("SITEFOLD_MAX_RETRIES", "0")
    site = serve(routes_around({"/target": route}))
    code, log, megabytes = run_measured([*SITEFOLD, *build_arguments(site, "--timeout", timeout)])
    assert code == SOME_PAGES_FAILED
    assert "Traceback" not in log
    assert megabytes < MAX_MEGABYTES
    check_mirror(site)


def test_a_redirect_loop_costs_that_page(build):
    routes = {"/target": redirect("/hop"), "/hop": redirect("/target")}
    build(routes, links=["/target"], code=SOME_PAGES_FAILED)


@pytest.mark.parametrize(
    ("link", "routes"),
    [
        pytest.param("/secret/x", {"/robots.txt": DENY_SECRET}, id="plain"),
        pytest.param(
            "/secret/x",
            {"/robots.txt": redirect("/rules.txt"), "/rules.txt": DENY_SECRET},
            id="robots-redirects",
        ),
        pytest.param(
            "/target",
            {"/robots.txt": DENY_SECRET, "/target": redirect("/secret/x")},
            id="page-redirects",
        ),
    ],
)
def test_a_disallowed_path_is_never_requested(build, link, routes):
    site = build({**routes, "/secret/x": marked("secret")}, links=[link], dropped="secret")
    assert not any(target.startswith("/secret/") for target in site.targets())


@pytest.mark.parametrize("robots", [text("none", 404), marked("robots")], ids=["404", "html"])
def test_a_site_without_rules_allows_everything(build, robots):
    routes = {"/robots.txt": robots, "/secret/x": marked("secret")}
    build(routes, links=["/secret/x"], kept="secret")


def test_an_unreachable_robots_txt_allows_nothing(serve, monkeypatch):
    monkeypatch.setenv("SITEFOLD_RETRY_BACKOFF_SECONDS", "0")
    site = serve(routes_around({"/robots.txt": text("oops", 500)}, links=[]))
    assert run(build_arguments(site)) == 1
    assert set(site.targets()) == {"/robots.txt"}


def test_crawl_delay_spaces_the_requests(build):
    site = build({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.4\n")}, links=[])
    # One arrival can be late on a busy machine, but no request may come before its turn.
    times = [request.time for request in site.requests]
    assert all(time - times[0] >= 0.4 * turn for turn, time in enumerate(times[1:]))


def test_an_endless_calendar_is_left(build):
    build({"*": faults.calendar}, links=["/events/month-1"])


def test_an_ever_deeper_link_gives_one_copy(build):
    build({"*": faults.ever_deeper}, links=["/docs/page"], kept="loop")


def test_session_ids_give_one_copy(build):
    build({"/target": faults.new_session}, kept="target")


def test_tracking_parameters_give_one_copy(build):
    links = ["/target", "/target?utm_source=a", "/target?utm_source=b&utm_medium=c"]
    build({"/target": marked("target")}, links=links, kept="target")


def test_not_found_pages_with_status_200_are_dropped(build):
    gone = marked("soft", "<h1>Page not found</h1>", title="404 Page not found")
    build({"*": gone}, links=["/gone-one", "/gone-two"], dropped="soft")


SITEMAPS = {
    "nested": {
        "/sitemap.xml": sitemap("/sitemap-2.xml", index=True),
        "/sitemap-2.xml": sitemap("/sitemap-3.xml", index=True),
        "/sitemap-3.xml": sitemap("/sitemap-4.xml", index=True),
        "/sitemap-4.xml": sitemap("/orphan"),
    },
    "gzip": {
        "/sitemap.xml": sitemap("/sitemap-2.xml.gz", index=True),
        "/sitemap-2.xml.gz": sitemap("/orphan", compressed=True),
    },
    "lists-itself": {
        "/sitemap.xml": sitemap("/sitemap.xml", "/sitemap-2.xml", index=True),
        "/sitemap-2.xml": sitemap("/orphan"),
    },
}


@pytest.mark.parametrize("name", SITEMAPS)
def test_sitemaps_lead_to_an_unlinked_page(build, name):
    def robots(request):
        return text(f"User-agent: *\nAllow: /\nSitemap: {faults.origin_of(request)}/sitemap.xml\n")

    routes = {"/robots.txt": robots, "/orphan": marked("orphan"), **SITEMAPS[name]}
    build(routes, links=[], kept="orphan")


def test_encoded_dots_and_slashes_stay_inside_the_output(build):
    def route(request):
        name = re.search("escaped|slashed", request.target)
        return marked(name[0]) if name else error(404)

    links = ["/%2e%2e/%2e%2e/escaped", "/x/..%2f..%2f..%2fslashed"]
    build({"*": route}, links=links, kept="escaped slashed")


def test_dots_in_a_sitemap_stay_inside_the_output(build):
    routes = {"/sitemap.xml": sitemap("/../../escaped"), "/escaped": marked("dots")}
    build(routes, links=[], kept="dots")


PATHS = {
    "collide": {
        "/a": "file",
        "/a/": "dir",
        "/A": "upper",
        "/page?x=1": "qone",
        "/page?x=2": "qtwo",
        "/CON": "con",
    },
    "long": {"/" + "long-name-" * 30: "long"},
    "like-a-twin": {"/content.md": "content"},
}


@pytest.mark.parametrize("name", PATHS)
def test_awkward_paths_keep_their_pages(build, name):
    names = PATHS[name]
    build({path: marked(word) for path, word in names.items()}, kept=" ".join(names.values()))


def test_a_page_named_llms_txt_leaves_room_for_ours(build):
    routes = {"/llms.txt/": marked("llms"), "/llms.txt": redirect("/llms.txt/")}
    build(routes, links=["/llms.txt/"], kept="llms")


def test_text_under_5000_tags_is_kept(build):
    deep = "<div>" * 5000 + "<p>Deep MARKdeep.</p>" + "</div>" * 5000 + "<p>Then MARKtail.</p>"
    build({"/target": marked("target", deep)}, kept="target deep tail")


def test_noindex_pages_are_not_published(build):
    routes = {
        "/by-meta": marked("meta", head='<meta name="robots" content="noindex">'),
        "/by-header": Reply(marked("header"), headers={"X-Robots-Tag": "noindex"}),
    }
    build(routes, dropped="meta header")


def test_titles_stay_text_in_every_format(build):
    titles = {
        "script": "One </script><b id=injected>two",
        "link": "One](/injected) [two",
        "newline": "One\n## Injected\n- two",
        "yaml": '*a: "b" #c \\q {d}\n---\nurl: injected',
    }
    routes = {f"/t-{name}": marked(name, title=title) for name, title in titles.items()}
    build(routes, kept=" ".join(titles))
    index = rendered_index()
    assert not index.css("a[href$='/injected'], #injected")
    assert "Injected" not in [heading.text() for heading in index.css("h2")]
    for path in files("*.html"):
        assert not LexborHTMLParser(path.read_text("utf-8")).css("#injected")


def test_hidden_text_is_not_published(build):
    hidden = (
        '<p style="display:none">Styled away MARKdisplay.</p>'
        '<p style="font-size:0">Too small MARKfont.</p>'
        "<!-- MARKcomment --><template><p>Inert MARKtemplate.</p></template>"
    )
    routes = {"/target": marked("target", hidden)}
    build(routes, kept="target", dropped="display font comment template")


@pytest.mark.parametrize(
    ("words", "encoding", "head", "content_type"),
    [
        # The circled digit is in Microsoft's Shift JIS only.
        ("丸数字①も使います。", "cp932", '<meta charset="Shift_JIS">', "text/html"),
        ("“quoted” café costs €5", "cp1252", "", "text/html; charset=iso-8859-1"),
    ],
    ids=["shift-jis", "cp1252"],
)
def test_legacy_encodings_are_read_as_browsers_do(build, words, encoding, head, content_type):
    body = marked("target", f"<p>{words}</p>", head=head).encode(encoding)
    build({"/target": Reply(body, content_type=content_type)}, kept="target")
    assert words in faults.corpus_text()


def test_an_outage_fails_and_keeps_the_last_build(build, monkeypatch):
    monkeypatch.setenv("SITEFOLD_RETRY_BACKOFF_SECONDS", "0")
    site = build({"/target": marked("target")}, kept="target")
    before = {path: path.read_bytes() for path in files("*")}
    site.routes = {"*": error(503)}
    assert run(build_arguments(site)) in (1, SOME_PAGES_FAILED)
    assert {path: path.read_bytes() for path in files("*")} == before


def test_a_killed_build_resumes_where_it_was(serve):
    site = serve(routes_around({f"/item-{n}": marked(f"item{n}") for n in range(20)}))

    def item_requests():
        return sum(bool(re.fullmatch(r"/item-\d+", target)) for target in site.targets())

    slowly = ["build", site.url(), "--output", str(OUTPUT), "--delay", "0.2"]
    with subprocess.Popen([*SITEFOLD, *slowly]) as process:
        wait_until(lambda: item_requests() >= 14 or process.poll() is not None)
        process.kill()
    assert process.returncode < 0
    assert run(build_arguments(site)) == 0
    check_mirror(site, kept=" ".join(f"item{n}" for n in range(20)))
    assert item_requests() <= 26
