"""The rate of `sitefold convert`, from a folder and from a WARC file, and what it implies.

    python benchmarks/bulk.py postgres --copies 10
    python benchmarks/bulk.py FOLDER --scheduler tcp://127.0.0.1:8786

The source is one of the manuals of sites.py, or a folder of .html or .html.gz files. It is copied
several times, so that start-up counts for little. A cluster's workers must see the folder for
temporary files, and their CPU time and memory are not counted.
"""

import argparse
import gzip
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import SITEFOLD, count_lines, measure
from sites import SITES, unpack
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

MANY_PAGES = 100_000_000


def read_pages(source: str) -> Iterator[bytes]:
    folder = unpack(SITES[source]) if source in SITES else Path(source)
    for path in sorted(folder.rglob("*.html*")):
        if path.is_file() and path.suffix in (".html", ".gz"):
            yield gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def write_inputs(pages: list[bytes], folder: Path) -> None:
    (folder / "html").mkdir()
    with (folder / "pages.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number, html in enumerate(pages):
            (folder / "html" / f"{number}.html").write_bytes(html)
            record = writer.create_warc_record(
                f"https://docs.example.com/{number}.html",
                "response",
                payload=io.BytesIO(html),
                http_headers=StatusAndHeaders(
                    "200 OK", [("Content-Type", "text/html")], "HTTP/1.1"
                ),
            )
            writer.write_record(record)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the rate of sitefold convert.")
    parser.add_argument("source", help=f"one of {', '.join(SITES)}, or a folder")
    parser.add_argument("--copies", type=int, default=5)
    parser.add_argument("--scheduler", help="the address of a running Dask scheduler")
    args = parser.parse_args()
    pages = list(read_pages(args.source)) * args.copies
    if not pages:
        parser.error(f"no pages in {args.source}")
    print(f"{len(pages)} pages of {sum(map(len, pages)) / len(pages) / 1000:.0f} kB on average")
    cluster = ["--scheduler", args.scheduler] if args.scheduler else []
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(pages, Path(folder))
        for source in ("html", "pages.warc.gz"):
            output = Path(folder, f"from-{source}")
            cost = measure(
                [*SITEFOLD, "convert", source, "--output", str(output), *cluster], folder
            )
            shards = list(output.glob("part-*.jsonl"))
            scale = MANY_PAGES / len(pages)
            print(
                f"{source:14}{cost}; {count_lines(*shards)} records, "
                f"{len(pages) / cost.seconds:.0f} pages/s; {MANY_PAGES:,} pages: "
                f"{cost.seconds * scale / 3600:.0f} hours, "
                f"{cost.cpu_seconds * scale / 3600:.0f} CPU hours, "
                f"{sum(shard.stat().st_size for shard in shards) * scale / 1e12:.2f} TB"
            )


if __name__ == "__main__":
    main()
