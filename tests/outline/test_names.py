"""What the outline calls the site and its pages, and how it sums the site up."""

import pytest

from sitefold._publish.llms.files import live_llms_txt_files
from tests.support.outline import facts, links, outline_of, sections, site


def test_pages_that_share_a_title_go_by_their_menu_or_their_window():
    steps = f"<nav>{links('1. Setup=/a', '2. Liquid=/b')}</nav>"
    pages = [facts(f"/{name}", "Tutorial", steps) for name in "ab"]
    pages.append(facts("/c", "Tutorial", "<title>Lantern | Assets</title>"))
    home = facts("/", "Home", site_name="Lantern")
    assert sections([home, *pages]) == "*Pages(Home, Setup, Liquid, Assets)"


def test_lines_that_nothing_else_tells_apart_say_where_they_lie():
    pages = [facts(f"/log/{year}/may.html", "Notes") for year in (2024, 2025)]
    pages.append(facts("/log/first_steps.html", "<no title>"))
    text = dict(live_llms_txt_files(outline_of([*site(""), *pages]), {}))["llms.txt"]
    for title in ("Notes (2024)", "Notes (2025)", "First steps"):
        assert f"- [{title}](" in text


def test_the_sites_name_is_what_its_titles_share():
    titles = {"/": "Summary and Setup", "/a": "Loops", "/b": "Pipes"}
    pages = [facts(path, own, f"<title>The Shell: {own}</title>") for path, own in titles.items()]
    assert outline_of(pages).title == "The Shell"


def test_one_parts_name_is_not_the_sites():
    pages = [facts("/", "Lantern"), *site("", *"abcdefg")[1:], facts("/x", "X", site_name="Blog")]
    assert outline_of(pages).title == "Lantern"


def test_a_file_that_is_no_start_page_never_names_the_site():
    pages = [facts("/report-2024.pdf", "report-2024"), facts("/b.pdf", "b")]
    assert outline_of(pages, start="/").title == "docs.example.com"


@pytest.mark.parametrize(
    ("declared", "name", "summary"),
    [
        ("Kiln • Simple, safe firing", "Kiln", "Simple, safe firing"),
        ("Kiln - User Guide", "Kiln - User Guide", "The pages of Kiln - User Guide."),
    ],
)
def test_a_tagline_leaves_the_name_for_the_summary(declared, name, summary):
    outline = outline_of([facts(path, declared, site_name=declared) for path in ("/", "/a")])
    assert (outline.title, outline.summary) == (name, summary)
    assert outline.sections[0].children[0].title == name


def test_a_manual_without_a_tagline_is_summed_up_by_a_definition_or_by_its_sections():
    paths = ("/firing/a", "/firing/b", "/glazes/a", "/glazes/b")
    pages = [facts("/", "Kiln 2.4 Documentation"), *(facts(path, path) for path in paths)]
    assert outline_of(pages).summary == "Covers: Firing, Glazes."
    about = facts("/about", "About", description="Kiln is a controller for firing pots.")
    assert outline_of([*pages, about]).summary == "Kiln is a controller for firing pots."


@pytest.mark.parametrize("meta", ["Kiln", "The Kiln website", "Documentation for Kiln"])
def test_a_summary_says_more_than_the_name(meta):
    home = facts("/", "Kiln", meta_description=meta, description="Covers: Links.")
    about = facts("/about", "About", description="Kiln is a controller for firing pots.")
    assert outline_of([home, about]).summary == "Kiln is a controller for firing pots."
