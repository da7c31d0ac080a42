"""What Sphinx's directives and roles mean, as Markdown. No extension's code is run."""

import ast
import csv
import re
from collections.abc import Callable
from contextlib import suppress
from textwrap import dedent
from typing import NamedTuple

from sitefold._extract.kinds.gaps import Gaps
from sitefold._formats.cells import shown_parts
from sitefold._formats.data import as_dict, as_list, as_text
from sitefold._formats.includes import between, in_ranges, ranges
from sitefold._formats.markdown import code_block, code_span, escape_inline, link_destination
from sitefold._formats.python_config import assignments, parse_python
from sitefold._formats.sphinx import Directive, split_target
from sitefold._model.surroundings import Reference, Surroundings

_VERBATIM = {"mermaid": "mermaid", "graphviz": "dot", "testoutput": "", "productionlist": ""}
_TITLED = re.compile(
    r"(?:\w+-)?tab(?:-item)?|.*card|dropdown|collapse|toggle|rubric|topic|sidebar|(?:list-)?table"
)
_AUTODOC = re.compile(r"auto\w+")
_GENERATED = re.compile(
    r"doxygen\w+|.*argparse.*|click|typer|runblock|exec\w*|jinja|datatemplate|kernel-doc"
    r"|.*-(?:output|usage|options|description|help)"
    r"|inheritance-diagram|towncrier.*|bibliography|.*gallery|openapi|jsonschema"
)
OBJECTS = re.compile(
    r".*(?:function|method|class|attribute|exception|type|option)|data|struct|union|member|var"
    r"|macro|enum\w*|envvar|confval|describe|object|property|decorator|concept"
)
_PRESENTATION = re.compile(
    r"no-?(?:index|contents|typeset).*|module|synopsis|canonical|single-line.*|name|label"
    r"|.*(?:class|colou?r|align|width|height).*|scale|margin|padding|outline|shadow|expand|.*-type"
)
_VERSIONS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_MARK_OPTIONS = ("start-after", "start-at", "end-before", "end-at")
_HTML_TAGS = ("html", "builder_html", "format_html")
# In these, "~", a leading "." and "<...>" are text, as in :file:`~/.config/<name>.toml`.
_LITERAL_ROLES = ("file", "samp", "command", "program", "kbd", "regexp", "code", "literal")
_LABEL_ROLES = ("abbr", "dfn", "guilabel", "menuselection")
_PROSE_ROLES = ("term", "doc", "ref", "numref")
_NUMBERED_ROLES = {"pep": "PEP ", "rfc": "RFC ", "issue": "#", "pr": "#", "ticket": "#"}


class Reading(NamedTuple):
    """A directive as Markdown, then `content` that is still in the file's own syntax."""

    markdown: str = ""
    content: str = ""
    defines: bool = False
    """Its argument is a term or a signature."""


_Reader = Callable[[Directive, Surroundings, Gaps], Reading]


def read_directive(directive: Directive, around: Surroundings, gaps: Gaps) -> Reading:
    name, argument, options, content = directive
    if reader := _READERS.get(name):
        return reader(directive, around, gaps)
    if _AUTODOC.fullmatch(name):
        return _autodoc(directive, around, gaps)
    if _TITLED.fullmatch(name):
        return Reading(_linked_title(argument, options.get("link", ""), around), content)
    if _is_generated(directive):
        return Reading(f"> {gaps.generated(f'{name} {argument}')}")
    # Such as ":default: 30" of a setting, or ":version: 1.4" in a changelog.
    keys = (key for key in options if not _PRESENTATION.fullmatch(key))
    facts = "; ".join(f"{key}: {options[key]}".removesuffix(": ") for key in keys)
    return Reading(code_span(argument), f"{facts}\n\n{content}".strip("\n"), defines=bool(argument))


def _is_generated(directive: Directive) -> bool:
    """An extension's directive without content makes its own, unless it only defines a name."""
    name, argument, options, content = directive
    if _GENERATED.fullmatch(name):
        return True
    if content or OBJECTS.fullmatch(name) or "(" in argument:
        return False
    return not argument or bool(options.keys() - {"noindex", "no-index", "module", "synopsis"})


def _linked_title(title: str, link: str, around: Surroundings) -> str:
    """A card's title."""
    targets = [Reference(link, link)] if "://" in link else around.references.get(link)
    return f"**{_link(title, targets[0])}**\n\n" if targets else _bold(title)


def read_role(role: str, text: str, around: Surroundings) -> str:
    title, target = split_target(text)
    if link := _external_link(role, title, target, around):
        return link
    role = role.rpartition(":")[2]
    if role == "math":
        return f"${text}$"
    if role in ("sub", "sup", "subscript", "superscript"):
        return f"<{role[:3]}>{escape_inline(text)}</{role[:3]}>"
    if role in (*_LITERAL_ROLES, *_LABEL_ROLES):
        return (code_span if role in _LITERAL_ROLES else escape_inline)(" ".join(text.split()))
    if role in ("ref", "doc", "any", "numref") and (found := around.references.get(target)):
        return _link(title, found[0])
    if role in (*_NUMBERED_ROLES, *_PROSE_ROLES):
        return escape_inline(title or _NUMBERED_ROLES.get(role, "") + target)
    return code_span(title or _shown_name(target))


