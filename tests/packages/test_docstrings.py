import random
import re

import pytest

from sitefold._formats.commonmark import find_spans
from sitefold._packages.docstrings import docstring_markdown, jsdoc_markdown


@pytest.mark.parametrize(
    ("docstring", "markdown"),
    [
        ("Notes\n-----\nHot.", "**Notes**\n\nHot."),
        ("See :meth:`~kiln.Oven.fire`.", "See `fire`."),
        (">>> a[0](b)\n1", "```pycon\n>>> a[0](b)\n1\n```"),
        ("As in::\n\n  # Heat\n  fire()\n\nDone.", "As in:\n\n```\n# Heat\nfire()\n```\n\nDone."),
        ("```py\n# Heat\n:a:`b`", "```py\n# Heat\n:a:`b`\n```"),
        ("Red\x1b[31m\x08", "Red[31m"),
        (".. versionadded:: 2.0", "*Added in version 2.0.*"),
        (
            ".. deprecated:: 3\n   Use :func:`b`.\n\nOk.",
            "*Deprecated since version 3.*\nUse `b`.\n\nOk.",
        ),
        ("x : int\n  .. note:: Hot\n     inside.", "x : int\n  **Note:**\n  Hot\n  inside."),
        (".. math::\n\n   a_1", "$$\na_1\n$$"),
        (".. attribute:: item\n\n    The pot.", "`item`\nThe pot."),
        (".. _clay: https://clay.example/", "[clay](https://clay.example/)"),
        ("Write::\n\n  .. note:: Hot", "Write:\n\n```\n.. note:: Hot\n```"),
    ],
)
def test_docstrings(docstring, markdown):
    assert docstring_markdown(docstring) == markdown


def test_jsdoc_without_stars_is_not_indented_code():
    assert jsdoc_markdown("/**\n\tDips.\n\n\t@param a\n\t*/") == "Dips.\n\n@param a"


def test_jsdoc():
    comment = "/**\n * See {@link Pot the pot}.\n * @example\n * dip(a[0])\n * @since 2\n */"
    assert (
        jsdoc_markdown(comment)
        == "See the pot (`Pot`).\n@example\n```ts\ndip(a[0])\n```\n\n@since 2"
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_word_is_lost_and_no_code_block_is_left_open(seed):
    marks = ["", "  ", "# ", ">>> ", "```\n", "````\n", "~~~x\n", "---\n", "::\n  ", "\n", "~~~\n"]
    chance = random.Random(seed)
    for _ in range(200):
        text = "\n".join(f"{chance.choice(marks)}w{n}" for n in range(6))
        markdown = docstring_markdown(text) + "\n\n# Next\n"
        assert re.findall(r"w\d", markdown) == re.findall(r"w\d", text)
        assert list(find_spans(markdown, "Heading"))[-1].end == len(markdown), text
