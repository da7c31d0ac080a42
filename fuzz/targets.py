"""What is fuzzed: for each parser, valid inputs to start from and what must hold of any result."""

import random
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cmarkgfm

from sitefold._extract.kinds import read_document
from sitefold._extract.kinds.html import extract_html
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._formats.llms_txt import parse_llms_txt
from sitefold._formats.robots import parse_robots
from sitefold._formats.sitemap import parse_sitemap
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.kinds import KINDS
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url

URL = "https://docs.example.com/guide/page.html"
TESTS = Path(__file__).parents[1] / "tests"


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: list[bytes]


def check_urls(urls: Iterable[str]) -> None:
    for url in urls:
        assert normalise_url(url) == url, f"{url!r} is not normalised"


def check_robots(data: bytes) -> None:
    """The last line is the path that is asked about."""
    body, _, path = data.rpartition(b"\n")
    robots = parse_robots(body, URL)
    url = normalise_url(path.decode(errors="replace"), URL) or URL
    rules = robots.rules_for("sitefold/1.0")
    rules.signals(url)
    check_urls(robots.sitemaps)
    assert 0 <= rules.crawl_delay < float("inf")
    assert not re.search(r"[\r\n\0]", "".join(rules.usage_lines))
    with_crlf = parse_robots(body.replace(b"\n", b"\r\n"), URL)
    assert with_crlf.allows(url, "sitefold") == robots.allows(url, "sitefold")


def check_sitemap(data: bytes) -> None:
    sitemap = parse_sitemap(data, URL)
    check_urls(sitemap.pages + sitemap.sitemaps)


def check_llms_txt(data: bytes) -> None:
    text = data.decode(errors="replace")
    index = parse_llms_txt(text, URL)
    check_urls(link.url for link in index.links)
    for link in index.links:
        assert "\n" not in link.title + link.notes
        assert not link.notes_span or 0 <= link.notes_span[0] <= link.notes_span[1] <= len(text)


def check_document(document: Document) -> None:
    check_urls(document.outlinks)
    assert "\n" not in document.title
    assert 0 <= document.quality <= 1
    assert all(0 <= entry.section < len(document.headings) for entry in document.definitions)
    assert not document.markdown or re.match(r"#(?:\s|$)", document.markdown), "no H1 first"
    document.markdown.encode()
    places = document.places
    assert len(places.headings) == len(document.headings)
    assert len(places.definitions) == len(document.definitions)
    for *_, start, end in (*places.headings, *places.definitions, *places.anchors):
        assert 0 <= start <= end <= len(document.markdown)


def check_html(data: bytes) -> None:
    document = extract_html(data, URL, ExtractOptions())
    check_document(document)
    html = cmarkgfm.markdown_to_html_with_extensions(
        document.markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE, ["table"]
    )
    assert not re.search("<(?:script|div|span|nav)", html), "a page's own markup came through"


def check_tags(data: bytes) -> None:
    """Each pair of bytes picks a piece of HTML, so every mutation changes the tree's shape."""
    pools = (PLAIN_TAGS, PLAIN_TAGS, MARKED_TAGS, TEXTS)
    pieces = []
    for high, low in zip(data[:200:2], data[1:200:2], strict=False):
        pool = pools[high % len(pools)]
        pieces.append(pool[(high // len(pools) * 256 + low) % len(pool)])
    check_html(b"".join(pieces))


def read_as(kind: str, data: bytes) -> Document:
    page = Snapshot(url=URL, content_type=KINDS[kind].media_types[0], body=data)
    return read_document(page, ExtractOptions())


def check_kind(kind: str, data: bytes) -> None:
    check_document(read_as(kind, data))


def check_markdown(data: bytes) -> None:
    check_document(markdown_document(data.decode(errors="replace"), URL, ExtractOptions()))


ROBOTS = b"""\xef\xbb\xbfUser-agent: other
User-Agent: sitefold # us
Disallow: /private*/a%2Fb$
Allow: /private/caf\xc3\xa9?x=*
Crawl-delay: 1.5
Content-Signal: search=yes, ai-train=no
Content-Usage: /private/ train-ai=n

User-agent: *
Disallow:
Sitemap: /sitemap.xml
/private/a%2fb"""
SITEMAPS = [
    b'<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="urn:s"><url><loc>https://a.example/'
    b"?a=1&amp;b&utm_source=%41;jsessionid=1</loc><image:loc>/i</image:loc></url></urlset>",
    b"<sitemapindex><sitemap><loc><![CDATA[/a.xml.gz]]></loc></sitemap></sitemapindex>",
    b'<rss><channel><item><link>/a</link><guid isPermaLink="false">1</guid></item></channel></rss>',
    b'<feed xml:base="/b/"><entry><link rel="alternate" href="../a"/></entry></feed>',
    b"https://u:p@a.example:443/%2e%2E/a#b\r\nhttp://[::1]/b?sid=1&&c\n",
]
MARKDOWN = b"""---
title: "Manual"
---
# The *manual* #
> A summary &amp; more

Base URL: https://a.example/docs/

Guides
------
- [One \\[1\\]](<a b.md> "title"): notes, see [two](/two(2).md)
  that go on
* ![image](i.png) <https://a.example/c> `[no](link)` [ref]

```python
# not a heading
```
[ref]: ../ref.md
## Optional {#more}
"""
OTHER_KINDS = {
    "rst": b"Title\n=====\n\n.. _label:\n\n.. note:: *A* `b <c>`_ :ref:`d`\n\n- e::\n\n    f\n",
    "csv": b'name,size\r\n"a, ""b""",1\r\n',
    "notebook": b'{"nbformat": 4, "cells": [{"cell_type": "markdown", "source": ["# A"]}, '
    b'{"cell_type": "code", "source": "b", "outputs": [{"output_type": "stream", "text": "c"}]}]}',
    "openapi": b"""openapi: 3.0.0
info: {title: Jobs}
paths:
  /jobs:
    get:
      parameters: [{name: id, in: query, schema: {$ref: "#/components/schemas/Job"}}]
      responses: {"200": {description: A job}}
components:
  schemas:
    Job: {type: object, properties: {next: {$ref: "#/components/schemas/Job"}}}
""",
}

PAGES = [path.read_bytes() for path in sorted(TESTS.rglob("*.html"))]
PLAIN_TAGS = sorted({tag + b">" for page in PAGES for tag in re.findall(rb"</?\w+", page)})
MARKED_TAGS = sorted({tag for page in PAGES for tag in re.findall(rb"<\w+ [^<>]*>", page)})
TEXTS = [
    b"&lt;div&gt;",
    b"&lt;",
    b"div&gt;",
    b"\n\n",
    b" ",
    *b"word ` ``` $ \\ | * [ ] # 1.".split(),
]

TARGETS = {
    "robots": Target(check_robots, [ROBOTS]),
    "sitemap": Target(check_sitemap, SITEMAPS),
    "llms-txt": Target(check_llms_txt, [MARKDOWN]),
    "markdown": Target(check_markdown, [MARKDOWN]),
    **{kind: Target(partial(check_kind, kind), [seed]) for kind, seed in OTHER_KINDS.items()},
    "html": Target(check_html, PAGES),
    "tags": Target(check_tags, [random.Random(seed).randbytes(200) for seed in range(100)]),
}
