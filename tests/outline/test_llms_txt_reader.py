import random

import pytest
from llms_txt import parse_link

from sitefold._formats.llms_txt import link_line, notes_tail, parse_llms_txt
from sitefold._model.text import one_line, shorten

URL = "https://docs.example.com/v/llms.txt"
TEXT = """# Lantern

> A job
> queue.

See the [blog](/blog/) for news.

## Docs

A paragraph at the head of a section.

- [Start](start.md): How to begin,
  in two lines

```sh
# Not a heading
- [Not a link](code.md)
```

### Deeper
* [Mail](mailto:a@example.com)
* [API](https://api.example.com/a_(b).md#top)
"""


def found(text, url=URL):
    return [(link.title, link.url, link.notes) for link in parse_llms_txt(text, url).links]


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "  \n"),
        "\n\n" + TEXT.rstrip(),
        "---\ntitle: x\n---\n" + TEXT,
    ],
)
def test_a_file_however_it_was_saved(text):
    index = parse_llms_txt(text, URL)
    assert (index.title, index.summary) == ("Lantern", "A job queue.")
    assert [(part.title, part.level) for part in index.sections] == [
        ("", 2),
        ("Docs", 2),
        ("Deeper", 3),
    ]
    assert found(text) == [
        ("blog", "https://docs.example.com/blog/", ""),
        ("Start", "https://docs.example.com/v/start.md", "How to begin, in two lines"),
        ("API", "https://api.example.com/a_(b).md", ""),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "- [T](https://x.example/a): N",
        "  + [T](<https://x.example/a>) - N",
        '1. [T](https://x.example/a "tip") — N',
        "- **[T](https://x.example/a)**: N",
        "- [**T**](https://x.example/a)：N",
        "-[T] (https://x.example/a):N",
        "[T](https://x.example/a): N",
        "- T(https://x.example/a): N",
        "- T: https://x.example/a - N",
        "- T <https://x.example/a>: N",
    ],
)
def test_items_as_people_write_them(line):
    assert found(f"# S\n## D\n{line}\n") == [("T", "https://x.example/a", "N")]


@pytest.mark.parametrize(
    "base", ["Base URL: https://b.example/d/", "**base url:** <https://b.example/d>"]
)
def test_a_stated_base(base):
    assert found(f"# S\n\n{base}\n\n## D\n- [a[0]](a.md)") == [
        ("a[0]", "https://b.example/d/a.md", "")
    ]


def test_a_file_from_nowhere_keeps_its_absolute_links():
    assert found("- [A](a.md)\n- [B](https://x.example/b)", None) == [
        ("B", "https://x.example/b", "")
    ]


def test_notes_are_replaced_in_place():
    text = "\ufeff" + TEXT.replace("\n", "\r\n")
    prose, start, api = parse_llms_txt(text, URL).links
    for link in (api, start):
        begin, end = link.notes_span
        text = text[:begin] + notes_tail("New") + text[end:]
    expected = TEXT.replace("How to begin,\n  in two lines", "New").replace("#top)", "#top): New")
    assert text == "\ufeff" + expected.replace("\n", "\r\n")
    assert prose.notes_span is None


@pytest.mark.parametrize("unit", ["[", "[a](", "[[a]", "(", " ", "#", "- http://a(", "`", "*"])
def test_runs_of_syntax_are_no_trouble(unit):
    assert parse_llms_txt(f"# T\n## a{unit * 50_000}b\n- {unit * 50_000}", URL).title == "T"


def test_written_lines_read_back():
    rng = random.Random(1)
    pieces = [*"[]()\\*_`<>&#!: \n", "a", "&amp;", "](/x)", "語", "**"]
    for _ in range(2000):
        title, notes = ("t" + "".join(rng.choices(pieces, k=6)) for _ in range(2))
        line = link_line(title, "https://x.example/a(1)?b&copy;", notes)
        url = "https://x.example/a%281%29?b&copy;"
        assert found(line) == [(one_line(title), url, one_line(notes))]
        assert parse_link(line)["url"].startswith("https://x.example/a%281%29")


def test_shorten():
    assert shorten("one two, three", 14) == "one two, three"
    assert shorten("one two, three", 13) == "one two…"
    assert shorten("日本語のページです", 5) == "日本語の…"
    assert shorten("anything", 0) == ""
