"""The site's own Markdown of a page: where it may be, and whether a file is it."""

import re

from sitefold._model.document import Document, WarningCode
from sitefold._model.snapshot import Snapshot
from sitefold._model.urls import origin_of, site_of, target_of

FORMS = (0, 1, 2)
"""Indexes into `markdown_urls`."""

_HTML_SUFFIX = re.compile(r"\.html?$")
_MARKDOWN_SUFFIX = re.compile(r"\.(?:md|mdx|markdown)$")
_MARKDOWN_START = re.compile(r"\A\s*---[ \r]*\n\w+:|^#{1,2} \S|^={3,}\s*$", re.MULTILINE)
_TITLE = re.compile(r"\A\s*+---|^# |^={3,}+\s", re.MULTILINE)
_DESTINATION = re.compile(r"\]\([^()\s]*\)")
# A minus sign is part of its figure.
_WORD = re.compile(r"(?:(?<![\w-])[-−](?=\d))?[^\W_]+")
_FEW_WORDS = 50


def markdown_urls(url: str) -> tuple[str, ...]:
    """The URL in each form: page.md or index.md; page.html.md or index.html.md; folder.md."""
    if "?" in url:
        return ()
    if url.endswith("/"):
        folder = f"{url}index.md" if target_of(url) == "/" else f"{url[:-1]}.md"
        return f"{url}index.md", f"{url}index.html.md", folder
    replaced = f"{_HTML_SUFFIX.sub('', url)}.md"
    return replaced, f"{url}.md", replaced


def has_markdown_suffix(url: str) -> bool:
    return _MARKDOWN_SUFFIX.search(target_of(url).partition("?")[0]) is not None


def pages_of(markdown_url: str) -> tuple[str, ...]:
    """The pages whose Markdown a file may be, likeliest first."""
    if not has_markdown_suffix(markdown_url):
        return ()
    stem = origin_of(markdown_url) + _MARKDOWN_SUFFIX.sub(
        "", target_of(markdown_url).partition("?")[0]
    )
    if stem.endswith(("/index", "/index.html")):
        return (stem.rpartition("/")[0] + "/",)
    return (stem,) if _HTML_SUFFIX.search(stem) else (stem, f"{stem}.html")


def page_key(url: str) -> str:
    """A key that /a, /a/, /a.html and /a/index.md share."""
    path, mark, query = target_of(url).partition("?")
    stem = _HTML_SUFFIX.sub("", _MARKDOWN_SUFFIX.sub("", path)).removesuffix("/index")
    return site_of(url) + stem.rstrip("/") + mark + query


def is_markdown(reply: Snapshot) -> bool:
    """Checks the body too, since servers answer for a missing file with HTML or a line of text."""
    if reply.kind not in ("markdown", "text") or reply.starts_as_html():
        return False
    if "markdown" in reply.content_type.lower():
        return bool(reply.body.strip())
    start = reply.body[:4096].decode("utf-8-sig", "replace")
    return _MARKDOWN_START.search(start) is not None


def has_title(markdown: str) -> bool:
    return _TITLE.search(markdown) is not None


def is_same_page(page: Document, own: Document, *, by_title: bool) -> bool:
    """Whether Markdown has the page's text: most of its words, under its title or in order."""
    if WarningCode.NO_CONTENT in own.warning_codes:
        return False
    if WarningCode.JAVASCRIPT_SHELL in page.warning_codes:
        return True
    ours, theirs = words_of(page.markdown), words_of(own.markdown)
    if by_title and _titles_agree(page.title, own.title):
        return len(set(ours)) < _FEW_WORDS or _share(set(ours), set(theirs)) >= 0.5
    our_phrases, their_phrases = _phrases(ours), _phrases(theirs)
    return _share(our_phrases, their_phrases) >= 0.7 and _share(their_phrases, our_phrases) >= 0.4


def _titles_agree(one: str, other: str) -> bool:
    shorter, longer = sorted((words_of(one), words_of(other)), key=len)
    return bool(shorter) and longer[: len(shorter)] == shorter


def words_of(markdown: str) -> list[str]:
    return _WORD.findall(_DESTINATION.sub("]", markdown).lower())


def _phrases(words: list[str]) -> set[str]:
    return set(map(" ".join, zip(words, words[1:], words[2:], strict=False)))


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0
