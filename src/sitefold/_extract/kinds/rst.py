"""reStructuredText, through docutils and then as HTML. Sphinx's additions are read here."""

import re
from dataclasses import replace
from html import escape
from textwrap import dedent

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Parser
from docutils.readers.standalone import Reader
from docutils.transforms import Transform, universal
from docutils.writers.html5_polyglot import Writer

from sitefold._extract.constructs.definitions import DEFINES
from sitefold._extract.kinds.gaps import Gaps, from_html, with_unread
from sitefold._extract.kinds.rst_costs import BlockParser, check_copies, replace_all
from sitefold._extract.kinds.sphinx import read_directive, read_role, sphinx_setting
from sitefold._extract.limits import MAX_INCLUDED_CHARACTERS, MAX_SOURCE_NESTING, enforce
from sitefold._extract.read.title import name_from_url
from sitefold._formats.commonmark import to_html
from sitefold._formats.data import as_text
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
    "auto_id_prefix": "id",  # As Sphinx numbers a repeated heading's anchor.
}
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?: +(.*))?(?:\n((?s:.*)))?")
# Such as ":orphan:", which is for Sphinx.
_FILE_FIELDS = re.compile(r"\s*(?::[\w-]+:(?: .*)?\n(?:[ ].*\n)*)+")
# To docutils, "class" styles the next element. To Sphinx it describes a class.
_CLASS = re.compile(r"^([ ]*\.\. )(class:: +(?:[A-Z_]|\w+[.(]))", re.MULTILINE)
_HEADING_ID = re.compile(r"^<(h\d)>(<code>[^<]*</code>) \{#([\w.]+)\}", re.MULTILINE)
_HIGHLIGHT = re.compile(r"^\.\. highlight:: *([\w+-]+)", re.MULTILINE)


def read_rst(page: Snapshot, options: ExtractOptions) -> Document:
    around, gaps = page.surroundings or Surroundings(), Gaps()
    html = rst_html(_with_settings(page.text(), around), around, gaps)
    if "<h1" not in html and (title := around.label or name_from_url(page.url)):
        html = f"<h1>{escape(title)}</h1>{html}"
    document = from_html(html, page.url or None, options)
    return with_unread(replace(document, extractor="rst"), gaps.names)


def _with_settings(text: str, around: Surroundings) -> str:
    """conf.py gives every page an opening, an ending, and |version| and |release|."""
    names = ("rst_prolog", "rst_epilog", "version", "release")
    prolog, epilog, *numbers = (as_text(sphinx_setting(around, name)) for name in names)
    defined = (
        f".. |{name}| replace:: {number}"
        for name, number in zip(names[2:], numbers, strict=True)
        if number and f".. |{name}|" not in prolog + text + epilog
    )
    fields = _FILE_FIELDS.match(text)
    return "\n\n".join((prolog, text[fields.end() if fields else 0 :], epilog, *defined))


def rst_html(text: str, around: Surroundings, gaps: Gaps) -> str:
    parser = _SphinxParser(around, gaps)
    try:
        parts = publish_parts(
            text,
            reader=Reader(parser),
            parser=parser,
            writer=_QuietWriter(parser),
            settings_overrides=_SETTINGS,
        )
    except RecursionError:
        message = "the page nests its lists or quotations too deeply: flatten it, or exclude it"
        raise ExtractionError(message, Reason.TOO_LARGE) from None
    return parts["body"]


class _SphinxParser(Parser):
    """Reads what docutils has rejected. Registering directives would affect all its users."""

    def __init__(self, around: Surroundings, gaps: Gaps) -> None:
        super().__init__()
        self._around = around
        self._gaps = gaps
        self.characters = 0
        """How many it has read, with those of included files."""

    def parse(self, inputstring: str, document: nodes.document) -> None:
        self._parser = BlockParser(document, self._role)
        document.extend(self._blocks(inputstring, 0))
        for image in document.findall(nodes.image):
            image.attributes.pop("loading", None)  # "embed" reads a local file.
        replace_all(document, nodes.literal, _code)
        language = _HIGHLIGHT.search(inputstring)
        for block in document.findall(nodes.literal_block):
            names = (
                block["classes"][1:2] if "code" in block["classes"] else language and [language[1]]
            )
            block["classes"] = [f"language-{name}" for name in names or ()]
        # Before docutils makes the substitutions, since nested ones grow exponentially.
        check_copies(document, self.characters)

    def _blocks(self, text: str, depth: int) -> list[nodes.Node]:
        self.characters += len(text)
        enforce(depth, MAX_SOURCE_NESTING, "levels of directives and included files")
        enforce(self.characters, MAX_INCLUDED_CHARACTERS, "characters in what it includes")
        holder = nodes.container("", *self._parser.parse(_CLASS.sub(r"\1py:\2", text)))
        replace_all(holder, nodes.system_message, lambda it: self._rejected(it, depth))
        return holder.children

    def _role(self, role: str, text: str) -> nodes.Node:
        html = to_html(f"x {read_role(role, text, self._around)}").strip()
        return _html(html[len("<p>x ") : -len("</p>")])

    def _rejected(self, message: nodes.system_message, depth: int) -> list[nodes.Node]:
        if not (block := message.next_node(nodes.literal_block)):
            return []
        text = block.astext()
        if not (found := _DIRECTIVE.fullmatch(text.strip("\n"))):
            return [nodes.literal_block(text, text)] if text.count("\n") > 2 else []
        name, argument, body = found[1], found[2] or "", dedent(found[3] or "")
        if name == "seealso":
            content = self._blocks(f"{argument}\n{body}".strip("\n"), depth + 1)
            return [nodes.admonition("", nodes.title("", "See also"), *content, classes=["note"])]
        reading = read_directive(Directive.of(name, argument, body), self._around, self._gaps)
        content = self._blocks(reading.content, depth + 1) if reading.content else []
        if not reading.defines:
            return [_html(_HEADING_ID.sub(r'<\1 id="\3">\2', to_html(reading.markdown))), *content]
        opening = to_html(reading.markdown) if reading.markdown.startswith(">") else ""
        words = argument.partition("(")[0].split() or [""]
        defined = escape(words[0 if argument.startswith("-") else -1])
        term = f'<dt id="{defined}" {DEFINES}="{defined}"><code>{escape(argument)}</code></dt>'
        return [_html(f"<dl>{term}<dd>{opening}"), *content, _html("</dd></dl>")]


class _QuietWriter(Writer):
    """Drops docutils' messages, for which its own transform takes quadratic time."""

    def __init__(self, parser: _SphinxParser) -> None:
        super().__init__()
        self._parser = parser

    def get_transforms(self) -> list[type[Transform]]:
        unwanted = (universal.Messages, universal.FilterMessages)
        return [transform for transform in super().get_transforms() if transform not in unwanted]

    def translate(self) -> None:
        document = self.document
        assert document is not None
        replace_all(document, nodes.system_message, lambda _: [])
        replace_all(document, nodes.problematic, lambda problem: [nodes.Text(problem.astext())])
        # By now each link has its target's address.
        check_copies(document, self._parser.characters)
        super().translate()


def _code(literal: nodes.literal) -> list[nodes.Node]:
    return [_html(f"<code>{escape(literal.astext())}</code>")]


def _html(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")
