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

from sitefold._extract.constructs.callouts import ALERT_KINDS
from sitefold._extract.constructs.definitions import DEFINES
from sitefold._extract.kinds.gaps import Gaps, from_html, with_unread
from sitefold._extract.kinds.rst_costs import BlockParser, check_copies, replace_all
from sitefold._extract.kinds.sphinx import OBJECTS, read_directive, read_role, sphinx_setting
from sitefold._extract.limits import MAX_INCLUDED_CHARACTERS, MAX_SOURCE_NESTING, enforce
from sitefold._extract.read.title import name_from_url
from sitefold._formats.commonmark import to_html
from sitefold._formats.data import as_dict, as_text, with_unix_lines
from sitefold._formats.sphinx import Directive
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings
from sitefold._software.generators import generator_named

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
_CLASS = re.compile(
    r"^([ ]*\.\. )class(?=:: +(?:(?P<is_python>[A-Z_]|\w+[.(])|\w+$))", re.MULTILINE
)
_CLASS_IN_DISGUISE = "sitefold:class"
_HEADING_ID = re.compile(r"^(#+) `(.*)` \{#([\w.]+)\}$", re.MULTILINE)
_SIGNATURES = re.compile(r"(?:[ ]*+(?!:[\w-]+:)\S.*\n?)*")
_OPTIONS = re.compile(r"(?::[\w-]+:(?: .*)?(?:\n[ ]+\S.*)*\n?)*")


def read_rst(page: Snapshot, options: ExtractOptions) -> Document:
    around, gaps = page.surroundings or Surroundings(), Gaps()
    html = rst_html(_with_settings(with_unix_lines(page.text()), around), around, gaps)
    if "<h1" not in html and (title := around.label or name_from_url(page.url)):
        html = f"<h1>{escape(title)}</h1>{html}"
    document = from_html(html, page.url or None, options)
    return with_unread(replace(document, extractor="rst"), gaps.names)


def _with_settings(text: str, around: Surroundings) -> str:
    """Adds conf.py's rst_prolog and rst_epilog, and defines |version| and |release|."""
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
    return parts["body"].replace(_CLASS_IN_DISGUISE, "class")


class _SphinxParser(Parser):
    """Reads what docutils has rejected. Registering directives would affect all its users."""

    def __init__(self, around: Surroundings, gaps: Gaps) -> None:
        super().__init__()
        self._around = around
        self._gaps = gaps
        self.characters = 0
        """Read so far, with those of included files."""

    def parse(self, inputstring: str, document: nodes.document) -> None:
        default_role = as_text(sphinx_setting(self._around, "default_role"))
        self._parser = BlockParser(document, self._role, default_role)
        document.extend(self._blocks(inputstring, 0))
        for image in document.findall(nodes.image):
            image.attributes.pop("loading", None)  # "embed" reads a local file.
        replace_all(document, nodes.literal, _code)
        _name_languages(document)
        # Before docutils makes the substitutions, since nested ones grow exponentially.
        check_copies(document, self.characters)

    def _blocks(self, text: str, depth: int) -> list[nodes.Node]:
        self.characters += len(text)
        enforce(depth, MAX_SOURCE_NESTING, "levels of directives and included files")
        enforce(self.characters, MAX_INCLUDED_CHARACTERS, "characters in what it includes")
        holder = nodes.container("", *self._parser.parse(_CLASS.sub(self._disguised, text)))
        replace_all(holder, nodes.system_message, lambda it: self._rejected(it, depth))
        return holder.children

    def problem(self, node: nodes.problematic) -> list[nodes.Node]:
        """Broken markup stays as text. A substitution that conf.py computes is a gap."""
        text, config = node.astext(), as_dict(self._around.variables.get("config"))
        keys = (text.strip("|_"), "rst_prolog", "rst_epilog") if text.startswith("|") else ()
        if any(config.get(key, "") is None for key in keys):
            return [_inline(self._gaps.generated(text))]
        return [nodes.Text(text)]

    def _disguised(self, found: re.Match[str]) -> str:
        is_sphinx = found["is_python"] or generator_named(self._around.generator).has_roles
        return found[1] + _CLASS_IN_DISGUISE if is_sphinx else found[0]

    def _role(self, role: str, text: str) -> nodes.Node:
        return _inline(read_role(role, text, self._around))

    def _rejected(self, message: nodes.system_message, depth: int) -> list[nodes.Node]:
        if not (block := message.next_node(nodes.literal_block)):
            return []
        text = block.astext()
        if not (found := _DIRECTIVE.fullmatch(text.strip("\n"))):
            return [nodes.literal_block(text, text)] if text.count("\n") > 2 else []
        return self._directive(_parsed(found[1], found[2] or "", found[3] or ""), depth + 1)

    def _directive(self, directive: Directive, depth: int) -> list[nodes.Node]:
        name, argument, _, body = directive
        if name == "highlight":
            return [nodes.comment(highlight=argument)]
        if name == "seealso" or (name in ALERT_KINDS and hasattr(nodes, name)):
            # docutils rejects its own admonitions for Sphinx's options, such as :collapsible:.
            title, kind = ("See also", "note") if name == "seealso" else (name.title(), name)
            content = self._blocks(f"{argument}\n{body}".strip("\n"), depth)
            return [nodes.admonition("", nodes.title("", title), *content, classes=[kind])]
        reading = read_directive(directive, self._around, self._gaps)
        content = self._blocks(reading.content, depth) if reading.content else []
        opening = to_html(_HEADING_ID.sub(_heading, reading.markdown))
        if not reading.defines:
            return [_html(opening), *content]
        terms = "".join(map(_term, argument.split("\n")))
        gap = opening if reading.markdown.startswith(">") else ""
        return [_html(f"<dl>{terms}<dd>{gap}"), *content, _html("</dd></dl>")]


