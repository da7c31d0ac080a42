"""Small helpers for text that every layer uses."""

import hashlib
import re
import time

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def content_hash(content: bytes | str) -> str:
    data = content.encode() if isinstance(content, str) else content
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def one_line(text: str) -> str:
    """The text on one line, without control characters."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return _CONTROLS.sub("", " ".join(text.split()))


def shorten(text: str, length: int) -> str:
    """The text on one line of at most `length` characters, cut between words if it can be."""
    text = one_line(text)
    if len(text) <= length or length < 2:
        return text[:length]
    space = text.rfind(" ", length // 2, length)
    return text[: space if space > 0 else length - 1].rstrip(",;:.") + "…"


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
