"""What commands print. Results go to stdout; notices go to stderr."""

import sys

from sitefold._model.text import one_line


def notice(message: str) -> None:
    """One line on stderr. It may quote a page, so control characters are removed."""
    print(one_line(message), file=sys.stderr, flush=True)
