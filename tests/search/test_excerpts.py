import pytest

from sitefold._model.document import Definition, Heading
from sitefold._model.page import Page
from sitefold._search.excerpts import find_section

QUEUE = "`class Queue`\n\nA line.\n\n`put(item)`\n\nAdds, unlike `get`.\n\n"
ENDS = "`FIRST`\n\n`LAST`\n\nThe two ends.\n\n"
PAGE = Page(
    url="https://docs.example.com/",
    title="API",
    markdown=f"# API\n\n{QUEUE}{ENDS}`get()`\n\nTakes.\n\n## Notes\n\nNone.\n",
    headings=(Heading(1, "API", None), Heading(2, "Notes", None)),
    definitions=tuple(
        Definition(name, f"api-{name}", 0)
        for name in ("Queue", "Queue.put", "FIRST", "LAST", "get")
    ),
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Queue", QUEUE),
        ("api-Queue.put", "`put(item)`\n\nAdds, unlike `get`.\n\n"),
        ("put(item)", "`put(item)`\n\nAdds, unlike `get`.\n\n"),
        ("FIRST", ENDS),
        ("get", "`get()`\n\nTakes.\n\n"),
    ],
)
def test_a_definition_is_read_with_its_members_and_no_further(name, text):
    assert find_section(PAGE, name).text == text
