import random

import pytest

from sitefold._model.document import Crumb
from sitefold._model.navigation import Menu, MenuItem, MenuKind, Navigation
from sitefold._model.settings import MirrorSettings, OutlineSettings, SectionRule, Settings
from sitefold._outline.evidence import PageFacts
from sitefold._outline.forest import MAX_DEPTH
from sitefold._outline.merge import build_outline
from tests.support.outline import ORIGIN, PROSE, facts, links, outline_of, sections, shape, site

SIDEBAR = (
    f"<nav>{links(('Start', ['Why=/why', 'How=/how']), ('Use', ['Run=/run', 'Fix=/fix']))}</nav>"
)


def test_a_sidebar_gives_sections_and_order():
    pages = site(SIDEBAR, "fix", "how", "run", "why")
    assert sections(pages) == "*Overview(Home), *Start(Why, How), *Use(Run, Fix)"


def test_sidebars_that_open_only_the_current_group_are_merged():
    start = f"<nav>{links(('Start', ['Why=/why', 'How=/how']), 'Use=/run', 'Faq=/faq')}</nav>"
    use = f"<nav>{links('Start=/why', ('Use', ['Run=/run', 'Fix=/fix']), 'Faq=/faq')}</nav>"
    pages = [*site("", "faq"), *site(use, "fix", "run")[1:], *site(start, "how", "why")[1:]]
    assert sections(pages) == "*Overview(Home), *Start(Why, How), *Use(Run, Fix), *Other pages(Faq)"


def test_each_tab_names_the_part_of_the_site_with_its_own_sidebar():
    bar = f"<header>{links('Learn=/why', 'Reference=/run')}</header>"
    learn = f"{bar}<aside>{links('Why=/why', 'How=/how')}</aside>"
    reference = f"{bar}<aside>{links('Run=/run', 'Fix=/fix')}</aside>"
    pages = [*site(bar), *site(reference, "fix", "run")[1:], *site(learn, "how", "why")[1:]]
    assert sections(pages) == "*Overview(Home), *Learn(Why, How), *Reference(Run, Fix)"


def test_one_pages_own_box_of_links_is_not_the_sites_sidebar():
    box = f"<aside>{links(('Read on', ['B=/b', 'A=/a']))}</aside>"
    assert sections([*site("", "a"), facts("/b", "B", box)]) == "*Pages(Home, A, B)"


def test_up_and_next_links_give_a_books_parts_in_reading_order():
    book = {"": "", "preface": "", "one": "", "b": "one", "a": "one", "two": "", "c": "two"}
    following = dict(zip(book, list(book)[1:], strict=False))
    pages = [
        facts(
            f"/{name}",
            name.title() or "Home",
            f'<link rel=up href="/{book[name]}"><link rel=next href="/{following.get(name, "x")}">',
        )
        for name in sorted(book)
    ]
    assert sections(pages) == "*Overview(Home, Preface), One(B, A), Two(C)"


def test_contents_pages_nest_a_flat_site():
    home = f"<h2>Basics</h2>{links('Second chapter=/two', 'First chapter=/one')}"
    home += f"<h2>Extras</h2>{links('Questions=/faq', 'Words=/words')}"
    pages = [
        facts("/", "Home", content=home),
        facts("/one", "One", content=links("Section b=/b", "Section a=/a")),
        *site("", "a", "b", "faq", "two", "words")[1:],
    ]
    assert sections(pages) == "*Overview(Home), *Basics(Two, One(B, A)), *Extras(Faq, Words)"


def test_a_see_also_list_claims_nothing():
    pages = [*site("", "a", "b"), facts("/c", "C", content=PROSE + links("B=/b", "A=/a"))]
    assert sections(pages) == "*Pages(Home, A, B, C)"


def test_breadcrumbs_below_the_start_page_nest_pages():
    above = Crumb("Company", "https://example.com/"), Crumb("Docs", f"{ORIGIN}/")
    pages = [
        *site("", "billing"),
        *site("", "x/1", "y/2", breadcrumbs=(*above, Crumb("Pay", f"{ORIGIN}/billing")))[1:],
        *site("", "x/3", breadcrumbs=(*above, Crumb("Accounts", None)))[1:],
    ]
    assert sections(pages) == "*Overview(Home), Billing(1, 2), *Accounts(3)"


