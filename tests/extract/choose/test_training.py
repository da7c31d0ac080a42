import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from sitefold._extract.choose.classifier.model import Model, shipped_model
from tests.support.selection import paragraphs, web_page
from training.labelled import LabelledPage, html_text
from training.labels import label_blocks

ROOT = Path(__file__).parents[3]


def labelled(text=None, wanted=(), unwanted=(), url="https://example.com/"):
    return LabelledPage(Path(), Path(), url, "article", text, list(wanted), list(unwanted))


def test_blocks_are_labelled_by_the_text():
    page = labelled("Clay\nIt must dry for a week before firing.")
    labels, _ = label_blocks(
        page, ["Home", "It must dry for a week before firing.", "Shop", "Clay"]
    )
    assert labels.tolist() == [0, 1, 0, 1]


def test_only_blocks_that_hold_a_snippet_count():
    page = labelled(wanted=["must dry"], unwanted=["Imprint"])
    labels, weights = label_blocks(page, ["Home", "It must dry.", "Imprint"])
    assert labels.tolist() == [0, 1, 0]
    assert (weights > 0).tolist() == [False, True, True]


def test_a_host_is_never_split_between_folds():
    urls = [f"https://{www}example.com/{number}" for www in ("", "www.") for number in range(9)]
    assert len({labelled(url=url).fold(5) for url in urls}) == 1


def test_training_is_reproducible_and_fits_the_shipped_features(tmp_path):
    pytest.importorskip("scipy")
    for part in ("html", "ground-truth"):
        (tmp_path / part).mkdir()
    for number in range(40):
        content = paragraphs(3 + number % 5)
        truth = {"main_content": f"Drying clay\n{html_text(content)}"}
        record = {"url": f"https://site{number}.example/", "ground_truth": truth}
        (tmp_path / f"ground-truth/{number}.json").write_text(json.dumps(record), encoding="utf-8")
        (tmp_path / f"html/{number}.html.gz").write_bytes(gzip.compress(web_page(content).encode()))

    def train(name, folds):
        command = [sys.executable, "-m", "training", tmp_path, "--output", tmp_path / name]
        return subprocess.check_output([*command, "--folds", folds], cwd=ROOT, encoding="utf-8")

    scores = next(line for line in train("a.npz", "2").splitlines() if line.startswith("all"))
    assert float(scores.split()[-1]) > 0.95
    train("b.npz", "0")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()
    assert Model.load(tmp_path / "a.npz").feature_names == shipped_model().feature_names
