"""Markdown syntax that several layers write or read: escaping, destinations and code."""

import re

# Each branch starts with one literal character and looks behind only
# after it. The regex engine then skips ordinary text several times faster.
_INLINE_SYNTAX = re.compile(
    r"`|\*|\[|\]"
    r"|\\(?![^\W_]|\s)"
    r"|<(?=[A-Za-z/!?])"
    r"|&(?=#?\w+;)"
    r"|~(?:(?=~)|(?<=\S~))"
    r"|_(?:(?<![^\W_]_)|(?![^\W_]))"
    r"|#(?<!\S#)(?=#*$)"
)
_UNSAFE_IN_DESTINATION = re.compile(r"[\x00-\x20\x7f<>\\`|]")
_PLAIN_DESTINATION = re.compile(r"[a-zA-Z0-9_./:#-]*+")
_LANGUAGE = re.compile(r"[\w+#.-]*")
_BALANCED = re.compile(r"(?:[^()]|\([^()]*\))*")
_REFERENCE = re.compile(r"&(?=#?\w+;)")

FENCE = r"""
    ^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)]|\[\^[^\]\n]+\]:)[ ])*+
    (?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+|\$\$(?=[ ]*$))[^\n]*+
    (?:\n(?![ \t>]*+(?P=fence)[`~]*[ \t]*$)[^\n]*+)*+(?:\n[^\n]*+)?
"""
"""A whole fenced block of code or math, for patterns in verbose, multiline mode."""


def escape_inline(text: str) -> str:
    """Plain text on one line, safe as a title, a link's text or a description."""
    return _INLINE_SYNTAX.sub(lambda mark: f"\\{mark[0]}", " ".join(text.split()))


def link_destination(url: str) -> str:
    """A URL in the form that goes between the parentheses of a link."""
    if _PLAIN_DESTINATION.fullmatch(url):
        return url
    url = _UNSAFE_IN_DESTINATION.sub(lambda match: f"%{ord(match[0]):02X}", url)
    if ("(" in url or ")" in url) and not _BALANCED.fullmatch(url):
        url = url.replace("(", "%28").replace(")", "%29")
    return _REFERENCE.sub("&amp;", url) if ";" in url else url


def code_block(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language if _LANGUAGE.fullmatch(language) else ''}\n{code}\n{fence}"


def code_span(code: str) -> str:
    code = " ".join(code.split())
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{ticks} {code} {ticks}" if "`" in code else code and f"`{code}`"
