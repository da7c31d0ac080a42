"""What crosses the pipes between a pool and its workers: pickles, each after its length."""

import pickle
import struct

LENGTH = struct.Struct("<Q")

READY = b"\0sitefold worker ready\0"
"""A worker's first message. Anything before them was printed while the interpreter started."""

OUT_OF_MEMORY = 12
"""The exit code of a worker whose task raised MemoryError."""


def frame(value: object) -> bytes:
    payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def take_payload(received: bytearray) -> bytearray | None:
    """Remove the first frame from `received`, if all of it has arrived, and return its pickle."""
    if len(received) < LENGTH.size:
        return None
    end = LENGTH.size + LENGTH.unpack_from(received)[0]
    if len(received) < end:
        return None
    payload = received[LENGTH.size : end]
    del received[:end]
    return payload


def result_of(outcome: bytes | bytearray) -> object:
    """The result in a pickled (result, error) pair, unless there is an error to raise."""
    result, error = pickle.loads(outcome)
    if error is not None:
        raise error
    return result
