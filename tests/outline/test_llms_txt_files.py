from urllib.parse import urljoin

import pytest
from llms_txt import parse_llms_file
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from sitefold._model.errors import UsageError
from sitefold._model.outline import Outline, OutlineNode, Variant
from sitefold._model.page import PageEntry, PagePaths
from sitefold._publish.llms import layout as llms_layout
from sitefold._publish.llms.files import live_llms_txt_files, llms_txt_files
from sitefold._publish.site import SiteInfo

SOURCE, MIRROR = "https://docs.example.com/", "https://mirror.example.com/m/"
LONG = "A description of about the usual length. " * 7


def node(path, title=None, *children):
    return OutlineNode(title or path, SOURCE + path, children)


def label(title, *children):
    return OutlineNode(title, None, children)


def many(title, folder, number):
    return label(title, *(node(f"{folder}{index}") for index in range(number)))


def entries_of(nodes, description):
    for each in nodes:
        if each.url:
            path = each.url.removeprefix(SOURCE)
            paths = PagePaths(f"{path}.html", f"{path}.md")
            yield each.url, PageEntry(each.url, paths, each.title, description, "")
        yield from entries_of(each.children, description)


def write(*sections, description="About it.", base=MIRROR, name="Site", **more):
    outline = Outline(name, more.get("summary", "Summary."), sections, more.get("variants", ()))
    site = SiteInfo(
        name=name, source_url=SOURCE, base_url=base, audiences=more.get("audiences", ())
    )
    entries = dict(entries_of(sections, description))
    written = list(llms_txt_files(outline, entries, site))
    files = dict(written)
    assert len(files) == len(written)
    assert max(map(len, files.values())) < llms_layout.MAX_CHARACTERS
    pages = [url.replace(SOURCE, MIRROR) + ".md" for url in outline.urls()]
    assert [url for url, _, _ in walk(files)] == pages
    return files


def walk(files, path="llms.txt", level=0):
    """URL, description and depth of each page, as the reference parser finds them."""
    for section in parse_llms_file(files[path]).sections.values():
        for link in section:
            url = urljoin(MIRROR + path, link.url)
            if url.endswith("llms.txt"):
                yield from walk(files, url.removeprefix(MIRROR), level + 1)
            else:
                yield url, link.desc, level


def test_a_small_site_is_one_file():
    guide = node(
        "guide", "Guide", label("Start", node("a", "Intro")), label("Run", node("b", "Intro"))
    )
    api = label("API", node("c", "Jobs", node("d", "Intro")), node("e", "Intro"), node("f", "F"))
    files = write(guide, api, audiences=("Claude",), variants=(Variant("1.0", f"{SOURCE}1.0/"),))
    head, _, body = files.pop("llms.txt").partition("\n\n## ")
    assert not files
    assert head.startswith("# Site\n\n> Summary.\n\n")
    for fact in (f"`{MIRROR}llms-full.txt`", "meant for Claude", f"1.0 at `{SOURCE}1.0/`"):
        assert fact in head
    assert body.replace(MIRROR, "").replace(": About it.", "").split("\n\n") == [
        "Guide",
        "- [Guide](guide.md)\n- [Start: Intro](a.md)\n- [Run: Intro](b.md)",
        "## API",
        "- [Jobs](c.md)\n- [Jobs: Intro](d.md)\n- [API: Intro](e.md)\n- [F](f.md)\n",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "One](/injected) [two",
        "One\n## Injected\n- two",
        "</script><b id=x>",
        "# a #",
        "1. \\",
        "- `*_",
        "---",
    ],
)
@pytest.mark.parametrize("size", [1, 200])
def test_text_stays_text(text, size):
    section = label(text, *(node(f"p({index})", text) for index in range(size)))
    outline = Outline(text, text, (section, label(text, node("last", text))))
    entries = dict(entries_of(outline.sections, text * (1 if size == 1 else 100)))
    site = SiteInfo(name=text, source_url=SOURCE)
    files = dict(llms_txt_files(outline, entries, site))
    assert len(list(walk(files))) == size + 1
    root = LexborHTMLParser(MarkdownIt().render(files["llms.txt"]))
    plain = " ".join(text.split())
    assert [heading.text() for heading in root.css("h1, blockquote > p")] == [plain, plain]
    assert [heading.text() for heading in root.css("h2")] == [plain, f"{plain} (2)"]
    assert root.css("li > a")[-1].text() == plain
    assert len(root.css("a")) == len(root.css("li")) and not root.css("b, em, li code")


@pytest.mark.parametrize("base", [MIRROR, ""])
def test_a_large_site_gets_section_indexes(base):
    files = write(
        many("Start here", "", 3),
        many("The guide", "guide/", 20),
        many("API", "api/", 200),
        many("Con", "c", 20),
        many("Guide", "g", 20),
        description=LONG,
        base=base,
    )
    folders = [path.removesuffix("llms.txt") for path in files]
    assert folders == ["guide/", "api-1/", "api-2/", "con-index/", "guide-2/", ""]
    assert f"- [The guide]({base}guide/llms.txt): Index of 20 pages: guide/0; " in files["llms.txt"]
    assert [level for _, _, level in walk(files)] == [0] * 3 + [1] * 260


@pytest.mark.parametrize(
    ("sections", "pages", "description", "level"),
    [(100, 3, "full", 1), (1, 900, "shorter", 1), (1, 7000, "full", 2)],
)
def test_ever_larger_sites(monkeypatch, sections, pages, description, level):
    monkeypatch.setattr(llms_layout, "MAX_CHARACTERS", 5000)
    files = write(*(many(f"S{n}", f"s{n}-", pages) for n in range(sections)), description=LONG)
    ((notes, depth),) = {(notes, depth) for _, notes, depth in walk(files)}
    assert depth == level
    assert notes == LONG.strip() if description == "full" else notes.endswith("…")


def test_a_base_url_that_leaves_no_room_is_refused():
    with pytest.raises(UsageError, match="base URL"):
        write(many("S", "", 2), base=MIRROR + "a" * 20_000)


def test_links_to_the_live_pages():
    outline = Outline("Site", "S.", (many("Docs", "docs/", 300),))
    described = dict.fromkeys(outline.urls(), LONG)
    assert f"- [docs/0]({SOURCE}docs/0)\n" in dict(live_llms_txt_files(outline, {}))["llms.txt"]
    files = dict(live_llms_txt_files(outline, described, name="own.txt"))
    assert [url for url, _, _ in walk(files, "own.txt")] == list(outline.urls())
    assert len(files) == 4


def test_pages_between_and_after_groups_get_a_plain_heading():
    groups = many("Start", "s", 3), many("Run", "r", 3)
    guide = label("Guide", node("intro"), *groups, node("faq", "FAQ"), node("terms"))
    assert list(parse_llms_file(write(guide)["llms.txt"]).sections) == [
        "Guide",
        "Guide: Start",
        "Guide: Run",
        "Guide: Other pages",
    ]


def test_a_section_index_leaves_a_name_that_is_in_use():
    outline = Outline("Site", "Summary.", (many("API", "api/", 200), many("Guide", "g/", 20)))
    descriptions = dict.fromkeys(outline.urls(), LONG)
    files = dict(live_llms_txt_files(outline, descriptions, is_free="api-1/llms.txt".__ne__))
    assert "api-1-2/llms.txt" in files and "api-1/llms.txt" not in files
