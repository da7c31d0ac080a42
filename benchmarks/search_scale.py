"""Index and search a generated corpus: CPU time, peak memory, and the cost of an update.

    python benchmarks/search_scale.py 100000

A page has six sections of 100 words and five links. Words come from 50,000 by Zipf's law, and so do
those of the queries, so most queries have a word that is on nearly every page. Indexing runs in a
process of its own. 100,000 pages need about 4 GB in the folder for temporary files.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from measure import SITEFOLD, measure

import sitefold

SITE = "https://docs.example.com/"
EDITED_PAGES = 100

_rng = random.Random(0)
WORDS = ["".join(_rng.choices("aeioubdfgklmnprstv", k=_rng.randint(3, 9))) for _ in range(50_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=count))


def line(number: int, size: int, edition: str = "") -> str:
    chance = random.Random(f"{number}{edition}")
    title = words(chance, 3)
    text = f"# {title}\n\n{words(chance, 100)}.\n"
    for _ in range(5):
        link = f"[{words(chance, 2)}]({SITE}{chance.randrange(size)})"
        text += f"\n## {words(chance, 3)}\n\n{words(chance, 50)} {link} {words(chance, 48)}.\n"
    return json.dumps({"url": f"{SITE}{number}", "title": title, "text": text}) + "\n"


def index(mirror: Path, what: str) -> None:
    cost = measure([*SITEFOLD, "search", str(mirror), WORDS[0]], mirror)
    print(f"{what}: {cost}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages", type=int)
    size = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        mirror = Path(scratch)
        lines = [line(number, size) for number in range(size)]
        (mirror / "corpus.jsonl").write_text("".join(lines), encoding="utf-8")
        index(mirror, f"Indexing {size:,} pages")
        for number in _rng.sample(range(size), EDITED_PAGES):
            lines[number] = line(number, size, "edited")
        (mirror / "corpus.jsonl").write_text("".join(lines), encoding="utf-8")
        index(mirror, f"Taking in {EDITED_PAGES} edited pages")
        milliseconds = []
        for _ in range(300):
            query, started = words(_rng, _rng.randint(1, 8)), time.process_time()
            sitefold.search(mirror, query)
            milliseconds.append(1000 * (time.process_time() - started))
    first, (*_, slow) = milliseconds[0], statistics.quantiles(milliseconds, n=20)
    print(
        f"CPU ms a query: median {statistics.median(milliseconds):.1f},"
        f" 95th percentile {slow:.1f}, the first {first:.0f}"
    )


if __name__ == "__main__":
    main()
