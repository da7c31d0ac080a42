"""The REST server under load: 100 clients scrape pages while two crawls run. Linux only.

    python benchmarks/load.py postgres --seconds 30

The source is one of the manuals of sites.py, or a folder of HTML. It is served from memory as 12
sites on loopback: ten for the clients and one for each crawl, which starts again when it ends.
The clients and the sites run in this process, on the same cores as the server.
"""

import argparse
import asyncio
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from aiohttp import ClientSession, TCPConnector, web
from measure import SAMPLE_SECONDS, SITEFOLD, tree_megabytes
from sites import SITES, unpack

CLIENTS = 100
CLIENT_SITES = 10
CRAWLS = 2
MOST_MEGABYTES = 300


async def serve_sites(pages: dict[str, bytes]) -> tuple[web.BaseRunner, list[str]]:
    async def answer(request: web.BaseRequest) -> web.Response:
        body = pages.get(request.path[1:] or "index.html")
        return web.Response(status=200 if body else 404, body=body, content_type="text/html")

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    for _ in range(CLIENT_SITES + CRAWLS):
        await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner, [f"http://127.0.0.1:{port}/" for _, port in runner.addresses]


async def scrape(api: ClientSession, urls: list[str], seed: int, until: float) -> list[tuple]:
    choose, answers = random.Random(seed).choice, []
    while (start := time.perf_counter()) < until:
        async with api.post("/v2/scrape", json={"url": choose(urls)}) as response:
            await response.read()
        answers.append((response.status, time.perf_counter() - start))
    return answers


async def crawl(api: ClientSession, site: str, until: float) -> int:
    pages = 0
    while time.perf_counter() < until:
        job = (await (await api.post("/v2/crawl", json={"url": site})).json())["id"]
        status = {"status": "scraping", "completed": 0}
        while status["status"] == "scraping" and time.perf_counter() < until:
            await asyncio.sleep(1)
            status = await (await api.get(f"/v2/crawl/{job}?skip={status['completed']}")).json()
        if status["status"] == "failed":
            raise SystemExit(status["error"])
        pages += status["completed"]
    return pages


async def peak_megabytes(pid: int, until: float) -> float:
    peak = 0.0
    while time.perf_counter() < until:
        peak = max(peak, await asyncio.to_thread(tree_megabytes, pid))
        await asyncio.sleep(SAMPLE_SECONDS)
    return peak


async def load(origin: str, pid: int, pages: dict[str, bytes], seconds: float) -> bool:
    runner, sites = await serve_sites(pages)
    urls = [site + path for site in sites[:CLIENT_SITES] for path in pages]
    async with ClientSession(origin, connector=TCPConnector(limit=0)) as api:
        await (await api.post("/v2/scrape", json={"url": urls[0]})).read()
        start = time.perf_counter()
        until = start + seconds
        clients, crawled, megabytes = await asyncio.gather(
            asyncio.gather(*(scrape(api, urls, seed, until) for seed in range(CLIENTS))),
            asyncio.gather(*(crawl(api, site, until) for site in sites[CLIENT_SITES:])),
            peak_megabytes(pid, until),
        )
        seconds = time.perf_counter() - start
    await runner.cleanup()
    statuses = Counter(status for answers in clients for status, _ in answers)
    waits = statistics.quantiles((wait for answers in clients for _, wait in answers), n=100)
    print(f"Clients: {statuses[200] / seconds:.0f} pages a second; statuses {dict(statuses)}")
    print(f"Wait: median {waits[49]:.2f} s, 99th percentile {waits[98]:.2f} s")
    print(f"Crawls: {sum(crawled) / seconds:.0f} pages a second")
    print(f"Server and workers: {megabytes:.0f} MB at most")
    return megabytes < MOST_MEGABYTES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source")
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    name = arguments.source
    folder = unpack(SITES[name]) if name in SITES else Path(name)
    files = sorted(folder.rglob("*.html"))
    pages = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
    command = [*SITEFOLD, "api", "--port", "0", "--allow-private"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, cwd=home, stderr=subprocess.PIPE, encoding="utf-8") as server,
    ):
        try:
            origin = server.stderr.readline().split()[-1].removesuffix("/docs")
            fits = asyncio.run(load(origin, server.pid, pages, arguments.seconds))
        finally:
            server.terminate()
    raise SystemExit(0 if fits else f"That is over {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
