"""Building loopback sites and reading the mirrors that result."""

import json
import re
import subprocess
import sys
from pathlib import Path

import sitefold
from sitefold._workers.threads import ThreadRunner
from tests.support.site import page, text

_DATE = re.compile(rb"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?")
# The feed is history, and the manifest holds hashes of files with dates in them.
_HISTORY = ("changes.jsonl", "manifest.json")


def build(source, output="dist", **options):
    """Quick: no delay, no retries, and threads in place of worker processes."""
    defaults = {"delay": 0, "max_retries": 0, "runner": ThreadRunner()}
    return sitefold.build(source, output, **defaults | options)


def command(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "sitefold", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        **options,
    )


def hub(*names, **more):
    """A home page that links to one page for each name."""
    pages = {f"/{name}": page(f"Page {name}") for name in names}
    return {"/": page("Home", links=[*pages, *more.pop("links", ())]), **pages}


def sitemap(site, *targets):
    rows = "".join(f"<url><loc>{site.url(target)}</loc></url>" for target in targets)
    return text(f"<urlset>{rows}</urlset>", content_type="application/xml")


def set_aside(site, output="dist"):
    pages = corpus(output).items()
    return {url.removeprefix(site.origin) for url, record in pages if record["set_aside"]}


def corpus(output="dist"):
    lines = Path(output, "corpus.jsonl").read_bytes().splitlines()
    return {record["url"]: record for record in map(json.loads, lines)}


def published(site, output="dist"):
    return {url.removeprefix(site.origin) for url in corpus(output)}


def fates(report, site):
    """Each URL's "outcome:reason", by target."""
    return {
        entry.url.removeprefix(site.origin): f"{entry.outcome}:{entry.reason}"
        for entry in report.urls
    }


def contents(output="dist"):
    root = Path(output)
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file()
    }


def stamps(output="dist"):
    """Every file's bytes and modification time."""
    return {
        name: (content, Path(output, name).stat().st_mtime_ns)
        for name, content in contents(output).items()
    }


def undated(output="dist"):
    return {
        name: b"" if name in _HISTORY else _DATE.sub(b"DATE", content)
        for name, content in contents(output).items()
    }
