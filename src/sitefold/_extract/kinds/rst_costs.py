"""Keeps docutils' time and output in proportion to the page."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from docutils import nodes
from docutils.parsers.rst import roles
from docutils.parsers.rst.states import Inliner, RSTStateMachine, state_classes
from docutils.statemachine import string2lines
from docutils.utils import unescape

from sitefold._extract.limits import MAX_RST_LINE, MAX_RST_PARAGRAPH, copy_allowance, enforce

Kind = TypeVar("Kind", bound=nodes.Element)

_Role = Callable[[str, str], nodes.Node]
_CHARACTERS_A_NODE = 20


class BlockParser:
    """Parses each block of one page. Setting docutils up costs more than parsing a directive.

    `other_role` reads the roles that docutils rejects, given the name and the text.
    """

    def __init__(self, document: nodes.document, other_role: _Role, default_role: str) -> None:
        self._document = document
        self._machine = RSTStateMachine(state_classes, "Body")
        self._inliner = _inliner(document, other_role, default_role)

    def parse(self, text: str) -> list[nodes.Node]:
        # docutils takes quadratic time over a line, and its own limit leaves an empty document.
        enforce(max(map(len, text.split("\n"))), MAX_RST_LINE, "characters in one line")
        lines = string2lines(text, convert_whitespace=True)
        try:
            self._machine.run(lines, self._document, inliner=self._inliner)
        finally:
            # ".. default-role::" is global to the process, and would apply to the next page.
            roles._roles.pop("", None)  # type: ignore[attr-defined]
        blocks, self._document.children = self._document.children, []
        return blocks


def _inliner(document: nodes.document, other_role: _Role, default_role: str) -> Any:
    inliner: Any = Inliner()
    inliner.init_customizations(document.settings)
    parse, interpret = inliner.parse, inliner.interpreted

    def interpreted(source: str, text: str, role: str, line: int) -> object:
        read, messages = interpret(source, text, role := role or default_role, line)
        is_rejected = role and any(isinstance(node, nodes.problematic) for node in read)
        return ([other_role(role, unescape(text, True))], []) if is_rejected else (read, messages)

    def parse_paragraph(paragraph: str, *context: object) -> object:
        # docutils takes quadratic time over a paragraph with unclosed markup.
        enforce(len(paragraph), MAX_RST_PARAGRAPH, "characters in one paragraph")
        return parse(paragraph, *context)

    # A subclass would not work: Inliner builds its patterns from its own class's variables.
    inliner.parse, inliner.interpreted = parse_paragraph, interpreted
    inliner.init_customizations = lambda settings: None
    return inliner


def replace_all(
    root: nodes.Element, kind: type[Kind], replacement: Callable[[Kind], Sequence[nodes.Node]]
) -> None:
    """One pass over each parent, where docutils' `replace` searches it again for every node."""
    for parent in dict.fromkeys(node.parent for node in root.findall(kind)):
        children, parent.children = parent.children, []
        for child in children:
            parent.extend(replacement(child) if isinstance(child, kind) else [child])


def check_copies(document: nodes.document, source_size: int) -> None:
    """Refuses a page whose substitutions, or links to named targets, would multiply it."""
    entered = set()

    @cache
    def substituted(name: str) -> int:
        key = name if name in document.substitution_defs else None
        key = key or document.substitution_names.get(name.lower())
        if key is None or name in entered:
            return 0
        entered.add(name)
        return sum(
            _CHARACTERS_A_NODE + copied(node) + (len(node) if isinstance(node, nodes.Text) else 0)
            for node in document.substitution_defs[key].findall()
        )

    def copied(node: nodes.Node) -> int:
        if isinstance(node, nodes.substitution_reference):
            return substituted(node["refname"])
        values = node.attributes.values() if isinstance(node, nodes.Element) else ()
        return sum(len(value) for value in values if isinstance(value, str))

    total = sum(map(copied, document.findall(nodes.Element)))
    enforce(total, copy_allowance(source_size), "characters in its substitutions and links")
