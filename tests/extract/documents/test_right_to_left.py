import random

import pytest

from sitefold._extract.kinds.pdf.right_to_left import Glyph, read_in_order


def drawn(*runs):
    """Glyphs for runs given from the left, in any order. Each run is drawn as it is read."""
    letters = [letter for run in runs for letter in (run[::-1] if max(run) > "\u0500" else run)]
    glyphs = [Glyph(letter, 6 * n, 6 * n + 6) for n, letter in enumerate(letters)]
    return random.Random(0).sample(
        [one for one in glyphs if one.text != " "], k=len(letters) - letters.count(" ")
    )


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["هي التي يمكن"], "هي التي يمكن"),
        (
            [" מחוץ למשרד", "Lark 3.1", " עותקים של ", "24", "שמרו "],
            "שמרו 24 עותקים של Lark 3.1 מחוץ למשרד",
        ),
        (["The words ", "שלום עולם", " mean peace."], "The words שלום עולם mean peace."),
        (["(", "לפחות", ")", "שניים "], "שניים (לפחות)"),
        (["ﻻ شيء"], "لا شيء"),
    ],
)
def test_letters_are_read_in_the_order_of_their_script(runs, text):
    assert read_in_order(drawn(*runs), 12) == text
