"""Finds containers such as ":::tip" and "!!! note", and writes callouts and titled panels."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitefold._extract.constructs.callouts import ALERT_KINDS
from sitefold._extract.kinds.dialects.layout import Source, dedented

DOCSTRING = "docstring of"
"""The name of mkdocstrings' "::: package.module", whose title is the object's name."""
HIDDEN = "hidden content"

_ASIDES = frozenset(
    {
        *("callout", "admonition", "aside", "alert", "banner", "abstract", "summary", "tldr"),
        *("example", "question", "faq", "help", "quote", "check", "todo"),
    }
)
_RULE = re.compile(
    r"^[ \t]*+(?P<rule>:{3,}+|/{3,}+)[ ]*+"
    r"(?:(?P<name>\{[\w:-]+\}|[^\W\d_][\w-]*+(?![.\w])|(?=\{[ ]*(?:[.#]|[\w-]+=)))(?P<title>.*))?$",
    re.MULTILINE,
)
_DOCSTRING = re.compile(
    r"^(?P<indent>[ \t]*+)(?:#+ )?:::[ ]+(?P<name>[\w.:/-]+)[ ]*$"
    r"(?:\n(?:[ ]*\n)?(?P=indent)[ \t]+[\w:-].*)*+",
    re.MULTILINE,
)
_CALLOUT_CLASS = re.compile(r"(?:^|[{: ])\.(?:callout-)?([\w-]+)")
_CLASSED = re.compile(
    r"^\{:(?P<before>[^{}\n]*)\}[ ]*\n(?P<follower>[^\s{#].*(?:\n[^\s{].*)*+)"
    r"|(?:\A\n?|(?<=\n\n))(?P<leader>[^\s{#].*(?:\n[^\s{].*)*+)\n\{:(?P<after>[^{}\n]*)\}[ ]*$",
    re.MULTILINE,
)
_INDENTED = re.compile(
    r"^(?P<indent>[ \t]*+)(?:(?:!!!|\?\?\?\+?)[ ]*(?P<name>[\w-]+)(?P<title>.*)"
    r"|(?P<tab>===)[!+]*[ ]+(?P<label>\".*\"|\0+)[ ]*$)"
    r"(?P<body>(?:\n(?:[ \t]*+\n)*+(?P=indent)(?:[ ]{2}|\t).*)*+)",
    re.MULTILINE,
)
_MARKED = re.compile(r"^[ \t]*+(?P<mark>[!?])> ?(?P<body>.*(?:\n[ \t]*+[^\s\0#].*)*)", re.MULTILINE)
_CONDITION = re.compile(r"\b(when|unless)-(?:format|profile)=\W?(\w+)")
_OPTIONS = re.compile(r"(?:\n[ ]{4,}(?:type|attrs|open|select|new|markdown):.*)+")
_TITLE = re.compile(r"""[^"]*"(.*)"[ ]*|\[(.*)\].*|\{.*title=["'](.*?)["'].*|\{.*|\|?(.*)""")


class Container(NamedTuple):
    start: int
    end: int
    name: str
    """In braces if it is a directive of MyST."""
    title: str
    content: str


def containers(source: Source) -> Iterator[Container]:
    yield from _ruled(source)
    yield from _indented(source)
    yield from _classed(source) if "{:" in source.masked else ()


def _ruled(source: Source) -> Iterator[Container]:
    opened: list[re.Match[str]] = []
    closed = set()
    for rule in _RULE.finditer(source.masked):
        if rule["name"] is not None:
            opened.append(rule)
        elif opened and opened[-1]["rule"][0] == rule["rule"][0]:
            closed.add((first := opened.pop()).start())
            yield _between(source.text, first, *rule.span())
    for found in _DOCSTRING.finditer(source.masked):
        if found.start() not in closed and not alert_kind(found["name"]):
            yield Container(found.end("indent"), found.end(), DOCSTRING, found["name"], "")
    # A callout that nothing closes reaches to the end.
    for first in opened[:1]:
        if first["rule"][0] == ":" and alert_kind(first["name"]):
            yield _between(source.text, first, len(source.text), len(source.text))


def _between(text: str, opener: re.Match[str], body_end: int, end: int) -> Container:
    name, body = opener["name"], text[opener.end() : body_end]
    rest = text[opener.start("title") : opener.end()]
    title = rest if name.startswith("{") else _title(rest)
    if not name:
        name = _div_name(rest)
    elif opener["rule"][0] == "/" and (options := _OPTIONS.match(body)):
        kind = re.search(r"\btype: *(\w+)", options[0])
        name, body = kind[1] if kind else name, body[options.end() :]
    title = "" if name == "html" else title.removesuffix("{open}")
    return Container(opener.start("rule"), end, name, title, dedented(body))


def _div_name(attributes: str) -> str:
    """Of Pandoc's and Quarto's "::: {.callout-note}". The site is HTML, built with no profile."""
    classes, conditions = _CALLOUT_CLASS.findall(attributes), _CONDITION.findall(attributes)
    holds = all((how == "when") == value.startswith("html") for how, value in conditions)
    if ("content-hidden" if holds else "content-visible") in classes:
        return HIDDEN
    return next(filter(alert_kind, classes), "div")


def _classed(source: Source) -> Iterator[Container]:
    """kramdown gives a paragraph a class, such as `{: .warning }`, on the line above or below."""
    for block in _CLASSED.finditer(source.masked):
        classes = _CALLOUT_CLASS.findall(block["before"] or block["after"] or "")
        kinds = [one for one in (one.removesuffix("-title") for one in classes) if alert_kind(one)]
        if kinds:
            content = source.text[slice(*block.span("follower" if block["before"] else "leader"))]
            start = block.start() if block["before"] else block.start("leader")
            yield Container(start, block.end(), kinds[-1], "", re.sub(r"(?m)^> ?", "", content))


def _indented(source: Source) -> Iterator[Container]:
    text = source.text
    for block in _INDENTED.finditer(source.masked):
        name = "tab" if block["tab"] else block["name"] if alert_kind(block["name"]) else "note"
        title = _title(text[slice(*block.span("label" if block["tab"] else "title"))])
        if not title and block["name"] and block["name"].lower() != name.lower():
            title = block["name"].capitalize()
        content = dedented(text[slice(*block.span("body"))])
        yield Container(block.end("indent"), block.end(), name, title, content)
    for block in _MARKED.finditer(source.masked):
        name = "warning" if block["mark"] == "!" else "tip"
        content = dedented(text[slice(*block.span("body"))])
        yield Container(block.start("mark"), block.end(), name, "", content)


def _title(rest: str) -> str:
    rest = rest.strip()
    found = _TITLE.fullmatch(rest) if not rest.startswith(("[", "{", "|")) else None
    found = found or _TITLE.fullmatch(rest.replace('"', "'"))
    return found[found.lastindex].strip() if found and found.lastindex else ""


def alert_kind(name: str) -> str | None:
    return ALERT_KINDS.get(name.lower()) or ("NOTE" if name.lower() in _ASIDES else None)


def panel(title: str, content: str) -> str:
    """`title` is Markdown."""
    title = " ".join(title.split())
    bold = title if "**" in title else title and f"**{title}**"
    return "\n\n".join(filter(None, (bold, content)))


def alert(kind: str, title: str, content: str) -> str:
    body = panel("" if title.strip().upper() == kind else title, content)
    return re.sub(r"(?m)^(?=(.?))", lambda line: "> " if line[1] else ">", f"[!{kind}]\n{body}")


def box(name: str, title: str, content: str) -> str:
    kind = alert_kind(name)
    return alert(kind, title, content) if kind else panel(title, content)
