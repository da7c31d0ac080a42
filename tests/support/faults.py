"""Sites that each have one fault.

The home page links to /before, the scenario's pages, then /after. Each page holds one word
MARK<name>, so a test can ask what reached the output. Every link points back at the same server.
"""

import functools
import gzip
import html
import json
import math
import random
import re
import time
import zlib
from email.utils import formatdate
from pathlib import Path

from tests.support.site import Reply, text

MIB = 1 << 20
WORDS = "the a river garden engine window letter market carries builds follows quiet old green"
OUTPUT = Path("a/b/c/out")
"""Deep enough that a path which climbs out of it still lands in the test's folder."""


def prose(seed):
    rng = random.Random(seed)
    sentences = (" ".join(rng.choices(WORDS.split(), k=30)).capitalize() for _ in range(3))
    return "".join(f"<p>{sentence}.</p>" for sentence in sentences)


def marked(name, extra="", *, links=(), title="", head=""):
    anchors = "".join(f'<li><a href="{html.escape(link)}">more</a></li>' for link in links)
    return (
        f"<!doctype html><html><head>{head}<title>{html.escape(title or name)}</title></head>"
        f"<body><main><article><p>This page carries the word MARK{name} and ordinary text.</p>"
        f"{prose(name)}{extra}</article></main><ul>{anchors}</ul></body></html>"
    )


def error(status, headers=None):
    return Reply(marked("errorpage"), status, headers=headers or {})


def routes_around(routes, links=None):
    """The routes with the common pages. The home page links to `links`, or else to every route."""
    return {
        "/": marked("home", links=["/before", *(routes if links is None else links), "/after"]),
        "/before": marked("before"),
        "/after": marked("after"),
        "/robots.txt": text("User-agent: *\nAllow: /\n"),
        "*": error(404),
        **routes,
    }


def build_arguments(site, *more):
    return ["build", site.url(), "--output", str(OUTPUT), "--delay", "0", *more]


def corpus_text():
    records = (OUTPUT / "corpus.jsonl").read_bytes().splitlines()
    return " ".join(json.loads(record)["text"] for record in records)


def origin_of(request):
    return f"http://{request.headers['Host']}"


def sitemap(*paths, index=False, compressed=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")

    def route(request):
        rows = "".join(f"<{inner}><loc>{origin_of(request)}{p}</loc></{inner}>" for p in paths)
        xml = f'<?xml version="1.0" encoding="UTF-8"?><{outer}>{rows}</{outer}>'.encode()
        if compressed:
            return Reply(gzip.compress(xml), content_type="application/gzip")
        return Reply(xml, content_type="application/xml")

    return route


def first_then(first, then):
    replies = iter([first])
    return lambda _: next(replies, then)


def rate_limited(seconds, *, as_date):
    """Refuses until `seconds` after its first request, and says so in Retry-After."""
    times = []

    def route(request):
        times.append(request.time)
        opens = times[0] + seconds
        if request.time >= opens:
            return marked("target")
        wait = formatdate(math.ceil(opens), usegmt=True) if as_date else str(seconds)
        return error(429, {"Retry-After": wait})

    return route


def unending(chunk, pause):
    def stream():
        yield b"<!doctype html><html><body><p>"
        while True:
            yield chunk
            time.sleep(pause)

    return lambda _: Reply(stream())


@functools.cache
def gzip_of_one_gib():
    """One gzip member of about 1 MB: a full flush lets one compressed block be repeated."""
    plain = b"a " * (MIB // 2)
    deflate = zlib.compressobj(9, zlib.DEFLATED, -15)
    block = deflate.compress(plain) + deflate.flush(zlib.Z_FULL_FLUSH)
    checksum = 0
    for _ in range(1024):
        checksum = zlib.crc32(plain, checksum)
    trailer = checksum.to_bytes(4, "little") + (1024 * MIB).to_bytes(4, "little")
    return b"\x1f\x8b\x08\0\0\0\0\0\0\xff" + block * 1024 + deflate.flush() + trailer


def calendar(request):
    month = re.fullmatch(r"/events/month-(\d+)", request.target)
    if not month:
        return error(404)
    following = f"/events/month-{int(month[1]) + 1}"
    return marked("month", title=f"month{month[1]}", links=[following])


def ever_deeper(request):
    if re.fullmatch("/docs/(more/)*page", request.target):
        return marked("loop", links=["more/page"])
    return error(404)


def new_session(request):
    session = random.Random(request.target).getrandbits(128)
    return marked("target", links=[f"/target?PHPSESSID={session:032x}"])
