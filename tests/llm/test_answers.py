import random

import cmarkgfm
import pytest

from sitefold._formats.markdown import escape_inline
from sitefold._llm.answers import plain_line, read_enrichment
from sitefold._model.page import Enrichment, Faq
from sitefold._model.settings import EnrichSettings

TWO = (Faq("Why?", "So."), Faq("How?", "Thus."))


@pytest.mark.parametrize(
    "answer",
    [
        "It is.\n\nQ: Why?\nA: So.\n\nQ: How?\nA: Thus.",
        "It\r\nis.\r\nQ: Why?\r\nA: So.\r\nQ: How?\r\nA: Thus.\r\n",
        "**Summary:** It is.\n\n**FAQ**\n\n**Q:** Why?\n**A:** So.\n**Q: How?**\nA: Thus.",
        "## Summary\nIt is.\n## Questions\n1. Question: Why?\nAnswer: So.\n2. Q: How?\n   A: Thus.",
        "Here is a summary of the page:\n\nIt is.\n---\n- Q1: Why?\n- A1: So.\nQ2: How?\nA2: Thus.",
        "```text\nIt is.\nQ: Why?\nA: So.\nQ: Why?\nA: Again.\nQ: Lost?\nQ: How?\nA: Thus.\n```",
        "Answer: It is.\nQ: Why?\nA: So.\nQ: How?\nA: Thus.",
        "Q: What is this page about?\nA: It is.\nQ: Why?\nA: So.\nQ: How?\nA: Thus.",
        "It is.\nQ: Why? A: So.\nQ: How? A: Thus.",
    ],
)
def test_the_ways_in_which_models_write_the_form(answer):
    assert read_enrichment(answer, EnrichSettings()) == Enrichment("It is.", TWO)


def test_only_what_was_asked_for_is_kept():
    answer = "It is.\nQ: Why?\nA: So.\nQ: How?\nA: Thus."
    assert read_enrichment(answer, EnrichSettings(faq=False)) == Enrichment("It is.")
    assert read_enrichment(answer, EnrichSettings(summary=False, faq_count=1)) == Enrichment(
        "", TWO[:1]
    )


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        ("One.\n\n## Two\n- three", "One. Two three"),
        ("See [the guide](https://x.example/a_(b)) now.", "See the guide now."),
        ("![logo](//x.example/p.png) here", "logo here"),
        ("Go to https://x.example/?a=1, or <HTTP://y.example>.", "Go to, or."),
        ("Ask www.x.example or me@x.example today", "Ask or today"),
        ('<a href="https://x.example">Click</a>', "Click"),
        ("详见https://x.example/a。其他", "详见。其他"),
        ("**Bold** and `code`", "Bold and code"),
        ("red\x1b[31m\u202e\U000e0041\u2028end", "red[31m end"),
    ],
)
def test_an_answer_becomes_one_line_without_links(answer, line):
    assert plain_line(answer) == line


@pytest.mark.parametrize(
    "text",
    [
        "Takes *args and **kwargs, and computes 2**8 or 3**2.",
        "The <div> element, os.path.join, __init__ and @property.",
        "Install react@18.2.0 from package.json (see a[0]).",
    ],
)
def test_technical_words_survive(text):
    assert plain_line(text) == text


def test_no_answer_renders_as_a_link_or_a_second_line():
    pieces = ["[", "]", "(", ")", "!", "<", ">", "`", "**", "\n", " ", "\u200b", "\x00", "\\", "é"]
    pieces += ["http", "://", "www", ".", "x.example", "me", "@", "</a>", "<a href=x>", "# ", "_"]
    chance = random.Random(5)
    for _ in range(5000):
        answer = "".join(chance.choices(pieces, k=chance.randint(1, 12)))
        line = plain_line(answer)
        html = cmarkgfm.github_flavored_markdown_to_html(f"Text: {escape_inline(line)}")
        assert "<a " not in html and "<img" not in html and "\n" not in line, answer


def test_a_runaway_answer_is_cut():
    assert len(plain_line("word " * 4000)) == 1000
