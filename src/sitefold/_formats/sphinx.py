"""Sphinx's directives and roles, which reStructuredText and MyST Markdown spell differently."""

import re
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

UNTITLED_LINK = re.compile(r"(?<!!)\[\]\(#?([^()\s]+)\)")
"""MyST gives it the title of what it leads to."""

_OPTION = re.compile(r":([\w-]+):(?:\s+(.*))?")
_OPTION_BLOCK = re.compile(r"---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)
_TITLED = re.compile(r"(.*?\S)\s*<([^<>]+)>", re.DOTALL)
_TOCTREE = re.compile(
    r"^(?P<indent>[ ]*)\.\. toctree::.*(?P<rst>(?:\n(?:(?P=indent)[ \t].*|[ \t]*$))*)"
    r"|^[ ]*(?P<fence>[`:]{3,})\{toctree\}.*(?P<myst>(?:\n(?![ ]*(?P=fence)).*)*)",
    re.MULTILINE,
)
_REFERENCE = re.compile(r"[:{](?:ref|doc|any|numref)[:}]`([^`]+)`")
_LABEL = re.compile(
    r"^(?:\.\. _`?([^\n:`]+)`?:|\((\S+)\)=)[ ]*$"
    r"(?=(?:\s*\n\.\. _.*:){0,9}\s*\n(?:[^\w\s]{3,}\n[ ]*)?(?:\#+ (.+)|(.+)\n[^\w\s]{3,}[ ]*$))?",
    re.MULTILINE,
)


class Directive(NamedTuple):
    name: str
    """Without its domain: "class" for "py:class"."""
    argument: str
    options: dict[str, str]
    content: str

    @classmethod
    def of(cls, name: str, argument: str, body: str) -> "Directive":
        """`body` is the lines below the first, without their indent."""
        if block := _OPTION_BLOCK.match(body):
            options = dict(re.findall(r"^([\w-]+):[ ]*(.*)", block[1], re.MULTILINE))
            content = body[block.end() :]
        else:
            lines = body.split("\n")
            found = [*filter(None, takewhile(bool, map(_OPTION.fullmatch, map(str.strip, lines))))]
            options = {option[1]: option[2] or "" for option in found}
            content = "\n".join(lines[len(found) :])
        return cls(name.lower().rpartition(":")[2], argument.strip(), options, content.strip("\n"))

    def entries(self) -> list[tuple[str, str]]:
        """A toctree's documents, each with its title if that is given."""
        lines = filter(None, map(str.strip, self.content.split("\n")))
        return [split_target(line) for line in lines if not line.startswith((".. ", "%"))]


def split_target(text: str) -> tuple[str, str]:
    """Splits "Title <target>". The title is empty for a bare target."""
    found = _TITLED.fullmatch(text := " ".join(text.split()))
    return (found[1], found[2]) if found else ("", text)


def toctrees(text: str) -> Iterator[Directive]:
    for found in _TOCTREE.finditer(text) if "toctree" in text else ():
        yield Directive.of("toctree", "", dedent(found["rst"] or found["myst"] or "").strip("\n"))


def mentioned(text: str) -> Iterator[str]:
    """The labels, documents and patterns that a text refers to."""
    yield from (split_target(role)[1] for role in _REFERENCE.findall(text))
    yield from UNTITLED_LINK.findall(text)
    yield from re.findall(r"(?m)^ *:link: +(\S+)", text)
    yield from (target for tree in toctrees(text) for _, target in tree.entries())


def labels(text: str) -> Iterator[tuple[str, str]]:
    """Each label that a text defines, with the heading that it stands before."""
    for rst, myst, atx, underlined in (
        _LABEL.findall(text) if ".. _" in text or ")=" in text else ()
    ):
        yield (rst or myst).lower(), (atx or underlined).replace("`", "").strip()


def label_anchor(label: str) -> str:
    return re.sub(r"[\W_]+", "-", label.lower()).strip("-0123456789")