def _parsed(name: str, argument: str, body: str) -> Directive:
    """An object may have several signatures, and an option's value may take several lines."""
    if OBJECTS.fullmatch(name) and (more := _SIGNATURES.match(body)) and more[0]:
        lines = map(str.strip, f"{argument}\n{more[0]}".strip().split("\n"))
        argument, body = re.sub(r"(?:\\|(?<=[,(]))\n", " ", "\n".join(lines)), body[more.end() :]
    if name.startswith("http:"):
        argument = f"{name[5:].upper()} {argument}"
    body = _OPTIONS.sub(lambda options: re.sub(r"\n +", " ", options[0]), dedent(body), count=1)
    return Directive.of(name, argument, body)


def _heading(found: re.Match[str]) -> str:
    tag = f"h{len(found[1])}"
    return f'<{tag} id="{found[3]}"><code>{escape(found[2])}</code></{tag}>'


def _term(signature: str) -> str:
    words = signature.partition("(")[0].split() or [""]
    defined = escape(words[0 if signature.startswith("-") else -1])
    return f'<dt id="{defined}" {DEFINES}="{defined}"><code>{escape(signature)}</code></dt>'


def _name_languages(document: nodes.document) -> None:
    """A block after "::" has the language of the last ".. highlight::" before it."""
    default: list[str] = []
    for node in document.findall(nodes.FixedTextElement):
        if "highlight" in node:
            default = node["highlight"].split()[:1]
        elif isinstance(node, nodes.literal_block):
            names = node["classes"][1:2] if "code" in node["classes"] else default
            # docutils would take "language-x" for a human language.
            node["classes"] = [f"lang-{name}" for name in names]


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
        for unseen in (nodes.system_message, nodes.substitution_definition):
            replace_all(document, unseen, lambda _: [])
        replace_all(document, nodes.problematic, self._parser.problem)
        # By now each link has its target's address.
        check_copies(document, self._parser.characters)
        super().translate()


def _code(literal: nodes.literal) -> list[nodes.Node]:
    return [_html(f"<code>{escape(literal.astext())}</code>")]


def _inline(markdown: str) -> nodes.raw:
    return _html(to_html(f"x {markdown}").strip()[len("<p>x ") : -len("</p>")])


def _html(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")
