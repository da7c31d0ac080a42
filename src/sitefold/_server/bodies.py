"""The bodies of `serve`'s replies. Each comes from one open file, whatever a build replaces."""

import os
import re
import threading
import zlib
from collections.abc import Callable, Iterator
from email.utils import formatdate
from typing import BinaryIO, NamedTuple

from starlette.datastructures import Headers
from starlette.responses import Response, StreamingResponse

STAND_IN = f"http://{os.urandom(8).hex()}.invalid/"
"""A placeholder for the mirror's base URL. Each reply replaces it with the requested one."""

PIECE_BYTES = 1 << 18
CACHED_BYTES = 64 << 20

_RANGE = re.compile(r"bytes=(?=-?\d)(\d{0,18})-(\d{0,18})")


def validators(status: os.stat_result, *more: str) -> dict[str, str]:
    tag = f"{status.st_mtime_ns:x}-{status.st_size:x}-{zlib.crc32(' '.join(more).encode()):x}"
    return {"ETag": f'"{tag}"', "Last-Modified": formatdate(status.st_mtime, usegmt=True)}


def file_response(file: BinaryIO, headers: dict[str, str], request: Headers) -> Response:
    """The file, or the one range of it that is asked for."""
    size = os.fstat(file.fileno()).st_size
    start, end, status = 0, size, 200
    headers = headers | {"Accept-Ranges": "bytes"}
    is_same_file = request.get("if-range") in (None, headers["ETag"], headers["Last-Modified"])
    if is_same_file and (wanted := _RANGE.fullmatch(request.get("range", ""))):
        first, last = wanted.groups()
        start = int(first) if first else max(size - int(last), 0)
        end = min(int(last) + 1, size) if first and last else size
        if start >= end:
            return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
        status, headers["Content-Range"] = 206, f"bytes {start}-{end - 1}/{size}"
    file.seek(start)
    if end - start <= PIECE_BYTES:
        return Response(file.read(end - start), status, headers)
    headers["Content-Length"] = str(end - start)
    # The caller closes its file, so the stream reads from a duplicate of the descriptor.
    return StreamingResponse(_pieces(_Descriptor(file), end - start), status, headers)


class _Descriptor:
    def __init__(self, file: BinaryIO) -> None:
        self.number = os.dup(file.fileno())

    def __del__(self) -> None:
        os.close(self.number)


def _pieces(file: _Descriptor, length: int) -> Iterator[bytes]:
    while length and (piece := os.read(file.number, min(length, PIECE_BYTES))):
        length -= len(piece)
        yield piece


class Placeable(NamedTuple):
    """A text with STAND_IN for the mirror's address, in pieces of whole lines."""

    pieces: list[bytes]
    size: int
    addresses: int

    @classmethod
    def of(cls, text: str) -> "Placeable":
        data, pieces, start = text.encode(), [], 0
        while start < len(data):
            end = data.find(b"\n", start + PIECE_BYTES) + 1 or len(data)
            pieces.append(data[start:end])
            start = end
        return cls(pieces, len(data), text.count(STAND_IN))

    def response(self, base_url: str, headers: dict[str, str]) -> Response:
        old, new = STAND_IN.encode(), base_url.encode()
        pieces = (piece.replace(old, new) for piece in self.pieces)
        if len(self.pieces) <= 1:
            return Response(b"".join(pieces), headers=headers)
        length = self.size + self.addresses * (len(new) - len(old))
        return StreamingResponse(pieces, headers=headers | {"Content-Length": str(length)})


class PlaceableCache:
    """Makes each text once, however many ask for it at the same time."""

    def __init__(self) -> None:
        self._texts: dict[object, Placeable] = {}
        self._size = 0
        self._making = threading.Lock()

    def get(self, key: object, make: Callable[[], str]) -> Placeable:
        if found := self._texts.get(key):
            return found
        with self._making:
            if key not in self._texts:
                while self._size > CACHED_BYTES:
                    self._size -= self._texts.pop(next(iter(self._texts))).size
                self._texts[key] = Placeable.of(make())
                self._size += self._texts[key].size
            return self._texts[key]
