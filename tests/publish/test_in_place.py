"""Twins and llms files inside the owner's own site."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest

import sitefold
from sitefold._mirror.web_root import WebRoot
from sitefold._publish.pages.head_links import with_head_links
from tests.support.builds import build, contents, hub, stamps
from tests.support.site import Reply, page
from tests.support.systems import needs_posix

BASE = "https://example.com/notes/"
LINKS = ["/notes/", "/notes/about.html", "/notes/guide/"]
OWN = {
    "index.html": page("Notes", links=LINKS),
    "about.html": page("About", '<p>Start with <a href="/notes/guide/">the guide</a> today.</p>'),
    "guide/index.html": page("Guide", links=LINKS),
    "sitemap.html": page("Map of the gardens"),
    "manifest.json": '{"name": "An app", "files": 3}',
    "robots.txt": "User-agent: *\nAllow: /\n",
}
OURS = {"llms.txt", "llms-full.txt", "index.md", "about.md", "guide/index.md", "sitemap.md"}


def write(files, folder="public"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(text.encode())


def publish(source="public", output=None, **options):
    notices = []
    defaults = {"base_url": BASE} if output is None else {}
    build(source, output, in_place=True, notify=notices.append, **defaults | options)
    return " ".join(notices)


def read(name):
    return Path("public", name).read_text(encoding="utf-8")


def listed(index="llms.txt"):
    return re.findall(r"^- \[.*?\]\((.*?)\)", read(index), re.MULTILINE)


def test_only_twins_and_llms_files_are_added():
    write(OWN)
    publish()
    assert contents("public").keys() == OWN.keys() | OURS
    assert all(read(name) == text for name, text in OWN.items())
    assert set(listed()) == {BASE + name for name in OURS if name.endswith(".md")}
    assert f"[the guide]({BASE}guide/index.md)" in read("about.md")
    assert f'url: "{BASE}about.html"' in read("about.md")
    assert "corpus" not in read("llms.txt")


def test_without_an_address_a_twin_in_a_folder_still_reaches_images_and_downloads():
    body = '<p>Wire it <img src="/img/a.png" alt="so">, as <a href="kit.zip">the kit</a> is.</p>'
    write({"index.html": page("Notes", links=["/guide/"]), "guide/index.html": page("Guide", body)})
    publish(base_url="")
    assert "![so](../img/a.png), as [the kit](../guide/kit.zip)" in read("guide/index.md")
    assert "![so](img/a.png)" in read("llms-full.txt")


@pytest.mark.parametrize(
    ("listings", "links", "is_published"),
    [(True, [], False), (True, ["/notes/drafts/plan.html"], True), (False, [], True)],
    ids=["pelican", "linked", "another generator"],
)
def test_pelicans_drafts_get_no_twin(listings, links, is_published):
    write({"index.html": page("Notes", links=links), "drafts/plan.html": page("Plan")})
    write(
        {f"{name}.html": page(name) for name in ("archives", "authors", "categories") if listings}
    )
    publish()
    assert Path("public/drafts/plan.md").exists() is is_published


@pytest.mark.parametrize("has_state", [True, False])
def test_later_runs_follow_the_site(has_state):
    def again(**options):
        if not has_state:
            shutil.rmtree(".sitefold")
        publish(**options)

    write(OWN)
    publish()
    dated = re.sub('last_updated: "....', 'last_updated: "2001', read("about.md"))
    write({"about.md": dated})
    before = stamps("public")
    again()
    assert stamps("public") == before
    for name in ("guide/index.html", "sitemap.html", "about.html"):
        Path("public", name).unlink()
    write({"index.html": page("Only this")})
    again()
    assert {path.name for path in Path("public").iterdir()} == {
        *("index.html", "index.md", "llms.txt", "llms-full.txt", "manifest.json", "robots.txt")
    }
    assert "Only this" in read("index.md") and "About" not in read("llms-full.txt")
    shutil.rmtree("public")
    write(OWN)
    again()
    assert contents("public").keys() == OWN.keys() | OURS


def test_the_owners_files_stay_and_are_named():
    mine = {"about.md": "# About\n\nBy hand.\n", "llms.txt": "# Mine\n"}
    write(OWN | mine)
    assert "about.md, llms.txt" in publish()
    mine["guide/index.md"] = read("guide/index.md") + "\nA line of my own.\n"
    mine["kept.md"] = read("sitemap.md")
    write(mine)
    assert "guide/index.md" in publish(clean=True)
    for name in ("guide/index.html", "sitemap.html"):
        Path("public", name).unlink()
    publish()
    assert all(read(name) == text for name, text in mine.items())
    Path("public/llms.txt").unlink()
    publish()
    assert BASE + "index.md" in listed()


@pytest.mark.parametrize("seed", range(3))
def test_after_any_events_the_owners_files_stand_and_ours_match_the_pages(seed, monkeypatch):
    chance, mine = random.Random(seed), {"index.html": OWN["index.html"]}
    write(mine)
    for step in range(12):
        stem = chance.choice(["a", "b/index", "b/c"])
        name = f"{stem}.{chance.choice(['html', 'html', 'md'])}"
        if name in mine and chance.random() < 0.6:
            Path("public", name).unlink()
            del mine[name]
        else:
            mine[name] = page(f"{stem} at step {step}") if name.endswith("l") else f"# Own {step}"
            write({name: mine[name]})
        if chance.random() < 0.3:
            shutil.rmtree(".sitefold", ignore_errors=True)
        if chance.random() < 0.3:
            # A build that dies between writing new twins and removing old ones.
            with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
                patch.setattr(WebRoot, "remove", lambda *_: 1 / 0)
                publish(index_twin="content.md")
        publish(clean=chance.random() < 0.2)
        assert all(read(name) == text for name, text in mine.items())
        twins = {name.replace(".html", ".md"): name for name in mine}
        ours = contents("public").keys() - mine.keys()
        assert ours == {"llms.txt", "llms-full.txt", *twins} - mine.keys()
        for twin in ours & twins.keys():
            assert re.search("<h1>(.*)</h1>", mine[twins[twin]])[1] in read(twin)


def test_a_folder_that_changed_after_an_interrupted_build_is_read_anew():
    def stop(phase, done, total):
        if phase == "Writing":
            raise RuntimeError

    write(OWN)
    with pytest.raises(RuntimeError):
        publish(progress=stop)
    write({"about.html": page("About us")})
    Path("public/guide/index.html").unlink()
    publish()
    assert "# About us" in read("about.md") and "guide/index.md" not in contents("public")


def test_an_emptied_file_loses_its_twin():
    write(OWN)
    publish()
    write({"about.html": ""})
    publish()
    assert "about.md" not in contents("public")


def test_a_site_published_in_a_subfolder_is_not_ours_to_remove(serve):
    write(OWN, "public/notes")
    publish("public/notes")
    before = contents("public/notes")
    publish(serve(hub("a")).url(), "public")
    assert contents("public/notes") == before


def test_a_twin_takes_its_pages_name_however_long():
    slug = "長い題名" * 12
    write(OWN | {f"{slug}/index.html": page("Long"), "v1.md/f.php.html": page("Script")})
    publish()
    assert {f"{slug}/index.md", "v1.md/f_php.md"} <= contents("public").keys()


@needs_posix
def test_a_linked_folder_does_not_make_runs_differ():
    write(OWN | {"index.html": page("Notes", links=["latest/", "guide/"])})
    Path("public/latest").symlink_to("guide")
    publish(add_links=True)
    before = stamps("public")
    publish(add_links=True)
    assert stamps("public") == before
    assert all(Path("public", url.removeprefix(BASE)).is_file() for url in listed())


@pytest.mark.parametrize("script", [{}, {"index.php": "<?php"}])
def test_section_indexes_hide_no_page_and_go_when_the_site_shrinks(script, monkeypatch):
    plants = {f"plant-{n}.html": page(f"Plant {n}") for n in range(30)}
    write(OWN | script | plants | {"herbs.html": page("Herbs")})
    with monkeypatch.context() as patch:
        patch.setattr("sitefold._publish.llms.layout.MAX_CHARACTERS", 3000)
        publish(sections=[{"title": "Herbs", "match": ["plant-"]}])
    indexes = [url.removeprefix(BASE) for url in listed() if url.endswith("llms.txt")]
    assert len({url for index in indexes for url in listed(index)}) == len(plants)
    assert all(index.startswith("_markdown/") == bool(script) for index in indexes)
    assert not Path("public/herbs").exists()
    publish()
    assert not any(Path("public", index).parent.exists() for index in indexes)


def test_a_corpus_is_written_and_removed_as_the_setting_says():
    write(OWN)
    publish(corpus=True)
    records = [json.loads(line) for line in read("corpus.jsonl").splitlines()]
    assert all(record["cache_html"] == record["url"] for record in records)
    assert sitefold.search("public", "gardens")[0].url.startswith(BASE + "sitemap.html")
    publish()
    assert contents("public").keys() == OWN.keys() | OURS


def test_no_folder_hides_a_page_that_a_script_serves(serve):
    write({"index.php": "<?php", "wp-content/style.css": ""})
    site = serve(hub("about/", "about/team/", "?p=1"))
    publish(site.url(), "public")
    folders = {path.name for path in Path("public").iterdir() if path.is_dir()}
    assert folders == {"wp-content", "_markdown"}
    names = {url.removeprefix(site.url()) for url in listed()}
    assert names == {"index.md", "about.md", "_markdown/about/team/index.md", "index-p-1.md"}
    assert names <= contents("public").keys()


@pytest.mark.parametrize("output", ["public", "public/blog"])
def test_the_output_may_be_the_web_root_or_the_sites_folder_in_it(serve, output):
    site = serve({"/blog/": page("Blog", links=["a"]), "/blog/a": page("First")})
    publish(site.url("/blog/"), output)
    assert {"blog/index.md", "blog/a.md"} <= contents("public").keys()
    assert site.url("/blog/a.md") in Path(output, "llms.txt").read_text()


def test_a_failure_is_no_deletion_even_without_the_state(serve):
    site = serve(hub("a", "b", "c"))
    publish(site.url(), "public")
    twin = read("a.md")
    shutil.rmtree(".sitefold")
    site.routes |= {"/a": Reply(status=500), "/b": Reply(status=404)}
    report = build(site.url(), "public", in_place=True)
    assert not report.complete
    assert read("a.md") == twin and site.url("/a.md") in listed()
    assert not Path("public/b.md").exists()


@pytest.mark.parametrize(
    ("place", "rules", "is_public"),
    [
        ("guide/", "AuthType Basic\r\n  require  valid-user\r\n", False),
        ("guide/", "<IfModule a>\n<Limit GET POST>\nDeny from all\n</Limit>\n</IfModule>", False),
        ("", '<Files "secret.*">\nRequire user ann\n</Files>', False),
        ("", "<FilesMatch ^sec>\nRequire all denied\n</FilesMatch>", False),
        ("guide/", "Require valid-user\n<Files secret.html>\nRequire all granted\n</Files>", True),
        ("guide/", '# Require valid-user\n<FilesMatch "php$">\nDeny from all\n</FilesMatch>', True),
        ("guide/", "<Limit POST>\nRequire valid-user\n</Limit>", True),
        ("", "Require valid-user", True),
    ],
)
def test_what_the_server_keeps_behind_a_password_stays_out(place, rules, is_public):
    write(OWN | {"index.html": page("Notes", links=["guide/a/secret.html"])})
    write({"guide/a/secret.html": page("Salaries")})
    publish()
    write({f"{place}.htaccess": rules})
    publish()
    assert ("Salaries" in read("llms-full.txt")) == is_public
    assert Path("public/guide/a/secret.md").exists() == is_public


def test_an_ignored_element_is_in_no_twin():
    body = "<p>Open the gate.</p><p data-markdown-ignore>Press the green button.</p>"
    write(OWN | {"about.html": page("About", body)})
    publish()
    assert "the gate" in read("about.md")
    assert "green button" not in read("about.md") + read("llms.txt") + read("llms-full.txt")


@pytest.mark.parametrize("extra", ["", "Press the green button."])
def test_the_sites_own_markdown_does_not_bring_an_ignored_element_back(serve, extra):
    text = "Open the gate, and walk up the long path to the house on the hill."
    home = page("Home", f"<p>{text}</p><p data-markdown-ignore>Press the green button.</p>")
    own = Reply(f"# Home\n\n*{text}*\n\n{extra}", headers={"Content-Type": "text/markdown"})
    build(serve({"/": home, "/index.md": own}).url(), "public")
    assert "green button" not in read("index.md")
    assert (f"*{text}*" in read("index.md")) is (not extra)


def test_pages_behind_a_login_need_public(serve):
    site = serve(hub("a"))
    with pytest.raises(sitefold.UsageError, match="--public"):
        publish(site.url(), "public", header=["Cookie: id=1"])
    assert not contents("public")
    publish(site.url(), "public", header=["Cookie: id=1"], public=True)
    assert "a.md" in contents("public")
    site.routes |= {"/": hub()["/"], "/a": Reply(status=403)}
    with pytest.raises(sitefold.BuildError, match="login has lapsed"):
        publish(site.url(), "public", header=["Cookie: id=1"], public=True)
    assert "a.md" in contents("public")


@pytest.mark.parametrize(
    ("source", "options", "remedy"),
    [
        ("public", {"releases": True}, "--releases is for"),
        ("public", {"output": "other"}, "Leave out --output"),
        ("public", {"output": "dist"}, "Leave out --output"),
        ("public", {"in_place": False, "add_links": True}, "Add --in-place"),
        ("public", {"state_dir": "public/state"}, "--state-dir outside"),
        ("sources", {}, "Run the generator first"),
        ("https://example.invalid/", {}, "add --output"),
    ],
)
def test_wrong_usage_writes_nothing(source, options, remedy):
    write(OWN)
    write({"a.md": "# A"}, "sources")
    Path("dist").mkdir()
    with pytest.raises(sitefold.UsageError, match=remedy):
        build(source, **{"in_place": True, "output": None} | options)
    assert contents("public").keys() == OWN.keys()


def test_add_links_changes_only_the_head_and_follows_the_base_url():
    write(OWN)
    publish(add_links=True, base_url="https://preview.example.com/notes/")
    publish(add_links=True)
    links = (
        f'<link rel="alternate" type="text/markdown" href="{BASE}guide/index.md" data-sitefold=""/>'
        f'<link rel="describedby" type="text/plain" href="{BASE}llms.txt" data-sitefold=""/>'
    )
    assert read("guide/index.html") == OWN["guide/index.html"].replace("</head>", f"{links}</head>")


def test_a_page_that_loses_its_twin_loses_its_links():
    write(OWN)
    publish(add_links=True)
    publish(add_links=True, exclude="guide")
    assert read("guide/index.html") == OWN["guide/index.html"]
    assert "about.md" in read("about.html")


@pytest.mark.parametrize("style", ["/notes/css/a.css?v=1", "/css/a.css", "/cdn/b.css"])
def test_a_site_whose_links_start_with_a_path_needs_its_address(style):
    home = OWN["index.html"].replace("</head>", f'<link rel="stylesheet" href="{style}"></head>')
    write(OWN | {"index.html": home, "css/a.css": "", "a.css": ""})
    if "notes" in style:
        with pytest.raises(sitefold.UsageError, match=r"--base-url https://HOST/notes/$"):
            publish(base_url=None)
    publish(base_url=BASE if "notes" in style else None)
    assert "about.md" in contents("public")


def test_links_go_at_the_end_of_any_head():
    pieces = [
        *("<!-- </head> -->", "<script>a = '</head><body>'</script>", "\r\n", "<TITLE>é</TITLE>"),
        *('<meta content="a > b">', "<link rel=icon href=a.png>", "<noscript><img></noscript>"),
    ]
    chance = random.Random(1)
    for _ in range(200):
        head = chance.choice(["<!DOCTYPE html><html><head>", "<!doctype html>"])
        head += "".join(chance.choices(pieces, k=4))
        rest = chance.choice(["</head><body>", "</HEAD>", "<body>", "<header>"]) + "<link>é</head>"
        mark, codec = chance.choice([("", "cp1252"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")])
        linked = with_head_links((mark + head + rest).encode(codec), "a.md", "llms.txt")
        added = linked.decode(codec).removeprefix(mark + head).removesuffix(rest)
        assert re.fullmatch(r'<link [^>]*"a.md"[^>]*><link [^>]*"llms.txt"[^>]*>', added)
        assert with_head_links(linked, "a.md", "llms.txt") == linked


@pytest.mark.parametrize("file", [b"google-site-verification: google1.html", b"<nav>Menu</nav>"])
def test_what_is_no_whole_document_gets_no_links(file):
    assert with_head_links(file, "a.md", "llms.txt") == file


@pytest.mark.parametrize(
    "link", [b"href=x.md type=text/markdown", b'rel="alternate" type="text/markdown" href="x.md"/']
)
def test_the_owners_own_links_are_neither_repeated_nor_changed(link):
    own = b"<head><link %s><link href=/llms.txt></head>" % link
    assert with_head_links(own, "a.md", "llms.txt") == own


def test_a_mirror_of_a_site_under_a_path_does_not_repeat_it():
    write(OWN)
    build("public", source_url=BASE, base_url=BASE)
    assert f"({BASE}about.md)" in Path("dist/llms.txt").read_text()
    assert Path("dist/about.md").is_file()
    assert "CANONICAL:https://example.com/notes/$1.html" in Path("dist/.htaccess").read_text()
