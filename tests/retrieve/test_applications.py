"""Sites that scripts draw: their routes, menus and tabs, and what a reader sees of them."""

import json

import pytest

import sitefold
from sitefold._workers.threads import ThreadRunner
from tests.support.retrieval import client, needs_chromium
from tests.support.site import page, redirect, text

INTRO = "<h1>Guide</h1><p>This guide was drawn by a script, and says so at some length.</p>"
ROUTER = """
const show = () => {
  const name = location.hash.slice(2) || "home";
  root.innerHTML = `<nav><ul><li><a href="#/">Home</a><li><a href="#/keys">Keys</a>
    <li><a href="#/home">Start</a><li><a href="#/api/jobs">Jobs</a></ul></nav>
    <main><h1>${name}</h1>
    <p>All about ${name}, and a word on <a href="#/keys">keys</a>.</p></main>`;
};
addEventListener("hashchange", show); show();
"""


def app(html, script="", head=""):
    return (
        f'<!doctype html><title>App</title>{head}<div id="root"></div>'
        f"<script>root.innerHTML = {json.dumps(html)}; {script}</script>"
    )


@pytest.fixture
async def read(serve):
    """Gives the site, and the page that a crawl finds at its start."""
    async with client(runner=ThreadRunner(), llms="disabled") as shared:

        async def read(html, **routes):
            site = serve({"/": html} | routes)
            (start,) = [one async for one in shared.crawl(site.url(), max_depth=0)]
            return site, start.document

        yield read


