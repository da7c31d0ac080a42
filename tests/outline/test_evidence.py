"""Groups and names are real only where the site's sources bear them out."""

import pytest

from tests.support.outline import PROSE, facts, links, outline_of, sections, shape, site

GROUPS = ("Start", ["Why=/why", "How=/how"]), ("Use", ["Run=/run", "Fix=/fix"])
TRUE = "*Overview(Home), *Start(Why, How), *Use(Run, Fix)"


@pytest.mark.parametrize(
    "stray",
    [
        "<small>1.5.1</small>",
        "<div>Lantern 10.5.0</div>",
        "<div>Loading</div>",
        "<div>Fire with confidence</div>",
        "<p>www.example.org</p>",
        '<div><a href="https://git.example/lantern">GitHub</a></div>',
        '<div><a href="/">Lantern</a></div>',
        "<button>Collapse Sidebar</button>",
    ],
)
def test_stray_text_above_a_sidebar_is_no_parent(stray):
    pages = site(
        f"<nav>{stray}{links(*GROUPS)}</nav>", "fix", "how", "run", "why", site_name="Lantern"
    )
    pages += site("", "lone/a", "lone/b")[1:]
    assert sections(pages) == f"{TRUE}, *Lone(A, B)"


def test_versions_name_groups_when_they_stand_side_by_side():
    frame = f"<nav>{links(('v2.0', ['A=/a', 'B=/b']), ('v1.0', ['C=/c', 'D=/d']))}</nav>"
    assert sections(site(frame, *"abcd")) == "*Overview(Home), *v2.0(A, B), *v1.0(C, D)"


def test_an_item_that_links_to_a_fragment_heads_nothing():
    frame = f"<nav>{links('A=/a', 'Licence=/a#licence', 'B=/b', 'C=/c')}</nav>"
    assert sections(site(frame, *"cba")) == "*Pages(Home, A, B, C)"


def test_badges_and_counts_stay_out_of_names():
    groups = links(*GROUPS).replace("Start", 'Start <span class="sl-badge">New</span>')
    groups = groups.replace("Use", "Use (2)")
    assert sections(site(f"<nav>{groups}</nav>", "fix", "how", "run", "why")) == TRUE


def docs(bar, *more):
    """A manual in /docs/, under a header."""
    start = "Start", ["Why=/docs/why", "How=/docs/how"]
    sidebar = links(start, ("Use", ["Run=/docs/run", "Fix=/docs/fix", *more]))
    header = f"<header>{links(*bar)}</header>"
    names = (f"docs/{name}" for name in ("fix", "how", "run", "why"))
    return [
        *site(header, "blog/a", "blog/b"),
        *site(f"{header}<aside>{sidebar}</aside>", *names)[1:],
    ]


@pytest.mark.parametrize(
    ("tab", "name"),
    [
        ("Manual=/docs/why", "Manual"),
        ("Fixing=/docs/fix", "Docs"),
        ("Get started=/docs/why", "Docs"),
    ],
)
def test_a_tab_names_a_sidebar_only_if_it_is_the_way_in(tab, name):
    assert f"*{name}(*Start(Why, How), *Use(Run, Fix))" in sections(docs([tab, "Blog=/blog/a"]))


def test_a_link_into_another_sidebars_pages_claims_none():
    pages = docs([], "Tool=/cli/x")
    pages += site(f"<aside>{links('X=/cli/x', 'Y=/cli/y')}</aside>", "cli/y", "cli/x")[1:]
    assert "*Use(Run, Fix)), *CLI(X, Y)" in sections(pages)


def test_pages_that_a_sidebar_omits_join_its_part_of_the_site():
    assert "*Use(Run, Fix), Old)" in sections([*docs([]), facts("/docs/old", "Old")])


def test_links_that_change_from_page_to_page_make_no_group():
    names = "abcdef"
    pages = [
        facts(f"/{name}", name, f"<nav>{links(('Nearby', [f'{n}=/{n}' for n in near]))}</nav>")
        for name, near in zip(names, ("ab", "bc", "cd", "de", "ef", "fa"), strict=True)
    ]
    assert sections([*site(""), *pages]) == f"*Pages(Home, {', '.join(names)})"


