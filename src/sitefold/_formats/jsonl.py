"""JSON Lines that every reader splits in the same places."""

import msgspec

# JSON may hold these raw, but str.splitlines and its like would break the line there.
_LINE_BREAKS = {chr(code).encode(): b"\\u%04x" % code for code in (0x85, 0x2028, 0x2029)}


def json_line(record: object) -> bytes:
    line = msgspec.json.encode(record)
    if not line.isascii():
        for raw, escaped in _LINE_BREAKS.items():
            # Looking for one byte is many times quicker than looking for three.
            if raw[-1] in line:
                line = line.replace(raw, escaped)
    return line + b"\n"
