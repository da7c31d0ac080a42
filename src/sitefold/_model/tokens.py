"""An estimate of how many tokens a text takes, with no tokenizer to download."""

from zlib import adler32

UNITS_PER_TOKEN = 100

_SAMPLES, _SAMPLE_LENGTH = 16, 256
_SHORT_RUN = 256


def _kind(byte: int) -> str:
    """The kind of character that a byte of UTF-8 starts."""
    character = chr(byte)
    if byte >= 0x80:
        return next(kind for below, kind in _SCRIPTS if byte < below)
    if character.isalpha():
        return "a" if character.islower() else "A"
    return "0" if character.isdigit() else " " if character.isspace() else "."


# Accented Latin; Greek to Thai; dashes and arrows; kana; ideographs and Hangul; emoji.
_SCRIPTS = ((0xCE, "e"), (0xE2, "r"), (0xE3, "."), (0xE4, "k"), (0xF0, "h"), (0x100, "*"))
_CONTINUATIONS = bytes(range(0x80, 0xC0))
# Units for each character, and for the neighbours at which tokenizers cut. They are a least-squares
# fit to XLM-RoBERTa's counts for six manuals and news in many languages, raised by a twentieth so
# that few texts pass their estimate.
_ASCII = {" ": 2, "a": 26, "A": 43, "0": 33, ".": 68}
_UNITS = _ASCII | {"e": 47, "r": 35, "k": 50, "h": 95, "*": 200}
_CUTS = {" .": 106, ".a": 72, "aA": 64}
_RULED_LINE_UNITS = -150

# A kind's number fits half a byte, so a byte can name a character and the one before it.
_NAMES = "".join(_UNITS).ljust(16)
_KINDS = bytes(_NAMES.index(_kind(byte)) for byte in range(256))
_PAIR_UNITS = bytes(
    _UNITS[kind] + _CUTS.get(before + kind, 0) for before in _NAMES for kind in _NAMES
)
_RULED_LINE = b"....".translate(_KINDS)


def token_units(text: str) -> int:
    """Hundredths of a token. The units of a text's parts add up if it is split at spaces."""
    kinds = text.encode(errors="replace").translate(_KINDS, _CONTINUATIONS)
    # One shift puts each kind beside the next, and a space, which is 0, before the first.
    number = int.from_bytes(kinds)
    pairs = (number >> 4 | number).to_bytes(len(kinds))
    return _sum(pairs.translate(_PAIR_UNITS)) + _RULED_LINE_UNITS * kinds.count(_RULED_LINE)


def _sum(values: bytes) -> int:
    """Quicker than `sum`: the lower half of an Adler-32 is the sum of a short run."""
    total = 0
    for start in range(0, len(values), _SHORT_RUN):
        total += adler32(values[start : start + _SHORT_RUN], 0) & 0xFFFF
    return total


def estimate_tokens(text: str) -> int:
    return -(-token_units(text) // UNITS_PER_TOKEN)


def sampled_tokens(content: str | bytes) -> int:
    """The estimate for a whole page, from evenly spaced samples of it, for a build's totals."""
    step = max(len(content) // _SAMPLES, _SAMPLE_LENGTH)
    samples = [content[at : at + _SAMPLE_LENGTH] for at in range(0, len(content), step)]
    text = "".join(s if isinstance(s, str) else s.decode(errors="ignore") for s in samples)
    return estimate_tokens(text) * len(content) // max(sum(map(len, samples)), 1)
