import hashlib
import json

import pytest

from sitefold._client.tool_schemas import as_anthropic_tool, as_openai_tool
from sitefold._model.errors import ModelError, UsageError
from sitefold._model.hooks import AiHint
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from tests.support.retrieval import (
    crawling,
    failure,
    fetch,
    markdown,
    resolve_names,
)
from tests.support.site import page, redirect, text

SITE = "https://docs.example.com"
RULES = "User-agent: *\nDisallow: /secret\nSitemap: /map.xml"


def canned(url):
    if url.endswith("/robots.txt"):
        return Snapshot(url=url, body=RULES.encode(), content_type="text/plain")
    return Snapshot(url=url.replace("/moved", "/secret"), body=page("Canned").encode())


async def canned_later(url, *, headers):
    assert headers["User-Agent"].startswith("sitefold/")
    return canned(url)


@pytest.mark.parametrize("fetcher", [canned, canned_later])
async def test_a_custom_fetcher_is_subject_to_robots_txt(fetcher):
    assert (await fetch(f"{SITE}/a", fetcher=fetcher)).document.title == "Canned"
    for path in ("/secret", "/moved"):
        error = await failure(fetch(SITE + path, fetcher=fetcher))
        assert error.reason is Reason.ROBOTS_DISALLOWED


async def test_a_custom_fetcher_is_subject_to_the_guard(serve):
    error = await failure(fetch(serve().url(), fetcher=canned, allow_private=False))
    assert error.reason is Reason.PRIVATE_ADDRESS


async def test_a_hook_that_fails_or_returns_the_wrong_thing_is_named(serve):
    url = serve({"/": page("Home")}).url()
    error = await failure(fetch(url, extractor=lambda html: 1 / 0))
    assert error.reason is Reason.EXTRACTION_FAILED
    assert "ZeroDivisionError" in str(error)
    for hook in ("fetcher", "extractor", "ai_resolver"):
        with pytest.raises(UsageError, match=hook):
            await fetch(url, ai=True, **{hook: lambda subject: 1})


async def test_a_custom_extractor_gives_the_text_and_the_page_its_links(serve):
    async def counting(html, *, content_type):
        return f"# Counted\n\n{html.count('<h1>')} heading in {content_type}"

    site = serve({"/": page("Home", links=["/a"])})
    async with crawling(site, extractor=counting) as visit:
        retrieval = await visit("/")
    assert "1 heading in text/html" in retrieval.document.markdown
    assert retrieval.document.outlinks == (site.url("/a"),)
    assert retrieval.published().extractor == "custom.counting"


@pytest.fixture
def indexed(serve):
    return serve(
        {
            "/robots.txt": text(RULES),
            "/llms.txt": text("# Site\n\n## Docs\n\n- [The API](/raw/7.md): all of it"),
            "/api": page("API"),
            "/raw/7.md": markdown("# The API\n\nChosen by the resolver.\n"),
            "/hop": redirect("/secret"),
            "/secret": markdown("# Secret\n\nNever.\n"),
        }
    )


async def test_a_resolver_picks_from_llms_txt_and_adds_headers(indexed):
    def first(context):
        assert (context.requested_url, context.candidates[0].notes) == (
            indexed.url("/api"),
            "all of it",
        )
        headers = {"X-Key": "s3cret", "Accept": "text/markdown", "User-Agent": "x", "A": "b\nc"}
        return AiHint(context.candidates[0].url, headers, "the only one")

    retrieval = await fetch(indexed.url("/api"), ai=True, ai_resolver=first)
    decision, sent = retrieval.policy.llms, indexed.requests[-1].headers
    assert "Chosen by the resolver." in retrieval.document.markdown
    assert (decision.resolved_by, decision.reason) == ("ai", "the only one")
    assert decision.applied_headers == {"X-Key": "[redacted]", "Accept": "text/markdown"}
    assert (sent["X-Key"], sent["User-Agent"][:9]) == ("s3cret", "sitefold/")


@pytest.mark.parametrize("target", ["/secret", "/hop", "/missing.md", "mailto:a@example.com", None])
async def test_a_hint_that_cannot_be_used_is_ignored_on_the_record(indexed, serve, target):
    other = serve({"*": page("Other")})
    hint = AiHint(target or other.url())
    retrieval = await fetch(indexed.url("/api"), ai=True, ai_resolver=lambda context: hint)
    assert (retrieval.document.title, retrieval.policy.llms.resolved_by) == ("API", "rule_based")
    assert retrieval.policy.llms.attempts[0].outcome.startswith("ai_hint_ignored")
    assert "ai_hint_ignored" in retrieval.document.warning_codes
    assert "/secret" not in indexed.targets()
    assert other.requests == []


async def test_a_model_that_fails_leaves_the_choice_to_the_rules(indexed):
    async def failing(context):
        raise ModelError("The model is down.")

    retrieval = await fetch(indexed.url("/api"), ai=True, ai_resolver=failing)
    assert retrieval.document.warnings == ("ai_hint_ignored: The model is down.",)


async def test_the_record_is_json_and_its_hashes_can_be_checked(indexed):
    indexed.routes["/old"] = redirect("/api")
    record = (await fetch(indexed.url("/old?utm_source=x"))).to_dict()
    assert json.loads(json.dumps(record)) == record
    assert record["fetch"]["redirects"] == [indexed.url("/old")]
    sources = (page("API"), record["document"]["markdown"])
    hashes = [f"sha256:{hashlib.sha256(source.encode()).hexdigest()}" for source in sources]
    assert record["provenance"] == {
        "source_hash": hashes[0],
        "markdown_hash": hashes[1],
        "manifests": {
            "robots_url": indexed.url("/robots.txt"),
            "llms_url": indexed.url("/llms.txt"),
            "sitemap_urls": [indexed.url("/map.xml")],
        },
    }


async def test_a_tool_calls_arguments_are_those_of_fetch(indexed):
    schema = as_anthropic_tool()["input_schema"]
    assert schema == as_openai_tool()["function"]["parameters"]
    arguments = dict(zip(schema["properties"], (indexed.url("/api"), False), strict=True))
    assert (await fetch(**arguments)).document.title == "API"


async def test_a_fetcher_is_not_told_the_headers_of_another_origin(monkeypatch):
    resolve_names(monkeypatch, {})
    told = {}

    def fetcher(url, headers, config):
        told[url] = f"{headers} {config.headers}"
        if url == "https://docs.example.com/":
            return Snapshot(
                url=url, body=b"", status=302, headers={"location": "//cdn.example.com/"}
            )
        return Snapshot(url=url, body=page("Elsewhere").encode())

    flags = {"header": ["X-Token: s3cret"], "robots": "ignore", "llms": "disabled"}
    await fetch("https://docs.example.com/", fetcher=fetcher, **flags)
    assert ["s3cret" in words for words in told.values()] == [True, False]
