"""Whole pages that each hold one hard construct. tools/add_case.py adds one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from tests.support.expectations import PAGE_URL, faults

CASES = Path(__file__).parent / "cases"
ADD_CASE = Path(__file__).parents[2] / "tools" / "add_case.py"


def faults_of(folder, name):
    expected = json.loads((folder / f"{name}.json").read_bytes())
    assert any(wants for key, wants in expected.items() if key != "about"), "it expects nothing"
    document = extract_html((folder / f"{name}.html").read_bytes(), PAGE_URL, ExtractOptions())
    return faults(document.markdown, expected)


@pytest.mark.parametrize("name", sorted({path.stem for path in CASES.iterdir()}))
def test_case_holds(name):
    assert faults_of(CASES, name) == []


def test_an_added_case_fails_until_the_page_extracts_as_expected(tmp_path):
    Path("saved.htm").write_text("<main><p>Kept words.</p></main>", encoding="utf-8")
    command = [sys.executable, ADD_CASE, "saved.htm", "new", "Lost", "--cases", tmp_path]
    assert subprocess.run(command, capture_output=True).returncode == 2
    subprocess.run([*command, "--text", "Kept", "--text", "Lost"], capture_output=True, check=True)
    assert faults_of(tmp_path, "new") == ["text: 'Lost'"]

    (tmp_path / "new.json").unlink()
    with pytest.raises(FileNotFoundError):
        faults_of(tmp_path, "new")
