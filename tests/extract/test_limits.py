import pytest

from sitefold._extract import limits
from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason

FULL = ExtractOptions(extractor="full")


@pytest.mark.parametrize("tag", ["div", "span", "b", "blockquote", "ul><li", "table><td", "sup"])
@pytest.mark.parametrize("extractor", ["default", "full"])
def test_text_under_5000_unclosed_tags_is_kept(tag, extractor):
    page = f"<main><p>It begins.</p>{f'<{tag}>' * 5000}<p>It goes on, deep down.</p>"
    markdown = extract_html(page, None, ExtractOptions(extractor=extractor)).markdown
    assert "It goes on, deep down." in markdown
    assert len(markdown.split()) < 300


def test_lists_too_deep_for_markdown_keep_their_words():
    markdown = extract_html("<ul><li>x" * 30, None, FULL).markdown
    assert markdown.count("x") == 30
    assert "<" not in markdown


@pytest.mark.parametrize(
    ("part", "count", "named"),
    [
        ("<p>", limits.MAX_TAGS + 1, "tags"),
        ("<div>", limits.MAX_NESTING + 1000, "levels"),
        ("<a href=x></a>", limits.MAX_LINKS + 1, "links"),
        ("<tr><th colspan=1000>a<th>b", 2100, "cells"),
    ],
)
def test_a_page_past_a_limit_is_refused(part, count, named):
    in_a_build = ExtractOptions(extractor="full", for_build=True)
    with pytest.raises(ExtractionError, match=f"more than .* {named}") as refusal:
        extract_html("<table>" * (named == "cells") + part * count, None, in_a_build)
    assert refusal.value.reason == Reason.TOO_LARGE


def test_padding_a_ragged_table_counts_towards_the_limit():
    with pytest.raises(ExtractionError, match="cells"):
        extract_html("<table><tr>" + "<th>a" * 2000 + "<tr><td>b" * 2000, None, FULL)


@pytest.mark.parametrize(
    "page",
    [
        f"<base href=https://example.com/{'a' * 3000}/>" + "<a href=b>c</a> " * 2000,
        f"<p><a href=https://example.com/#{'a' * 30_000}>b" + "<p>c" * 2000,
    ],
    ids=["base", "link left open"],
)
def test_a_long_address_is_not_copied_without_end(page):
    with pytest.raises(ExtractionError, match="addresses") as refusal:
        extract_html(page, "https://example.com/", FULL)
    assert refusal.value.reason == Reason.TOO_LARGE


def test_cells_that_span_many_rows_are_not_copied_without_end():
    page = "<table><tr><th>a<tr>" + f"<td rowspan=0>{'b' * 150}" * 50 + "<tr><td>c" * 500
    assert len(extract_html(page, None, FULL).markdown) < 50 * len(page)


def test_bold_left_open_on_every_line_is_written_once_on_each():
    page = "".join(f"<b>line {number}<br>" for number in range(2000))
    lines = extract_html(page, None, FULL).markdown.splitlines()
    assert [line.rstrip("\\ ") for line in lines] == [f"**line {n}**" for n in range(2000)]
