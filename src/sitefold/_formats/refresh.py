"""The value of a Refresh header or a meta refresh, read as the HTML standard reads it."""

import re
from typing import NamedTuple

_REFRESH = re.compile(
    r"\s*+(?=[\d.])(?P<seconds>\d*+)[\d.]*+"
    r"(?:(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?"
    r"""(?:'(?P<single>[^']*+).*|"(?P<double>[^"]*+).*|(?P<bare>.*)))?""",
    re.IGNORECASE | re.ASCII | re.DOTALL,
)
_LONGEST_FORWARDING_SECONDS = 10


class Refresh(NamedTuple):
    seconds: float
    address: str
    """Not yet resolved. Empty for a page that reloads itself."""

    @property
    def forwards(self) -> bool:
        """A slow refresh is a session's timeout or a slide show, on a page that is to be read."""
        return bool(self.address) and self.seconds <= _LONGEST_FORWARDING_SECONDS


def parse_refresh(value: str) -> Refresh | None:
    if not (found := _REFRESH.fullmatch(value)):
        return None
    address = found["single"] or found["double"] or found["bare"] or ""
    return Refresh(float(found["seconds"] or 0), address.strip())
