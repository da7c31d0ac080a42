"""Small mirrors written straight from Page records, and real servers to put in front of them."""

import contextlib
import http.client
import shutil
import socket
import subprocess
import time
from typing import NamedTuple

import pytest

from sitefold._mirror.corpus import corpus_line
from sitefold._mirror.manifest import Manifest
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.page import Enrichment, Page, PageEntry, PagePaths, PublishedProvenance
from sitefold._publish.filter_data import FilterFiles, page_records
from sitefold._publish.index_terms import index_terms
from sitefold._publish.pages.body import render_body
from sitefold._publish.pages.links import PageLinks
from sitefold._publish.pages.twin import render_twin
from sitefold._publish.pages.view import render_view
from sitefold._publish.reading_order import Neighbours, with_neighbours
from sitefold._publish.root import root_files
from sitefold._publish.site import SiteInfo
from sitefold._search.parsed_page import ParsedPage
from tests.support.systems import MUST_HAVE_PROGRAMS

SOURCE = "https://docs.example.com/"
DATE = "2026-03-04T05:06:07Z"


def make_site(**fields):
    return SiteInfo(**{"name": "Example", "brand": "Example", "source_url": SOURCE} | fields)


def make_page(stem="guide/intro", body="Some words.", **fields):
    """The page published as STEM.html and STEM.md. `body` is what follows its H1."""
    enrichment = fields.pop("enrichment", Enrichment())
    title = fields.get("title", stem)
    url = fields.get("url", f"{SOURCE}{stem}.html")
    provenance = PublishedProvenance(
        final_url=url,
        selected_by="direct",
        robots_verdict="allowed_implicit",
        content_signals={"ai-train": "no"},
        fetched_at=DATE,
        extractor="default",
        extractor_version="1",
        quality_score=0.9,
        warnings=(),
        source_hash="sha256:0",
        markdown_hash="sha256:1",
    )
    defaults = {
        "url": url,
        "paths": PagePaths(f"{stem}.html", f"{stem}.md"),
        "title": title,
        "description": f"About {title}.",
        "markdown": f"# {stem}\n\n{body}\n",
        "breadcrumbs": (),
        "headings": (),
        "definitions": (),
        "language": "en",
        "direction": "",
        "word_count": len(body.split()),
        "last_updated": DATE,
        "provenance": provenance,
        "summary": enrichment.summary,
        "faqs": enrichment.faqs,
    }
    return Page(**defaults | fields)


def entry_of(page):
    return PageEntry(page.url, page.paths, page.title, page.description, page.last_updated)


def locator(*pages):
    return {page.url: page.paths for page in pages}.get


def view_of(page, site, locate, around=None):
    body = render_body(ParsedPage(page), PageLinks(page.paths, site, locate).in_view)
    return render_view(page, body, around or Neighbours(), site), body


def twin_of(page, site, locate):
    return render_twin(ParsedPage(page), site, PageLinks(page.paths, site, locate))


def whole_files(files):
    return {name: "".join(text) for name, text in files}


def write_mirror(folder, pages, site, outline=None):
    nodes = tuple(OutlineNode(page.title, page.url) for page in pages)
    outline = outline or Outline(site.name, "A summary.", (OutlineNode("Pages", None, nodes),))
    entries, locate = {page.url: entry_of(page) for page in pages}, locator(*pages)
    neighbours = {entry.url: around for entry, around in with_neighbours(outline, entries)}
    files, data = {}, FilterFiles(is_large=site.is_large)
    for page in pages:
        files[page.paths.view], body = view_of(page, site, locate, neighbours[page.url])
        files[page.paths.twin] = twin_of(page, site, locate)
        terms = index_terms(ParsedPage(page), PageLinks(page.paths, site, locate).in_view)
        records = page_records(page, body, terms, neighbours[page.url], site)
        files.update(data.add(records))
    files |= whole_files(root_files(outline, entries, site, data))
    files["llms.txt"] = f"# {site.name}\n\n- [First]({site.href(pages[0].paths.twin)})\n"
    files["corpus.jsonl"] = b"".join(corpus_line(page, site) for page in pages).decode()
    files["manifest.json"] = b"".join(Manifest(cache=site.base_url, files={}).lines()).decode()
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


def program(name):
    """The path of a system program. Without it a test is skipped, except in CI."""
    if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
        return found
    return (pytest.fail if MUST_HAVE_PROGRAMS else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(command, port, cwd):
    """Runs a server until the block ends. The block starts once the port answers."""
    with subprocess.Popen(command, cwd=cwd, start_new_session=True) as process:
        try:
            while True:
                assert process.poll() is None, f"{command[0]} did not start"
                with contextlib.suppress(ConnectionError):
                    socket.create_connection(("127.0.0.1", port)).close()
                    break
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


def request(port, target, headers=None, method="GET"):
    """Sends the target exactly as written, and follows no redirect."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as client:
        client.request(method, target, headers=headers or {})
        response = client.getresponse()
        return Answer(response.status, response.headers, response.read().decode())
