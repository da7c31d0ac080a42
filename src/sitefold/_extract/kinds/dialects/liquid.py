"""Jekyll's Liquid and MkDocs' Jinja macros, as far as a project's data decides them.

They run before any Markdown is read, and so inside code as well. Where a value comes from the
generator or a plugin, the page gets a gap.
"""

import html
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sitefold._extract import limits
from sitefold._extract.kinds.dialects import expressions
from sitefold._extract.kinds.dialects.expressions import UNKNOWABLE, NeedsCode, Undefined, evaluate
from sitefold._extract.kinds.dialects.layout import Source
from sitefold._extract.kinds.dialects.tags import SHORTCODE
from sitefold._extract.kinds.gaps import Gaps
from sitefold._extract.limits import enforce
from sitefold._formats.data import as_list
from sitefold._formats.markdown import code_block
from sitefold._model.surroundings import Surroundings

_TOKEN = re.compile(
    r"""
      \{%-?\s*(?P<literal>raw|comment)\s*-?%\}(?P<text>.*?)(?:\{%-?\s*end(?P=literal)\s*-?%\}|\Z)
    | \{%-?\s*(?P<tag>[\w#-]*[\w#])(?P<arguments>(?:[^%{]|%(?!\})|\{(?!%)){0,5000}?)-?%\}
    | \{\{-?(?P<output>[^{}]{0,2000}?)-?\}\}
    | (?P<note>\{\#[^{}]{0,5000}\#\})
    """,
    re.VERBOSE | re.DOTALL,
)
_BRANCHES = ("else", "elsif", "elif", "when")
_LOOP = re.compile(r"(\w+)(?:,\s*(\w+))?\s+in\s+(\S+?)(?:\.items\(\))?(\s.*)?", re.DOTALL)
_PARAMETER = re.compile(r"""([\w-]+)\s*=\s*("(?:[^"\\]|\\.)*"|'[^']*'|\S+)""")
_SITE_ADDRESS = re.compile(r"site\.(?:base)?url")
_LINK_OPENERS = ("](", "]: ", 'href="')
_MADE_BY_JEKYLL = "posts pages github time categories tags documents collections static_files"


@dataclass
class _Node:
    tag: str
    """Empty for text, and "{{" for an output."""
    arguments: str
    written: str = ""
    """Its source text, if it is inside code. That is shown if it cannot be evaluated."""
    body: list["_Node"] = field(default_factory=list)


class _Break(Exception):
    """Carries the name of the tag: "break" or "continue"."""


