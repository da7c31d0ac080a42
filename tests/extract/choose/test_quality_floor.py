"""A floor under the F1 of a fixed sample of labelled pages, which are not in the repository.

The shipped model was trained on them, so this catches a fall and says nothing of unseen sites.
"""

import os
from pathlib import Path
from statistics import mean

import pytest

import sitefold
from training.labelled import load, markdown_text, snippet_f1, word_f1

VARIABLE = "LABELLED_PAGES"
DATA = Path(os.environ.get(VARIABLE) or Path(__file__).parents[4] / "shared" / "data")


@pytest.mark.parametrize(
    ("folder", "every", "floor"),
    [("wcxb/dev", 20, 0.885), ("news", 5, 0.94), ("snippets", 10, 0.925)],
)
def test_labelled_pages_score_above_the_floor(folder, every, floor):
    if not os.environ.get(VARIABLE) and not (DATA / folder).is_dir():
        pytest.skip(f"set {VARIABLE} to the folder that holds {folder}")
    results = [
        (page, markdown_text(sitefold.extract(page.html(), url=page.url).markdown))
        for page in load(DATA / folder)[::every]
    ]
    if all(page.text is None for page, _ in results):
        assert snippet_f1(results) >= floor
    else:
        assert mean(word_f1(text, page.text) for page, text in results) >= floor
