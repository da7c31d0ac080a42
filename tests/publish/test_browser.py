"""The reading view in a real Chromium, straight from disk."""

import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import pytest

from sitefold._formats.markdown import escape_inline
from sitefold._model.document import Definition, Heading
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.places import Extent, Places
from tests.support.mirrors import (
    SOURCE,
    free_port,
    make_page,
    make_site,
    program,
    running,
    write_mirror,
)

playwright = pytest.importorskip("playwright.sync_api")

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30"><circle r="30"/></svg>'
WIDE = (
    f"{'word' * 40}\n\n```\n{'code ' * 60}\n```\n\n|{' a |' * 40}\n|{'-|' * 40}\n\n$${'x+' * 90}x$$"
    f"\n\nSo ${'y+' * 90}y$.\n\n{'- > ' * 20}deep"
)
LABELLED = (
    '> [!NOTE]\n> **注釈**\n>\n> 本文\n\n> [!TIP]\n> **Do** this.\n\n```js title="a <b>.js"\n1\n```'
)
INDEX = f"- [Daylight Saving Time]({SOURCE}api/long.html#the-end)\n- walrus\n" + "".join(
    f"  - [operator]({SOURCE}guide/start.html)\n" for _ in range(8)
)
PHONE = {"width": 320, "height": 640}


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    """Beside it lies the same mirror, laid out as a large one is."""
    sections = ["Select", "Selected rows", "網の設定", "<img src=x>", "End"]
    headings = [Heading(2, text, "the-end" if text == "End" else None) for text in sections]
    long = "".join(f"{'Text. ' * 200}\n\n## {escape_inline(text)}\n\n" for text in sections)
    term = "`strptime(text)`"
    pages = [
        make_page("guide/start", f"[Onwards]({SOURCE}api/long.html#the-end)", title="Start"),
        make_page("guide/wide", WIDE, title="Café"),
        make_page("api/long", long, title="Long", headings=(Heading(1, "Long", None), *headings)),
        make_page("api/arabic", "نص عربي\n\n```\ncode\n```", title="عربي", language="ar"),
        make_page("api/into", LABELLED, title="SELECT INTO"),
        make_page(
            "api/s",
            term,
            title="SELECT",
            headings=(Heading(1, "SELECT", None),),
            definitions=(Definition("datetime.datetime.strptime", "100% é", 0),),
            places=Places((Extent(0, 26),), (Extent(9, 26),)),
        ),
        make_page("api/csv", "Rows are split at commas.", title="CSV File Reading and Writing"),
        make_page("genindex", INDEX, title="Index"),
        make_page("search", "Please activate JavaScript.", title="Suche"),
    ]
    start, wide, *others, index, form = (OutlineNode(page.title, page.url) for page in pages)
    guide = OutlineNode("Guide", None, (start, wide))
    api = OutlineNode("API", None, (OutlineNode("More" * 30, None, tuple(others)),))
    outline = Outline("Example", "", (guide, api, index, form))
    folder = tmp_path_factory.mktemp("browser") / "any sub"
    with patch("sitefold._publish.contents.PART_ROWS", 3):
        write_mirror(folder / "large", pages, make_site(is_large=True), outline)
    return write_mirror(folder / "path", pages, make_site(logo=LOGO), outline)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser, mirror):
    """Opens a page, and fails the test if it logs an error or asks for anything but a file."""
    trouble = []

    def open_page(path, **options):
        page = browser.new_page(**options)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda sent: sent.url.startswith("file:") or trouble.append(sent.url))
        page.goto((mirror / path).as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []


def style(page, selector, name):
    return page.eval_on_selector(selector, "(node, name) => getComputedStyle(node)[name]", name)


def test_a_link_lands_on_the_heading_of_another_view(visit):
    page = visit("guide/start.html")
    assert page.eval_on_selector(".brand img", "image => image.naturalWidth") > 0
    page.get_by_text("Onwards").click()
    playwright.expect(page.get_by_role("heading", name="End")).to_be_in_viewport()


def test_light_and_dark(visit):
    light, dark = (visit("guide/start.html", color_scheme=name) for name in ("light", "dark"))
    assert style(light, "body", "backgroundColor") == "rgb(253, 252, 250)"
    assert style(dark, "body", "backgroundColor") == "rgb(21, 24, 29)"


@pytest.mark.parametrize("path", ["guide/wide.html", "api/long.html", "index.html"])
def test_nothing_widens_the_page_on_a_phone(visit, path):
    page = visit(path, viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_code_reads_left_to_right_in_a_right_to_left_page(visit):
    page = visit("api/arabic.html")
    assert [style(page, tag, "direction") for tag in ("article p", "pre")] == ["rtl", "ltr"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_reader_gets_around(visit, scripts):
    page = visit("guide/start.html", java_script_enabled=scripts, viewport=PHONE)
    for link, title in ("[rel=next]", "Café"), ("[rel=next]", "Long"), ("[rel=prev]", "Café"):
        page.click(link)
        playwright.expect(page).to_have_title(f"{title} · Example")
    page.click("[rel=up]")
    playwright.expect(page.locator(":target")).to_have_text("Guide")
    page.get_by_role("link", name="Long").click()
    page.click("summary")
    page.click(".sections >> text=End")
    playwright.expect(page.get_by_role("heading", name="End")).to_be_in_viewport()
    page.get_by_role("link", name="Contents", exact=True).click()
    playwright.expect(page.locator(":target a")).to_have_text("Long")


def test_tab_follows_what_is_shown_and_the_frame_can_be_skipped(visit):
    page = visit("guide/start.html")

    def tab():
        page.keyboard.press("Tab")
        return page.evaluate("document.activeElement.textContent.trim() || 'logo'")

    frame = ["Skip to content", "logo", "Contents", "llms.txt", "Guide", "Markdown", "Source"]
    assert [tab() for _ in range(10)] == [*frame, "Onwards", "Next Café", "Up Guide"]
    page.focus(".skip")
    page.keyboard.press("Enter")
    assert tab() == "Onwards"


def test_controls_are_large_enough_to_touch(visit):
    page = visit("api/long.html", viewport=PHONE)
    page.click("summary")
    controls = page.locator(":is(nav a, .facts a, .index, summary)").all()
    assert min(control.bounding_box()["height"] for control in controls) >= 44


def search(page, query):
    page.get_by_label("Filter pages").fill(query)
    playwright.expect(page.locator("output")).to_contain_text("found")
    return page.locator(".results a").all_inner_texts()


@pytest.mark.parametrize("size", ["small", "large"])
@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("CAFE", ["Café"]),
        ("guide sta", ["Start"]),
        ("select", ["SELECT", "Select", "SELECT INTO", "Selected rows"]),
        ("datetime.strptime()", ["datetime.datetime.strptime"]),
        ("long end", ["End"]),
        ("How do I read huge CSV files?", ["CSV File Reading and Writing"]),
        ("daylight savings", ["Daylight Saving Time"]),
        ("walrus", ["walrus, operator"]),
        ("設定", ["網の設定"]),
        ("<img", ["<img src=x>"]),
    ],
)
def test_the_filter_finds_pages_headings_and_names_best_first(visit, size, query, shown):
    page = visit("index.html" if size == "small" else "../large/index.html")
    found = search(page, query)
    assert found[: len(shown)] == shown
    assert page.inner_text("output") == f"{len(found)} found"
    assert "عربي" not in found


def test_with_no_result_the_outline_stays_in_view(visit):
    page = visit("index.html")
    assert search(page, "nothing") == []
    playwright.expect(page.locator(".outline")).to_be_visible()


def test_a_sources_search_page_leads_to_the_filter_and_the_filter_to_a_terms_place(visit):
    page = visit("search.html")
    page.get_by_role("searchbox").fill("daylight")
    page.keyboard.press("Enter")
    page.click(".results a")
    playwright.expect(page.locator(":target")).to_have_text("End")


def test_under_serve_the_whole_text_is_searched(browser, mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    port = free_port()
    command = [sys.executable, "-m", "sitefold", "serve", str(mirror), "--port", str(port)]
    with running(command, port, tmp_path), browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{port}/?q=commas")
        playwright.expect(page.locator(".results mark")).to_have_text("commas", timeout=30_000)
        page.click(".results a")
        playwright.expect(page).to_have_title("CSV File Reading and Writing · Example")


def test_a_page_at_the_top_leads_up_to_the_contents(visit):
    page = visit("genindex.html")
    page.click("[rel=up]")
    playwright.expect(page.locator(":target a")).to_have_text("Index")


def test_a_callout_has_one_title_and_code_has_its_file_name(visit):
    page = visit("api/into.html")
    callouts = page.locator(".markdown-alert").all_inner_texts()
    assert [text.split() for text in callouts] == [["注釈", "本文"], ["Tip", "Do", "this."]]
    assert page.inner_text("p:has(+ pre)") == "a <b>.js"


def test_a_table_shows_a_shadow_on_the_side_where_it_goes_on(visit):
    page = visit("guide/wide.html", viewport=PHONE)
    page.eval_on_selector("table", "table => table.style.opacity = 0")
    table = page.locator(".wide")
    table.scroll_into_view_if_needed()
    box = table.bounding_box()

    def shaded():
        places = (box["x"] + offset for offset in (2, box["width"] - 3, box["width"] / 2))
        clips = ({"x": x, "y": box["y"] + 9, "width": 1, "height": 1} for x in places)
        left, right, middle = (page.screenshot(clip=clip) for clip in clips)
        return left != middle, right != middle

    assert shaded() == (False, True)
    table.evaluate("table => table.scrollLeft = table.scrollWidth")
    assert shaded() == (True, False)


def test_the_filter_loads_late_highlights_and_is_kept_on_back(visit):
    page = visit("index.html")
    assert not page.locator("script[src]").count()
    search(page, "strp")
    assert page.locator(".results mark").all_inner_texts() == ["strp"]
    page.keyboard.press("Enter")
    playwright.expect(page.locator(":target")).to_have_text("strptime(text)")
    page.go_back()
    playwright.expect(page.get_by_label("Filter pages")).to_have_value("strp")
    playwright.expect(page.locator(".results a")).to_have_count(2)
    page.get_by_label("Filter pages").fill("")
    playwright.expect(page.locator(".outline")).to_be_visible()


def test_a_large_mirrors_contents_open_at_the_part_that_has_the_page(visit):
    page = visit("../large/api/arabic.html")
    page.get_by_role("link", name="Contents").click()
    playwright.expect(page.locator(":target a")).to_have_text("عربي")
    assert page.locator(".outline h2").all_inner_texts() == ["API"]
    for part in 2, 1:
        page.get_by_role("link", name=f"Part {part}").click()
    page.get_by_role("link", name="Café").click()
    playwright.expect(page).to_have_title("Café · Example")


@pytest.fixture
def hosted(browser, mirror):
    """A page on a static host that has the mirror in a folder that the build did not know."""

    class Host(SimpleHTTPRequestHandler):
        def send_error(self, *_):
            self.send_response(404)
            self.end_headers()
            self.wfile.write((mirror / "404.html").read_bytes() * (self.command == "GET"))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=mirror.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with browser.new_context(
            base_url=f"http://127.0.0.1:{server.server_port}/path/",
            permissions=["clipboard-read", "clipboard-write"],
        ) as context:
            yield context.new_page()
        server.shutdown()


def test_the_404_page_leads_back_from_any_depth(hosted):
    hosted.goto("guide/no/such.html")
    hosted.click("main a[href$='/path/index.html']")
    playwright.expect(hosted).to_have_title("Contents · Example")


def test_the_markdown_can_be_copied(hosted, mirror):
    hosted.goto("guide/start.html")
    hosted.get_by_role("button", name="Copy").click()
    playwright.expect(hosted.get_by_role("button")).to_have_text("Copied")
    twin = (mirror / "guide/start.md").read_text(encoding="utf-8")
    assert hosted.evaluate("navigator.clipboard.readText()").splitlines() == twin.splitlines()
    playwright.expect(hosted.get_by_role("button")).to_have_text("Copy page")


def test_a_static_host_is_asked_for_a_search_only_once(hosted):
    asked = []
    hosted.on("request", lambda sent: "search.json" in sent.url and asked.append(sent.url))
    hosted.goto("index.html")
    assert (search(hosted, "cafe"), search(hosted, "start")) == (["Café"], ["Start"])
    assert len(asked) == 1
