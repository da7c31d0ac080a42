"""Finds the llms.txt that covers a URL: the most specific one."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial

from sitefold._formats.llms_txt import LlmsTxt, parse_llms_txt
from sitefold._formats.own_output import is_own_index
from sitefold._model.errors import PageError
from sitefold._model.reasons import FAILURES, Reason
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import origin_of, site_of, target_of
from sitefold._net.shared_loads import SharedLoads
from sitefold._retrieve.policy.gate import Gate, RequestOptions
from sitefold._retrieve.site_markdown.matching import has_markdown_suffix, page_key

_MAX_BYTES = 4 << 20
_CACHE_SECONDS = 3600
_RETRY_SECONDS = 60


@dataclass(frozen=True, slots=True)
class SiteIndex:
    file: LlmsTxt | None = None
    markdown: dict[str, str] = field(default_factory=dict)
    """Path and query of each Markdown file that it lists on its own site, by `page_key`."""
    is_uncertain: bool = False
    """A request failed, so there may be a file that was not seen."""
    is_ours: bool = False
    """sitefold wrote it."""

    def markdown_of(self, url: str) -> str | None:
        target = self.markdown.get(page_key(url)) if self.markdown else None
        return origin_of(url) + target if target else None


class SiteIndexes:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._files: SharedLoads[Hashable, SiteIndex] = SharedLoads()

    async def covering(
        self, url: str, how: RequestOptions, declared: str | None = None
    ) -> SiteIndex:
        """`declared` is the file that the page names with rel=describedby."""
        places = _places(url)
        if declared and site_of(declared) == site_of(url) and declared.endswith(".txt"):
            places.insert(0, declared)
        is_uncertain = False
        for place in places:
            key = how.access.key(place)
            index = await self._files.get(key, partial(self._load, place, how))
            if index.file:
                return index
            is_uncertain |= index.is_uncertain
        return SiteIndex(is_uncertain=is_uncertain)

    async def for_build(self, url: str, how: RequestOptions) -> SiteIndex:
        """Ignores an llms.txt that sitefold wrote, which would bring back deleted pages."""
        index = await self.covering(url, how)
        return SiteIndex() if index.is_ours else index

    async def _load(self, url: str, how: RequestOptions, _: object) -> tuple[SiteIndex, float]:
        how = replace(side_request(how, url), max_bytes=_MAX_BYTES, retry=False)
        try:
            reply = (await self._gate.get(url, how)).reply if not how.admit(url) else None
        except PageError as error:
            if error.reason in FAILURES:
                return SiteIndex(is_uncertain=True), _RETRY_SECONDS
            reply = None
        if not reply or reply.kind not in ("markdown", "text") or reply.starts_as_html():
            return SiteIndex(), _CACHE_SECONDS
        return _index_of(reply, site_of(url)), _CACHE_SECONDS


def _index_of(reply: Snapshot, site: str) -> SiteIndex:
    file = parse_llms_txt(reply.text(), reply.url)
    markdown = {
        page_key(link.url): target_of(link.url)
        for link in reversed(file.links)
        if has_markdown_suffix(link.url) and site_of(link.url) == site
    }
    known = file if file.links or file.title else None
    return SiteIndex(known, markdown, is_ours=is_own_index(reply.body))


def side_request(how: RequestOptions, page_url: str) -> RequestOptions:
    """Options for a page's Markdown or llms.txt, which may be anywhere on its site."""

    def admit(url: str) -> Reason | None:
        if site_of(url) != site_of(page_url):
            return Reason.OFF_SITE
        reason = how.admit(url)
        return reason if reason in (Reason.EXCLUDED, Reason.BLACKLISTED) else None

    accept = "text/markdown, text/plain;q=0.9, */*;q=0.1"
    return replace(how, admit=admit, accept=accept, known=None)


def _places(url: str) -> list[str]:
    """From the URL's folder up to the root. A deep path's middle folders are skipped."""
    segments = target_of(url).partition("?")[0].split("/")[:-1]
    folders = ["/".join(segments[:depth]) for depth in range(len(segments), 0, -1)]
    chosen = dict.fromkeys(folders[:2] + folders[-3:])
    return [f"{origin_of(url)}{folder}/llms.txt" for folder in chosen]
