import random

import cmarkgfm
import pytest
from selectolax.lexbor import LexborHTMLParser

from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.markdown_links import rewrite_links


def test_spans_are_offsets_in_characters():
    text = "# 語\n\n    é = 1\n\n> ## 😀 `a`\n"
    found = find_spans(text, "Heading", "CodeBlock", "Code")
    assert [(span.kind, text[span.start : span.end], span.depth) for span in found] == [
        ("Heading", "# 語\n", 0),
        ("CodeBlock", "é = 1\n", 0),
        ("Heading", "## 😀 `a`\n", 1),
        ("Code", "`a`", 2),
    ]


def test_an_edit_inside_another_is_void():
    assert splice("abcdef", [(5, 5, "+"), (2, 3, "?"), (1, 4, "-")]) == "a-e+f"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[a](x) ![b](y "t") [![c](y)](<x z>)', '[a](L) ![b](I "t") [![c](I)](L)'),
        ("[`a]`](x_(1)) <https://example.com/>", "[`a]`](L) [https://example.com/](L)"),
        ("$5 [a](x) and $6\n\n[r]: x", "$5 [a](L) and $6\n\n[r]: L"),
        ("` [a](x)\n\n[b](x) `", "` [a](L)\n\n[b](L) `"),
        ("語 [](x) [a]() [b\\]]( x )\r\n", "語 [](L) [a](L) [b\\]]( L )\r\n"),
        ("> [a](\n> x) ![r]\n>\n> [r]:\n> <y> 't'", "> [a](\n> L) ![r]\n>\n> [r]:\n> I 't'"),
        ("`[a](x)` ``[`](x)`` \\[a](x) $f[a](x)$ <a@example.com>\n\n[^1]: x", None),
        ("- ````\n  ```\n  [a](x)\n  ````\n\n> ~~~\n> [r]: x\n> ~~~\n\n$$\n[a](x)\n$$", None),
        ("    a[i](x)\n\n- b\n\n      [r]: x\n\n<pre>\n[a](x)\n</pre>", None),
        ("```\nx\n```\n[a](x)", "```\nx\n```\n[a](L)"),
    ],
)
def test_only_the_addresses_of_links_are_rewritten(before, after):
    assert rewrite_links(before, lambda _, is_image: "I" if is_image else "L") == (after or before)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[a *b*](x "t") [![c](y)](x) <https://example.com/>', "a *b* c <https://example.com/>"),
        ("[a][r] [r][] [r]\n\n[r]: x", "a r r\n\n"),
        ("- [1. One](x)\n- [1.2. Two](x) [- b](x)", "- 1\\. One\n- 1.2. Two - b"),
        ("[`a`](x)[`b`](x) `c`[`d`](x)", "`a` `b` `c` `d`"),
    ],
)
def test_none_leaves_the_text_of_a_link(before, after):
    assert rewrite_links(before, lambda *_: None) == after


def test_rewriting_changes_the_addresses_that_githubs_parser_sees_and_nothing_else():
    pieces = [*"[]()`*語 \n\\", "![", "](x)", "[a](x)", "\n\n", "\n> ", "\n- ", "\n\n    ", "[r]"]

    def read(markdown):
        tree = LexborHTMLParser(cmarkgfm.markdown_to_html(markdown))
        addresses = [node.attrs.get("href", node.attrs.get("src")) for node in tree.css("a, img")]
        return tree.body.text(), addresses

    chance = random.Random(0)
    for _ in range(1500):
        markdown = "".join(chance.choices(pieces, k=10)) + "\n\n[r]: x"
        text, addresses = read(markdown)
        rewritten = rewrite_links(markdown, lambda *_: "L")
        assert read(rewritten) == (text, ["L"] * len(addresses)), markdown
