"""How high does search rank the right page, and how long does a query take?

    python benchmarks/search.py sphinx MIRROR MANUAL [--every N]
    python benchmarks/search.py docbook MIRROR MANUAL
    python benchmarks/search.py questions MIRROR TSV

MIRROR is a build of a manual at the root of its host. With sphinx and docbook, each top-level
term of the A-Z index in the folder MANUAL is a query, and the pages that it links to are the
answers. A line of TSV is a question, a tab, and the paths that answer it. MRR is the mean
reciprocal rank of the first of ten hits that is on a right page.
"""

import argparse
import statistics
import time
from pathlib import Path

from genindex import read_queries
from selectolax.lexbor import LexborHTMLParser

import sitefold
from sitefold._model.urls import target_of


def sphinx(manual: str) -> dict[str, set[str]]:
    return {term: set(answers) for term, answers in read_queries(Path(manual)).items()}


def docbook(manual: str) -> dict[str, set[str]]:
    index = LexborHTMLParser(Path(manual, "bookindex.html").read_bytes())
    return {
        " ".join(entry.text(deep=False).split()).rstrip(", "): links
        for entry in index.css(".indexdiv > dl > dt")
        if (links := {link.attributes["href"] or "" for link in entry.css("a.indexterm")})
    }


def questions(tsv: str) -> dict[str, set[str]]:
    rows = (line.split("\t") for line in Path(tsv).read_text(encoding="utf-8").splitlines())
    return {question: set(pages.split()) for question, pages in rows}


def page_of(target: str) -> str:
    return f"/{target.partition('#')[0]}".removesuffix("/index.html").strip("/")


def main() -> None:
    readers = {reader.__name__: reader for reader in (sphinx, docbook, questions)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=readers)
    parser.add_argument("mirror")
    parser.add_argument("source")
    parser.add_argument("--every", type=int, default=1, help="take every Nth query")
    parser.add_argument("--misses", action="store_true", help="list queries not answered first")
    arguments = parser.parse_args()
    queries = list(readers[arguments.kind](arguments.source).items())[:: arguments.every]
    sitefold.search(arguments.mirror, "")
    scores, milliseconds = [], []
    for query, answers in queries:
        right = set(map(page_of, answers))
        started = time.process_time()
        hits = sitefold.search(arguments.mirror, query)
        milliseconds.append(1000 * (time.process_time() - started))
        pages = [page_of(target_of(hit.url)) for hit in hits]
        scores.append(next((1 / n for n, page in enumerate(pages, 1) if page in right), 0))
        if arguments.misses and scores[-1] < 1:
            print(f"{scores[-1]:.2f} {query!r} wanted {sorted(right)[:3]} got {pages[:3]}")
    milliseconds.sort()
    print(
        f"{len(scores)} queries: MRR {statistics.mean(scores):.3f},"
        f" first {scores.count(1) / len(scores):.3f},"
        f" in five {sum(score >= 0.2 for score in scores) / len(scores):.3f};"
        f" CPU ms median {statistics.median(milliseconds):.1f},"
        f" 99th percentile {milliseconds[len(scores) * 99 // 100]:.1f}, most {milliseconds[-1]:.1f}"
    )


if __name__ == "__main__":
    main()
