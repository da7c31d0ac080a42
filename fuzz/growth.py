"""Look for input whose cost, in CPU time or in output, grows faster than its size.

    python fuzz/growth.py html --seconds 120

A file repeats a short random piece, and is built into a mirror and searched. Then it repeats the
piece four times as often. Time is measured, not coverage, so this needs no fuzzing library.
Findings become tests in tests/extract/test_limits.py.
"""

import argparse
import asyncio
import json
import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import documents
from targets import MARKED_TAGS, PLAIN_TAGS, TEXTS

import sitefold

SLOWEST_GROWTH = 9
"""Four times the input takes four times as long if all is well, and sixteen if it is quadratic."""
LEAST_SECONDS = 0.3
MOST_SECONDS = 5
LARGEST_TEXT = 50
"""Times the input."""
LEAST_BYTES = 1 << 20
NUMBER, LONG = b"NUMBER", b"LONG"
"""In a piece, these stand for the number of its repeat, and for a text that grows with the file."""

INLINE = [f"<{tag}>a</{tag}>".encode() for tag in ("em", "b", "s", "code", "sup", "a href=a")]
ANCHORS = [b"<a name=a></a>", b"<span id=b>", b"<p id=c>", b"<dt id=d>", b"<br>"]
HTML_PARTS = [
    *(b"<h%d id=hNUMBER>Part NUMBER</h%d>" % (level, level) for level in (1, 2, 3)),
    b"<h2>Part</h2>",
    b"<p id=pNUMBER>Some words, and NUMBER more.</p>",
    b"<dt id=fNUMBER><code>f.gNUMBER()</code></dt>",
    b"<dd>It does so.</dd>",
    b"<a href=#hNUMBER>part NUMBER</a>",
    b"<li><a href=pNUMBER.html>Page NUMBER</a>",
    b"<tr id=rNUMBER><td>NUMBER<td>a",
    b"<sup><a href=#fnNUMBER>NUMBER</a></sup>",
    b"<li id=fnNUMBER>Note NUMBER",
    b"<img src=NUMBER.png alt=a>",
    b"<pre>x = NUMBER</pre>",
]
HTML_OPENINGS = [
    *(b"<%b>LONG</%b>" % (tag, tag) for tag in (b"title", b"h1", b"h2", b"dt", b"summary")),
    *(b'<%b id="LONG">a</%b>' % (tag, tag) for tag in (b"h2", b"p", b"dt")),
    b'<base href="/LONG/">',
    b'<meta name=description content="LONG">',
    b'<a href="LONG">',
    b'<pre class="language-LONG">',
    b"<table><tr><th>LONG<th>a",
    b"<nav><ul><li>LONG<ul>",
]
MARKUP = [
    b"\n",
    b"\n\n",
    b" ",
    b"    ",
    *b'a * _ ` ``` [ ] ( ) ![ < > # - | $ \\ : { } 1. <!-- , " .. :: == +-'.split(),
]
MARKUP_PARTS = [
    b"\n## Part NUMBER\n",
    b"\nPart NUMBER\n------------\n",
    b"\n### `f.gNUMBER()`\n",
    b"\n.. function:: gNUMBER()\n",
    b"Some words, and NUMBER more. ",
    b"[a](#part-NUMBER)",
    b"[a][far]",
    b"\n\n|far|",
    b"\n\n`far`_",
    b"\n\n:func:`gNUMBER`",
    b"[^NUMBER]",
    b"\n[^NUMBER]: a\n",
    b"\n| NUMBER | a |",
]
MARKUP_OPENINGS = [
    b"# LONG\n",
    b"\n## a {#LONG}\n",
    b"\n[far]: /LONG\n",
    b"\n.. _far: /LONG\n.. |far| replace:: LONG\n",
    b"\n.. module:: LONG\n",
    b"\n```LONG\n",
    b"\n| LONG | a |\n|-|-|",
]


class Language(NamedTuple):
    pools: tuple[list[bytes], ...]
    openings: list[bytes]


HTML = Language((PLAIN_TAGS, MARKED_TAGS, TEXTS, INLINE, ANCHORS, HTML_PARTS), HTML_OPENINGS)
LIGHT = Language((MARKUP, MARKUP, MARKUP_PARTS), MARKUP_OPENINGS)
PDF = Language((documents.PDF_TEXTS, documents.PDF_OTHERS), documents.PDF_OPENINGS)
WORD = Language((documents.WORD_PARTS,), documents.WORD_OPENINGS)
SLIDES = Language((documents.SLIDE_PARTS,), documents.SLIDE_OPENINGS)
SHEET = Language((documents.SHEET_PARTS,), documents.SHEET_OPENINGS)
RTF = Language((documents.RTF_PARTS,), [LONG])


def as_notebook(text: bytes) -> bytes:
    cells = [{"cell_type": kind, "source": text.decode()} for kind in ("markdown", "code")]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


def as_openapi(text: bytes) -> bytes:
    lines = enumerate(text.decode().split("\n"))
    paths = {f"/{number}": {"get": {"description": line}} for number, line in lines}
    return json.dumps({"openapi": "3.0.0", "info": {"title": "A"}, "paths": paths}).encode()


