"""What retrieval finds, seen in the mirror that a whole build writes."""

from pathlib import Path

from tests.support.builds import build, corpus, fates, published, stamps
from tests.support.retrieval import markdown, needs_chromium, pdf
from tests.support.site import Reply, page, text


def test_a_site_with_its_own_markdown_loses_no_page(serve):
    site = serve(
        {
            "/robots.txt": text("User-agent: *\nContent-Signal: ai-train=no\nAllow: /"),
            "/llms.txt": text("# Site\n\n## Docs\n\n- [A](/a.md)\n- [Orphan](/orphan.md)"),
            "/": page("Home", links=["/a"]),
            "/a": page("Guide", "<p>The guide in its own</p>", links=["/html-only"]),
            "/a.md": markdown("# Guide\n\nThe guide in its own Markdown.\n"),
            "/html-only": page("Plain"),
            "/orphan": page("Orphan"),
            "/orphan.md": markdown("# Orphan\n\nOnly llms.txt leads here.\n"),
        }
    )
    build(site.url())
    records = corpus()
    assert {record["title"] for record in records.values()} == {"Home", "Guide", "Plain", "Orphan"}
    assert len(records) == 4
    guide = records[site.url("/a")]
    assert "in its own Markdown" in guide["text"]
    assert guide["provenance"]["selected_by"] == "llms_txt"
    assert guide["provenance"]["content_signals"] == {"ai-train": "no"}
    assert "Content-Signal: ai-train=no" in Path("dist/robots.txt").read_text(encoding="utf-8")

    before = stamps()
    build(site.url())
    assert stamps() == before


def test_pdfs_are_pages_and_a_scan_is_reported(serve):
    manual = pdf([(24, "Valve manual"), (11, "The valve opens under pressure.")])
    site = serve(
        {
            "/": page("Home", links=["/manual.pdf", "/scan.pdf"]),
            "/manual.pdf": Reply(manual, content_type="application/pdf"),
            "/scan.pdf": Reply(pdf([]), content_type="application/pdf"),
        }
    )
    report = build(site.url())
    assert "opens under pressure" in corpus()[site.url("/manual.pdf")]["text"]
    assert fates(report, site)["/scan.pdf"] == "skipped:empty"


@needs_chromium
def test_a_client_rendered_site_is_crawled_through_the_links_that_it_draws(serve):
    shell = '<!doctype html><body><div id="root"></div><script type="module" src="/a.js"></script>'
    app = """
    const next = {"/": "/one", "/one": "/two", "/two": "/"}[location.pathname];
    root.innerHTML = `<main><h1>Page ${location.pathname}</h1>
      <p>A script drew this page, which leads on to <a href="${next}">the next</a>.</p></main>`;
    """
    routes = dict.fromkeys(["/", "/one", "/two"], shell)
    site = serve(routes | {"/a.js": text(app, content_type="text/javascript")})
    build(site.url())
    assert published(site) == set(routes)
    assert "A script drew this page" in corpus()[site.url("/two")]["text"]
