"""Inputs for `sitefold convert`, and its output read back."""

import csv
import io
import json
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

SITE = "https://docs.example.com"
DATE = "2026-01-02T03:04:05Z"


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def response(path, body, status="200 OK", headers=None, **warc_headers):
    headers = {"Content-Type": "text/html; charset=utf-8", **(headers or {})}
    return {
        "uri": path if "://" in path else SITE + path,
        "record_type": "response",
        "payload": io.BytesIO(body.encode() if isinstance(body, str) else body),
        "http_headers": StatusAndHeaders(status, list(headers.items()), "HTTP/1.1"),
        "warc_headers_dict": {"WARC-Date": DATE, **warc_headers},
    }


def write_warc(path, responses):
    """As a crawler writes one: a warcinfo record, and before each response its request."""
    with Path(path).open("wb") as file:
        writer = WARCWriter(file, gzip=str(path).endswith(".gz"))
        writer.write_record(writer.create_warcinfo_record("crawl", {"operator": "SECRET"}))
        for fields in responses:
            asked = StatusAndHeaders("GET / HTTP/1.1", [("Cookie", "SECRET")], is_http_request=True)
            writer.write_record(
                writer.create_warc_record(fields["uri"], "request", http_headers=asked)
            )
            writer.write_record(writer.create_warc_record(**fields))


def shards(folder="converted"):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).glob("*.jsonl"))}


def records(folder="converted"):
    lines = b"".join(shards(folder).values()).decode().splitlines()
    return [json.loads(line) for line in lines]


def titles(folder="converted"):
    return sorted(record["title"] for record in records(folder))


def skipped(folder="converted"):
    with Path(folder, "skipped.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