class Reader(NamedTuple):
    file: str
    language: Language = LIGHT
    wrap: Callable[[bytes], bytes] = bytes
    extractor: str = "default"
    repeats: int = 1000


READERS = {
    "html": Reader("page.html", HTML),
    "full": Reader("page.html", HTML, extractor="full"),
    "markdown": Reader("page.md"),
    "text": Reader("page.txt"),
    "rst": Reader("page.rst"),
    "csv": Reader("page.csv"),
    "notebook": Reader("page.ipynb", wrap=as_notebook),
    "pdf": Reader("page.pdf", PDF, documents.as_pdf, repeats=250),
    "docx": Reader("page.docx", WORD, documents.as_docx, repeats=250),
    "pptx": Reader("page.pptx", SLIDES, documents.as_pptx, repeats=100),
    "xlsx": Reader("page.xlsx", SHEET, documents.as_xlsx),
    "epub": Reader("page.epub", HTML, documents.as_epub),
    "rtf": Reader("page.rtf", RTF, documents.as_rtf),
    # Each line becomes a page.
    "openapi": Reader("openapi.json", wrap=as_openapi, repeats=100),
}


class Sample(NamedTuple):
    head: bytes
    unit: bytes

    def repeated(self, count: int) -> bytes:
        units = (self.unit.replace(NUMBER, b"%d" % number) for number in range(count))
        return self.head.replace(LONG, b"ab" * count) + b"".join(units)


def random_sample(rng: random.Random, language: Language) -> Sample:
    def pieces(least: int) -> bytes:
        return b"".join(
            rng.choice(rng.choice(language.pools)) for _ in range(rng.randint(least, 4))
        )

    opening = rng.choice(language.openings) if rng.random() < 0.5 else b""
    return Sample(opening + pieces(0), pieces(1))


class InThisThread:
    """A Runner whose work is timed with this process's, and can be interrupted."""

    async def run(self, function: Callable[..., Any], *args: Any) -> Any:
        return function(*args)


async def build(source: Path, made: Path, extractor: str) -> None:
    async with sitefold.Client(
        state_dir=str(made / "state"),
        extractor=extractor,
        runner=InThisThread(),
        notify=lambda _: None,
    ) as client:
        await client.build(source, made / "mirror")


def give_up(*_: object) -> None:
    raise TimeoutError


class Cost(NamedTuple):
    seconds: float
    size: int
    """The bytes of the mirror, its state and its search index."""
    characters: int
    """Those of the pages' Markdown, headings and definitions."""


def characters_in(corpus: Path) -> int:
    pages = map(json.loads, corpus.read_bytes().splitlines()) if corpus.exists() else ()
    return sum(
        len(page["text"]) + len(repr((page["headings"], page["definitions"]))) for page in pages
    )


def cost(reader: Reader, data: bytes) -> Cost:
    with TemporaryDirectory() as name:
        folder = Path(name)
        source, made = folder / "source", folder / "made"
        source.mkdir()
        (source / "index.html").write_text(f"<a href={reader.file}>The file</a>")
        (source / reader.file).write_bytes(data)
        os.environ["XDG_CACHE_HOME"] = str(made / "cache")
        start = time.process_time()
        signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
        with suppress(sitefold.SitefoldError, TimeoutError):
            asyncio.run(build(source, made, reader.extractor))
            sitefold.search(made / "mirror", "a part")
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        seconds = time.process_time() - start
        size = sum(path.stat().st_size for path in made.rglob("*"))
        return Cost(seconds, size, characters_in(made / "mirror" / "corpus.jsonl"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int)
    args = parser.parse_args()
    reader = READERS[args.reader]
    signal.signal(signal.SIGVTALRM, give_up)
    rng = random.Random(args.seed)
    cost(reader, reader.wrap(b"Imports are no part of a page's cost."))
    idle = cost(reader, reader.wrap(b"Nor is what every build does."))
    tried = found = 0
    while time.process_time() < args.seconds:
        sample = random_sample(rng, reader.language)
        small = cost(reader, reader.wrap(sample.repeated(reader.repeats)))
        large = cost(reader, reader.wrap(data := sample.repeated(4 * reader.repeats)))
        tried += 1
        allowed_seconds = max(LEAST_SECONDS, SLOWEST_GROWTH * (small.seconds - idle.seconds))
        allowed_size = max(LEAST_BYTES, SLOWEST_GROWTH * (small.size - idle.size))
        if (
            large.seconds > min(MOST_SECONDS, idle.seconds + allowed_seconds)
            or large.size > idle.size + allowed_size
            or large.characters > LARGEST_TEXT * max(len(data), len(reader.wrap(data)))
        ):
            found += 1
            print(
                f"{small.seconds:.2f} s, {large.seconds:.2f} s;"
                f" {small.size:,} bytes, {large.size:,} bytes; {large.characters:,} characters:"
                f" {sample.head!r} + {sample.unit!r} * n",
                flush=True,
            )
    print(f"{found} of {tried} inputs cost more than their size")
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
