"""reStructuredText, through docutils and then as HTML. Sphinx's additions are read here."""

import re
from dataclasses import replace
from html import escape
from textwrap import dedent

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Parser
from docutils.readers.standalone import Reader
from docutils.writers.html5_polyglot import Writer

from sitefold._extract.constructs.definitions import DEFINES
from sitefold._extract.kinds.html import extract_html
from sitefold._extract.kinds.markdown import with_unread
from sitefold._extract.kinds.sphinx import read_directive, read_role
from sitefold._extract.limits import (
    MAX_INCLUDED_CHARACTERS,
    MAX_RST_LINE,
    MAX_SOURCE_NESTING,
    enforce,
)
from sitefold._extract.read.title import name_from_url
from sitefold._formats.commonmark import to_html
from sitefold._formats.sphinx import Directive
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "line_length_limit": MAX_INCLUDED_CHARACTERS,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "syntax_highlight": "none",
    "math_output": "mathjax unused.js",
    "embed_stylesheet": False,
    "toc_backlinks": False,
}
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?: +(.*))?(?:\n((?s:.*)))?")
_ROLE = re.compile(r":([\w:.+-]+):`(.*)`", re.DOTALL)
# To docutils, "class" styles the next element. To Sphinx it describes a class.
_CLASS = re.compile(r"^([ ]*\.\. )(class:: +(?:[A-Z_]|\w+[.(]))", re.MULTILINE)
_HIGHLIGHT = re.compile(r"^\.\. highlight:: *([\w+-]+)", re.MULTILINE)


def read_rst(page: Snapshot, options: ExtractOptions) -> Document:
    around, unread = page.surroundings or Surroundings(), list[str]()
    html = rst_html(page.text(), around, unread)
    if "<h1" not in html and (title := around.label or name_from_url(page.url)):
        html = f"<h1>{escape(title)}</h1>{html}"
    document = extract_html(html, page.url or None, replace(options, extractor="full"))
    return with_unread(replace(document, extractor="rst"), unread)


def rst_html(text: str, around: Surroundings, unread: list[str]) -> str:
    parser = _SphinxParser(around, unread)
    try:
        parts = publish_parts(
            text,
            reader=Reader(parser),
            parser=parser,
            writer=Writer(),
            settings_overrides=_SETTINGS,
        )
    except RecursionError:
        message = "the page nests its lists or quotations too deeply: flatten it, or exclude it"
        raise ExtractionError(message, Reason.TOO_LARGE) from None
    return parts["body"]


class _SphinxParser(Parser):
    """Reads what docutils has rejected. Registering directives would affect all its users."""

    def __init__(self, around: Surroundings, unread: list[str]) -> None:
        super().__init__()
        self._around = around
        self._unread = unread
        self._characters = 0

    def parse(self, inputstring: str, document: nodes.document) -> None:
        document.extend(self._blocks(inputstring, document, 0))
        if document.children and isinstance(document[0], nodes.field_list):
            del document[0]  # Such as ":orphan:", which is for Sphinx.
        for image in document.findall(nodes.image):
            image.attributes.pop("loading", None)  # "embed" reads a local file.
        for literal in list(document.findall(nodes.literal)):
            literal.parent.replace(literal, _html(f"<code>{escape(literal.astext())}</code>"))
        language = _HIGHLIGHT.search(inputstring)
        for block in document.findall(nodes.literal_block):
            names = (
                block["classes"][1:2] if "code" in block["classes"] else language and [language[1]]
            )
            block["classes"] = [f"language-{name}" for name in names or ()]

    def _blocks(self, text: str, document: nodes.document, depth: int) -> list[nodes.Node]:
        self._characters += len(text) if depth else 0
        enforce(depth, MAX_SOURCE_NESTING, "levels of directives and included files")
        enforce(self._characters, MAX_INCLUDED_CHARACTERS, "characters in what it includes")
        # docutils takes quadratic time over a line, and its own limit leaves an empty document.
        enforce(max(map(len, text.split("\n"))), MAX_RST_LINE, "characters in one line")
        Parser().parse(_CLASS.sub(r"\1py:\2", text), document)
        holder = nodes.container("", *document.children)
        document.children = []
        for problem in list(holder.findall(nodes.problematic)):
            if role := _ROLE.fullmatch(problem.astext()):
                html = to_html(f"x {read_role(role[1], role[2], self._around)}").strip()
                problem.parent.replace(problem, _html(html[len("<p>x ") : -len("</p>")]))
        for message in list(holder.findall(nodes.system_message)):
            if rejected := message.next_node(nodes.literal_block):
                message.parent.replace(message, self._rejected(rejected.astext(), document, depth))
        return holder.children

    def _rejected(self, text: str, document: nodes.document, depth: int) -> list[nodes.Node]:
        if not (found := _DIRECTIVE.fullmatch(text.strip("\n"))):
            return [nodes.literal_block(text, text)] if text.count("\n") > 2 else []
        name, argument, body = found[1], found[2] or "", dedent(found[3] or "")
        if name == "seealso":
            content = self._blocks(f"{argument}\n{body}".strip("\n"), document, depth + 1)
            return [nodes.admonition("", nodes.title("", "See also"), *content, classes=["note"])]
        reading = read_directive(Directive.of(name, argument, body), self._around, self._unread)
        content = self._blocks(reading.content, document, depth + 1) if reading.content else []
        if not reading.defines:
            return [_html(to_html(reading.markdown)), *content]
        words = argument.partition("(")[0].split() or [""]
        defined = escape(words[0 if argument.startswith("-") else -1])
        term = f'<dt id="{defined}" {DEFINES}="{defined}"><code>{escape(argument)}</code></dt>'
        return [_html(f"<dl>{term}<dd>"), *content, _html("</dd></dl>")]


def _html(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")