@needs_chromium
@pytest.mark.parametrize("static", ["", f'<a href="#/keys">Keys</a><main>{INTRO * 4}</main>'])
def test_each_route_has_its_file_and_citation(serve, tmp_path, static):
    site = serve({"/docs/": app("", ROUTER).replace('"root">', f'"root">{static}')})
    report = sitefold.build(site.url("/docs/"), "dist", runner=ThreadRunner())
    assert report.pages == 3
    lines = (tmp_path / "dist/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    pages = {one["url"]: one for one in map(json.loads, lines)}
    assert set(pages) == {site.url(f"/docs/{route}") for route in ("", "#/keys", "#/api/jobs")}
    twin = tmp_path / "dist" / pages[site.url("/docs/#/api/jobs")]["paths"][1]
    assert "All about api/jobs, and a word on [keys](../keys.md)." in twin.read_text("utf-8")


async def test_routes_that_are_not_rendered_are_reported(serve):
    notices = []
    body = '<p>See <a href="#/keys">keys</a> and <a href="#/definitions/Key">Key</a>.</p>'
    site = serve({"/": page("Home", body, head="<script>run()</script>")})
    async with client(runner=ThreadRunner(), render="never", notify=notices.append) as shared:
        assert [one.title async for one in shared.crawl(site.url())] == ["Home"]
    assert notices == [
        f"On {site.url()}, links such as #/keys could not be followed. --render auto follows them."
    ]


@needs_chromium
@pytest.mark.parametrize("placeholder", ['aria-busy="true">One moment', ">Loading…"])
async def test_a_part_that_is_loading_is_waited_for(read, placeholder):
    late = 'setTimeout(() => part.outerHTML = "<p>It came late.</p>", 1200)'
    _, document = await read(app(f'<main>{INTRO}<div id="part" {placeholder}</div></main>', late))
    assert document.markdown.endswith("at some length.\n\nIt came late.\n")


@needs_chromium
async def test_menus_are_opened_but_nothing_that_acts_is_sent(read):
    labels = ("Basics", "Advanced", "Delete account", "Newsletter", "Pricing")
    items = "".join(f'<li><button aria-expanded="false">{one}</button><ul></ul>' for one in labels)
    script = """
    for (const button of document.querySelectorAll("button")) button.onclick = () => {
      const name = button.textContent;
      if (name == "Delete account") return fetch("/farewell");
      if (name == "Newsletter") return fetch("/readers", {method: "POST", body: "me"});
      if (name == "Pricing") {
        history.pushState(null, "", "/pricing");
        return document.querySelector("main").innerHTML = "<h1>Pricing</h1>";
      }
      for (const list of document.querySelectorAll("li ul")) list.innerHTML = "";
      button.nextSibling.innerHTML = `<li><a href="/${name}">First steps</a>`;
    };"""
    site, document = await read(app(f"<nav><ul>{items}</ul></nav><main>{INTRO}</main>", script))
    assert document.title == "Guide"
    assert document.outlinks == tuple(map(site.url, ("/Basics", "/Advanced", "/pricing")))
    assert not {"/farewell", "/readers"} & set(site.targets())
    assert document.warnings == (
        "unread_parts: some menus or tabs were not opened, such as 'Delete account', 'Newsletter'",
    )


@needs_chromium
async def test_every_tab_is_read_and_links_without_an_address_are_reported(read):
    tabs = "".join(f'<button role="tab">{name}</button>' for name in ("Node", "Python", "Go"))
    html = f"""<nav><span role="link">Limits</span></nav><main>{INTRO}<div role="tablist">{tabs}
      </div><div role="tabpanel" id="panel"><p>Use Node.</p></div><p>That is all.</p></main>"""
    script = """for (const tab of document.querySelectorAll("button")) tab.onclick = async () =>
      panel.innerHTML = await (await fetch("/panel?" + tab.textContent)).text();"""
    panel = {"/panel": lambda request: f"<p>Use {request.target[7:]}.</p>"}
    _, document = await read(app(html, script), **panel)
    assert document.markdown.endswith(
        "**Node**\n\nUse Node.\n\n**Python**\n\nUse Python.\n\n**Go**\n\nUse Go.\n\nThat is all.\n"
    )
    assert document.warnings[0].endswith("could not be followed, such as 'Limits'")


@needs_chromium
async def test_an_accordion_that_shows_one_answer_at_a_time_gives_all(read):
    items = "".join(
        f'<div><h2><button aria-expanded="false">Is it {word}?</button></h2></div>'
        for word in ("free", "fast")
    )
    script = """for (const button of document.querySelectorAll("button")) button.onclick = () => {
      window.answer?.remove();
      const html = `<p id="answer">It is ${button.textContent.slice(6, -1)}.</p>`;
      button.parentElement.insertAdjacentHTML("afterend", html);
    };"""
    _, document = await read(app(f"<main>{INTRO}<div>{items}</div></main>", script))
    assert document.markdown.endswith(
        "## Is it free?\n\nIt is free.\n\n## Is it fast?\n\nIt is fast.\n"
    )


@needs_chromium
async def test_the_browser_says_what_is_seen(read):
    unseen = {
        "none": "display: none",
        "clear": "opacity: 0",
        "white": "color: #fefefe",
        "tiny": "font-size: 0",
        "away": "position: absolute; left: -9999px",
        "flat": "height: 0; overflow: hidden",
        "veiled": "visibility: hidden",
    }
    seen = {
        "fading": "opacity: 0; transition: opacity 1s",
        "banner": "color: white; background: navy",
        "photo": "color: white; background: url(/sea.jpg)",
    }
    rules = unseen | seen
    sheet = "".join(f"main .x{name} {{{rule}}}" for name, rule in rules.items())
    body = "".join(
        f'<div><p class="x{name}">This sentence is {name} text.</p></div>' for name in rules
    )
    script = 'host.attachShadow({mode: "open"}).innerHTML = "<p>This is shadow text.</p>"'
    html = app(
        f'<main>{INTRO}{body}<div id="host"></div></main>',
        script,
        '<link rel="stylesheet" href="/a.css">',
    )
    _, document = await read(html, **{"/a.css": text(sheet, content_type="text/css")})
    kept = [name for name in (*rules, "shadow") if f"{name} text" in document.markdown]
    assert kept == [*seen, "shadow"]
    assert document.warning_codes == ("hidden_text",)


@needs_chromium
async def test_a_redirected_module_finds_its_imports(read):
    def script(source):
        return text(source, content_type="text/javascript")

    start = 'import html, {where} from "/lib"; window[where].innerHTML = html + window.more'
    routes = {
        "/lib": redirect("/lib@2/index.js"),
        "/lib@2/index.js": script('export {default} from "./a.js"; export const where = "root"'),
        "/lib@2/a.js": script(f"export default {json.dumps(INTRO)}"),
        "/classic": redirect("/classic@1.js"),
        "/classic@1.js": script('var more = "<p>And more.</p>"'),
    }
    scripts = f'<script crossorigin src="/classic"></script><script type="module">{start}</script>'
    _, document = await read(app("") + scripts, **routes)
    assert document.markdown.endswith("at some length.\n\nAnd more.\n")