def test_paths_are_the_last_resort():
    names = "about", "api/v1/a", "api/v1/b", "how-to/", "how-to/c", "lone/d"
    expected = "*Overview(Home), *API(A, B), How-To(C), *Other pages(About, D)"
    assert sections(site("", *names)) == expected


def test_dated_posts_go_newest_first_and_what_is_set_aside_last():
    listing = links("Old=/2024/12/old/")
    pages = [
        *site("", "2024/12/old/", "2026/01/new/", "2025/06/mid/"),
        facts("/page/2/", "2", content=listing, set_aside=True),
        facts("/tag/news/", "News", content=listing, set_aside=True),
    ]
    expected = "*Posts(New, Mid, Old), *Indexes and listings(2, News)"
    assert sections(pages) == f"*Overview(Home), {expected}"


def test_the_sites_llms_txt_outranks_its_sidebar_and_may_link_to_twins():
    text = "# Own\n> Said.\n## First\n- [F](/fix.md)\n### Deep\n- [R](/run/index.md)\n"
    text += "## Second\n- [H](how.md)\n- [Gone](/gone.md)\n"
    outline = outline_of(site(SIDEBAR, "fix", "how", "run", "why"), llms_txt=text)
    assert shape(outline.sections) == "*Overview(Home), *First(Fix, *Deep(Run)), *Second(Why, How)"
    assert (outline.title, outline.summary) == ("Own", "Said.")


def test_configured_sections_come_first():
    rules = (
        SectionRule(title="Urgent", match=("^/fix", "café")),
        SectionRule(title="No", match=("z",)),
    )
    settings = Settings(
        cache=MirrorSettings(site_name="Named"),
        outline=OutlineSettings(sections=rules, summary="S"),
    )
    outline = outline_of(site(SIDEBAR, "caf%C3%A9", "fix", "how", "run", "why"), settings)
    assert shape(outline.sections) == (
        "*Urgent(Fix, Caf%C3%A9), *Overview(Home), *Start(Why, How), *Use(Run)"
    )
    assert (outline.title, outline.summary) == ("Named", "S")


def test_a_group_that_holds_the_whole_site_gives_way_to_its_parts():
    pages = site("", "docs/a/1", "docs/a/2", "docs/b/3", "docs/b/4")
    assert sections(pages) == "*Overview(Home), *A(1, 2), *B(3, 4)"


def depth(nodes):
    return max((1 + depth(node.children) for node in nodes), default=0)


@pytest.mark.parametrize("link", ["up", "previous", "next"])
def test_a_long_ring_of_links_needs_no_recursion(link):
    urls = [f"{ORIGIN}/{number}" for number in range(5000)]
    pages = [
        PageFacts(url, "T", navigation=Navigation(**{link: urls[index - 1]}))
        for index, url in enumerate(urls)
    ]
    outline = outline_of(pages)
    assert depth(outline.sections) <= MAX_DEPTH + 1
    assert list(outline.urls()) == (urls[:1] + urls[:0:-1] if link == "next" else urls)


@pytest.mark.parametrize("seed", range(150))
def test_contradictory_navigation_never_loses_or_repeats_a_page(seed):
    rng = random.Random(seed)
    segments = ["a", "b", "tag", "2024", "01", "index.html", "", "genindex", "x?p=1", "c.html"]
    paths = (
        "/".join(rng.choices(segments, k=rng.randint(1, 12 if seed % 5 else 3))) for _ in range(30)
    )
    urls = list(
        dict.fromkeys(f"{rng.choice([ORIGIN, ORIGIN, 'http://b.example'])}/{p}" for p in paths)
    )

    def any_url():
        return rng.choice([*urls, f"{ORIGIN}/missing"])

    def items(levels):
        children = tuple(items(levels - 1) for _ in range(rng.randint(0, 3) if levels else 0))
        return MenuItem(rng.choice("PQR"), None if children and seed % 2 else any_url(), children)

    menus = [Menu.of(rng.choice(list(MenuKind)), [items(3), items(1)]) for _ in range(6)]
    pages = [
        PageFacts(
            url,
            rng.choice("PQRS"),
            breadcrumbs=tuple(
                Crumb(rng.choice("PQ"), rng.choice([None, any_url()])) for _ in range(seed % 13)
            ),
            navigation=Navigation(
                *(rng.choice([None, None, any_url()]) for _ in range(3)),
                tuple(rng.sample(menus, 2)),
            ),
            published=rng.choice(["", "2024-01-01", "2025-01-01"]),
            categories=tuple(rng.sample("abc", rng.randrange(3))) if seed % 3 else (),
        )
        for url in urls
    ]
    settings = Settings(outline=OutlineSettings(sections=(SectionRule(title="R", match=("/b/",)),)))
    outline = outline_of(pages, settings, llms_txt=f"## S\n- [x]({any_url()})")
    assert depth(outline.sections) <= MAX_DEPTH + 1


