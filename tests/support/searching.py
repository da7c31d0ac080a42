"""Mirrors for search, the feed and MCP, extracted from HTML; and the two servers as processes."""

import contextlib
import io
import subprocess
import sys

from sitefold._extract.kinds.html import extract_html
from sitefold._mirror.chunks import chunk_lines
from sitefold._mirror.corpus import corpus_line
from sitefold._mirror.feed import FeedWriter, digests_of, published_lines, read_feed
from sitefold._model.document import ExtractOptions
from sitefold._search.parsed_page import ParsedPage
from tests.support.mirrors import SOURCE, make_page, make_site


def extracted(stem, content, **fields):
    """The page STEM.html of the example site, whose whole body is `content`."""
    document = extract_html(content, f"{SOURCE}{stem}.html", ExtractOptions(extractor="full"))
    return make_page(
        stem,
        title=document.title,
        markdown=document.markdown,
        headings=document.headings,
        definitions=document.definitions,
        places=document.places,
        **fields,
    )


def write_corpus(folder, pages, budget_tokens=64):
    """Write corpus.jsonl and chunks.jsonl, and advance the feed."""
    folder.mkdir(parents=True, exist_ok=True)
    corpus, chunks, feed = (folder / f"{name}.jsonl" for name in ("corpus", "chunks", "changes"))
    corpus.write_bytes(b"".join(corpus_line(page, make_site()) for page in pages))
    chunks.write_bytes(b"".join(chunk_lines(ParsedPage(page), budget_tokens) for page in pages))
    with read_feed(feed) as history:
        writer = FeedWriter(history, written := io.BytesIO())
        writer.add(digests_of(*lines) for lines in published_lines(corpus, chunks))
        writer.finish()
    feed.write_bytes(written.getvalue())
    return folder


@contextlib.contextmanager
def listening(*arguments, cwd):
    """Runs `sitefold ARGUMENTS` with no variable of the real environment, and gives its origin."""
    command = [sys.executable, "-m", "sitefold", *arguments]
    variables = {"XDG_CACHE_HOME": str(cwd / "cache")}
    with subprocess.Popen(
        command, cwd=cwd, env=variables, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Listening on "), line
            yield line.split()[-1].rpartition("/")[0]
        finally:
            process.terminate()
            errors = process.communicate()[1]
    assert "Traceback" not in errors, errors


async def call(client, tool, *, fails=False, **arguments):
    """The text of an MCP tool's reply."""
    result = await client.call_tool(tool, arguments)
    assert result.is_error is fails, result.content
    return result.content[0].text
