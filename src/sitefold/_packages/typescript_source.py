"""Resolves names in TypeScript declaration files. A file is parsed when it is needed."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from sitefold._packages.node_modules import Imports, relative_import

_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_NAMESPACES = ("internal_module", "module")
_MODULE_SYNTAX = ("import_statement", "export_statement")
_WHOLE_MODULE = "*"
_REFERENCE = re.compile(rb"""^/// *<reference +path=["']([^"']+)""", re.MULTILINE)
# Syntax that tree-sitter's grammar lacks, rewritten to the nearest that it has.
_NEWER_SYNTAX = (
    (re.compile(rb"(?<=[<,/])(\s*+)(?:in out|in|out) (?=[A-Z]\w*+\s*+(?:extends|[=,>]))"), rb"\1"),
    (re.compile(rb"(?m)^([ \t]*+(?:readonly )?)(abstract|using)(?=\??:)"), rb'\1"\2"'),
    (re.compile(rb"export default function ?(?=[(<])"), b"export default function _"),
    (re.compile(rb"export type \*"), b"export *"),
    (re.compile(rb"""(?<!typeof )\bimport\(["'][^"'\n]*+["']\)\."""), b""),
)


class Declaration(NamedTuple):
    scope: "Scope"
    node: Node
    comment: str = ""

    @property
    def namespace(self) -> "Scope | None":
        if self.node.type == "program":
            return self.scope
        return self.scope.inner(self.node) if self.node.type in _NAMESPACES else None


class _Link(NamedTuple):
    """A name in another module or, without a specifier, in the scope itself."""

    scope: "Scope"
    specifier: str
    name: str


class TypeScriptSource:
    def __init__(self) -> None:
        self._parser = Parser(Language(tree_sitter_typescript.language_typescript()))
        self._tsx_parser = Parser(Language(tree_sitter_typescript.language_tsx()))
        self._imports = Imports()
        self._files: dict[Path, Scope] = {}
        self.ambient: dict[str, Scope] = {}
        """The modules that a file describes with `declare module "name"`."""
        self.unread: list[Path] = []

    def file(self, path: Path) -> "Scope":
        if path not in self._files:
            source = path.read_bytes()
            for pattern, replacement in _NEWER_SYNTAX:
                source = pattern.sub(replacement, source)
            parser = self._tsx_parser if path.suffix == ".tsx" else self._parser
            root = parser.parse(source).root_node
            self.unread += [path] * root.is_error
            scope = self._files[path] = Scope(self, path, root)
            scope.read(root)
            for name in _REFERENCE.findall(source):
                if referenced := relative_import(name.decode(errors="replace"), path):
                    self.file(referenced)
        return self._files[path]

    def module(self, specifier: str, importer: Path) -> "Scope | None":
        path = None if specifier in self.ambient else self._imports.resolve(specifier, importer)
        return self.file(path) if path else self.ambient.get(specifier)


