"""The reading view in a real Chromium, straight from disk."""

import pytest

from sitefold._model.document import Heading
from sitefold._model.outline import Outline, OutlineNode
from tests.support.mirrors import SOURCE, make_page, make_site, program, write_mirror

playwright = pytest.importorskip("playwright.sync_api")

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30"><circle r="30"/></svg>'
WIDE = (
    f"{'word' * 40}\n\n```\n{'code ' * 60}\n```\n\n|{' a |' * 40}\n|{'-|' * 40}\n\n$${'x+' * 90}x$$"
)


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    headings = (Heading(1, "Long", None), Heading(2, "End", "the-end"))
    pages = [
        make_page("guide/start", f"[Onwards]({SOURCE}api/long.html#the-end)", title="Start"),
        make_page("guide/wide", WIDE, title="Café", breadcrumbs=("Guide", "More" * 30)),
        make_page("api/long", "Text.\n\n" * 200 + "## End", title="Long", headings=headings),
        make_page("api/arabic", "نص عربي\n\n```\ncode\n```", title="عربي", language="ar"),
    ]
    nodes = [OutlineNode(page.title, page.url) for page in pages]
    sections = OutlineNode("Guide", None, (*nodes[:2],)), OutlineNode("API", None, (*nodes[2:],))
    folder = tmp_path_factory.mktemp("browser") / "any sub" / "path"
    return write_mirror(folder, pages, make_site(logo=LOGO), Outline("Example", "", sections))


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


@pytest.mark.parametrize("path", ["guide/wide.html", "index.html"])
def test_nothing_widens_the_page_on_a_phone(visit, path):
    page = visit(path, viewport={"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_code_reads_left_to_right_in_a_right_to_left_page(visit):
    page = visit("api/arabic.html")
    assert [style(page, tag, "direction") for tag in ("article p", "pre")] == ["rtl", "ltr"]


@pytest.mark.parametrize(
    ("query", "shown"),
    [("CAFE", ["Café"]), ("api", ["Long", "عربي"]), ("guide st", ["Start"]), ("nothing", [])],
)
def test_the_filter_narrows_the_contents(visit, query, shown):
    page = visit("index.html")
    page.get_by_label("Filter pages").fill(query)
    assert page.locator(".outline a:visible").all_inner_texts() == shown
    assert page.inner_text("output") == f"{len(shown)} found"
