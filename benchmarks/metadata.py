"""Score titles, authors and dates on labelled pages, beside trafilatura.

    python benchmarks/metadata.py FOLDER

FOLDER is laid out as for pages.py. Only labelled fields count. A title must have the label's words,
an author must name the label's first person, and a date may be a day off, since labels ignore time
zones. "Wrong" is the share that got another value; the rest got none.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from datetime import date
from pathlib import Path

import trafilatura

import sitefold

FIELDS = ("title", "author", "publish_date")


def read(tool: str, html: bytes, url: str) -> tuple[str | None, ...]:
    if tool == "sitefold":
        page = sitefold.extract(html, url=url)
        return page.title, page.author, page.published
    found = trafilatura.extract_metadata(html, url)
    return found.title, found.author, found.date


def agrees(field: str, found: str, wanted: str) -> bool:
    def words(text: str) -> list[str]:
        return re.findall(r"\w+", text.lower())

    if field == "title":
        return words(found) == words(wanted)
    if field == "author":
        return set(words(wanted.split(",")[0])) <= set(words(found))
    try:
        return abs(date.fromisoformat(found[:10]) - date.fromisoformat(wanted[:10])).days <= 1
    except ValueError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description="Score metadata on labelled pages.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for tool in ("sitefold", "trafilatura"):
        counts: dict[str, Counter[str]] = {field: Counter() for field in FIELDS}
        for path in sorted((folder / "ground-truth").glob("*.json")):
            record = json.loads(path.read_bytes())
            html = gzip.decompress((folder / "html" / f"{path.stem}.html.gz").read_bytes())
            values = read(tool, html, record.get("url") or "https://example.com/")
            for field, found in zip(FIELDS, values, strict=True):
                if wanted := record["ground_truth"].get(field):
                    is_right = agrees(field, found or "", str(wanted))
                    counts[field]["right" if is_right else "wrong" if found else "none"] += 1
        for field, count in counts.items():
            right, wrong = (count[kind] / max(count.total(), 1) for kind in ("right", "wrong"))
            print(f"{tool:12} {field:13} right {right:.3f}  wrong {wrong:.3f}")


if __name__ == "__main__":
    main()
