"""The public API: what it holds, and where it works."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sitefold
from tests.support.builds import hub
from tests.support.example import ROOT
from tests.support.site import page


def test_the_public_names_are_the_documented_ones():
    tables = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    tables = tables.partition("## The public names")[2]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sitefold.__all__ == dir(sitefold)


def test_every_name_loads_and_type_checkers_see_the_same():
    tree = ast.parse(Path(sitefold.__file__).read_text(encoding="utf-8"))
    typed = [node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname]
    assert sorted(typed) == sitefold.__all__
    for name in sitefold.__all__:
        value = getattr(sitefold, name)
        assert not name.endswith("Error") or issubclass(value, sitefold.SitefoldError)


def test_extracting_imports_no_network_or_model_library():
    script = "import sys, sitefold; sitefold.extract('<p>Hi</p>'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"aiohttp", "pydantic", "playwright", "fastapi"}.isdisjoint(loaded)


def test_a_script_needs_no_main_guard(serve):
    Path("script.py").write_text(
        f"import sitefold\nprint(sitefold.build({serve(hub('a')).url()!r}, delay=0).pages)\n"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "2\n"


async def test_the_plain_functions_work_inside_a_running_loop(serve):
    site = serve(hub("a"))
    assert sitefold.fetch(site.url("/a"), allow_private=True).document.title == "Page a"
    assert sitefold.build(site.url(), output=Path("out"), delay=0).pages == 2
    assert sitefold.search("out", "page a")[0].url.startswith(site.url("/a"))


@pytest.mark.parametrize("name", ["fetch", "build"])
def test_a_plain_function_takes_what_the_clients_method_takes(name):
    def parameters(function):
        listed = inspect.signature(function).parameters.values()
        return [(p.kind, p.default, p.name if p.kind != p.VAR_KEYWORD else "**") for p in listed]

    assert parameters(getattr(sitefold, name)) == parameters(getattr(sitefold.Client(), name))


def test_fetch_explains_what_it_dropped(serve):
    site = serve({"/": page("Home", "<p>Text.</p><p class='ad'>Buy now.</p>")})
    fetched = sitefold.fetch(site.url(), allow_private=True, explain=True, strip=".ad")
    assert "Buy now." in [block.text for block in fetched.document.dropped]


def test_extract_takes_the_settings_of_content_and_no_others():
    html = "<h1>A</h1><div id=a><p>One.</p><p class=ad>Two.</p></div><p>Three.</p>"
    assert sitefold.extract(html, select="#a", strip=[".ad"]).markdown == "# A\n\nOne.\n"
    with pytest.raises(sitefold.UsageError, match="limit has no effect"):
        sitefold.extract(html, limit=1)


def test_extract_takes_a_function_and_refuses_unknown_choices():
    document = sitefold.extract(
        "<p>é</p>".encode(), extractor=lambda html: f"# Mine\n\n{len(html)}"
    )
    assert (document.title, document.markdown) == ("Mine", "# Mine\n\n8\n")
    with pytest.raises(sitefold.UsageError, match="balance, precision, recall"):
        sitefold.extract("<p>Hi</p>", favor="speed")


@pytest.mark.parametrize(
    ("url", "link"),
    [("example.com/a/", "https://example.com/a/b"), ("file:///a/", "b"), ("crawl::page-7", "b")],
)
def test_extract_needs_no_web_address(url, link):
    assert sitefold.extract("<h1>A</h1><p>See <a href='b'>this</a>.</p>", url=url).links == (link,)


async def test_no_document_that_a_caller_gets_has_internal_fields(serve):
    url = serve(hub("a")).url()
    async with sitefold.Client(allow_private=True, delay=0) as client:
        documents = [(await client.fetch(url)).document, sitefold.extract("<p>Hi</p>")]
        documents += [one.document async for one in client.crawl(url)]
    assert [type(document) for document in documents] == [sitefold.Document] * 4
    assert not any(hasattr(documents[0], name) for name in ("sketch", "fingerprint", "as_read"))
