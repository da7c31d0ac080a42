"""Markdown syntax that several layers write or read: escaping, destinations and links."""

import re
from collections.abc import Callable

# Here and in _LINK_SYNTAX each branch starts with one literal character and looks behind only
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
_LANGUAGE = re.compile(r"[\w+#.-]*")
_BALANCED = re.compile(r"(?:[^()]|\([^()]*\))*")
_REFERENCE = re.compile(r"&(?=#?\w+;)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")

FENCE = r"""
    ^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)]|\[\^[^\]\n]+\]:)[ ])*+
    (?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+|\$\$(?=[ ]*$))[^\n]*+
    (?:\n(?![ \t>]*+(?P=fence)[`~]*[ \t]*$)[^\n]*+)*+(?:\n[^\n]*+)?
"""
"""A whole fenced block of code or math, for patterns in verbose, multiline mode."""

_LINK_SYNTAX = re.compile(
    r"\n"
    + FENCE
    + r"""
    | \\.
    | `(?P<ticks>`*+)
        (?:(?:[^`\n]++|\n(?![ >]*\n)|(?!`(?P=ticks)(?!`))`++){1,200}+`(?P=ticks))?
    | \$(?![\s\d$])(?:[^$\n\]]|\](?!\(\w+:)){1,500}+(?<!\s)\$(?!\w)
    | \[ | !\[
    | \](?:\([ ]*+(?:<(?P<pointed>[^<>\n]*+)>|(?P<bare>(?:[^\s()\\]++|\\.|\([^\s()]*+\))++))
        (?=[ ]*\)|[ ]+["'(]))?
    | <(?P<auto>[a-zA-Z][\w+.-]+:[^\s<>]*+)>
    """,
    re.VERBOSE | re.MULTILINE,
)
_DEFINITION = re.compile(
    FENCE
    + r"| ^(?P<label>[ ]{0,3}\[(?!\^)[^\]\n]+\]:[ ]*)<?(?P<target>[^\s<>]+)>?(?=[ ]*$|[ ]+[\"'(])",
    re.VERBOSE | re.MULTILINE,
)


def escape_inline(text: str) -> str:
    """Plain text on one line, safe as a title, a link's text or a description."""
    return _INLINE_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def link_destination(url: str) -> str:
    """A URL in the form that goes between the parentheses of a link."""
    url = _UNSAFE_IN_DESTINATION.sub(lambda match: f"%{ord(match[0]):02X}", url)
    if ("(" in url or ")" in url) and not _BALANCED.fullmatch(url):
        url = url.replace("(", "%28").replace(")", "%29")
    return _REFERENCE.sub("&amp;", url) if ";" in url else url


def _unescaped(destination: str) -> str:
    plain = _ESCAPED.sub(r"\1", destination) if "\\" in destination else destination
    return plain.replace("&amp;", "&")


def rewrite_links(markdown: str, replace: Callable[[str, bool], str]) -> str:
    """Pass each destination, and whether it is an image's, through `replace`.

    Code and math are left alone, and so is a link whose destination comes back unchanged.
    """
    openers: list[str] = []

    def inline(match: re.Match[str]) -> str:
        found, kind = match[0], match.lastgroup
        if found[0] in "[!":
            openers.append(found)
        elif kind == "auto":
            if (new := replace(match[kind], False)) != match[kind]:
                return f"[{escape_inline(match[kind])}]({link_destination(new)})"
        elif found[0] == "]" and openers:
            is_image = openers.pop() == "!["
            if kind and (new := replace(old := _unescaped(match[kind]), is_image)) != old:
                return f"]({link_destination(new)}"
        return found

    def definition(match: re.Match[str]) -> str:
        if not match["label"] or (new := replace(match["target"], False)) == match["target"]:
            return match[0]
        return match["label"] + link_destination(new)

    if "](" in markdown or "<" in markdown:
        markdown = _LINK_SYNTAX.sub(inline, f"\n{markdown}")[1:]
    return _DEFINITION.sub(definition, markdown) if "]: " in markdown else markdown


def code_block(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language if _LANGUAGE.fullmatch(language) else ''}\n{code}\n{fence}"


def code_span(code: str) -> str:
    code = " ".join(code.split())
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{ticks} {code} {ticks}" if "`" in code else code and f"`{code}`"
