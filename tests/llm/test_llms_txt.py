import asyncio
import json
import shutil
import threading
from pathlib import Path

import pytest
from llms_txt import parse_llms_file

import sitefold
from sitefold._cli.app import run
from sitefold._jobs.llms_txt.project import PARTIAL_NOTE, IndexEntry, IndexFile, Summaries
from tests.support.apis import JOBS
from tests.support.models import Failure, about_the_page
from tests.support.site import Reply, page, redirect, text

INDEX = Path("llms_txt/llms.txt")
SUMMARIES = Path("llms_txt/summaries")


@pytest.fixture(autouse=True)
def no_delays(isolated, monkeypatch):
    monkeypatch.setenv("SITEFOLD_DELAY", "0")
    monkeypatch.setenv("SITEFOLD_MAX_RETRIES", "0")


@pytest.fixture
def site(serve):
    return serve(
        {
            "/": page("Home", links=["/zebra", "/apple", "/apple#top", "/old"]),
            "/zebra": page("Zebra", links=["/zebra/foal"]),
            "/zebra/foal": page("Foal"),
            "/apple": page("Apple"),
            "/old": redirect("/apple"),
        }
    )


def many_pages(serve, count):
    routes = {f"/{n}": page(f"Page {n}") for n in range(count)}
    return serve({"/": page("Home", links=routes), **routes})


def listed(site, path=INDEX):
    """Each link's path and description, in order, as the reference parser reads them."""
    sections = parse_llms_file(path.read_text(encoding="utf-8")).sections
    links = [link for section in sections.values() for link in section]
    assert len(links) == len({link["url"] for link in links})
    return {link["url"].removeprefix(site.origin): link["desc"] for link in links}


def summarised(site):
    names = json.loads((SUMMARIES / "summarized_urls.json").read_text(encoding="utf-8"))
    return {url.removeprefix(site.origin): name for url, name in names.items()}


def test_by_default_pages_describe_themselves_and_a_key_is_not_used(site, model, capsys):
    service = model("anthropic")
    assert run(["llms-txt", site.origin.removeprefix("http://")]) == 0
    assert list(listed(site)) == ["/", "/zebra", "/zebra/foal", "/apple"]
    assert "all about Apple" in listed(site)["/apple"]
    assert summarised(site).keys() == listed(site).keys()
    assert service.calls == []
    assert f"4 pages in {INDEX}" in capsys.readouterr().out


def test_architects_command_line(site, model, capsys):
    service = model("anthropic")
    Path("no.txt").write_text(f"# gone\r\n\r\n{site.url('/apple/')} \r\n", encoding="utf-8-sig")
    line = (
        f"llms-txt --urls {site.url()} {site.url('/zebra')} --max-depth 0 --llm-name some-claude "
        "--llm-provider anthropic --project-dir p --output-dir s --output-file index.txt "
        "--summary-prompt Describe. --extractor bs4"
    )
    assert run(line.split()) == 0
    assert listed(site, Path("p/index.txt")) == {
        "/": "All about Home.",
        "/zebra": "All about Zebra.",
    }
    summary = Path(f"p/s/{site.origin.removeprefix('http://')}_zebra.txt")
    assert summary.read_text("utf-8") == f"[Zebra]({site.url('/zebra')}): All about Zebra.\n"
    assert {(call.model, call.system[:9]) for call in service.calls} == {
        ("some-claude", "Describe.")
    }

    assert run(["llms-txt", site.url(), "--blacklist-file", "no.txt", "--sort-by-url"]) == 0
    assert list(listed(site)) == ["/", "/zebra", "/zebra/foal"]
    assert "/apple" not in site.targets()
    assert "(blacklisted): 2" in capsys.readouterr().out


async def test_the_coroutine_with_a_custom_extractor(site, model):
    service = model()
    report = await sitefold.generate_llms_txt(
        [site.url()],
        max_depth=1,
        extractor=lambda html: f"Custom text of {len(html)} characters.",
        llm_provider="openai",
        sort_by_url=True,
    )
    assert list(listed(site)) == ["/", "/apple", "/zebra"]
    assert (report.pages, report.model.calls) == (3, 3)
    assert all("Custom text" in call.user for call in service.calls)


