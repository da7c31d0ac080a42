"""Input past each stated limit is refused as too large, within a cap on memory."""

import gzip
import json
import sys
from pathlib import Path

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._extract.limits import MAX_LINKS, MAX_NESTING, MAX_TABLE_CELLS, MAX_TAGS
from sitefold._formats.sitemap import MAX_SITEMAP_MARKUP, MAX_SITEMAP_URLS, parse_sitemap
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.urls import MAX_URL_LENGTH
from sitefold._workers.pool import ProcessPool
from tests.support.faults import (
    build_arguments,
    corpus_text,
    gzip_of_one_gib,
    marked,
    routes_around,
)
from tests.support.processes import SITEFOLD, run_measured
from tests.support.site import Reply

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's RLIMIT_DATA")

MAX_MEGABYTES = 400
URL = "https://docs.example.com/"

PAGES = {
    "tags": lambda: "<br>" * (MAX_TAGS + 1),
    "nesting": lambda: "<div>" * (2 * MAX_NESTING),
    "nested tables": lambda: "<table><tr><td>x" * MAX_NESTING,
    "links": lambda: "".join(f'<a href="/{n}">x</a>' for n in range(MAX_LINKS + 1)),
    "column spans": lambda: (
        "<table><tr><th>a<th>b" + "<tr><td colspan=1000>x<td>y" * (MAX_TABLE_CELLS // 1000 + 1)
    ),
    "row spans": lambda: (
        "<table><tr><th>a<th>b<tr>" + "<td colspan=1000 rowspan=65534>x" * 50 + "<tr><td>y" * 5000
    ),
}
SITEMAPS = {
    "inflated bytes": gzip_of_one_gib,
    "urls": lambda: b"<urlset>" + b"<url><loc/></url>" * (MAX_SITEMAP_URLS + 1),
    "markup": lambda: gzip.compress(b"<urlset>" + b"<a/>" * MAX_SITEMAP_MARKUP),
    "nesting": lambda: b"<urlset>" + b"<url>" * 1_000_000,
}


async def check_refused(function, *args):
    """A worker that passes its cap fails with another reason."""
    async with ProcessPool(1, max_bytes=MAX_MEGABYTES << 20) as pool:
        with pytest.raises(ExtractionError, match="more than") as refusal:
            await pool.run(function, *args)
    assert refusal.value.reason is Reason.TOO_LARGE


@pytest.mark.parametrize("name", PAGES)
async def test_a_page_past_a_limit(name):
    await check_refused(extract_html, marked("big", PAGES[name]()), URL, ExtractOptions())


@pytest.mark.parametrize("name", SITEMAPS)
async def test_a_sitemap_past_a_limit(name):
    await check_refused(parse_sitemap, SITEMAPS[name](), URL)


async def test_text_under_5000_unclosed_tags_is_kept():
    html = marked("top", "<div><span>" * 2500 + "<p>The last words are MARKdeep.")
    async with ProcessPool(1, max_bytes=MAX_MEGABYTES << 20) as pool:
        document = await pool.run(extract_html, html, URL, ExtractOptions())
    assert "MARKdeep" in document.markdown


def test_a_build_refuses_a_large_body_a_long_url_and_a_large_sitemap_and_goes_on(serve):
    large = marked("large", " " * CrawlSettings().max_body_bytes)
    long = "/" + "a" * MAX_URL_LENGTH
    routes = {
        "/large": large,
        long: marked("long"),
        "/sitemap.xml": Reply(gzip_of_one_gib(), content_type="application/gzip"),
    }
    site = serve(routes_around(routes, links=["/large", long]))
    code, log, megabytes = run_measured([*SITEFOLD, *build_arguments(site, "--report", "run.json")])
    assert code == 3
    assert megabytes < MAX_MEGABYTES
    reasons = {e["url"]: e["reason"] for e in json.loads(Path("run.json").read_bytes())["urls"]}
    assert reasons[site.url("/large")] == "too_large"
    assert "url_too_long" in reasons.values()
    assert long not in site.targets()
    assert "sitemap.xml has more than" in log
    assert "MARKafter" in corpus_text()
