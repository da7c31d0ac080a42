"""Whole pages that each hold one hard construct. tools/add_case.py adds one."""

import json
from pathlib import Path

import pytest

from sitefold._extract.pipeline import extract_html
from sitefold._model.document import ExtractOptions
from tests.support.expectations import PAGE_URL, faults

CASES = Path(__file__).parent / "cases"
NAMES = sorted({path.stem for path in CASES.iterdir()})


@pytest.mark.parametrize("name", NAMES)
def test_case_holds(name):
    expected = json.loads((CASES / f"{name}.json").read_bytes())
    assert any(wants for key, wants in expected.items() if key != "about"), "it expects nothing"
    document = extract_html((CASES / f"{name}.html").read_bytes(), PAGE_URL, ExtractOptions())
    assert faults(document.markdown, expected) == []