class Scope:
    """A file or a namespace."""

    def __init__(
        self, source: TypeScriptSource, path: Path, node: Node, outer: "Scope | None" = None
    ) -> None:
        self.path, self.node = path, node
        self.declared: dict[str, list[Declaration]] = {}
        self.assigned = ""
        """The name after `export =`."""
        self._source, self._outer = source, outer
        self._whole = self
        """The module of which it declares a part."""
        self._imported: dict[str, _Link] = {}
        self._exported: dict[str, _Link] = {}
        self._starred: list[str] = []
        self._inner: dict[int, Scope] = {}
        self._asked: set[_Link] = set()

    def read(self, body: Node) -> None:
        for statement, comment in commented(body):
            if statement.type == "import_statement":
                self._imported.update(self._links(statement))
            elif statement.type == "export_statement" and not _declared_by(statement):
                self._read_export(statement)
            else:
                self._read_declaration(statement, comment)

    def inner(self, namespace: Node) -> "Scope":
        if namespace.id not in self._inner:
            scope = self._inner[namespace.id] = Scope(self._source, self.path, namespace, self)
            scope.read(namespace.child_by_field_name("body") or namespace)
        return self._inner[namespace.id]

    def find(self, dotted: str) -> list[Declaration]:
        """Resolve a name in this scope and those around it."""
        head, *rest = dotted.split(".")
        found = self.declared.get(head) or self._follow(self._imported.get(head))
        for around in (self._whole, self._outer):
            if not found and around and around is not self:
                found = around.find(head)
        for name in rest:
            found = [d for scope in namespaces(found) for d in scope.export(name)]
        return found

    def export(self, name: str) -> list[Declaration]:
        if name == "default" and self.assigned:
            return self.find(self.assigned)
        return self._follow(self.exports.get(name))

    @cached_property
    def exports(self) -> dict[str, _Link]:
        # Two files may each export all of the other.
        self.exports = found = dict(self._exported)
        modules = (self._source.module(specifier, self.path) for specifier in self._starred)
        assigned = namespaces(self.find(self.assigned)) if self.assigned else []
        for other in (*filter(None, modules), *assigned):
            for name in list(other.exports):
                if name != "default":
                    found.setdefault(name, other.exports[name])
        return found

    def _follow(self, link: _Link | None) -> list[Declaration]:
        if link is None or link in self._asked:
            return []
        self._asked.add(link)
        try:
            if not link.specifier:
                return link.scope.find(link.name)
            if (module := self._source.module(link.specifier, link.scope.path)) is None:
                return []
            if link.name == _WHOLE_MODULE:
                return module.export("default") if module.assigned else [module.as_declaration()]
            return module.export(link.name)
        finally:
            self._asked.remove(link)

    def as_declaration(self) -> Declaration:
        return Declaration(self._outer or self, self.node)

    def _read_export(self, statement: Node) -> None:
        tokens = [child.type for child in statement.children]
        if "=" in tokens:
            self.assigned = text(statement.named_children[0])
        elif "default" in tokens:
            self._exported["default"] = _Link(self, "", field(statement, "value"))
        elif "*" in tokens:
            self._starred.append(field(statement, "source")[1:-1])
        elif "namespace" not in tokens:
            self._exported.update(self._links(statement))

    def _links(self, statement: Node) -> Iterator[tuple[str, _Link]]:
        specifier, nodes = field(statement, "source")[1:-1], list(statement.named_children)
        for node in nodes:
            if node.type.endswith("_specifier"):
                name = field(node, "name")
                yield field(node, "alias") or name, _Link(self, specifier, name)
            elif node.type in ("namespace_import", "namespace_export", "import_require_clause"):
                module = specifier or field(node, "source")[1:-1]
                yield text(node.named_child(0)) or "default", _Link(self, module, _WHOLE_MODULE)
            elif node.type == "identifier":
                yield text(node), _Link(self, specifier, "default")
            else:
                nodes += node.named_children

    def _read_declaration(self, statement: Node, comment: str) -> None:
        node = statement
        while node.type in _WRAPPERS and node.named_children:
            node = _declared_by(node) or node.named_children[0]
        is_default = any(child.type == "default" for child in statement.children)
        for part in node.named_children if node.type in _VARIABLES else [node]:
            name = field(part, "name") or "default" * is_default
            if name.startswith(("'", '"')):
                self._read_module(name[1:-1], part)
            elif name:
                self.declared.setdefault(name, []).append(Declaration(self, part, comment))
                if self._outer or statement.type == "export_statement":
                    self._exported["default" if is_default else name] = _Link(self, "", name)

    def _read_module(self, specifier: str, node: Node) -> None:
        """`declare module` defines a module or, in a file with imports or exports, augments one."""
        inner, ambient = self.inner(node), self._source.ambient
        if not any(child.type in _MODULE_SYNTAX for child in self.node.children):
            ambient.setdefault(specifier, inner)._take_in(inner)
        elif specifier.startswith(".") and (module := self._source.module(specifier, self.path)):
            assigned = namespaces(module.declared.get(module.assigned, []))
            next(iter(assigned), module)._take_in(inner)

    def _take_in(self, other: "Scope") -> None:
        for name, declarations in other.declared.items() if other is not self else ():
            self.declared.setdefault(name, []).extend(declarations)
            self._exported.setdefault(name, _Link(self, "", name))
        other._whole = self


def namespaces(declarations: list[Declaration]) -> list[Scope]:
    return [scope for declaration in declarations if (scope := declaration.namespace)]


def commented(body: Node) -> Iterator[tuple[Node, str]]:
    """Each statement or member, with the JSDoc comment before it."""
    comment = ""
    for node in body.named_children:
        if node.type != "comment":
            yield node, comment
            comment = ""
        elif (found := text(node)).startswith("/**"):
            comment = found


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def _declared_by(statement: Node) -> Node | None:
    """`export default class {}` is a declaration too, though the grammar has it as a value."""
    value = statement.child_by_field_name("value")
    is_declaration = value and value.child_by_field_name("body")
    return value if is_declaration else statement.child_by_field_name("declaration")
