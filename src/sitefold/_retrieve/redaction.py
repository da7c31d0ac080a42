"""Takes a member's keys and tokens out of a page that was read with their login."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from msgspec import msgpack

from sitefold._model.document import Document
from sitefold._model.url_secrets import looks_random, masked, secrets_in

_LINK = re.compile(r"(?:\]\(<?|<(?=https?:))([^\s<>()?#]*+[?#][^\s<>()]++)")
_SHOWN_QUERY = re.compile(r"\?[\w.-]{1,60}=[\w%.~+/=&\\-]*[\w=]")


def without_secrets(document: Document) -> Document:
    """A random value is masked wherever the page shows it; "?token=YOURS" only in its link."""
    links = {*_LINK.findall(document.markdown), *document.links}
    masks = {link: masked(link) for link in links if secrets_in(link)}
    # An account page prints the address of a member's feed, for them to copy.
    printed = (query.replace("\\", "") for query in _SHOWN_QUERY.findall(document.markdown))
    for link in (*links, *document.outlinks, *document.feeds, *printed):
        for value in _random_secrets(link):
            for spelling in (value, value.replace("_", r"\_")):
                masks[spelling] = "x" * len(spelling)
    if not masks:
        return document
    # Masks are as long as what they hide, so every field stays valid, and so does every offset.
    packed = msgpack.encode(document)
    shown = [text for text in masks if text.encode() in packed]
    for text in sorted(shown, key=lambda text: (-len(text), text)):
        packed = packed.replace(text.encode(), masks[text].encode())
    # The crawl tells by its token that a link must not be requested.
    return replace(
        msgpack.decode(packed, type=type(document)),
        url=document.url,
        outlinks=document.outlinks,
        link_notes=document.link_notes,
        feeds=document.feeds,
        refresh=document.refresh,
        canonical=document.canonical,
        markdown_alternate=document.markdown_alternate,
    )


def _random_secrets(link: str) -> Iterator[str]:
    """Also those in a fragment, or in an address within the link, as after "?next="."""
    flat = unquote(link).replace("?", "&").replace("#", "&")
    values = (pair.partition("=")[2] for pair in (*secrets_in(link), *secrets_in(flat)))
    return filter(looks_random, values)
