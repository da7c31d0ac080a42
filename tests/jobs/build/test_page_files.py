"""Publishing pages: what each one touches, and what becomes of one that ends its worker."""

import json
from pathlib import Path

import pytest

from sitefold._cli.app import run
from sitefold._jobs.build.page_files import stage_batch
from sitefold._model.errors import BuildError, ExtractionError
from sitefold._model.reasons import Reason
from sitefold._workers.threads import ThreadRunner
from tests.support.builds import build, contents, fates, hub, published, undated
from tests.support.site import Reply, page


class Dying(ThreadRunner):
    """As a worker that runs out of memory just after it has staged one of these files."""

    def __init__(self, *twins):
        super().__init__()
        self.twins = set(twins)

    async def run(self, function, *args):
        result = await super().run(function, *args)
        if function is stage_batch and self.twins & result.hashes.keys():
            raise ExtractionError("extraction ran out of memory", Reason.EXTRACTION_FAILED)
        return result


@pytest.fixture
def site(serve):
    return serve(hub("a", "b", "c", "d"))


def test_adding_a_page_changes_only_its_neighbours_views(site):
    build(site.url())
    before = contents()
    site.routes |= hub("a", "b", "bb", "c", "d")
    build(site.url())
    changed = {name for name, content in contents().items() if before.get(name) != content}
    views = {name.removesuffix(".html") for name in changed if name.endswith(".html")}
    assert views == {"contents", "b", "bb", "c"}


def test_a_new_page_that_ends_its_worker_is_named_and_nothing_links_to_it(site):
    report = build(site.url(), runner=Dying("b.md"))
    (failure,) = (entry for entry in report.urls if entry.outcome == "failed")
    assert (failure.url, failure.detail) == (site.url("/b"), "publishing ran out of memory")
    assert published(site) == {"/", "/a", "/c", "/d"}
    assert not [name for name, content in contents().items() if b"b.html" in content]
    assert run(["verify", "dist"]) == 0


@pytest.mark.parametrize("name", ["b", "d"])
def test_a_published_page_that_ends_its_worker_stays_as_it_was(site, name):
    build(site.url())
    before = contents()
    site.routes[f"/{name}"] = page(f"Page {name}", "<p>Marmalade, in a new paragraph.</p>")
    for _ in range(2):
        report = build(site.url(), runner=Dying(f"{name}.md"))
        assert fates(report, site)[f"/{name}"] == "failed:extraction_failed"
    after = contents()
    for file in f"{name}.md", f"{name}.html", "corpus.jsonl", "chunks.jsonl", "llms-full.txt":
        assert after[file] == before[file]
    assert build(site.url()).counts["changed"] == 1
    build(site.url(), "clean")
    assert undated() == undated("clean")


def test_a_private_page_that_ends_its_worker_is_not_kept_for_a_public_mirror(site):
    site.routes["/b"] = lambda request: page("Marmalade" if request.headers["Cookie"] else "Page b")
    build(site.url(), header="Cookie: a=1")
    build(site.url(), clean=True, runner=Dying("b.md"))
    assert not [name for name, content in contents().items() if b"Marmalade" in content]


def test_nothing_is_published_if_no_page_can_be(serve):
    with pytest.raises(BuildError, match="No page could be published"):
        build(serve(hub()).url(), runner=Dying("index.md"))
    assert not contents()


def test_a_large_mirror_lists_each_page_in_one_part_of_its_contents(site, monkeypatch):
    monkeypatch.setattr("sitefold._publish.site.LARGE_MIRROR", 4)
    monkeypatch.setattr("sitefold._publish.contents.PART_ROWS", 3)
    build(site.url())
    parts = [file.read_text(encoding="utf-8") for file in Path("dist/_contents").glob("*.html")]
    assert [sum(f'id="{name}.html"' in part for part in parts) for name in "abcd"] == [1] * 4
    listed = json.loads(Path("dist/manifest.json").read_bytes())["files"]
    assert {*listed, "manifest.json"} == contents().keys()


def test_the_owners_files_go_from_release_to_release(site):
    Path("sitefold.yaml").write_text("output: {releases: true, keep_releases: 1}", encoding="utf-8")
    assert run(["build", site.url()]) == 0
    Path("dist/current/.well-known").mkdir()
    theirs = {"_headers": b"/*", ".well-known/security.txt": b"Contact: x"}
    for name, content in theirs.items():
        Path("dist/current", name).write_bytes(content)
    site.routes["/a"] = page("Edited")
    assert run(["build", site.url()]) == 0
    assert theirs.items() <= contents("dist/current").items()
    assert len(list(Path("dist/releases").iterdir())) == 1


def test_a_site_may_give_its_language_in_its_address_or_a_header(serve):
    site = serve({"/ja/": page("Home", links=["/ja/b"]).replace(' lang="en"', "")})
    site.routes["/ja/b"] = Reply(
        page("B").replace(' lang="en"', ""), headers={"Content-Language": "de-CH"}
    )
    build(site.url("/ja/"))
    for name, language in ("index", "ja"), ("ja/index", "ja"), ("ja/b", "de-CH"):
        assert f'<html lang="{language}"'.encode() in contents()[f"{name}.html"]
