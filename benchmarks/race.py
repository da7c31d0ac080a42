"""Time a whole-site build beside crawlberg, the fastest crawler to Markdown that we found.

    python benchmarks/race.py postgres python

Both run as whole processes, in turn, against the same loopback server with no delay between
requests. crawlberg only crawls and converts: it keeps the navigation and writes no index.
`crawl` is that same work through `client.crawl`, and `build` also writes the whole mirror.
Figures are medians; memory is the peak of the process tree's proportional set size (Linux).
"""

import argparse
import sys
import tempfile
import threading
from statistics import median

from measure import SITEFOLD, Cost, measure
from sites import SITES, server, unpack

CRAWLBERG = """
import asyncio, pathlib, sys, crawlberg as c
config = c.CrawlConfig(
    max_depth=20, max_pages=5000, stay_on_domain=True, rate_limit_ms=0, download_documents=False,
    browser=c.BrowserConfig(mode="never"),
    ssrf=c.SsrfPolicy(deny_private=False), ssrf_deny_private_explicit=False,
)
async def main():
    result = await c.crawl(c.create_engine(config), sys.argv[1])
    for number, page in enumerate(result.pages):
        if page.markdown:
            pathlib.Path(f"{number}.md").write_text(page.markdown.content, encoding="utf-8")
asyncio.run(main())
"""
CRAWL = """
import asyncio, itertools, pathlib, sys, sitefold
async def main():
    numbers = itertools.count()
    async with sitefold.Client(delay=0) as client:
        async for page in client.crawl(sys.argv[1]):
            pathlib.Path(f"{next(numbers)}.md").write_text(page.markdown, encoding="utf-8")
asyncio.run(main())
"""


def race(name: str, runs: int) -> dict[str, Cost]:
    site = SITES[name]
    results: dict[str, list[Cost]] = {"crawlberg": [], "crawl": [], "build": [], "rebuild": []}
    with server(unpack(site)) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}/{site.start}"
        build = [*SITEFOLD, "build", url, "--output", "out", "--delay", "0"]
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
                results["crawlberg"].append(measure([sys.executable, "-c", CRAWLBERG, url], theirs))
                results["crawl"].append(measure([sys.executable, "-c", CRAWL, url], theirs))
                results["build"].append(measure(build, ours))
                results["rebuild"].append(measure(build, ours))
        httpd.shutdown()
    return {key: Cost(*map(median, zip(*costs, strict=True))) for key, costs in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a site build beside crawlberg.")
    parser.add_argument("sites", nargs="+", choices=SITES)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    for name in args.sites:
        figures = race(name, args.runs)
        for key, cost in figures.items():
            print(f"{name} {key:10} {cost.seconds / figures['crawlberg'].seconds:5.2f}x {cost}")


if __name__ == "__main__":
    main()
