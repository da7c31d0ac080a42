import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions


@pytest.mark.parametrize(("name", "is_kept"), [("collapse-44eafefc", False), ("the-log", True)])
def test_an_id_that_is_new_on_every_request_is_no_anchor(name, is_kept):
    html = f'<main><h1>Kiln</h1><p>It is hot.</p><p id="{name}">The relay clicked.</p></main>'
    places = extract_html(html, "https://example.com/", ExtractOptions()).places
    assert bool(places.anchors) is is_kept
