"""What commands print and how they exit. Results go to stdout; notices go to stderr."""

import sys

from sitefold._model.text import one_line

FAILED = 1
WRONG_USAGE = 2
SOME_PAGES_FAILED = 3
INTERRUPTED = 130


def notice(message: str) -> None:
    """One line on stderr. It may quote a page, so control characters are removed."""
    print(one_line(message), file=sys.stderr, flush=True)
