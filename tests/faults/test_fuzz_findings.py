"""Inputs that fuzzing found, cut down to what matters. See fuzz/run.py."""

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._extract.kinds.markdown import markdown_document
from sitefold._formats.robots import parse_robots
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._workers.pool import ProcessPool

URL = "https://docs.example.com/page"


def test_a_usage_line_that_a_mirror_repeats_holds_no_control_character():
    robots = parse_robots(b"User-agent: *\nContent-Usage:\x00train-ai=n\x1b\n")
    assert robots.rules_for("sitefold").usage_lines == ("Content-Usage: train-ai=n",)


@pytest.mark.parametrize(
    "html",
    [
        '<ul><ul><ul><ul><ol><ul><div><div><li onclick="steal()"><ol><menu>words',
        "<ol><ul><ul><ol><ul><ul><ol><nav><x-a><li><ul>words",
        "<ol><x-a><x-b><li><ul><ol><x-a><nav><li><ul><ol><x-a><x-b><li><ul>words",
    ],
)
def test_malformed_deep_lists_let_no_html_through(html):
    markdown = extract_html(html, URL, ExtractOptions(extractor="full")).markdown
    assert "words" in markdown
    assert "<" not in markdown


@pytest.mark.parametrize(
    ("extract", "start", "unit", "times"),
    [
        (markdown_document, "# Title\n", ">", 300_000),
        (markdown_document, "# Title\n", "> ", 300_000),
        (markdown_document, "<a> [b](c) ", "`", 1_000_000),
        (extract_html, "", '<div class="alert is-warning">', 20_000),
        (extract_html, "<em>", ' <svg><div class="alert alert--success">', 20_000),
        (extract_html, "", "<picture><summary><hr>", 20_000),
    ],
)
def test_a_long_run_of_one_construct_is_read_or_refused(extract, start, unit, times):
    """Work that is quadratic in these runs takes minutes."""
    try:
        document = extract(f"{start}{unit * times} words", URL, ExtractOptions(extractor="full"))
    except ExtractionError as error:
        assert error.reason is Reason.TOO_LARGE
    else:
        assert "words" in document.markdown


@pytest.mark.parametrize("start", ["", "<title>Log in</title><h1>Log in</h1>"])
async def test_nested_shadow_roots_do_not_crash_the_parser(start):
    html = start + "words" + '<div><template shadowrootmode="open">' * 300
    async with ProcessPool(1) as pool:
        document = await pool.run(extract_html, html, URL, ExtractOptions())
    assert "words" in document.markdown
