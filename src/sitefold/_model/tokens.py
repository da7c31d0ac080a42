"""The one estimate of how many tokens a text takes, with no tokenizer to download."""

UNITS_PER_TOKEN = 100

_SAMPLES, _SAMPLE_LENGTH = 16, 256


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
_KINDS = bytes(ord(_kind(byte)) for byte in range(256))
_CONTINUATIONS = bytes(range(0x80, 0xC0))
# Units for each character, and for the neighbours at which tokenizers cut. They are a least-squares
# fit to XLM-RoBERTa's counts for six manuals and news in many languages, raised by a twentieth so
# that few texts pass their estimate.
_ASCII = {b"a": 26, b"A": 43, b"0": 33, b" ": 2, b".": 68, b" .": 106, b".a": 72, b"aA": 64}
_RULED_LINE = {b"....": -150}
_OTHERS = {b"e": 47, b"r": 35, b"k": 50, b"h": 95, b"*": 200}
_PLAIN = (*_ASCII.items(), *_RULED_LINE.items())
_ALL = (*_PLAIN, *_OTHERS.items())


def token_units(text: str) -> int:
    """Fractions of a token, which add up where a text is cut at its spaces."""
    kinds = f" {text}".encode(errors="replace").translate(_KINDS, _CONTINUATIONS)
    units = -_ASCII[b" "]
    for run, weight in _PLAIN if text.isascii() else _ALL:
        units += weight * kinds.count(run)
    return units


def estimate_tokens(text: str) -> int:
    return -(-token_units(text) // UNITS_PER_TOKEN)


def sampled_tokens(content: str | bytes) -> int:
    """The estimate for a whole page, from evenly spaced samples of it, for a build's totals."""
    step = max(len(content) // _SAMPLES, _SAMPLE_LENGTH)
    samples = [content[at : at + _SAMPLE_LENGTH] for at in range(0, len(content), step)]
    text = "".join(s if isinstance(s, str) else s.decode(errors="ignore") for s in samples)
    return estimate_tokens(text) * len(content) // max(sum(map(len, samples)), 1)