def _shown_name(target: str) -> str:
    """Sphinx shows "~a.b" and ".b" as "b", and "!a" as "a"."""
    if not re.fullmatch(r"[~!.]+[\w-][^/\s]*", target):
        return target
    return target.rpartition(".")[2].lstrip("~") if target[0] == "~" else target.lstrip("!.")


def sphinx_setting(around: Surroundings, name: str) -> object:
    return as_dict(around.variables.get("config")).get(name)


def _external_link(role: str, title: str, target: str, around: Surroundings) -> str:
    """`extlinks` in conf.py gives a role the patterns of its address and its text."""
    patterns = as_list(as_dict(sphinx_setting(around, "extlinks")).get(role))
    address, caption, *_ = (*(as_text(one).replace("%s", target) for one in patterns), "", "")
    return address and _link(title, Reference(caption or address, address))


def _code(directive: Directive, *_: object) -> Reading:
    name, argument, options, content = directive
    tags = re.findall(r"[\w-]+", options.get("tags", ""))
    if "hide" in options or "suppress" in options or not shown_parts("", {}, tags=tags).code:
        return Reading()
    code = code_block(content, _VERBATIM.get(name, argument.partition(" ")[0]))
    tab = argument.split(maxsplit=1)[-1] if name == "code-tab" and argument else ""
    return Reading(_bold(options.get("caption", tab)) + code)


def _toctree(directive: Directive, around: Surroundings, _: Gaps) -> Reading:
    links = []
    for title, target in directive.entries():
        pages = [Reference(target, target)] if "://" in target else around.references.get(target)
        # In a folder, an entry that leads to no page may name a draft.
        if pages or around.generator or target == "self":
            links += [_link(title, page) for page in pages or ()]
        else:
            links.append(escape_inline(title or target))
    return Reading(_bold(directive.options.get("caption", "")) + "\n".join(f"- {a}" for a in links))


def _include(directive: Directive, around: Surroundings, gaps: Gaps) -> Reading:
    name, path, options, _ = directive
    if (whole := around.included.get(path)) is None:
        return Reading("" if path.startswith("<") else f"> {gaps.file(path)}")
    text = _cut_text(whole, options) if name == "include" else _cut_code(whole, options)
    if text is None:
        return Reading(f"> {gaps.part(path)}")
    if name == "include" and not {"literal", "code"} & options.keys():
        return Reading(text) if "myst" in options.get("parser", "") else Reading(content=text)
    language = options.get("language") or options.get("code") or path.rpartition(".")[2]
    return Reading(_bold(options.get("caption", "")) + code_block(text.strip("\n"), language))


def _cut_text(text: str, options: dict[str, str]) -> str | None:
    stated = (options.get(key, "") for key in ("start-line", "end-line"))
    start, end = (int(n) if re.fullmatch(r"-?\d{1,9}", n) else None for n in stated)
    marks = (_unquoted(options.get(key, "")) for key in ("start-after", "end-before"))
    return between("\n".join(text.split("\n")[start:end]), *marks)


def _cut_code(text: str, options: dict[str, str]) -> str | None:
    """In Sphinx's order: the object, the start, the end, then the lines."""
    lines = text.removesuffix("\n").split("\n")
    if name := options.get("pyobject"):
        lines = lines[_python_object(text, name)]
    for option in filter(options.__contains__, _MARK_OPTIONS):
        lines = _cut_at(lines, option, _unquoted(options[option]))
    if "lines" in options:
        lines = in_ranges(lines, ranges(options["lines"], "-"))
    code = dedent("\n".join(lines)) if "dedent" in options else "\n".join(lines)
    parts = (options.get("prepend"), code, options.get("append"))
    return "\n".join(filter(None, parts)) if lines else None


def _cut_at(lines: list[str], option: str, mark: str) -> list[str]:
    """Empty if no line has the mark. Sphinx does not look for an `end-before` in the first."""
    for at in range(option == "end-before", len(lines)):
        if mark in lines[at]:
            edge = at + (option in ("start-after", "end-at"))
            return lines[edge:] if "start" in option else lines[:edge]
    return []


def _python_object(source: str, name: str) -> slice:
    """Its lines, with its decorators. Empty if there is no such class or function."""
    try:
        node: ast.AST = parse_python(source)
    except ValueError:
        return slice(0)
    kinds, span = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef), slice(0)
    for step in name.split("."):
        inner = (one for one in ast.walk(node) if isinstance(one, kinds) and one is not node)
        if not (found := next((one for one in inner if one.name == step), None)):
            return slice(0)
        first = min(one.lineno for one in (found, *found.decorator_list))
        node, span = found, slice(first - 1, found.end_lineno)
    return span


def _unquoted(mark: str) -> str:
    return mark[1:-1] if re.fullmatch(r"""(["']).+\1""", mark) else mark


