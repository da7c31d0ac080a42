"""The large values of the state, as compressed MessagePack."""

from typing import TypeVar

from msgspec import msgpack

from sitefold._formats.zstandard import zstd

Value = TypeVar("Value")

_QUICK_AND_CHECKED: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
# Making one costs as much as compressing a page. It has a lock, and each call ends its frame.
_COMPRESSOR = zstd.ZstdCompressor(options=_QUICK_AND_CHECKED)


def compress(data: bytes) -> bytes:
    return _COMPRESSOR.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def pack(value: object) -> bytes:
    return compress(msgpack.encode(value))


def unpack(row: bytes, kind: type[Value]) -> Value:
    return msgpack.decode(zstd.decompress(row), type=kind)
