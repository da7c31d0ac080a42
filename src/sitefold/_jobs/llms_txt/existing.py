"""An llms.txt that someone has already written, as the list of pages to describe."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sitefold._crawl.context import Context
from sitefold._formats.llms_txt import LlmsTxt, notes_tail, parse_llms_txt
from sitefold._model.errors import UsageError
from sitefold._model.files import explained_if_unreadable
from sitefold._model.outline import Outline, OutlineNode
from sitefold._model.urls import site_of, typed_url

MAX_BYTES = 16 << 20


@dataclass(frozen=True)
class ExistingIndex:
    text: str
    parsed: LlmsTxt

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys(link.url for link in self.parsed.links))

    def outline(self, page_at: Callable[[str], str | None]) -> Outline:
        """Its own sections and titles, for the links that lead to a page, each page once."""
        sections, placed = [], set()
        for section in self.parsed.sections:
            pages = []
            for link in section.links:
                if (url := page_at(link.url)) and url not in placed:
                    placed.add(url)
                    pages.append(OutlineNode(link.title, url))
            if pages:
                sections.append(OutlineNode(section.title or "Pages", children=tuple(pages)))
        title = self.parsed.title or site_of(self.urls[0])
        return Outline(title, self.parsed.summary, tuple(sections))

    def with_descriptions(self, describe: Callable[[str], str | None]) -> str:
        """The text with nothing else changed. A link with no new description keeps its own."""
        pieces, done = [], 0
        for link in self.parsed.links:
            if link.notes_span and (description := describe(link.url)):
                start, end = link.notes_span
                pieces += [self.text[done:start], notes_tail(description)]
                done = end
        return "".join([*pieces, self.text[done:]])


async def read_existing(context: Context, named: str) -> ExistingIndex:
    """Reads a URL or a file."""
    if "://" in named:
        reply = await context.retriever.download(
            typed_url(named), context.access, max_bytes=MAX_BYTES
        )
        if reply.kind == "html" and reply.text().lstrip().startswith("<"):
            raise UsageError(
                f"{reply.url} is a web page, not an llms.txt. To crawl it, use --urls."
            )
        return _parse(reply.text(), reply.url, reply.url)
    site = context.settings.source.base_url
    if context.settings.crawl.headers and not site:
        raise UsageError("Say which site --header is for, with --source-url.")
    return _parse(_read_file(Path(named)), typed_url(site) if site else None, named)


def _read_file(path: Path) -> str:
    with explained_if_unreadable(str(path), "Name a file, or a URL that starts with https://."):
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than {MAX_BYTES >> 20} MiB: it is not an llms.txt.")
        return path.read_bytes().decode("utf-8-sig")


def _parse(text: str, base: str | None, shown: str) -> ExistingIndex:
    parsed = parse_llms_txt(text, base)
    if not parsed.links:
        raise UsageError(
            f"{shown} has no links like [Title](https://…). "
            "If its links are relative, say where it is served with --source-url."
        )
    return ExistingIndex(text, parsed)
