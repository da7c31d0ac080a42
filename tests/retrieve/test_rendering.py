import json
import sys

import pytest

from sitefold._model.reasons import Reason
from sitefold._model.retrieval import Retrieval
from tests.support.retrieval import (
    client,
    crawling,
    failure,
    fetch,
    markdown,
    needs_chromium,
    resolve_names,
)
from tests.support.site import Reply, page, redirect, text

SHELL = (
    '<!doctype html><title>App</title><body><div id="root"></div><script src="/app.js"></script>'
)
APP = """
fetch("/data", {method: "POST", body: location.pathname}).then(reply => reply.json()).then(data => {
  document.getElementById("root").innerHTML =
    `<nav><a href="/">Home</a> <a href="/a">A</a></nav><main><h1>${data.title}</h1>
     <p>This text was drawn by a script, for ${data.title}.</p></main>`;
});
"""


def script(source):
    return text(source, content_type="text/javascript")


def api(request):
    return text(json.dumps({"title": f"Page {request.body.decode()}"}), 200, "application/json")


def app(serve, before="", **routes):
    return serve({"/": SHELL, "/a": SHELL, "/app.js": script(before + APP), "/data": api} | routes)


@needs_chromium
async def test_a_client_rendered_site_is_read_page_by_page(serve):
    site = app(serve)
    site.routes["/plain"] = page("Plain", head='<script src="/never.js"></script>')
    async with crawling(site, header=["X-Token: t"]) as visit:
        home = await visit("/", is_start=True)
        assert site.url("/a") in home.document.outlinks
        other = await visit("/a")
        assert "drawn by a script, for Page /a." in other.document.markdown
        assert (other.published().selected_by, other.document.warnings) == ("rendered", ())
        # The shell is the same whatever the data behind it says.
        again = await visit("/a", other.validators)
        assert isinstance(again, Retrieval)
        await visit("/plain")
    assert "/never.js" not in site.targets()
    assert site.targets().count("/app.js") == 1
    assert all(request.headers["X-Token"] == "t" for request in site.requests)


@needs_chromium
async def test_every_request_of_the_browser_passes_the_guard_and_the_policy(serve):
    other = serve({"*": text("inside")})
    requests = f"""
    for (const url of ["{other.url()}", "/secret", "/to-secret", "/to-other"]) {{
      fetch(url).catch(() => {{}});
      for (const tag of ["script", "img", "iframe"])
        document.body.append(Object.assign(document.createElement(tag), {{src: url}}));
      const link = Object.assign(document.createElement("link"), {{rel: "prefetch", href: url}});
      document.head.append(link);
    }}
    new WebSocket("{other.url().replace("http", "ws")}");
    new Worker(URL.createObjectURL(new Blob([`fetch("{other.url()}")`])));
    navigator.sendBeacon("{other.url()}");
    window.open("{other.url()}");
    """
    site = app(serve, requests)
    site.routes |= {
        "/robots.txt": text("User-agent: *\nDisallow: /secret"),
        "/to-secret": redirect("/secret"),
        "/to-other": redirect(other.url()),
    }
    assert "drawn by a script" in (await fetch(site.url())).document.markdown
    assert {"/to-secret", "/to-other"} <= set(site.targets())
    assert "/secret" not in site.targets()
    assert other.requests == []


@needs_chromium
async def test_what_scripts_make_of_an_outage_or_a_login_is_no_page(serve):
    down, locked = app(serve), app(serve, "location.replace('/login');")
    down.routes["/data"] = Reply("", 503)
    down.routes["/app.js"] = script(f"root.textContent = 'Something went wrong. '.repeat(9);{APP}")
    async with client(allow_private=True) as one:
        assert (await failure(one.fetch(down.url()))).reason is Reason.SERVER_ERROR
        assert (await failure(one.fetch(locked.url()))).reason is Reason.LOGIN_REQUIRED


@needs_chromium
async def test_always_renders_a_page_that_has_text_already(serve):
    added = "<script>document.querySelector('p').append(' And ' + 'one more.')</script>"
    site = serve({"/": page("Home") + added})
    assert "And one more." in (await fetch(site.url(), render="always")).document.markdown


@needs_chromium
async def test_a_route_in_the_fragment_is_the_page_that_is_drawn_and_cited(serve):
    site = app(serve)
    site.routes["/app.js"] = script(APP.replace("location.pathname", "location.hash.slice(2)"))
    retrieval = await fetch(site.url("/#/guide"))
    assert "for Page guide." in retrieval.document.markdown
    assert retrieval.url == site.url("/#/guide")


@needs_chromium
async def test_a_shell_whose_script_is_disallowed_stays_an_error(serve):
    site = app(serve)
    site.routes["/"] = SHELL.replace("</div>", "Loading...</div>")
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /app.js")
    error = await failure(fetch(site.url()))
    assert error.reason is Reason.NEEDS_JAVASCRIPT
    assert "Disallow: /app.js" in str(error)


async def test_a_shell_that_cannot_be_rendered_is_reported_with_the_remedy(serve, monkeypatch):
    site = app(serve)
    for flags, remedy in (({"render": "never"}, "--render"), ({"browser_path": "none"}, "Install")):
        error = await failure(fetch(site.url(), **flags))
        assert (error.reason, remedy in str(error)) == (Reason.NEEDS_JAVASCRIPT, True)
    monkeypatch.setitem(sys.modules, "playwright", None)
    assert "sitefold[browser]" in str(await failure(fetch(site.url())))


async def test_a_shell_with_a_twin_needs_no_browser(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    site = serve({"/a": SHELL, "/a.md": markdown("# Guide\n\nThe site's own words.\n")})
    assert (await fetch(site.url("/a"))).document.title == "Guide"


@needs_chromium
@pytest.mark.parametrize("target", ["http://other.example.com/", "/leave"])
async def test_another_origin_that_the_tab_moves_to_cannot_use_the_headers(
    serve, monkeypatch, target
):
    resolve_names(monkeypatch, {})
    named, other = "http://docs.example.com", "http://other.example.com"
    head = f'<script>fetch("{named}/account")</script>'
    proxy = serve({f"{named}/": SHELL, f"{named}/account": text("Mine")})
    proxy.routes[f"{named}/app.js"] = script(f'location.href = "{target}"')
    proxy.routes[f"{named}/leave"] = redirect(other)
    proxy.routes[f"{other}/"] = page("Other", head=head)
    retrieval = await fetch(named, header=["X-Token: t"], proxy=proxy.origin, llms="disabled")
    tokens = {request.target: request.headers["X-Token"] for request in proxy.requests}
    assert (tokens[f"{named}/app.js"], tokens[f"{named}/account"]) == ("t", None)
    assert retrieval.selected_source.final_url == f"{other}/"


@needs_chromium
async def test_a_scripts_header_that_cannot_be_sent_is_left_out(serve):
    site = app(serve)
    odd = 'headers: {"X-Odd": "a\\x01b", "X-Fine": "c"}, method:'
    site.routes["/app.js"] = script(APP.replace("method:", odd))
    assert (await fetch(site.url())).document.title == "Page /"
    [sent] = [request.headers for request in site.requests if request.target == "/data"]
    assert (sent["X-Odd"], sent["X-Fine"]) == (None, "c")
