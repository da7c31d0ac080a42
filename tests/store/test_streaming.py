from sitefold._model.document import Document
from sitefold._model.snapshot import Snapshot
from sitefold._store.database import writing
from sitefold._store.streaming import StreamingStore


def test_pages_that_wait_long_are_read_back_like_those_still_in_memory(tmp_path):
    urls = [f"https://example.com/{number}" for number in range(100)]
    with writing(tmp_path / "crawl.db") as connection:
        store = StreamingStore(connection)
        for url in urls:
            store.put_responses(url, "hash", [Snapshot(url=url, body=url.encode())])
            store.put_document(url, Document(markdown=url, title="", outlinks=(url,)))
        (written,) = connection.execute("SELECT count(*) FROM responses").fetchone()
        assert 0 < written < len(urls)
        for url in urls:
            assert store.responses(url, "hash")[0].body == url.encode()
            assert (store.document(url).markdown, store.document(url).outlinks) == (url, ())
