"""What Sphinx's directives and roles mean, as Markdown. No extension's code is run."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from sitefold._formats.markdown import code_block, code_span, escape_inline, link_destination
from sitefold._formats.sphinx import Directive, split_target
from sitefold._model.surroundings import Reference, Surroundings

CODE = ("code", "code-block", "sourcecode", "code-cell", "doctest", "testcode", "ipython")
_VERBATIM = {"mermaid": "mermaid", "graphviz": "dot", "testoutput": "", "productionlist": ""}
_UNSEEN = frozenset(
    {
        *("index", "currentmodule", "module", "highlight", "meta", "raw", "tabularcolumns"),
        *("testsetup", "testcleanup", "default-domain", "program", "spelling", "contents"),
        *("sectionauthor", "moduleauthor", "codeauthor", "todo"),
    }
)
_WRAPPERS = frozenset(
    {"only", "ifconfig", "grid", "container", "rst-class", "cssclass", "div", "hlist", "glossary"}
)
_TITLED = re.compile(r"(?:\w+-)?tab(?:-item)?|.*card|dropdown|collapse|toggle|rubric|topic|sidebar")
_VERSIONS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_PROSE_ROLES = ("term", "abbr", "dfn", "guilabel", "menuselection", "doc", "ref", "numref")
_NUMBERED_ROLES = {"pep": "PEP ", "rfc": "RFC ", "issue": "#", "pr": "#"}


class Reading(NamedTuple):
    """Markdown that opens a directive, then what is left to read in the file's own syntax."""

    markdown: str = ""
    content: str = ""
    defines: bool = False


def read_directive(directive: Directive, around: Surroundings, unread: list[str]) -> Reading:
    """`unread` gains the name of whatever belongs in the page and could not be had."""
    name, argument, options, content = directive
    if name in _UNSEEN:
        return Reading()
    if name in CODE or name in _VERBATIM or name == "code-tab":
        code = code_block(content, _VERBATIM.get(name, argument.partition(" ")[0]))
        return Reading(_bold(options.get("caption", "")) + code)
    if name == "toctree":
        links = "\n".join(f"- {link}" for link in _contents(directive, around))
        return Reading(_bold(options.get("caption", "")) + links)
    if name in ("include", "literalinclude"):
        if argument not in around.included:
            unread += [argument] * (not argument.startswith("<"))
            return Reading("" if argument.startswith("<") else f"See {code_span(argument)}.")
        text = _cut(around.included[argument], options)
        if name == "include" and not {"literal", "code"} & options.keys():
            return Reading(content=text)
        language = options.get("language") or options.get("code") or argument.rpartition(".")[2]
        return Reading(_bold(options.get("caption", "")) + code_block(text, language))
    if name in _VERSIONS:
        version, _, rest = argument.partition(" ")
        return Reading(f"*{_VERSIONS[name]} {escape_inline(version)}.*", f"{rest}\n{content}")
    if name in _WRAPPERS or not argument:
        return Reading(content=content)
    if _TITLED.fullmatch(name):
        return Reading(_bold(argument), content)
    unread += [argument] * name.startswith("auto")
    return Reading(code_span(argument), content, defines=True)


def read_role(role: str, text: str, around: Surroundings) -> str:
    role = role.rpartition(":")[2]
    title, target = split_target(text)
    if role in ("ref", "doc", "any", "numref") and (found := around.references.get(target)):
        return _link(title, found[0])
    if role == "math":
        return f"${text}$"
    if role in _NUMBERED_ROLES:
        return escape_inline(title or _NUMBERED_ROLES[role] + target)
    if role in _PROSE_ROLES:
        return escape_inline(title or target)
    name = target.rpartition(".")[2] if target.startswith("~") else target.lstrip("!")
    return code_span(title or (name if role in ("file", "samp") else name.lstrip(".")))


def _contents(toctree: Directive, around: Surroundings) -> Iterator[str]:
    for title, target in toctree.entries():
        if "://" in target:
            yield _link(title, Reference(target, target))
        elif target in around.references:
            yield from (_link(title, page) for page in around.references[target])
        elif target != "self":
            yield escape_inline(title or target)


def _link(title: str, target: Reference) -> str:
    return f"[{escape_inline(title or target.title)}]({link_destination(target.url)})"


def _bold(title: str) -> str:
    return f"**{escape_inline(title)}**\n\n" if title.strip() else ""


def _cut(text: str, options: dict[str, str]) -> str:
    """The part of an included file that the options ask for."""
    lines = text.split("\n")
    for option, mark in options.items():
        side, _, where = option.partition("-")
        if side in ("start", "end") and where in ("after", "before", "at"):
            at = next((n for n, line in enumerate(lines) if mark.strip("\"'") in line), None)
            if at is not None and side == "start":
                lines = lines[at + (where == "after") :]
            elif at is not None:
                lines = lines[: at + (where == "at")]
    if spans := re.findall(r"(\d{1,9})(-(\d{0,9}))?", options.get("lines", "")):
        ranges = [(int(a), int(b or len(lines)) if dash else int(a)) for a, dash, b in spans]
        lines = [line for n, line in enumerate(lines, 1) if any(a <= n <= b for a, b in ranges)]
    text = "\n".join(lines).strip("\n")
    if name := options.get("pyobject", "").rpartition(".")[2]:
        block = rf"^([ ]*)(?:async def|def|class) {re.escape(name)}\b.*(?:\n(?:\1[ )].*|$))*"
        text = found[0].rstrip() if (found := re.search(block, text, re.MULTILINE)) else text
    return dedent(text) if "dedent" in options else text