def _csv_table(directive: Directive, around: Surroundings, gaps: Gaps) -> Reading:
    _, title, options, content = directive
    path = options.get("file") or options.get("url")
    if (text := around.included.get(path) if path else content) is None:
        return Reading(_bold(title) + f"> {gaps.file(path or '')}")
    stated = options.get("delim", ",")
    delimiter = {"tab": "\t", "space": " "}.get(stated, stated[:1] or ",")
    try:
        head = list(csv.reader(options.get("header", "").splitlines(), skipinitialspace=True))
        body = csv.reader(text.splitlines(True), delimiter=delimiter, skipinitialspace=True)
        first, *rows = [row for row in (*head, *body) if row] or [[""]]
    except (csv.Error, ValueError):
        return Reading(_bold(title) + code_block(text, "csv"))
    width = max(map(len, (first, *rows)))
    cells = ([escape_inline(cell).replace("|", "\\|") for cell in row] for row in (first, *rows))
    header, *lines = (f"| {' | '.join(row)} |" for row in cells)
    header += " |" * (width - len(first))
    return Reading(_bold(title) + "\n".join((header, "|" + " --- |" * width, *lines)))


def _autodoc(directive: Directive, around: Surroundings, gaps: Gaps) -> Reading:
    name, argument, _, content = directive
    if described := around.docstrings.get(argument.partition("(")[0].strip()):
        return Reading(described, content)
    if not argument:
        listed = "".join(f"- {code_span(one.lstrip('~'))}\n" for one in content.split())
        return Reading(f"{listed}\n> {gaps.generated(name)}")
    return Reading(f"> {gaps.docstring(argument)}", content, defines=True)


def _only(directive: Directive, *_: object) -> Reading:
    """Of the tags, only those of the HTML builder are set."""
    tag = r"(?<![\w-])(?!(?:and|or|not)(?![\w-]))[\w-]+"
    condition = re.sub(tag, lambda word: str(word[0] in _HTML_TAGS), directive.argument)
    with suppress(ValueError, RecursionError):
        if assignments(f"holds = {condition}").get("holds") is True:
            return Reading(content=directive.content)
    return Reading()


def _ifconfig(directive: Directive, around: Surroundings, gaps: Gaps) -> Reading:
    """Its condition is Python. Only the bare name of a setting in conf.py is evaluated."""
    value = sphinx_setting(around, directive.argument)
    if value is None:
        return Reading(f"> {gaps.generated(f'ifconfig {directive.argument}')}")
    return Reading(content=directive.content if value else "")


def _version(directive: Directive, *_: object) -> Reading:
    version, _space, rest = directive.argument.partition(" ")
    opening = f"*{_VERSIONS[directive.name]} {escape_inline(version)}.*"
    return Reading(opening, f"{rest}\n{directive.content}")


def _image(directive: Directive, *_: object) -> Reading:
    alt = escape_inline(directive.options.get("alt", ""))
    return Reading(f"![{alt}]({link_destination(directive.argument)})", directive.content)


def _raw(directive: Directive, around: Surroundings, gaps: Gaps) -> Reading:
    _, output, options, content = directive
    path = options.get("file") or options.get("url")
    if "html" not in output.split():
        return Reading()
    if (html := around.included.get(path) if path else content) is None:
        return Reading(f"> {gaps.file(path or '')}")
    # With no blank line and no indent, it is one block of HTML to Markdown.
    return Reading("<div>" + re.sub(r"\n(?=\s*\n)", "&#10;", html).strip() + "</div>")


def _math(directive: Directive, *_: object) -> Reading:
    formula = " ".join(f"{directive.argument} {directive.content}".split())
    return Reading(f"$$\n{formula}\n$$")


def _link(title: str, target: Reference) -> str:
    return f"[{escape_inline(title or target.title)}]({link_destination(target.url)})"


def _bold(title: str) -> str:
    return f"**{escape_inline(title)}**\n\n" if title.strip() else ""


_NAMES: dict[str, _Reader] = {
    # SQLAlchemy's changelog_imports only makes older changelogs' entries known to this one.
    "index currentmodule module highlight meta tabularcolumns testsetup testcleanup default-domain"
    " program spelling word-list contents sectionauthor moduleauthor codeauthor todo todolist"
    " namespace namespace-push namespace-pop tableofcontents changelog_imports": lambda *_: (
        Reading()
    ),
    "grid grid-item container rst-class cssclass div hlist glossary tab-set": (
        lambda directive, *_: Reading(content=directive.content)
    ),
    "code code-block sourcecode code-cell code-tab doctest testcode ipython": _code,
    " ".join(_VERBATIM): _code,
    " ".join(_VERSIONS): _version,
    "include literalinclude": _include,
    "image figure": _image,
    "toctree": _toctree,
    "csv-table": _csv_table,
    "math": _math,
    "raw": _raw,
    "only": _only,
    "ifconfig": _ifconfig,
}
_READERS = {name: reader for names, reader in _NAMES.items() for name in names.split()}
