"""A conversion's folder: the shards, and for each a receipt that lets a rerun skip it."""

import csv
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import msgspec

from sitefold._jobs.convert.model import INPUT_FAILURES, Conversion, Converted, Shard
from sitefold._model.errors import UsageError
from sitefold._model.reasons import Reason
from sitefold._model.text import content_hash, one_line
from sitefold._sources.inputs import Skip

SKIPPED = "skipped.tsv"
_STATE = ".sitefold-convert"
_RETRIED = INPUT_FAILURES - {Reason.TOO_LARGE}


class Receipt(msgspec.Struct, frozen=True, kw_only=True):
    fingerprint: str
    pages: int
    size: int
    skips: list[Skip]
    next_offset: int | None
    doubts: tuple[str, ...] = ()


class Output:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._state = root / _STATE

    @contextmanager
    def claimed(self, inputs: Sequence[Path]) -> Iterator[None]:
        """Hold the folder for a run, unless that would replace the results of another job."""
        if not self._state.exists() and ((self._root / SKIPPED).exists() or self._has_shards()):
            raise self._refusal("holds files that `sitefold convert` did not write")
        self._state.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._state / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise self._refusal("is in use by another conversion") from None
        with lock:
            self._note_inputs(inputs)
            yield

    def _note_inputs(self, inputs: Sequence[Path]) -> None:
        # Hashes, because the folder may be shared and local paths are private.
        named = [content_hash(os.fsencode(path)).encode() for path in inputs]
        record = self._state / "inputs"
        earlier = set(record.read_bytes().split()) if record.exists() else set()
        if earlier.difference(named) and self._has_shards():
            raise self._refusal("holds the conversion of other inputs, which it would lose")
        self._write(record, [b"\n".join(named)])

    def finished(self, name: str, fingerprint: str) -> Receipt | None:
        """The shard's receipt, if converting it again could change nothing."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            receipt = self._receipt(name)
            if (
                receipt.fingerprint == fingerprint
                and not any(skip.reason in _RETRIED for skip in receipt.skips)
                and (not receipt.pages or self._shard(name).stat().st_size == receipt.size)
            ):
                return receipt
        return None

    def store(self, shard: Shard, pages: Sequence[Converted], skips: list[Skip]) -> None:
        lines = [page.lines for page in pages]
        receipt = Receipt(
            fingerprint=shard.fingerprint,
            pages=len(lines),
            size=sum(map(len, lines)),
            skips=skips,
            next_offset=shard.next_offset,
            doubts=tuple(page.doubt for page in pages if page.doubt),
        )
        if lines:
            self._write(self._shard(shard.name), lines)
        else:
            self._shard(shard.name).unlink(missing_ok=True)
        self._write(self._state / f"{shard.name}.json", [msgspec.json.encode(receipt)])

    def conclude(self, names: Collection[str]) -> Conversion:
        """Delete our shards that are not among `names`, list what was skipped, and count."""
        for path in list(self._state.glob("part-*.json")):
            if path.stem not in names:
                self._shard(path.stem).unlink(missing_ok=True)
                path.unlink()
        totals, reasons = Conversion(), Counter[str]()
        with (self._root / SKIPPED).open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, delimiter="\t", lineterminator="\n")
            table.writerow(Skip._fields)
            for receipt in map(self._receipt, sorted(names)):
                totals.pages += receipt.pages
                totals.shards += bool(receipt.pages)
                totals.incomplete += len(receipt.doubts)
                totals.first_doubt = totals.first_doubt or "".join(receipt.doubts[:1])
                for skip in receipt.skips:
                    table.writerow(skip._replace(detail=one_line(skip.detail)))
                    reasons[skip.reason.value] += 1
                    if skip.reason in INPUT_FAILURES and not totals.first_failure:
                        totals.first_failure = skip
        totals.skipped = dict(reasons.most_common())
        return totals

    def _has_shards(self) -> bool:
        return any(self._root.glob("part-*.jsonl"))

    def _shard(self, name: str) -> Path:
        return self._root / f"{name}.jsonl"

    def _receipt(self, name: str) -> Receipt:
        return msgspec.json.decode((self._state / f"{name}.json").read_bytes(), type=Receipt)

    def _write(self, path: Path, parts: Iterable[bytes]) -> None:
        """A reader, or a run after a kill, sees the whole file or none of it."""
        partial = self._state / "partial"
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)

    def _refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self._root} {cause}: choose another folder with --output")
