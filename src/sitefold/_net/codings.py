"""Decoders for Content-Encoding. aiohttp's own accept a truncated stream without an error."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import brotli

from sitefold._formats.zstandard import zstd

DAMAGE = (zlib.error, brotli.error, zstd.ZstdError)


class Decoder(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class Coding(NamedTuple):
    decoder: Callable[[], Decoder]
    first_bytes: bytes
    """A stream may have several members, which start with one of these. All else is padding."""


class _Brotli:
    unused_data = b""

    def __init__(self) -> None:
        self._decoder = brotli.Decompressor()

    @property
    def eof(self) -> bool:
        return bool(self._decoder.is_finished())

    def decompress(self, data: bytes, max_length: int, /) -> bytes:
        return bytes(self._decoder.process(data, output_buffer_limit=max_length))


_GZIP_OR_ZLIB = Coding(partial(zlib.decompressobj, zlib.MAX_WBITS | 32), b"\x1f")
CODINGS = {
    "gzip": _GZIP_OR_ZLIB,
    "deflate": _GZIP_OR_ZLIB,
    "br": Coding(_Brotli, b""),
    "zstd": Coding(zstd.ZstdDecompressor, bytes([0x28, *range(0x50, 0x60)])),
}
