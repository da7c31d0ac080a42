"""Recognises sitefold's twins and llms.txt files, which an owner may serve beside the pages."""

import re

from sitefold._model.urls import cited_url

_HEAD_BYTES = 16 << 10
_TWIN = re.compile(rb'(?:\xef\xbb\xbf)?---\r?\nllms_txt: ".*\n(?:.*\n){1,3}?url: "([^"\n]*)"')
_INDEX = re.compile(
    rb"^(?:A Markdown mirror of .*, in the site's own order|The index of the whole site is `"
    rb"|The links lead to the site's own pages\. Fetch|<!-- sitefold [0-9a-f]{16} -->)",
    re.MULTILINE,
)
_SITEMAP = re.compile(rb"# .*: all pages\s+> In reading order\. \[llms\.txt\]")


def page_of_twin(body: bytes) -> str | None:
    """The URL that a twin cites; None for any other file."""
    found = _TWIN.match(body, 0, _HEAD_BYTES)
    return cited_url(found[1].decode(errors="replace")) if found else None


def is_own_sitemap(body: bytes) -> bool:
    return _SITEMAP.match(body, 0, _HEAD_BYTES) is not None


def is_own_index(body: bytes) -> bool:
    return _INDEX.search(body, 0, _HEAD_BYTES) is not None
