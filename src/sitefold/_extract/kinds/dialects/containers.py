"""Blocks that lines of punctuation mark: ":::tip", "/// note", "!!! note", "=== Tab" and "!>"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitefold._extract.kinds.dialects.boxes import alert_kind
from sitefold._extract.kinds.dialects.layout import Source, dedented

_RULE = re.compile(
    r"^[ \t]*+(?P<rule>:{3,}+|/{3,}+)[ ]*+"
    r"(?:(?P<name>\{[\w:-]+\}|[a-zA-Z][\w-]*+(?![.\w]))(?P<title>.*))?$",
    re.MULTILINE,
)
_INDENTED = re.compile(
    r"^(?P<indent>[ \t]*+)(?:(?:!!!|\?\?\?\+?)[ ]*(?P<name>[\w-]+)(?P<title>.*)"
    r"|(?P<tab>===)[!+]*[ ]+(?P<label>\".*\")[ ]*$)"
    r"(?P<body>(?:\n(?:[ \t]*+\n)*+(?P=indent)(?:[ ]{2}|\t).*)*+)",
    re.MULTILINE,
)
_MARKED = re.compile(r"^[ \t]*+(?P<mark>[!?])> ?(?P<body>.*(?:\n[ \t]*+[^\s\0#].*)*)", re.MULTILINE)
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
    text = source.text
    opened: list[re.Match[str]] = []
    for rule in _RULE.finditer(source.masked):
        if rule["name"]:
            opened.append(rule)
        elif opened and opened[-1]["rule"][0] == rule["rule"][0]:
            first = opened.pop()
            title = text[first.start("title") : first.end()]
            title = title if first["name"].startswith("{") else _title(title)
            name, body = first["name"], text[first.end() : rule.start()]
            if first["rule"][0] == "/" and (options := _OPTIONS.match(body)):
                kind = re.search(r"\btype: *(\w+)", options[0])
                name, body = kind[1] if kind else name, body[options.end() :]
            title = "" if name == "html" else title
            yield Container(first.start("rule"), rule.end(), name, title, dedented(body))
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
