"""Build and rebuild a generated site at several sizes: time, and memory of the process tree.

    python benchmarks/scale.py 10000 100000 1000000

The site has ten sections of chapters of 50 pages. A page is about 6 kB, whatever the site's size,
with a sidebar, breadcrumbs, prose, code and a table, and no generator's mark on its content.
The server makes each page on request and answers conditional requests. Its CPU time is shown,
since it shares the machine. 100,000 pages need about 4 GB in the folder for temporary files.
A larger site is built only once.
"""

import argparse
import asyncio
import random
import re
import tempfile
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import cast

from measure import SITEFOLD, Cost, count_lines, measure

SECTIONS = 10
CHAPTER_PAGES = 50
SITEMAP_PAGES = 5000
MOST_REBUILT = 100_000
ETAG = b'"1"'

_rng = random.Random(0)
WORDS = ["".join(_rng.choices("aeioubdfgklmnprstv", k=_rng.randint(3, 9))) for _ in range(2000)]
SENTENCES = [
    "The {} {} is in the {} of a {}, and it {} to {} with {} {}.".format(*_rng.sample(WORDS, 8))
    for _ in range(5000)
]


def name(number: int) -> str:
    return f"{WORDS[number % len(WORDS)].title()} {number}"


def path_of(number: int) -> str:
    """Page 0 is the home page, then come the sections' pages, then the chapters in turn."""
    if number <= SECTIONS:
        return f"/{WORDS[number]}-{number}/" if number else "/"
    first = chapter_of(number)
    chapter = f"{path_of(section_of(number))}{WORDS[first % len(WORDS)]}-{first}/"
    return chapter if number == first else f"{chapter}{WORDS[number % len(WORDS)]}-{number}.html"


def chapter_of(number: int) -> int:
    return number - (number - SECTIONS - 1) % CHAPTER_PAGES


def section_of(number: int) -> int:
    return (number - SECTIONS - 1) // CHAPTER_PAGES % SECTIONS + 1


def link(number: int) -> str:
    return f'<a href="{path_of(number)}">{name(number)}</a>'


@cache
def link_list(numbers: range) -> str:
    return f"<ul>{''.join(f'<li>{link(number)}</li>' for number in numbers)}</ul>"


def page(number: int, size: int) -> str:
    if number > SECTIONS:
        first = chapter_of(number)
        above = [0, section_of(number), first][: 2 if number == first else 3]
        below = range(first, min(first + CHAPTER_PAGES, size))
    elif number:
        above = [0]
        below = range(SECTIONS + 1 + (number - 1) * CHAPTER_PAGES, size, SECTIONS * CHAPTER_PAGES)
    else:
        above, below = [], range(0)
    rng = random.Random(number)
    prose = [" ".join(rng.choices(SENTENCES, k=4)) for _ in range(5)]
    rows = "".join(f"<tr><td>{word}</td><td>{number}</td></tr>" for word in rng.choices(WORDS, k=4))
    return f"""<!doctype html><html lang="en"><head><title>{name(number)} | Manual</title></head>
<body><header><nav>{link_list(range(1, SECTIONS + 1))}</nav></header>
<nav class="sidebar">{link_list(below)}</nav>
<nav aria-label="Breadcrumb">{" / ".join(map(link, above))}</nav>
<main><h1>{name(number)}</h1><p>{prose[0]}</p><p>{prose[1]} See {link(rng.randrange(size))}.</p>
<h2 id="use">Use</h2><p>{prose[2]}</p>
<pre><code class="language-python">import manual\nmanual.open({number})</code></pre>
<h2 id="options">Options</h2><p>{prose[3]}</p>
<table><tr><th>Name</th><th>Default</th></tr>{rows}</table><p>{prose[4]}</p></main>
<footer>Generated for a benchmark.</footer></body></html>"""


def sitemap(root: str, entry: str, urls: Iterable[str]) -> str:
    return f"<{root}>{''.join(f'<{entry}><loc>{url}</loc></{entry}>' for url in urls)}</{root}>"


class Server(asyncio.Protocol):
    """Just enough HTTP for a crawler's GET requests."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.origin = "http://{}:{}".format(*transport.get_extra_info("sockname"))

    def data_received(self, data: bytes) -> None:
        *requests, self.received = (self.received + data).split(b"\r\n\r\n")
        for request in requests:
            status, kind, text = self.answer(request.split()[1].decode(), ETAG in request)
            body = text.encode()
            self.transport.write(
                b"HTTP/1.1 %d -\r\nContent-Type: %b\r\nETag: %b\r\nContent-Length: %d\r\n\r\n%b"
                % (status, kind, ETAG, len(body), body)
            )

    def answer(self, path: str, is_conditional: bool) -> tuple[int, bytes, str]:
        number = int(digits[1]) if (digits := re.search(r"(\d+)\D*$", path)) else 0
        if number < self.size and path == path_of(number):
            if is_conditional:
                return 304, b"text/html", ""
            return 200, b"text/html; charset=utf-8", page(number, self.size)
        if path == "/sitemap.xml":
            urls = (f"{self.origin}/sitemap-{n}.xml" for n in range(0, self.size, SITEMAP_PAGES))
            return 200, b"application/xml", sitemap("sitemapindex", "sitemap", urls)
        if path == f"/sitemap-{number}.xml":
            numbers = range(number, min(number + SITEMAP_PAGES, self.size))
            urls = (self.origin + path_of(n) for n in numbers)
            return 200, b"application/xml", sitemap("urlset", "url", urls)
        return 404, b"text/plain", "Not found"


async def build_site(size: int) -> Cost:
    """Prints the costs of a build and a rebuild, and returns the build's."""
    loop = asyncio.get_running_loop()
    costs = []
    async with await loop.create_server(lambda: Server(size), "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        build = [*SITEFOLD, "build", url, "--output", "out", "--delay", "0"]
        with tempfile.TemporaryDirectory() as folder:
            for step in ("build",) if size > MOST_REBUILT else ("build", "rebuild"):
                before = time.thread_time()
                costs.append(await asyncio.to_thread(measure, build, folder))
                served = time.thread_time() - before
                if (built := count_lines(Path(folder, "out", "corpus.jsonl"))) != size:
                    raise SystemExit(f"the {step} published {built} pages of {size}")
                print(f"{size:7} pages {step:8}{costs[-1]}; server {served:.1f} s CPU", flush=True)
    return costs[0]


def main() -> None:
    parser = argparse.ArgumentParser(description="Build a generated site at several sizes.")
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000], metavar="PAGES")
    sizes = parser.parse_args().sizes
    if min(sizes) <= SECTIONS:
        parser.error(f"a site needs more than {SECTIONS} pages")
    costs = [asyncio.run(build_site(size)) for size in sizes]
    for size, cost in zip(sizes[1:], costs[1:], strict=True):
        print(f"{size / sizes[0]:g}x the pages: {cost.seconds / costs[0].seconds:.1f}x the time")


if __name__ == "__main__":
    main()
