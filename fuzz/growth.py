"""Look for input whose cost, in CPU time or in output, grows faster than its size.

    python fuzz/growth.py html --seconds 120

A short random piece is repeated, then repeated four times as often. Time is measured, not
coverage, so this needs no fuzzing library. Findings become tests in tests/extract/test_limits.py.
"""

import argparse
import json
import random
import signal
import time
from collections.abc import Callable
from typing import NamedTuple

from targets import MARKED_TAGS, PLAIN_TAGS, TEXTS, read_as

from sitefold._model.errors import SitefoldError

REPEATS = 1000
SLOWEST_GROWTH = 9
"""Four times the input takes four times as long if all is well, and sixteen if it is quadratic."""
LEAST_SECONDS = 0.3
MOST_SECONDS = 5
LARGEST_OUTPUT = 50
"""Times the input."""

INLINE = [f"<{tag}>a</{tag}>".encode() for tag in ("em", "b", "s", "code", "sup", "a href=a")]
ANCHORS = [b"<a name=a></a>", b"<span id=b>", b"<p id=c>", b"<dt id=d>", b"<br>"]
MARKUP = [
    b"\n",
    b"\n\n",
    b" ",
    b"    ",
    *b'a * _ ` ``` [ ] ( ) ![ < > # - | $ \\ : { } 1. <!-- , " .. :: == +-'.split(),
]


def html_piece(rng: random.Random) -> bytes:
    return rng.choice(rng.choice((PLAIN_TAGS, MARKED_TAGS, TEXTS, INLINE, ANCHORS)))


def markup_piece(rng: random.Random) -> bytes:
    return rng.choice(MARKUP)


def as_notebook(text: bytes) -> bytes:
    cells = [{"cell_type": kind, "source": text.decode()} for kind in ("markdown", "code")]
    return json.dumps({"nbformat": 4, "cells": cells}).encode()


def as_openapi(text: bytes) -> bytes:
    lines = enumerate(text.decode().split("\n"))
    paths = {f"/{number}": {"get": {"description": line}} for number, line in lines}
    return json.dumps({"openapi": "3.0.0", "info": {"title": "A"}, "paths": paths}).encode()


class Reader(NamedTuple):
    kind: str
    piece: Callable[[random.Random], bytes] = markup_piece
    wrap: Callable[[bytes], bytes] = bytes
    extractor: str = "default"


READERS = {
    "html": Reader("html", html_piece),
    "full": Reader("html", html_piece, extractor="full"),
    **{kind: Reader(kind) for kind in ("markdown", "text", "rst", "csv")},
    "notebook": Reader("notebook", wrap=as_notebook),
    "openapi": Reader("openapi", wrap=as_openapi),
}


def give_up(*_: object) -> None:
    raise TimeoutError


def cost(reader: Reader, data: bytes) -> tuple[float, int]:
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        document = read_as(reader.kind, data, reader.extractor)
        size = len(document.markdown) + len(repr((document.headings, document.definitions)))
    except (SitefoldError, TimeoutError):
        size = 0
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int)
    args = parser.parse_args()
    reader = READERS[args.reader]
    signal.signal(signal.SIGVTALRM, give_up)
    rng = random.Random(args.seed)
    tried = found = 0
    while time.process_time() < args.seconds:
        head, unit = (b"".join(reader.piece(rng) for _ in range(rng.randint(n, 4))) for n in (0, 1))
        small, _ = cost(reader, reader.wrap(head + unit * REPEATS))
        large, size = cost(reader, data := reader.wrap(head + unit * 4 * REPEATS))
        tried += 1
        is_slow = large > min(MOST_SECONDS, max(LEAST_SECONDS, SLOWEST_GROWTH * small))
        if is_slow or size > LARGEST_OUTPUT * len(data):
            found += 1
            print(
                f"{small:.2f} s, {large:.2f} s, {size:,} characters: {head!r} + {unit!r} * n",
                flush=True,
            )
    print(f"{found} of {tried} inputs cost more than their size")
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
