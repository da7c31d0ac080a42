"""Reading WARC files, on a worker: first where the responses are, then each by its offset."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr
from pathlib import Path
from typing import BinaryIO

from warcio.archiveiterator import WARCIterator  # type: ignore[import-untyped]
from warcio.bufferedreaders import BufferedReader  # type: ignore[import-untyped]
from warcio.exceptions import ArchiveLoadFailed  # type: ignore[import-untyped]
from warcio.recordloader import ArcWarcRecord  # type: ignore[import-untyped]

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot, may_be_document
from sitefold._model.urls import normalise_url
from sitefold._sources.inputs import Item, Skip, unreadable

# One scan must end well within a worker's deadline, also in a file of videos.
_SCAN_BYTES = 256 << 20
_CUT = "it is cut short or damaged from here on: fetch it again"


def scan(warc: Item, start: int, count: int) -> tuple[list[Item | Skip], int | None]:
    """Up to `count` responses from `start` on, and where to go on unless the file has ended."""
    found: list[Item | Skip] = []
    end, damage = start, _CUT
    try:
        # warcio prints a line for every block that follows a damaged one.
        with Path(warc.path).open("rb") as file, redirect_stderr(io.StringIO()):
            file.seek(start)
            for record, offset, next_offset in _whole_records(file):
                end = next_offset
                url = normalise_url(record.rec_headers.get_header("WARC-Target-URI", ""))
                if url and record.rec_type in ("response", "resource"):
                    found.append(warc._replace(size=record.length, url=url, offset=offset))
                if end < warc.size and (len(found) == count or end - start > _SCAN_BYTES):
                    return found, end
    except ArchiveLoadFailed:
        damage = _CUT if end else "it is not a WARC file"
    except ExtractionError as error:
        damage = str(error)
    except OSError as error:
        damage = unreadable(error)
    if end < warc.size:
        found.append(Skip(warc.name, end, "", Reason.EXTRACTION_FAILED, damage))
    return found, None


def _whole_records(file: BinaryIO) -> Iterator[tuple[ArcWarcRecord, int, int]]:
    """Records with their offset and the next one's, up to any damage, which warcio passes over."""
    records = WARCIterator(file, no_record_parse=True)
    for record in records:
        offset = records.get_record_offset()
        member = records.reader.decompressor
        if record.length is None or record.raw_stream.tell() < record.length:
            return
        if member and records.next_line:
            message = "it is gzipped as a whole: gunzip it, or use `warcio recompress`"
            raise ExtractionError(message, Reason.EXTRACTION_FAILED)
        if member and not member.eof:
            return
        yield record, offset, records.offset


def read_response(item: Item, max_bytes: int) -> tuple[Snapshot, bool]:
    """The response, cut after `max_bytes`, and whether the crawler had stored only a part."""
    with Path(item.path).open("rb") as file:
        file.seek(item.offset or 0)
        record = next(WARCIterator(file))
        http = record.http_headers
        headers: dict[str, str] = {}
        for name, value in http.headers if http else [("content-type", record.content_type or "")]:
            key = name.lower()
            headers[key] = f"{headers[key]}\n{value}" if key in headers else value
        content_type = headers.get("content-type", "").rpartition("\n")[2]
        body = b""
        if may_be_document(content_type, ""):
            _check_encoding(headers.get("content-encoding", "").lower())
            if "chunked" in headers.get("transfer-encoding", "").lower():
                # warcio knows the coding only in this spelling.
                http.replace_header("Transfer-Encoding", "chunked")
            body = record.content_stream().read(max_bytes + 1)
    status = http.get_statuscode() if http else "200"
    length = headers.get("content-length", "")
    response = Snapshot(
        url=item.url,
        body=body,
        content_type=content_type,
        status=int(status) if status.isdecimal() else 0,
        headers=headers,
        fetched_at=record.rec_headers.get_header("WARC-Date", ""),
    )
    is_partial = bool(record.rec_headers.get_header("WARC-Truncated")) or (
        length.isdecimal() and int(length) > record.payload_length
    )
    return response, is_partial


def _check_encoding(encoding: str) -> None:
    """warcio would pass on the compressed bytes as if they were the page."""
    if encoding in ("br", "zstd") and encoding not in BufferedReader.get_supported_decompressors():
        raise ExtractionError(
            f"its body is compressed with {encoding}, which warcio cannot undo here",
            Reason.EXTRACTION_FAILED,
        )
