"""corpus.jsonl: a Page on each line."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from sitefold._formats.jsonl import json_line
from sitefold._model.errors import UsageError
from sitefold._model.page import Page
from sitefold._publish.site import SiteInfo
from sitefold._search.sections import with_places

_decode = msgspec.json.Decoder(Page).decode
_SEARCHED = ("url", "title", "text", "cache_markdown")


class CorpusError(UsageError):
    """The corpus is missing or damaged."""


def corpus_line(page: Page, site: SiteInfo) -> bytes:
    view, twin = map(site.href, page.paths)
    view = page.url if site.in_place else view
    return json_line(msgspec.structs.replace(page, cache_html=view, cache_markdown=twin))


def read_corpus(corpus: Path) -> Iterator[Page]:
    if not corpus.is_file():
        raise CorpusError(f"{corpus} is missing: build the mirror again")
    with corpus.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if text := line.decode("utf-8-sig").strip():
                    yield with_places(_page(text))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise CorpusError(
                    f"line {number} of {corpus} is damaged ({error}): build the mirror again"
                ) from error


def _page(line: str) -> Page:
    try:
        return _decode(line)
    except msgspec.ValidationError:
        record = msgspec.json.decode(line, type=dict[str, object])
        if "provenance" in record:
            raise
        # Another tool's corpus can be searched, whatever its other fields hold.
        return msgspec.convert({key: record[key] for key in record.keys() & _SEARCHED}, Page)
