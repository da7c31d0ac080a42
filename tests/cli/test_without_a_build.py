"""Chunks without a build, and a build from a list of URLs."""

import json
from pathlib import Path

import pytest

import sitefold
from sitefold._cli.app import run
from tests.support.builds import build, published
from tests.support.documents import docx, lines, paragraph, pdf_file, pptx, shape, sheet_data, xlsx
from tests.support.prose import prose
from tests.support.site import page

SCAN = "q 612 0 0 792 0 0 cm /Im Do Q\n"


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def converted():
    return records("".join(path.read_text("utf-8") for path in Path("converted").glob("*.jsonl")))


@pytest.fixture
def papers():
    files = {
        "annual report.pdf": pdf_file(lines(700, prose(1)), lines(700, prose(2))),
        "book.xlsx": xlsx({"Plan": sheet_data([["Bed", "Oats"], ["North", 4]])}),
        "deck.pptx": pptx(shape("Press the fruit"), shape("Bottle the cider")),
        "lease.docx": docx(paragraph(prose(3))),
        "prices.tsv": b"Item\tPrice\nLantern\t12\n",
    }
    Path("papers").mkdir()
    for name, body in files.items():
        Path("papers", name).write_bytes(body)
    return [f"papers/{name}" for name in files]


def test_convert_fetch_and_python_give_a_build_s_chunks(papers, capsys):
    build("papers", chunk_tokens=40)
    built = records(Path("dist/chunks.jsonl").read_text("utf-8"))
    built.sort(key=lambda chunk: chunk["page_url"])
    cited = {"annual%20report.pdf#page=2", "book.xlsx#sheet=Plan", "deck.pptx#slide=2"}
    assert cited < {chunk["url"] for chunk in built}
    assert run(["convert", "papers", "--chunks", "--chunk-tokens", "40"]) == 0
    assert converted() == built
    assert [c for path in papers for c in sitefold.chunks(path, chunk_tokens=40)] == built
    capsys.readouterr()
    for path in papers:
        assert run(["fetch", path, "--chunks", "--chunk-tokens", "40"]) == 0
    assert records(capsys.readouterr().out) == built


def test_a_fetched_page_gives_them_too(serve):
    site = serve({"/": page("Home", f'<h2 id="beds">Beds</h2><p>{prose(1)}</p>')})
    build(site.url())
    built = records(Path("dist/chunks.jsonl").read_text("utf-8"))
    assert sitefold.chunks(sitefold.fetch(site.url(), allow_private=True)) == built


def test_convert_reads_or_reports_every_file(papers, capsys, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", "nowhere")
    Path("papers/logo.png").write_bytes(b"")
    Path("papers/signed.pdf").write_bytes(pdf_file(lines(700, prose(4)), SCAN))
    assert run(["convert", "papers"]) == 0
    assert [record["title"] for record in converted()][::3] == ["annual report", "lease"]
    assert "logo.png\t\t\tunsupported_type" in Path("converted/skipped.tsv").read_text("utf-8")
    assert "signed.pdf: pdf_pages_without_text: 1 of 2" in capsys.readouterr().err
    assert run(["convert", "papers", "--chunks"]) == 0
    assert all("heading_path" in record for record in converted())


def test_a_list_of_urls_is_built(serve):
    site = serve({path: page(path, links=["/c"]) for path in ("/a", "/b", "/c")})
    listed = f'# Pages\r\n {site.url("/a")}  # first\r\n\r\n"{site.url("/b")}"\r\n'
    Path("urls.txt").write_text(listed, "utf-16")
    assert run(["build", "--urls", "urls.txt", "--max-depth", "0", "--delay", "0"]) == 0
    assert published(site) == {"/a", "/b"}


@pytest.mark.parametrize(
    ("arguments", "listed", "message"),
    [
        (["build", "urls.txt"], "http://127.0.0.1/a\n", "--urls"),
        (["build", "--urls", "urls.txt"], "url\n", "Line 1"),
        (["build", "--urls", "urls.txt"], "\n/etc\n", "Line 2"),
        (["build", "--urls", "urls.txt"], "git+file:///repository\n", "Line 1"),
        (["build", "--urls", "urls.txt"], "# None yet\n", "lists no URL"),
        (["build", "--urls", "missing.txt"], "", "missing.txt"),
        (["fetch", "urls.txt", "--chunks", "--json"], "", "--chunks"),
        (["fetch", "urls.txt", "--chunk-tokens", "99"], "", "Add --chunks"),
    ],
)
def test_wrong_usage_is_named(arguments, listed, message, capsys):
    Path("urls.txt").write_text(listed)
    assert run(arguments) == 2
    assert message in capsys.readouterr().err
