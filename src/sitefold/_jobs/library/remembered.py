"""The sources and settings that a manual keeps: enough to build it again, and no credentials."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

import msgspec

from sitefold._jobs.library.record import ManualRecord
from sitefold._model.errors import UsageError
from sitefold._model.settings import MirrorSettings, Settings
from sitefold._model.url_secrets import secrets_in, without_pairs
from sitefold._sources.arguments import is_on_disk

# The library chooses where files go, and headers and --dry-run are for one run.
_FORGOTTEN = {
    "output": ("dir", "state_dir", "releases"),
    "enrich": ("cache_dir", "dry_run"),
    "crawl": ("headers",),
}
# The user in ssh://git@host is no credential. An "@" in a path is no login.
_LOGIN = re.compile(r"^(?!(?:git\+)?ssh://[\w.-]+@)(\s*(?:[\w+.-]+://)?)[^/?#]*@", re.IGNORECASE)


def record_of(sources: Sequence[str], settings: Settings, *, by_agent: bool) -> ManualRecord:
    source, crawl = settings.source, settings.crawl
    addresses = [*filterfalse(is_on_disk, sources), source.base_url, *source.seeds]
    portable = replace(
        settings,
        source=replace(
            source,
            base_url=_without_login(source.base_url),
            seeds=tuple(map(_without_login, source.seeds)),
        ),
        crawl=replace(
            crawl,
            proxy=_without_login(crawl.proxy),
            blacklist_file=crawl.blacklist_file and str(Path(crawl.blacklist_file).absolute()),
        ),
        cache=MirrorSettings(site_name=settings.cache.site_name),
    )
    return ManualRecord(
        sources=tuple(map(_portable_source, sources)),
        settings=_differences(portable),
        by_agent=by_agent,
        needs_login=bool(crawl.headers) or any(map(has_login, addresses)),
    )


def settings_of(record: ManualRecord) -> Settings:
    try:
        return msgspec.convert(record.settings, Settings)
    except msgspec.ValidationError as error:
        raise UsageError(f"Its remembered settings are damaged ({error}). Add it again.") from error


def for_strangers(operator: Settings, most_pages: int | None) -> Settings:
    """The operator's rate limits and policy, without site-specific settings or model calls."""
    crawl = replace(
        operator.crawl,
        max_pages=most_pages and min(operator.crawl.max_pages or most_pages, most_pages),
        max_depth=None,
        include_patterns=(),
        exclude_patterns=(),
        follow_only_patterns=(),
        keep_patterns=(),
        ignored_parameters=(),
        headers=(),
    )
    return Settings(crawl=crawl, policy=operator.policy)


def has_login(address: str) -> bool:
    return bool(_LOGIN.match(address) or secrets_in(address))


def _without_login(address: str) -> str:
    bare = _LOGIN.sub(r"\1", address)
    return without_pairs(bare, secrets) if (secrets := secrets_in(bare)) else bare


def _portable_source(source: str) -> str:
    return str(Path(source).absolute()) if is_on_disk(source) else _without_login(source)


def _differences(settings: Settings) -> dict[str, dict[str, Any]]:
    given, defaults = (msgspec.json.decode(msgspec.json.encode(s)) for s in (settings, Settings()))
    sections = {
        section: {
            key: value
            for key, value in values.items()
            if value != defaults[section][key] and key not in _FORGOTTEN.get(section, ())
        }
        for section, values in given.items()
    }
    return {section: values for section, values in sections.items() if values}
