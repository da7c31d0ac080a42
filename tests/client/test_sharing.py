import asyncio
from itertools import pairwise

from sitefold._workers.threads import ThreadRunner
from tests.support.retrieval import client
from tests.support.site import page, text


async def test_all_jobs_of_a_client_share_robots_txt_and_its_delay(serve):
    site = serve({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.2"), "/": page("Home")})
    async with client(runner=ThreadRunner(), llms="disabled", use_sitemap=False) as one:
        builds = [one.build(site.url(), folder) for folder in "ab"]
        await asyncio.gather(*builds, one.fetch(site.url(), allow_private=True))
    assert site.targets() == ["/robots.txt", "/", "/", "/"]
    times = [request.time for request in site.requests[1:]]
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.1
