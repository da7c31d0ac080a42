"""The whole way, from a served site to the index of its mirror."""

from pathlib import Path

import yaml
from llms_txt import parse_llms_file

import sitefold
from tests.support.builds import build, corpus, fates
from tests.support.outline import PROSE, links

SIDEBAR = links(("Start", ["Why=/why", "How=/how"]), ("Languages", ["Go=/go/", "IT=/it/"]))


def page(title):
    return (
        f'<html lang="en"><title>{title} | Lantern</title>'
        '<meta name="description" content="The finest job queue of them all.">'
        '<link rel="alternate" hreflang="fr" href="/fr/">'
        f'<header><a href="/fr/">Français</a></header><nav>{SIDEBAR}</nav>'
        f"<main><h1>{title}</h1><p>All that a reader needs to know about {title} is here.</p>"
        f"<h2>Limits of {title}</h2><p>There are few.</p></main>"
    )


def test_a_mirrors_index_follows_the_sidebar_and_names_the_translation(serve):
    titles = {"/": "Home", "/go/": "Go", "/how": "How", "/it/": "IT", "/why": "Why", "/fr/": "Ici"}
    site = serve({path: page(title) for path, title in titles.items()})
    sitefold.build(site.url(), output="dist", delay=0, base_url="https://m.example")

    index = parse_llms_file(Path("dist/llms.txt").read_text(encoding="utf-8"))
    assert (index.title, index.summary) == ("Lantern", "The finest job queue of them all.")
    assert {name: [link.title for link in part] for name, part in index.sections.items()} == {
        "Overview": ["Home"],
        "Start": ["Why", "How"],
        "Languages": ["Go", "IT"],
    }
    why = index.sections["Start"][0]
    assert why.url == "https://m.example/why.md"
    assert why.desc == "All that a reader needs to know about Why is here. Covers: Limits of Why."
    assert f"Français at `{site.url('/fr/')}`" in index.info
    assert "/fr/" not in site.targets()
    whole = Path("dist/llms-full.txt").read_text(encoding="utf-8")
    assert whole.index("about Why") < whole.index("about How") < whole.index("about Go")


def test_an_all_in_one_page_is_left_out_unless_it_has_words_of_its_own(serve):
    chapters = {
        f"/{name}.html": f"<h2>{name}</h2>"
        + "".join(f"<p>The {name} needs care number {n} in every season.</p>" for n in range(20))
        for name in ("pump", "valve", "tank", "hose")
    }
    whole = "".join(chapters.values())
    notes = "".join(f"<p>Errata {n}: this sentence is nowhere else.</p>" for n in range(20))
    bodies = chapters | {"/one.html": whole, "/annotated.html": whole + notes}
    bodies["/"] = "<p>The manual.</p>" + "".join(f'<a href="{p}">{p}</a> ' for p in bodies)
    site = serve(
        {path: f'<div class="body" role="main">{body}</div>' for path, body in bodies.items()}
    )
    report = build(site.url())
    assert set(corpus()) == {site.url(path) for path in bodies if path != "/one.html"}
    assert fates(report, site)["/one.html"] == "skipped:listing"
    assert build(site.url(), keep=["one"]).pages == len(bodies)


def test_a_posts_author_date_and_category_reach_its_twin_and_its_record(serve):
    byline = 'By Fern Oak · 6 May 2021 · <a rel="category" href="/c">Pests: "slugs"</a>'
    site = serve({"/": f"<article><h1>Leeks</h1><p>{byline}</p>{PROSE}</article>"})
    build(site.url())
    record = corpus()[site.url("/")]
    front_matter = yaml.safe_load(Path("dist/index.md").read_text("utf-8").split("---")[1])
    for fields in (record, front_matter):
        assert (fields["author"], fields["published"]) == ("Fern Oak", "2021-05-06")
        assert fields["categories"] == ['Pests: "slugs"']
        assert fields["last_updated"] == "2021-05-06T00:00:00Z"