async def test_a_rerun_touches_nothing_and_pays_only_for_changes(site, model):
    service = model()
    await sitefold.generate_llms_txt(site.url(), llm_provider="openai")
    files = [path for path in INDEX.parent.rglob("*") if path.is_file()]
    times = [path.stat().st_mtime_ns for path in files]
    report = await sitefold.generate_llms_txt(site.url(), llm_provider="openai")
    assert [path.stat().st_mtime_ns for path in files] == times
    assert (report.counts["unchanged"], len(service.calls)) == (4, 4)

    site.routes["/apple"] = page("Pear")
    del site.routes["/zebra/foal"]
    report = await sitefold.generate_llms_txt(site.url(), llm_provider="openai")
    assert listed(site)["/apple"] == "All about Pear."
    assert (report.counts["changed"], report.counts["removed"], len(service.calls)) == (1, 1, 5)
    assert len(list(SUMMARIES.glob("*.txt"))) == len(summarised(site)) == 3


async def interrupted(job, has_stalled, release):
    """The index as it stood when the job stalled."""
    task = asyncio.create_task(job)
    assert await asyncio.to_thread(has_stalled.wait, 60)
    seen = INDEX.read_text(encoding="utf-8")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    release.set()
    return seen


async def test_an_interrupted_run_leaves_a_valid_index_and_resumes(serve, model):
    site, has_stalled, release = many_pages(serve, 11), threading.Event(), threading.Event()

    def stall_at_the_eighth(call):
        if len(service.calls) % 100 == 8:
            has_stalled.set()
            release.wait(60)
        return about_the_page(call)

    def job(**more):
        return sitefold.generate_llms_txt(
            site.url(), llm_provider="openai", enrich_concurrency=1, **more
        )

    service = model(answer=stall_at_the_eighth)
    seen = await interrupted(job(), has_stalled, release)
    assert PARTIAL_NOTE in seen
    assert seen.count("All about") >= 5
    assert (len(listed(site)), len(summarised(site))) == (12, 7)

    assert (await job()).model.calls == 5
    complete = INDEX.read_text(encoding="utf-8")
    assert PARTIAL_NOTE not in complete

    service.calls.clear()
    has_stalled.clear()
    release.clear()
    await interrupted(job(llm_name="another"), has_stalled, release)
    assert INDEX.read_text(encoding="utf-8") == complete


async def test_there_is_a_partial_index_during_the_crawl(serve):
    site, texts = many_pages(serve, 8), []

    def progress(phase, done, total):
        texts.append(INDEX.read_text(encoding="utf-8") if INDEX.exists() else "")

    await sitefold.generate_llms_txt(site.url(), progress=progress)
    assert len(parse_llms_file(texts[-1]).sections["Pages"]) == 5
    assert PARTIAL_NOTE in texts[-1]


def test_a_failure_takes_no_line_away_even_without_the_state(site, model):
    service = model()
    command = ["llms-txt", site.url(), "--llm-provider", "openai"]
    assert run(command) == 0
    good = listed(site)
    shutil.rmtree(".sitefold")
    site.routes["/zebra"] = Reply("Oops", 500)
    service.answer = lambda call: Failure("key")
    assert run(command) == 3
    assert listed(site) == good

    before = INDEX.read_bytes()
    site.routes["/"] = Reply("Oops", 500)
    shutil.rmtree(".sitefold")
    assert run(command) == 1
    assert INDEX.read_bytes() == before


def test_without_a_key_the_index_is_still_written(site, capsys):
    assert run(["llms-txt", site.url(), "--llm-provider", "anthropic"]) == 0
    assert "ANTHROPIC_API_KEY is not set" in capsys.readouterr().err
    assert (len(listed(site)), summarised(site)) == (4, {})


def test_a_dry_run_calls_and_writes_nothing(site, model, capsys):
    service = model("anthropic")
    assert run(["llms-txt", site.url(), "--dry-run"]) == 0
    assert "Dry run: 4 calls" in capsys.readouterr().err
    assert (service.calls, INDEX.parent.exists()) == ([], False)


def test_only_the_descriptions_of_an_existing_file_change(site, model):
    model(answer=lambda call: Failure("request") if call.title == "Home" else f"*{call.title}*.")
    template = (
        "# Mine\r\n\r\n> My words.\r\n\r\n## Fruit\r\n\r\n- [My apple]({o}/old#x){0}\r\n"
        "- [Gone]({o}/gone): Kept.\r\n- [Start]({o}/): `Kept` too.\r\n\r\n## More\r\n"
        "* [My zebra]({o}/zebra){1}\r\n"
    )
    Path("mine.txt").write_bytes(("\ufeff" + template.format(": Old.", "", o=site.origin)).encode())
    arguments = [
        "--existing-llms-file",
        "mine.txt",
        "--source-url",
        site.url(),
        "--update-descriptions-only",
    ]
    assert run(["llms-txt", *arguments, "--llm-provider", "openai"]) == 3
    expected = template.format(r": \*Apple\*.", r": \*Zebra\*.", o=site.origin)
    assert INDEX.read_bytes().decode() == expected
    assert "/zebra/foal" not in site.targets()


