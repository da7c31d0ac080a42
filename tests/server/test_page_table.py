from concurrent.futures import ThreadPoolExecutor

from sitefold._model.page import PageEntry, PagePaths
from sitefold._server.page_table import PageTable

ENTRIES = [
    PageEntry(f"https://example.com/{n}", PagePaths(f"{n}.html", f"{n}.md"), "", "", "2024")
    for n in reversed(range(2001))
]


def test_any_thread_finds_a_page_by_its_view_twin_or_url():
    table = PageTable(ENTRIES)

    def found(entry):
        return {*map(table.at_path, entry.paths), table.at_url(entry.url)} == {entry}

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(found, ENTRIES[::20]))
    assert table.at_path("llms.txt") is None


def test_every_page_is_listed_in_the_order_of_the_corpus():
    assert list(PageTable(ENTRIES)) == ENTRIES
    assert list(PageTable([])) == []
