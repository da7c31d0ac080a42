"""The example in docs/guides/rag.md, against Qdrant's own local store."""

import json
import re
from pathlib import Path

from qdrant_client import QdrantClient
from qdrant_client.models import Distance, VectorParams

from tests.support.example import ROOT
from tests.support.mirrors import make_page
from tests.support.searching import write_corpus

FRUIT = ("apple", "pear", "plum")


def embed(text):
    return [text.count(word) + 0.01 for word in FRUIT]


def test_the_store_follows_edits_removals_and_a_lost_history():
    example = {}
    guide = (ROOT / "docs/guides/rag.md").read_text("utf-8")
    exec(re.findall(r"```python\n(.*?)```", guide, re.S)[-1], example)
    qdrant, cursor, mirror = QdrantClient(":memory:"), None, Path("dist")
    qdrant.create_collection("docs", VectorParams(size=len(FRUIT), distance=Distance.COSINE))
    nights = [{"a": "apple", "b": "pear"}, {"a": "pear", "c": "plum"}, {"d": "pear", "e": "apple"}]
    for night, site in enumerate(nights):
        if night == 2:
            (mirror / "changes.jsonl").unlink()
        write_corpus(mirror, [make_page(name, body) for name, body in site.items()])
        cursor = example["sync"](qdrant, embed, cursor)
        chunks = map(json.loads, (mirror / "chunks.jsonl").read_bytes().splitlines())
        stored = [point.payload for point in qdrant.scroll("docs")[0]]
        assert sorted(stored, key=lambda chunk: chunk["title"]) == list(chunks)
        nearest = qdrant.query_points("docs", embed("pear"), limit=1).points[0]
        assert site[nearest.payload["title"]] == "pear"