async def test_a_remote_file_gives_pages_and_sections_but_lifts_no_guard(site, serve):
    other = serve({"/": page("Private")})
    site.routes["/docs/index.txt"] = text(
        f"# Mine\n\n## Fruit\n- [A](/apple)\n- [Again](/old)\n- [B]({other.url()})\n"
        "## Animals\n- [Z](/zebra)\n"
    )
    report = await sitefold.generate_llms_txt(existing_llms_file=site.url("/docs/index.txt"))
    assert list(listed(site)) == ["/apple", "/zebra"]
    assert list(parse_llms_file(INDEX.read_text(encoding="utf-8")).sections) == ["Fruit", "Animals"]
    assert (other.requests, report.skipped["private_address"]) == ([], 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name a site"),
        ("URL --blacklist-file none.txt", "none.txt"),
        ("URL --update-descriptions-only", "needs --existing-llms-file"),
        ("URL --existing-llms-file empty.txt", "not both"),
        ("--existing-llms-file none.txt", "Cannot read none.txt"),
        ("--existing-llms-file empty.txt", "has no links"),
        ("--existing-llms-file URL", "is a web page"),
        ("URL --project-dir empty.txt", "empty.txt is not a folder"),
        ("URL --project-dir . --output-file .", "is a folder"),
    ],
)
def test_wrong_usage(site, capsys, arguments, message):
    Path("empty.txt").touch()
    assert run(["llms-txt", *arguments.replace("URL", site.url()).split()]) == 2
    assert message in capsys.readouterr().err
    assert not INDEX.exists()


def test_every_url_has_a_summary_file_of_its_own():
    targets = ["a/b", "a_b", "A/b", "a?b", "x" * 300, "x" * 301, "(a)"]
    entries = {
        f"https://e.example/{t}": IndexEntry(f"[{n}]", f"<b>{n}") for n, t in enumerate(targets)
    }
    Summaries(SUMMARIES).replace_all(entries)
    assert len({path.name.lower() for path in SUMMARIES.glob("*.txt")}) == len(targets)
    assert Summaries(SUMMARIES).read() == entries


def test_only_our_own_files_are_replaced_or_deleted():
    Path("p/api").mkdir(parents=True)
    Path("p/api/llms.txt").write_text("Mine", encoding="utf-8")
    listing = '{"https://e.example/": "../../keep.txt"}'
    Path("p/api/summarized_urls.json").write_text(listing, encoding="utf-8")
    Path("keep.txt").touch()
    Summaries(Path("p/api")).replace_all({})
    IndexFile(Path("p/llms.txt")).write([("guide/llms.txt", "Guide"), ("llms.txt", "Root")])
    index = IndexFile(Path("p/llms.txt"))
    assert (index.is_free("guide/llms.txt"), index.is_free("api/llms.txt")) == (True, False)
    index.write([("llms.txt", "Root")])
    assert sorted(path.name for path in Path("p").iterdir()) == ["api", "llms.txt"]
    assert Path("keep.txt").exists()


def test_the_project_folder_alone_spares_the_calls(site, model):
    service = model()
    arguments = ["llms-txt", site.url(), "--llm-provider", "openai"]
    assert run(arguments) == 0
    calls, index = len(service.calls), INDEX.read_bytes()
    shutil.rmtree(".sitefold")
    assert run(arguments) == 0
    assert (len(service.calls), INDEX.read_bytes()) == (calls, index)


def test_a_local_file_does_not_lift_the_address_guard(site, capsys):
    Path("theirs.txt").write_text(f"# Theirs\n\n## Docs\n\n- [A]({site.url()})\n")
    assert run(["llms-txt", "--existing-llms-file", "theirs.txt"]) == 1
    assert "--source-url" in capsys.readouterr().err
    assert not site.requests


@pytest.mark.parametrize("is_served", [True, False])
def test_each_operation_of_an_api_keeps_its_own_summary(serve, model, is_served):
    site = serve({"/my%20api.json": text(json.dumps(JOBS), 200, "application/json")})
    Path("my api.json").write_text(json.dumps(JOBS))
    source = site.url("/my%20api.json") if is_served else "my api.json"
    service = model("anthropic")
    for _ in range(2):
        report = asyncio.run(sitefold.generate_llms_txt(source, enrich=True))
        shutil.rmtree(".sitefold")
    assert report.counts["unchanged"] == len(service.titles()) == 3
    cited = "/" * is_served + "my%20api.json#/jobs/add_job"
    assert cited in listed(site) and cited in summarised(site)
    assert not any("invalid" in file.name + file.read_text() for file in SUMMARIES.iterdir())