def test_a_heading_in_prose_claims_no_pages():
    prose = f"{PROSE}<h2>Compared to others</h2>{links('A=/ref/a', 'B=/ref/b')}<h2>Usage</h2>"
    pages = site("", *(f"ref/{name}" for name in "abcdefghijkl"))
    pages[0] = facts("/", "Home", content=f'{prose}<pre><a href="/ref/c">c</a>()</pre>')
    assert [section.title for section in outline_of(pages).sections] == ["Overview", "Ref"]


def test_a_list_amid_prose_is_a_group_if_the_header_leads_to_it():
    def pages(bar):
        frame = f"<header>{links(bar, 'A=/z')}</header>"
        hub = facts("/guides", "Guides", frame, PROSE + links("C=/c", "B=/b", "A=/a"))
        return [*site(frame, *"abcz", *"defg"), hub]

    assert "Guides(C, B, A)" in sections(pages("Guides=/guides"))
    assert "Guides(" not in sections(pages("D=/d"))


def test_closed_categories_keep_their_order_though_their_pages_are_unpublished():
    groups = {"Start": "ab", "Use": "cd", "Look up": "ef"}

    def sidebar(shown):
        items = (
            (f"{name}=/category/{own}", [f"{n}=/{n}" for n in own if own == shown])
            for name, own in groups.items()
        )
        return f"<nav>{links(*items)}</nav>"

    pages = [page for own in ("ef", "cd", "ab") for page in site(sidebar(own), *own)[1:]]
    assert (
        sections([*site(""), *pages]) == "*Overview(Home), *Start(A, B), *Use(C, D), *Look up(E, F)"
    )


def test_a_menus_selection_of_posts_is_no_group():
    frame = f"<aside>{links(('Beliebt', ['1=/blog/1', '2=/blog/2']))}</aside>"
    posts = [
        facts(f"/blog/{n}", str(n), frame, author="F", published=f"2024-01-0{n}")
        for n in range(1, 6)
    ]
    assert sections([*site(frame), *posts]) == "*Overview(Home), *Blog(5, 4, 3, 2, 1)"


def test_a_manual_that_dates_its_pages_keeps_its_sidebar():
    pages = site(
        f"<nav>{links(*GROUPS)}</nav>",
        "fix",
        "how",
        "run",
        "why",
        author="F",
        published="2024-01-01",
    )
    assert sections(pages) == TRUE


def test_one_name_is_one_section():
    frame = f"<header>{links(('Themes', ['A=/a', 'B=/b']), 'Z=/z')}</header>"
    pages = site(frame, "a", "b", "z", "themes/c", "themes/d")
    assert sections(pages) == "*Overview(Home, Z), *Themes(A, B, C, D)"


def test_pages_between_groups_get_plain_headings_and_few_stand_alone():
    items = GROUPS[0], "A=/a", "B=/b", GROUPS[1], "C=/c", ("More", ["X=/x", "Y=/y"]), "D=/d", "E=/e"
    pages = site(f"<nav>{links(*items)}</nav>", "why", "how", "run", "fix", *"abcdexy")
    assert sections(pages) == (
        "*Overview(Home), *Start(Why, How), *More pages(A, B), *Use(Run, Fix), C, *More(X, Y),"
        " *Other pages(D, E)"
    )


def test_a_folder_is_named_after_its_front_page_unless_that_says_nothing():
    fronts = facts("/a/", "Keeping bees"), facts("/how-to/", "Introduction")
    pages = [*site("", "a/1", "how-to/2"), *fronts]
    assert sections(pages) == "*Overview(Home), Keeping bees(1), How to(2)"


def test_a_lone_heading_over_a_sites_llms_txt_is_no_section():
    text = "# L\n## Table of Contents\n### Start\n- [W](/why)\n- [H](/how)\n"
    text += "### Use\n- [R](/run)\n- [F](/fix)\n"
    pages = site("", "fix", "how", "run", "why", "x", "y", "z")
    assert shape(outline_of(pages, llms_txt=text).sections) == f"{TRUE}, *Other pages(X, Y, Z)"


def test_a_page_that_a_sidebar_lists_twice_takes_nothing_with_it():
    frame = f"<nav>{links(*GROUPS, 'Why=/why')}</nav>"
    assert sections([*site(""), *site(frame, "fix", "how", "run", "why")[1:]]) == TRUE