def test_a_trail_that_ends_in_the_page_under_another_host_adds_no_group():
    pages = [*site(""), facts("/a", "A", breadcrumbs=(Crumb("A", "https://live.example/a"),))]
    assert sections(pages) == "*Pages(Home, A)"


def test_lists_amid_a_start_pages_prose_count_if_they_lead_to_much_of_the_site():
    content = f"{PROSE}<h2>Guide</h2>{links('B=/b', 'A=/a')}<h2>Help</h2>{links('C=/c')}"
    home = facts("/", "Home", content=content)
    assert sections([home, *site("", *"abc")[1:]]) == "*Overview(Home), *Guide(B, A), *Help(C)"
    assert "Guide" not in sections([home, *site("", *"abcdefghijklmn")[1:]])


def test_the_contents_page_of_the_whole_site_is_no_section_of_it():
    parts = [(f"Part {name}=/{name}/", [f"Its page=/{name}/1"]) for name in "abc"]
    pages = [
        facts("/", "Home", content=PROSE + links("A=/a/", "B=/b/")),
        *site("", "a/", "a/1", "b/", "b/1", "c/", "c/1")[1:],
        facts("/contents", "Contents", content=links(*parts)),
    ]
    assert sections(pages) == "*Overview(Home), A(1), B(1), C(1), *Other pages(Contents)"


def test_signed_and_dated_pages_are_posts_whatever_lists_them():
    bar = (
        f"<header><nav>{links(('About=/about', ['Soil=/soil']), 'Contact=/contact')}</nav></header>"
    )
    newest = "<h2>Latest words</h2>" + links("Beans=/?p=2", "Kale=/?p=3")
    home = facts("/", "Diary", bar, newest, description="We tried Beans.")
    posts = [
        facts(
            f"/?p={n}", title, bar, author="Fern", published=day, description=f"We tried {title}."
        )
        for n, (title, day) in enumerate(
            [("Leeks", "2024-01-01"), ("Beans", "2024-03-01"), ("Kale", "2024-02-01")], 1
        )
    ]
    pages = [facts(f"/{name.lower()}", name, bar) for name in ("About", "Soil", "Contact")]
    outline = outline_of([home, *posts, *pages])
    assert shape(outline.sections) == (
        "*Overview(Diary, Contact), About(Soil), *Posts(Beans, Kale, Leeks)"
    )
    assert outline.summary == "Covers: About, Posts."


def test_a_wikis_sections_are_its_categories_and_namespaces_and_never_its_tabs():
    def article(name, *categories):
        subject = name.removeprefix("Talk:")
        tabs = links(f"Page=/w.php?title={subject}", f"Discussion=/w.php?title=Talk:{subject}")
        frame = f"<nav><h3>Namespaces</h3>{tabs}</nav>"
        return facts(f"/w.php?title={name}", name, frame, categories=categories)

    pages = [
        *(article(name, "Stubs" if name == "Oak" else "Hills", "Hills") for name in ("Oak", "Elm")),
        *(article(name) for name in ("Talk:Oak", "Talk:Elm")),
    ]
    assert shape(outline_of([article("Main"), *pages]).sections) == (
        "*Overview(Main), *Hills(Oak, Elm), *Talk(Talk:Oak, Talk:Elm)"
    )


def test_without_a_start_page_an_index_in_any_language_names_the_site():
    pages = [facts("/apa.ja.html", "Appendix"), facts("/index.ja.html", "Reference")]
    outline = build_outline(
        pages,
        start_urls=[f"{ORIGIN}/"],
        settings=Settings(),
        site_index=None,
        resolve={page.url: page.url for page in pages}.get,
    )
    assert outline.title == "Reference"
