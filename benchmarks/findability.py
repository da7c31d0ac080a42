"""Can an agent find the right page from llms.txt alone?

    python benchmarks/findability.py MIRROR MANUAL

MIRROR is a build of the Sphinx manual in the folder MANUAL, served at the root of its host. Each
top-level term of the manual's A-Z index is a query. The page lines of the mirror's llms.txt files
are ranked by BM25, and a query is a hit if a page that the index names is among the first five.
"""

import argparse
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from genindex import read_queries

from sitefold._formats.llms_txt import LlmsLink, parse_llms_txt
from sitefold._model.urls import target_of

K1, B = 1.2, 0.75
TOP = 5


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def hit_rate(lines: Mapping[str, str], queries: Mapping[str, frozenset[str]]) -> float:
    """`lines` is keyed by page. A query without a word, such as "!=", is a miss."""
    counts = {page: Counter(words(line)) for page, line in lines.items()}
    mean_length = sum(count.total() for count in counts.values()) / len(counts)
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for page, count in counts.items():
        damping = K1 * (1 - B + B * count.total() / mean_length)
        for word, times in count.items():
            weights[word][page] = times * (K1 + 1) / (times + damping)
    hits = 0
    for query, answers in queries.items():
        scores: dict[str, float] = defaultdict(float)
        for word in words(query):
            pages = weights.get(word, {})
            rarity = math.log(1 + (len(lines) - len(pages) + 0.5) / (len(pages) + 0.5))
            for page, weight in pages.items():
                scores[page] += rarity * weight
        best = heapq.nlargest(TOP, scores, key=scores.__getitem__)
        hits += any(answer.partition("#")[0] in best for answer in answers)
    return hits / len(queries)


def page_links(mirror: Path) -> dict[str, LlmsLink]:
    """Every page's line, by the page's path in the manual."""
    links = {}
    for file in sorted(mirror.rglob("llms.txt")):
        url = f"https://mirror.example/{file.relative_to(mirror).as_posix()}"
        for link in parse_llms_txt(file.read_text(encoding="utf-8"), url).links:
            if link.url.endswith(".md"):
                links[target_of(link.url)[1:].removesuffix(".md") + ".html"] = link
    return links


def main() -> None:
    parser = argparse.ArgumentParser(description="Findability of pages from llms.txt, as hit@5.")
    parser.add_argument("mirror", type=Path)
    parser.add_argument("manual", type=Path)
    arguments = parser.parse_args()
    queries, links = read_queries(arguments.manual), page_links(arguments.mirror)
    if not links:
        parser.error(f"{arguments.mirror} has no llms.txt that lists pages")
    titles = {page: link.title for page, link in links.items()}
    lines = {page: f"{link.title} {link.notes}" for page, link in links.items()}
    lengths = [len(link.notes) for link in links.values()]
    print(f"{len(queries)} queries, {len(links)} pages")
    print(
        f"descriptions: mean {sum(lengths) / len(lengths):.0f}, longest {max(lengths)} characters"
    )
    print(f"hit@{TOP}, titles alone: {hit_rate(titles, queries):.3f}")
    print(f"hit@{TOP}, whole lines: {hit_rate(lines, queries):.3f}")


if __name__ == "__main__":
    main()
