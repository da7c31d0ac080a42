"""Masks the user's keys and tokens in a page that was read with their login."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from urllib.parse import unquote

from msgspec import msgpack

from sitefold._model import url_secrets
from sitefold._model.document import Document

_URL = re.compile(r"https?://[^\s<>()\[\]\"'`]*[^\s<>()\[\]\"'`.,;:]")
_LINK = re.compile(r"(?:\]\(<?|<(?=https?:))([^\s<>()?#]*+[?#][^\s<>()]++)")
_PRINTED_QUERY = re.compile(r"\?[\w.-]{1,60}=[\w%.~+/=&\\-]*[\w=]")
_DESTINATION = re.compile(r"\]\([^()\s]*\)")
_KEY_WORD = re.compile(
    r"key|token|secret|passw|auth|access|sign|\bapi\b|\bcode\b|schlüssel|\bclé|clave|chave|chiave"
    r"|sleutel|klucz|ключ|キー|密钥|金鑰|키",
    re.IGNORECASE,
)
_LABEL_REACH = 120


def without_secrets(document: Document) -> Document:
    masks = _masks(document)
    if not masks:
        return document
    # Masks are as long as what they hide, so every field and offset stays valid.
    packed = msgpack.encode(document)
    shown = [text for text in masks if text.encode() in packed]
    for text in sorted(shown, key=lambda text: (-len(text), text)):
        packed = packed.replace(text.encode(), masks[text].encode())
    # The crawl needs these unmasked: a link's token tells it not to request the link.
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


def _masks(document: Document) -> dict[str, str]:
    """A random key is masked wherever the page shows it; "?token=YOURS" only in its link."""
    links = {*_LINK.findall(document.markdown), *document.links}
    masks = {link: url_secrets.masked(link) for link in links if url_secrets.secrets_in(link)}
    # An account page prints the address of the user's feed, for them to copy.
    plain = document.markdown.replace("\\", "")
    urls = {*links, *document.outlinks, *document.feeds, *_URL.findall(plain)}
    urls.update(_PRINTED_QUERY.findall(plain))
    prose = _DESTINATION.sub("]", plain)
    for prefix, key in (*_keys_in_queries(urls, prose), *_keys_in_paths(urls, document.url or "")):
        for spelling in (key, key.replace("_", r"\_")):
            masks[prefix + spelling] = prefix + "x" * len(spelling.encode())
    return masks


def _keys_in_queries(urls: Collection[str], prose: str) -> Iterator[tuple[str, str]]:
    """Each random key, with what must precede it for it to be masked."""
    for url in urls:
        # A key may be in an address within the link, as after "?next=".
        flat = unquote(url).replace("?", "&")
        for pair in (*url_secrets.secrets_in(url), *url_secrets.secrets_in(flat)):
            name, _, value = pair.partition("=")
            if not url_secrets.looks_random(value):
                continue
            if url_secrets.is_surely_secret(name) or _is_used_as_key(value, flat, prose):
                yield "", value
            else:
                yield from (("=", value), ("%3D", value))


def _is_used_as_key(value: str, url: str, prose: str) -> bool:
    """The value of /orders?key=ID is an id in "Order ID has shipped", and not in "Your key: ID"."""
    if url_secrets.is_feed(url) or "/api/" in url:
        return True
    places = (found.span() for found in re.finditer(re.escape(value), prose))
    around = (prose[max(0, start - _LABEL_REACH) : end + _LABEL_REACH] for start, end in places)
    return any(map(_KEY_WORD.search, around))


def _keys_in_paths(urls: Collection[str], page_url: str) -> Iterator[tuple[str, str]]:
    """In /posts/ID/feed the segment is an id, as a link to /posts/ID shows."""
    pages = " ".join((page_url, *(url for url in urls if not url_secrets.is_feed(url))))
    for url in urls:
        yield from (("", key) for key in url_secrets.named_keys_in_path(url) if key not in page_url)
        yield from (("", key) for key in url_secrets.feed_keys_in_path(url) if key not in pages)
