import asyncio
import shutil
from pathlib import Path

import pytest
from mcp import Client

from sitefold._client.librarian import Librarian
from sitefold._jobs.library.manuals import Manuals
from sitefold._jobs.library.names import parse_label
from sitefold._jobs.library.shelf import ManualRecord, Shelf
from sitefold._model.errors import SitefoldError
from sitefold._model.page import Page
from sitefold._model.settings import CrawlSettings, PolicySettings, Settings, SourceSettings
from sitefold._server.mcp_tools import mcp_server
from tests.support.mirrors import SOURCE, make_page
from tests.support.searching import call, write_corpus
from tests.support.site import Reply, page


def shelve(name, **bodies):
    shelf, label = Shelf(), parse_label(name)
    write_corpus(shelf.mirror(label), [make_page(stem, body) for stem, body in bodies.items()])
    shelf.write(label, ManualRecord(sources=(SOURCE,), pages=len(bodies)))


def connect(*, allow_private=False):
    settings = Settings(
        source=SourceSettings(seeds=("/for-another-site",)),
        policy=PolicySettings(allow_private=allow_private),
        crawl=CrawlSettings(request_delay_seconds=0, headers=("X-Key: the operator's",)),
    )
    return Client(mcp_server(Manuals([]), settings, print))


async def once_added(client):
    async with asyncio.timeout(120):
        while "being added" in (listing := await call(client, "libraries")):
            await asyncio.sleep(0.05)
    return listing


def manuals_in(reply):
    return [line.split()[1] for line in reply.splitlines() if line.startswith("Library: ")]


async def test_results_name_their_manual_and_library_narrows_them():
    async with connect() as client:
        assert "empty" in await call(client, "search", query="round", fails=True)
        shelve("python@3.9", round="Round a number to some places.", same="Unchanged since.")
        shelve("python@3.10", round="Round a number to any places.", same="Unchanged since.")
        shelve("postgresql@15", math="Among many other functions, one can round a value.")
        question = "round to 2 places"
        assert manuals_in(await call(client, "search", query=question))[0] == "python@3.10"
        for query, first in [("postgres", "postgresql@15"), ("python 3.9", "python@3.9")]:
            assert manuals_in(await call(client, "search", query=f"{query} {question}"))[0] == first
        assert manuals_in(await call(client, "search", query="unchanged")) == ["python@3.10"]
        narrowed = await call(client, "search", query=question, library="python@3.9")
        assert manuals_in(narrowed) == ["python@3.9"]
        url = f"{SOURCE}round.html"
        assert "any places" in await call(client, "read", url=url)
        assert "some places" in await call(client, "read", url=url, library="python@3.9")
        assert manuals_in(await call(client, "outline", url=url, library="Python")) == [
            "python@3.10"
        ]
        await call(client, "read", url=url, library="postgresql", fails=True)


async def test_mistakes_are_errors_that_list_the_choices():
    shelve("a@1", index="Words.")
    shelve("b", index="Words.")
    async with connect() as client:
        assert "a@1, b" in await call(client, "search", query="words", library="a@2", fails=True)
        assert "query, library" in await call(client, "search", query="x", version="1", fails=True)
        assert "a@1, b" in await call(client, "read", url="index.md", fails=True)
        shutil.rmtree(Shelf().mirror(parse_label("a@1")))
        reply = await call(client, "search", query="words")
    assert reply.startswith("Warning: a@1 was not searched") and manuals_in(reply) == ["b"]


async def test_an_agent_adds_in_the_background_within_the_limit(serve, monkeypatch):
    monkeypatch.setattr("sitefold._server.additions.MAX_PAGES", 2)
    site = serve({"/": page("Home", links=["/a", "/b"]), "/a": page("Anvil"), "/b": page("Bell")})
    shelve("tools@1", index="A person's anvil.")
    async with connect(allow_private=True) as client:
        assert "person" in await call(
            client, "add", library="tools@1", source=site.url(), fails=True
        )
        await call(client, "add", library="tools@2", source=site.url())
        assert "- tools@2: being added" in await call(client, "libraries")
        await call(client, "add", library="tools@2", source=site.url(), fails=True)
        await call(client, "add", library="gone", source=serve({"*": Reply(status=404)}).url())
        listing = await once_added(client)
        assert site.url("/a") in await call(client, "search", query="anvil", library="tools@2")
        assert manuals_in(await call(client, "search", query="anvil", library="tools")) == [
            "tools@1"
        ]
    assert "2 pages" in listing and "page limit" in listing and "- gone: add failed" in listing
    assert {request.headers["X-Key"] for request in site.requests} == {None}
    assert "/for-another-site" not in site.targets()


async def test_an_agent_adds_no_path_and_no_private_address(serve):
    site = serve({"/": page("Home")})
    Path("example.com").mkdir()
    login = site.url().replace("://", "://ann:secret@")
    async with connect() as client:
        for source in ("example.com", ".", Path.cwd().as_uri(), f"git+{site.url()}", login):
            assert "public http" in await call(
                client, "add", library="x", source=source, fails=True
            )
        assert "private" in await call(client, "add", library="x", source=site.url(), fails=True)
    assert site.requests == [] and Shelf().manuals() == {}


async def test_the_guard_holds_for_every_build_of_an_address_that_an_agent_chose(serve):
    site, label = serve({"/": page("Home")}), parse_label("x")
    librarian = Librarian(Shelf(), print)
    with pytest.raises(SitefoldError, match="private"):
        await librarian.add(label, [site.url()], Settings(), by_agent=True)
    shelve("x", index="Its host has since moved to a private address.")
    Shelf().write(label, ManualRecord(sources=(site.url(),), by_agent=True))
    with pytest.raises(SitefoldError, match="private"):
        await librarian.update(label, [])
    assert site.requests == []


async def test_a_passage_that_pages_share_is_one_hit_on_the_page_that_the_query_names():
    shared = {f"store{n}/batches": "A batch of writes is undone together." for n in range(30)}
    notes = {f"note{n}": f"Note {n} only mentions a batch." for n in range(9)}
    texts = {stem: f"# Batches\n\n{body}\n" for stem, body in (shared | notes).items()}
    pages = [Page(url=stem, title="Batches", markdown=text) for stem, text in texts.items()]
    write_corpus(Shelf().mirror(label := parse_label("db")), pages)
    Shelf().write(label, ManualRecord())
    async with connect() as client:
        reply = await call(client, "search", query="store7 batch writes undone together", limit=5)
    assert len(manuals_in(reply)) == 5 and reply.count("undone") == 1
    assert "store7/batches" in reply
