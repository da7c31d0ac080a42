"""A Client that does not wait, and small documents for it to fetch."""

import shutil
import socket
from contextlib import asynccontextmanager

import pytest

from sitefold._client.client import Client
from sitefold._config.loading import override
from sitefold._model.errors import PageError
from sitefold._model.settings import CrawlSettings, Settings
from sitefold._retrieve.crawled import CrawlRetriever
from sitefold._retrieve.policy.access import access_to
from sitefold._retrieve.policy.gate import Gate
from sitefold._workers.threads import ThreadRunner
from tests.support.documents import pdf_file, text
from tests.support.site import Reply
from tests.support.systems import MUST_HAVE_PROGRAMS

QUICK = Settings(crawl=CrawlSettings(request_delay_seconds=0, retry_backoff_seconds=0.01))

needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium") and not MUST_HAVE_PROGRAMS, reason="needs Chromium"
)


def client(*, notify=print, **options):
    return Client(QUICK, notify=notify, **options)


async def fetch(url, *, ai=False, allow_private=True, **options):
    async with client(**options) as one:
        return await one.fetch(url, allow_private=allow_private, ai=ai)


@asynccontextmanager
async def crawling(site, *, extractor=None, notify=print, **flags):
    """Gives a function that retrieves a path of the site as one run of a build would."""
    settings = override(QUICK, **flags)
    access = access_to([site.url()], settings, notify, private=True)
    async with Gate(settings, None, notify) as gate:
        retriever = CrawlRetriever(gate, settings, ThreadRunner(), extractor, notify)
        yield lambda path, known=(), **options: retriever.retrieve(
            site.url(path), access, known, **options
        )


async def failure(awaitable):
    with pytest.raises(PageError) as caught:
        await awaitable
    return caught.value


def anywhere(url):
    return None


def markdown(body, **headers):
    return Reply(body, content_type="text/markdown; charset=utf-8", headers=headers)


def in_turn(*replies):
    """A route that gives each reply once, and then the last for ever."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def resolve_names(monkeypatch, addresses):
    """Answer DNS questions from a table, so that none leaves the machine."""

    def getaddrinfo(host, port, *args, **kwargs):
        if host not in addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (addresses[host], port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)


def pdf(*pages, **parts):
    """A PDF whose pages are lists of (font size, line)."""
    drawn = (
        "".join(text(72, 680 - 50 * row, line, size) for row, (size, line) in enumerate(lines))
        for lines in pages
    )
    return pdf_file(*drawn, **parts)