class Template:
    def __init__(
        self, around: Surroundings, page: Mapping[str, Any], gaps: Gaps, *, is_jinja: bool
    ) -> None:
        self._around, self._gaps, self._is_jinja = around, gaps, is_jinja
        given = _of_mkdocs(around, page) if is_jinja else _of_jekyll(around, page)
        self._variables = ChainMap(given)
        self._knows_all = not is_jinja and "site" in around.variables
        """If false, an undefined name may come from a plugin or from a config that we lack."""
        self._out: list[str] = []
        self._steps = self._characters = self._depth = 0
        self._tags: dict[str, Callable[[_Node], object]] = {
            **dict.fromkeys(("", "post_url"), lambda node: self._write(node.arguments)),
            "{{": self._output,
            **dict.fromkeys(("if", "unless", "case"), self._choice),
            **dict.fromkeys(("assign", "set"), self._assign),
            **dict.fromkeys(("include", "include_relative", "include_cached"), self._include),
            **dict.fromkeys(("break", "continue"), self._leave),
            **dict.fromkeys(("#", "macro", "import", "from", "seo"), lambda node: None),
            "for": self._loop,
            "capture": self._capture,
            "highlight": self._highlight,
            "link": lambda node: self._write("/" + node.arguments.lstrip("/")),
        }

    def render(self, text: str) -> str:
        try:
            self._run(self._parse(text))
        except _Break:
            self._write(self._gaps.generated("break"))
        return "".join(self._out)

    def _tokens(self, text: str) -> Iterator[_Node]:
        masked, done, trims = Source(text).masked, 0, False
        for found in _TOKEN.finditer(text):
            if found["note"] and not self._is_jinja:
                continue
            before = text[done : found.start()]
            before = before.lstrip() if trims else before
            yield _Node("", before.rstrip() if found[0][2] == "-" else before)
            written = found[0] if masked[found.start()] == "\0" else ""
            if found["tag"]:
                yield _Node(found["tag"], found["arguments"].strip(), written)
            elif found["output"] is not None:
                yield _Node("{{", found["output"].strip(), written)
            elif found["literal"] == "raw":
                yield _Node("", found["text"])
            done, trims = found.end(), found[0][-3] == "-"
        yield _Node("", text[done:].lstrip() if trims else text[done:])

    def _parse(self, text: str) -> list[_Node]:
        """A tag has a body if an end tag of its name follows."""
        nodes: list[_Node] = []
        opened: dict[str, list[tuple[int, _Node]]] = {}
        for node in self._tokens(text):
            if not re.match(r"end\w", node.tag):
                opened.setdefault(node.tag, []).append((len(nodes), node))
                nodes.append(node)
            elif opened.get(node.tag[3:]):
                at, opener = opened[node.tag[3:]].pop()
                opener.body = nodes[at + 1 :]
                del nodes[at + 1 :]
                if opener.written:
                    whole = (opener, *opener.body, node)
                    opener.written = "".join(it.written if it.tag else it.arguments for it in whole)
        return nodes

    def _run(self, nodes: list[_Node]) -> None:
        self._depth += 1
        self._steps += len(nodes) + 1
        enforce(self._depth, limits.MAX_SOURCE_NESTING, "levels of template tags and includes")
        enforce(self._steps, limits.MAX_TEMPLATE_STEPS, "steps in its template")
        try:
            for node in nodes:
                try:
                    self._tags.get(node.tag, self._plugin)(node)
                except (NeedsCode, RecursionError):
                    name = f"{node.tag.strip('{')} {node.arguments}"
                    self._write(node.written or self._gaps.generated(name))
        finally:
            self._depth -= 1

    def _write(self, text: str) -> None:
        self._characters += len(text)
        enforce(self._characters, limits.MAX_INCLUDED_CHARACTERS, "characters from its template")
        self._out += [text] * bool(text)

    def _captured(self, nodes: list[_Node]) -> str:
        outer, self._out = self._out, []
        try:
            self._run(nodes)
            return "".join(self._out)
        finally:
            self._out = outer

    def _output(self, node: _Node) -> None:
        is_in_link = bool(self._out) and self._out[-1].endswith(_LINK_OPENERS)
        if is_in_link and _SITE_ADDRESS.fullmatch(node.arguments):
            return
        try:
            self._write(expressions.shown(evaluate(node.arguments, self._variables)))
        except Undefined:
            # Liquid prints nothing. In code, the author more likely meant the braces to show.
            if node.written or not self._knows_all:
                raise

    def _choice(self, node: _Node) -> None:
        holds = partial(expressions.holds, variables=self._variables, is_jinja=self._is_jinja)
        for head, body in _branches(node)[node.tag == "case" :]:
            condition = head.arguments
            if head.tag == "when":
                choices = re.split(r",| or ", condition)
                condition = " or ".join(f"{node.arguments} == {one.strip()}" for one in choices)
            if head.tag == "else" or holds(condition) != (head.tag == "unless"):
                return self._run(body)
        return None

    def _loop(self, node: _Node) -> None:
        if not (found := _LOOP.fullmatch(node.arguments)):
            raise NeedsCode
        items = _window(expressions.items_of(evaluate(found[3], self._variables)), found[4] or "")
        (_, body), *otherwise = _branches(node)
        for index, item in enumerate(items):
            loop = {"index": index + 1, "index0": index, "length": len(items)}
            loop |= {"first": index == 0, "last": index == len(items) - 1}
            names = zip(found.group(1, 2), as_list(item) if found[2] else [item], strict=False)
            try:
                self._run_with(body, {"forloop": loop, "loop": loop, **dict(names)})
            except _Break as leaving:
                if leaving.args == ("break",):
                    break
        self._run(otherwise[0][1] if otherwise and not items else [])

    def _run_with(self, nodes: list[_Node], variables: dict[str, Any]) -> None:
        self._variables = self._variables.new_child(variables)
        try:
            self._run(nodes)
        finally:
            self._variables = self._variables.parents

    def _leave(self, node: _Node) -> None:
        raise _Break(node.tag)

    def _assign(self, node: _Node) -> None:
        name, _, expression = node.arguments.partition("=")
        self._variables.maps[-1][name.strip()] = self._value_or_unknown(expression)

    def _value_or_unknown(self, expression: str) -> Any:
        try:
            return evaluate(expression, self._variables)
        except NeedsCode as error:
            return None if isinstance(error, Undefined) and self._knows_all else UNKNOWABLE

    def _capture(self, node: _Node) -> None:
        self._variables.maps[-1][node.arguments] = self._captured(node.body)

    def _highlight(self, node: _Node) -> None:
        code = self._captured(node.body).strip("\n").rstrip()
        self._write(code_block(code, node.arguments.partition(" ")[0]))

    def _include(self, node: _Node) -> None:
        path = (node.arguments.split() or [""])[0].strip("\"'")
        given = _PARAMETER.findall(node.arguments)
        parameters = {name: self._parameter(value) for name, value in given}
        if (text := self._around.included.get(path)) is None:
            # A theme's callout or figure is given its words as parameters.
            prose = (one for one in parameters.values() if isinstance(one, str) and " " in one)
            return self._write(" ".join((self._gaps.file(path), *prose)))
        return self._run_with(self._parse(text), {"include": parameters})

    def _parameter(self, value: str) -> Any:
        return value[1:-1].replace('\\"', '"') if value[0] == '"' else self._value_or_unknown(value)

    def _plugin(self, node: _Node) -> None:
        """A plugin's tag becomes JSX, which the rewriter then reads as a component."""
        if node.written:
            raise NeedsCode
        name, content = f"{SHORTCODE}{node.tag}", self._captured(node.body)
        self._write(f'<{name} arguments="{html.escape(node.arguments)}">{content}</{name}>')


