"""Whole pages beside the exact Markdown that they give.

To refresh the Markdown, run `python -m tests.extract.test_golden` and read the diff.
"""

from pathlib import Path

import pytest

import sitefold
from tests.support.expectations import PAGE_URL

GOLDEN = Path(__file__).parent / "golden"


def markdown_of(page):
    return sitefold.extract(page.read_bytes(), PAGE_URL).markdown


@pytest.mark.parametrize("name", sorted({path.stem for path in GOLDEN.iterdir()}))
def test_page_gives_its_golden_markdown(name):
    expected = (GOLDEN / f"{name}.md").read_text(encoding="utf-8")
    assert markdown_of(GOLDEN / f"{name}.html") == expected


if __name__ == "__main__":
    for page in GOLDEN.glob("*.html"):
        page.with_suffix(".md").write_bytes(markdown_of(page).encode())
