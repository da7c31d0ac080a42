import sys

import pytest
from markdown_it import MarkdownIt

from sitefold._model.reasons import Reason
from tests.support.builds import build, published
from tests.support.retrieval import failure, fetch, pdf
from tests.support.site import Reply, page

PROSE = "The valve opens when the pressure passes the limit that was set."
ENCRYPTED = f"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


def served(serve, body, content_type="application/pdf"):
    return serve({"/a": Reply(body, content_type=content_type)}).url("/a")


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream"])
async def test_a_pdf_becomes_markdown(serve, content_type):
    body = pdf([(24, "Valve manual"), (11, PROSE)], [(11, "The second page says more.")])
    document = (await fetch(served(serve, body, content_type))).document
    assert document.markdown.strip() == f"# Valve manual\n\n{PROSE}\n\nThe second page says more."
    assert (document.extractor, document.warnings) == ("sitefold.pdf", ())


async def test_its_text_stays_text(serve):
    lines = ["Put the file in <MIME>/globs first.", "# is where a comment starts.", "[a](b) too."]
    body = pdf([(24, "Title"), (11, PROSE), *((11, line) for line in lines)])
    html = MarkdownIt().render((await fetch(served(serve, body))).document.markdown)
    for line in lines:
        assert line.replace("<", "&lt;").replace(">", "&gt;") in html


async def test_a_link_stays_on_its_own_words(serve):
    link = "<</Subtype/Link/Rect[175 627 214 640]/A<</S/URI/URI(https://example.org/rota)>>>>"
    body = pdf([(24, "Title"), (11, "Of the rota, just read the rota today.")], annotations=[link])
    markdown = (await fetch(served(serve, body))).document.markdown
    assert "Of the rota, just read [the rota](https://example.org/rota) today." in markdown


@pytest.mark.parametrize(
    "frame",
    [
        '<iframe src="/a.pdf#page=2"></iframe>',
        '<iframe src="/pdfjs/viewer.html?file=%2Fa.pdf"></iframe>',
        '<object data="/a.pdf"></object>',
    ],
)
def test_a_pdf_in_a_viewer_frame_is_found(serve, frame):
    file = Reply(pdf([(24, "Valves"), (11, PROSE)]), content_type="application/pdf")
    site = serve(
        {
            "/": page("Home", f"<p>Here is the manual of our valves.</p>{frame}", links=["/"]),
            "/a.pdf": file,
        }
    )
    build(site.url())
    assert published(site) == {"/", "/a.pdf"}


async def test_a_page_that_is_only_a_viewer_stands_for_its_pdf(serve):
    file = Reply(pdf([(24, "Valves"), (11, PROSE)]), content_type="application/pdf")
    site = serve({"/": '<title>Notes</title><embed src="/a" type="application/pdf">', "/a": file})
    assert PROSE in (await fetch(site.url())).document.markdown


async def test_a_sentence_is_whole_across_a_page_break(serve):
    body = pdf([(24, "Title"), (11, PROSE[:-1])], [(11, "by the maker.")])
    assert "was set by the maker." in (await fetch(served(serve, body))).document.markdown


@pytest.mark.parametrize(
    ("body", "reason", "word"),
    [
        (pdf([]), Reason.EMPTY, "scan"),
        (pdf([(11, PROSE)], trailer=ENCRYPTED), Reason.ACCESS_DENIED, "encrypted"),
        (b"%PDF-1.4 and no more", Reason.EXTRACTION_FAILED, "broken"),
        (b"PK\x03\x04 another kind of file", Reason.EXTRACTION_FAILED, "broken"),
    ],
    ids=["scanned", "encrypted", "cut", "mislabelled"],
)
async def test_a_pdf_that_cannot_be_read_says_why(serve, body, reason, word):
    error = await failure(fetch(served(serve, body)))
    assert error.reason is reason
    assert word in str(error)


async def test_without_the_extra_the_remedy_is_named(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "liteparse", None)
    error = await failure(fetch(served(serve, pdf([(11, PROSE)]))))
    assert error.reason is Reason.MISSING_EXTRA
    assert "sitefold[pdf]" in str(error)