def _branches(node: _Node) -> list[tuple[_Node, list[_Node]]]:
    branches: list[tuple[_Node, list[_Node]]] = [(node, [])]
    for inner in node.body:
        if inner.tag in _BRANCHES:
            branches.append((inner, []))
        else:
            branches[-1][1].append(inner)
    return branches


def _window(items: list[Any], options: str) -> list[Any]:
    numbers = {name: int(n) for name, n in re.findall(r"(limit|offset):\s*(\d{1,9})", options)}
    items = items[numbers.get("offset", 0) :][: numbers.get("limit")]
    return items[::-1] if "reversed" in options else items


def _of_jekyll(around: Surroundings, page: Mapping[str, Any]) -> dict[str, Any]:
    made = (*_MADE_BY_JEKYLL.split(), *as_list(around.variables.get("collections")))
    site = around.variables.get("site")
    return {
        "site": UNKNOWABLE if site is None else dict.fromkeys(made, UNKNOWABLE) | site,
        "page": {**dict.fromkeys(("url", "path", "date", "content"), UNKNOWABLE), **page},
        "jekyll": {"environment": "production", "version": UNKNOWABLE},
        "paginator": UNKNOWABLE,
    }


def _of_mkdocs(around: Surroundings, page: Mapping[str, Any]) -> dict[str, Any]:
    fields = {"title": page.get("title", UNKNOWABLE), "meta": page}
    return {**around.variables, **page, "page": fields}
