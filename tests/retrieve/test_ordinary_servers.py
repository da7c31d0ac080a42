"""What servers really do over the nights of a mirror's life."""

import shutil
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

import pytest

from sitefold._model.errors import BuildError
from sitefold._retrieve import validators
from tests.support.builds import build, corpus, hub, published, stamps
from tests.support.retrieval import fetch, needs_chromium
from tests.support.site import Reply, page, text

RULES = text("User-agent: *\nDisallow: /secret\nContent-Signal: ai-train=no\n")
NOTICE = "<html><body>\nAllow us a few minutes.\n</body></html>"
OLDER, NEWER = "Mon, 01 Jan 2024 00:00:00 GMT", "Mon, 01 Jul 2024 00:00:00 GMT"


@pytest.mark.parametrize("loses_state", [False, True])
@pytest.mark.parametrize("night", [text("", 403), Reply(NOTICE), text("", 429), text("", 503)])
def test_the_last_known_rules_and_signals_outlive_a_bad_night(serve, night, loses_state):
    site = serve({**hub("a", "secret"), "/robots.txt": RULES})
    build(site.url())
    before = stamps()
    site.routes["/robots.txt"] = night
    for _ in range(2):
        if loses_state:
            shutil.rmtree(".sitefold")
        with (
            pytest.raises(BuildError, match="unreachable") if night.status > 403 else nullcontext()
        ):
            assert build(site.url()).complete
        assert stamps() == before
    assert "/secret" not in site.targets()
    assert "ai-train=no" in Path("dist/robots.txt").read_text()


@pytest.mark.parametrize(
    ("robots", "clean"), [(text("", 404), False), (text(""), False), (text("", 403), True)]
)
def test_rules_end_when_the_file_is_gone_or_empty_and_with_a_clean_build(serve, robots, clean):
    site = serve({**hub("a", "secret"), "/robots.txt": RULES})
    build(site.url())
    site.routes["/robots.txt"] = robots
    build(site.url(), clean=clean)
    site.routes["/robots.txt"] = text("", 403)
    build(site.url())
    assert published(site) == {"/", "/a", "/secret"}


def dated(title, date, *, repeats_date):
    def answer(request):
        if "If-Modified-Since" in request.headers:
            return Reply(status=304, headers={"Last-Modified": date} if repeats_date else {})
        return Reply(page(title), headers={"Last-Modified": date})

    return answer


@pytest.mark.parametrize("repeats_date", [True, False])
def test_a_rollback_is_seen_at_once_or_else_within_a_week(serve, monkeypatch, repeats_date):
    site = serve({**hub("a"), "/a": dated("Withdrawn", NEWER, repeats_date=repeats_date)})
    site.etags = False
    build(site.url())
    site.routes["/a"] = dated("Restored", OLDER, repeats_date=repeats_date)
    build(site.url())
    assert corpus()[site.url("/a")]["title"] == ("Restored" if repeats_date else "Withdrawn")
    monkeypatch.setattr(validators, "_LONGEST_TRUST", timedelta())
    build(site.url())
    assert corpus()[site.url("/a")]["title"] == "Restored"


def test_a_304_with_another_etag_is_not_believed(serve):
    site = serve(hub("a"))
    build(site.url())
    site.routes["/a"] = lambda request: (
        Reply(status=304, headers={"ETag": '"2"'})
        if "If-None-Match" in request.headers
        else page("Changed")
    )
    build(site.url())
    assert corpus()[site.url("/a")]["title"] == "Changed"


def test_apaches_marked_etags_get_a_304(serve):
    def apache(request):
        if '"1-a"' in request.headers.get("If-None-Match", "").split(", "):
            return Reply(status=304, headers={"ETag": '"1-a"'})
        return Reply(page("A"), headers={"ETag": '"1-a-gzip"'})

    site = serve({**hub("a"), "/a": apache})
    site.etags = False
    for _ in range(3):
        build(site.url())
    assert [r.status for r in site.requests if r.target == "/a"] == [200, 304, 304]


NOSCRIPT = '<noscript><meta http-equiv="refresh" content="1; url=latest/"></noscript>'


@pytest.mark.parametrize(
    "forwarding",
    [
        f'<title>Redirecting</title>{NOSCRIPT}<script>location.replace("latest/")</script>',
        f'{NOSCRIPT}<script src="go.js"></script><body>On to <a href="latest/">latest</a>',
        '<meta http-equiv="refresh" content="x"><meta http-equiv="Refresh" content="0;latest/">',
        Reply("<title>Moved</title><p>Moved.", headers={"Refresh": "0; url=latest/"}),
    ],
)
def test_a_forwarding_page_leads_to_the_manual(serve, forwarding):
    site = serve({"/": forwarding, "/latest/": page("Manual")})
    build(site.url())
    assert published(site) == {"/latest/"}
    assert Path("dist/llms.txt").read_text().startswith("# Manual")


@pytest.mark.parametrize(
    "own",
    [
        page("Own", head=f'{NOSCRIPT}<script src="/app.js"></script>'),
        page("Own", f"<p>{'A page with much to say. ' * 20}</p>", links=["latest/"], head=NOSCRIPT),
        Reply(page("Own"), headers={"Refresh": "900; url=latest/"}),
    ],
)
async def test_a_refresh_for_readers_without_scripts_or_for_later_is_not_followed(serve, own):
    site = serve({"/": own, "/latest/": page("Turn on JavaScript")})
    assert (await fetch(site.url(), render="never")).document.title == "Own"


@needs_chromium
def test_a_rendered_sites_navigation_reaches_a_rebuilt_index(serve):
    def shell(title):
        links = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in "abc")
        menu = f'<li><a href="/">Home</a></li><li><span>${{label}}</span><ul>{links}</ul></li>'
        main = f"<main><h1>{title}</h1><p>All about {title}, in a good many plain words.</p></main>"
        return (
            f'<!doctype html><title>{title}</title><div id="root"></div><script>'
            "fetch('/label').then(reply => reply.text()).then(label => root.innerHTML = "
            f'`<nav class="sidebar"><ul>{menu}</ul></nav>{main}`)</script>'
        )

    site = serve({"/": shell("Home"), **{f"/{name}": shell(name.upper()) for name in "abc"}})
    for label in ("Old section", "New section"):
        site.routes["/label"] = text(label)
        build(site.url())
        assert f"## {label}" in Path("dist/llms.txt").read_text()
