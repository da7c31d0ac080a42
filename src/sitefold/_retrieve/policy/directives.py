"""What response headers say about a page: X-Robots-Tag, Link and Refresh."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sitefold._formats.refresh import parse_refresh
from sitefold._model.document import Document
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import normalise_url

_AGENT = "sitefold"
# These take a value after a colon, where any other name before a colon is a crawler's.
_RULES_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_NAME = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")
_LINK = re.compile(r'<([^<>]*)>((?:[^<"]|"[^"]*")*+)')
_PARAMETER = re.compile(r';\s*+(rel|type)\s*+=\s*+(?:"([^"]*)"|([^\s;,]*))')


def with_directives(document: Document, page: Snapshot, agent: str) -> Document:
    document = _with_links(document, page) if "link" in page.headers else document
    if "x-robots-tag" in page.headers:
        rules = set(_robots_rules(page.headers["x-robots-tag"], agent))
        document = replace(
            document,
            noindex=document.noindex or not rules.isdisjoint(("noindex", "none")),
            nofollow=document.nofollow or not rules.isdisjoint(("nofollow", "none")),
        )
    refresh = parse_refresh(page.headers.get("refresh", "").partition("\n")[0])
    if refresh and refresh.forwards:
        target = normalise_url(refresh.address, page.url or None)
        if target and target != page.url:
            document = replace(document, refresh=target)
    return document


def _with_links(document: Document, page: Snapshot) -> Document:
    links = dict(reversed(list(_links(page))))
    return replace(
        document,
        canonical=document.canonical or links.get("canonical"),
        markdown_alternate=document.markdown_alternate or links.get("alternate"),
        described_by=document.described_by or links.get("describedby"),
    )


def agent_name(user_agent: str) -> str:
    """The name by which a robots tag addresses this crawler."""
    return re.split(r"[^\w-]", user_agent.strip().lower(), maxsplit=1)[0]


def _robots_rules(header: str, agent: str) -> Iterator[str]:
    """The rules for every crawler or for us. A name applies to the end of its line."""
    for line in header.lower().splitlines():
        is_for_us = True
        for rule in line.split(","):
            if named := _NAME.match(rule):
                if named[1] in _RULES_WITH_VALUES:
                    continue
                is_for_us, rule = named[1] in (_AGENT, agent, "robots"), named[2]
            if is_for_us:
                yield from rule.replace(";", " ").split()


def _links(page: Snapshot) -> Iterator[tuple[str, str]]:
    """Relation and URL of each link. Of the alternates, only Markdown counts."""
    for target, rest in _LINK.findall(page.headers["link"]):
        stated = {name: quoted or bare for name, quoted, bare in _PARAMETER.findall(rest.lower())}
        if url := normalise_url(target, page.url or None):
            for relation in stated.get("rel", "").split():
                if relation != "alternate" or "markdown" in stated.get("type", ""):
                    yield relation, url
