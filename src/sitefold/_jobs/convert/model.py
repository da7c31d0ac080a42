"""What a conversion sends to its workers, and what comes back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sitefold._model.document import ExtractOptions
from sitefold._model.reasons import Reason
from sitefold._sources.inputs import Item, Skip

# An error stored in a WARC, such as a 503, is no failure: no rerun can change it.
INPUT_FAILURES = frozenset({Reason.EXTRACTION_FAILED, Reason.TOO_LARGE, Reason.MISSING_EXTRA})


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """Everything but the input that a record depends on."""

    options: ExtractOptions
    max_bytes: int
    min_words: int
    purpose: str | None
    """None if the sites' usage preferences are only recorded."""
    chunk_tokens: int | None
    """None if whole pages are written."""


class Converted(NamedTuple):
    """The JSON lines of one input."""

    lines: bytes
    doubt: str
    """The file and its warning, if part of it may be missing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Shard:
    """The inputs of one output file."""

    name: str
    fingerprint: str
    entries: list[Item | Skip]
    next_offset: int | None = None
    """Where the next shard of the same WARC file starts."""


@dataclass(kw_only=True)
class Conversion:
    """What an output folder holds."""

    pages: int = 0
    shards: int = 0
    resumed: int = 0
    """Pages that an earlier run had already converted."""
    skipped: dict[str, int] = field(default_factory=dict)
    """How many inputs gave no record, for each reason."""
    first_failure: Skip | None = None
    incomplete: int = 0
    first_doubt: str = ""
