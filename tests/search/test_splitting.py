import random
import re

import pytest
from markdown_it import MarkdownIt

from sitefold._model.tokens import estimate_tokens
from sitefold._search.splitting import split_markdown

PARSER = MarkdownIt("commonmark").enable("table")


def split(markdown, limit):
    return [part.text for part in split_markdown(markdown, limit)]


def tokens(markdown, kind):
    return [token for token in PARSER.parse(markdown) if token.type == kind]


def code_of(markdown):
    return [token.content for token in tokens(markdown, "fence")]


def fenced(count, fence="```"):
    return "\n".join([f"{fence}python", *(f"\tx{n} = {n}  # note" for n in range(count)), fence])


def test_blank_lines_alone_give_no_part():
    # As the lines of a gallery are, once their images are taken out.
    assert split("\n" * 500_000, 64) == []


def test_a_code_block_that_fits_is_never_cut():
    code = "```\n" + "one\n\n# two\n" * 10 + "```"
    parts = split(
        f"## Title\n\n{'Words here. ' * 9}\n\n{code}\n\nAfter.", estimate_tokens(code) + 1
    )
    assert code in parts


@pytest.mark.parametrize("fence", ["```", "~~~", "`````"])
def test_each_part_of_long_code_has_the_fence_and_language(fence):
    parts = split(f"## Title\n\nLike this:\n\n{fenced(80, fence)}", 150)
    assert len(parts) > 4
    assert parts[0].startswith(f"## Title\n\nLike this:\n\n{fence}python\n")
    assert all(part.endswith(f"\n{fence}") for part in parts)
    assert {token.info for part in parts for token in tokens(part, "fence")} == {"python"}
    assert "".join(code for part in parts for code in code_of(part)) == code_of(fenced(80))[0]


@pytest.mark.parametrize(("first", "others"), [("> ", "> "), ("10. ", "    "), ("- > ", "  > ")])
def test_long_code_inside_a_quote_or_list_keeps_its_fence(first, others):
    markdown = (
        first + "Run:\n\n".replace("\n", "\n" + others) + fenced(60).replace("\n", "\n" + others)
    )
    parts = split(markdown, 120)
    assert max(map(estimate_tokens, parts)) <= 120
    assert "".join(code for part in parts for code in code_of(part)) == code_of(fenced(60))[0]


def test_each_part_of_a_long_table_has_the_header():
    header = "| Name | Size |\n| --- | --- |\n"
    rows = [f"| row{n} | {n} |" for n in range(90)]
    parts = split(header + "\n".join(rows), 100)
    assert all(part.startswith(header) for part in parts)
    assert [row for part in parts for row in part.removeprefix(header).split("\n")] == rows


def test_a_row_longer_than_the_limit_goes_on_in_its_own_columns():
    cells = ["key", "left \\| words " * 30, "right words " * 30]
    parts = split(f"| A | B | C |\n| - | - | - |\n| {' | '.join(cells)} |", 70)
    found = [token.content for part in parts for token in tokens(part, "inline")[3:]]
    assert max(map(estimate_tokens, parts)) <= 70
    assert [" ".join(found[column::3]).split() for column in range(3)] == [
        cell.replace("\\|", "|").split() for cell in cells
    ]


def test_a_long_paragraph_is_cut_between_sentences_and_outside_links():
    sentence = "See [Section 8.1. Numbers](https://example.com/a.html) and `a. b` for more."
    parts = split(" ".join([sentence] * 20), 100)
    assert {part.strip() for part in parts} <= {sentence, f"{sentence} {sentence}"}


def test_text_without_spaces_is_cut_at_its_own_full_stops():
    parts = split("これは日本語の文章です。" * 50, 50)
    assert len(parts) > 4
    assert all(part.endswith("。") for part in parts)


def test_a_cut_never_turns_prose_into_a_heading_or_list():
    parts = split("use # and - or 1. then > " * 60, 50)
    assert {token.type for part in parts for token in PARSER.parse(part)} == {
        "paragraph_open",
        "inline",
        "paragraph_close",
    }


class Writer:
    """Random nested Markdown in which every word, w1, w2..., appears once."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def words(self, most):
        start, self.count = self.count, self.count + self.random.randint(1, most)
        return " ".join(f"w{n}" for n in range(start, self.count))

    def some(self, make, most):
        return [make() for _ in range(self.random.randint(1, most))]

    def blocks(self, depth=0):
        return "\n\n".join(self.some(lambda: self.block(depth), 5))

    def block(self, depth):
        kind = self.random.choice(
            ["text", "code", "table", "quote", "item"][: 5 if depth < 3 else 3]
        )
        if kind == "text":
            return ". ".join(self.some(lambda: self.words(30), 5))
        if kind == "code":
            lines = self.some(
                lambda: self.random.choice(["", "# ", "- ", "\n"]) + self.words(6), 20
            )
            return "\n".join(["```sh", *lines, "```"])
        if kind == "table":
            rows = self.some(lambda: f"| {self.words(3)} | {self.words(40)} |", 6)
            return "\n".join(["| A | B |", "| --- | --- |", *rows])
        first, others = (
            ("> ", "> ")
            if kind == "quote"
            else self.random.choice([("- ", "  "), ("12. ", "    ")])
        )
        return re.sub(
            r" +$", "", first + self.blocks(depth + 1).replace("\n", "\n" + others), flags=re.M
        )


def roles(markdown):
    """Each word with the kind of block that a Markdown parser finds it in."""
    parsed = PARSER.parse(markdown)
    return [
        (word, before.type if token.type == "inline" else token.type)
        for before, token in zip([None, *parsed], parsed, strict=False)
        for word in re.findall(r"w\d+", token.content)
    ]


@pytest.mark.parametrize("seed", range(60))
def test_parts_fit_and_keep_every_word_in_its_kind_of_block(seed):
    markdown = Writer(seed).blocks()
    limit = random.Random(seed).choice([64, 128, 400])
    parts = split(markdown, limit)
    assert max(map(estimate_tokens, parts)) <= limit
    assert [role for part in parts for role in roles(part)] == roles(markdown)


@pytest.mark.parametrize("seed", range(30))
def test_each_part_says_how_far_into_the_text_it_reaches(seed):
    markdown, start = Writer(seed).blocks(), 0
    for text, end in split_markdown(markdown, 100):
        assert re.findall(r"w\d+", text) == re.findall(r"w\d+", markdown[start:end])
        start = end


@pytest.mark.parametrize(
    "unit", ["x", "[", "a`", "\\", "> ", "- ", "|", "| a\n", "```\n", " \n", ". "]
)
def test_degenerate_text_is_cut_without_loss(unit):
    markdown = unit * 20_000 + "end"
    parts = split(markdown, 120)
    assert max(map(estimate_tokens, parts)) <= 120
    assert parts[-1].count("end") == 1
    assert all("".join(parts).count(mark) >= 20_000 for mark in "".join(unit.split()))


@pytest.mark.parametrize(
    "opening",
    ["`" * 5000 + "\n", "| " + "wide " * 1000 + "|\n| - |\n", "| a |\n| - |\n" + "|" * 5000],
)
def test_a_huge_fence_or_header_does_not_multiply_the_page(opening):
    markdown = opening + "| row |\n" * 5000
    assert sum(map(len, split(markdown, 120))) < 10 * len(markdown)
