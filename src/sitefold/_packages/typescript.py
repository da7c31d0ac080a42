"""The public API of an npm package, from its type declarations."""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import dedent

from tree_sitter import Node

from sitefold._packages.docstrings import jsdoc_markdown
from sitefold._packages.node_modules import entry_points
from sitefold._packages.symbols import Api, Module, Symbol, abridged, is_internal
from sitefold._packages.typescript_source import (
    Declaration,
    Scope,
    TypeScriptSource,
    commented,
    field,
    namespaces,
    text,
)

_BODIES = ("class_body", "interface_body", "object_type", "enum_body")
_TYPE_NAMES = ("identifier", "type_identifier", "nested_type_identifier", "member_expression")
# The parts of a declaration that lead to its members and its bases.
_ON_THE_WAY = (
    *("class_heritage", "extends_clause", "extends_type_clause", "type_annotation"),
    *("intersection_type", "parenthesized_type", "type_query"),
)
_MAPPINGS = ("Partial", "Required", "Readonly", "Pick", "Omit")
_OF_ITS_ARGUMENT = re.compile(
    rf"type \w+<(\w+)\b.{{0,500}}?(?:in keyof |(?:{'|'.join(_MAPPINGS)})<)\1\b", re.DOTALL
)
_KEY = re.compile(r"""["']([^"']+)["']""")
_CALLS = ("call_signature", "construct_signature", "index_signature")
_HIDDEN_MEMBER = re.compile(rb"(?:private|protected)\s+[\w$]")
_COMMENT = re.compile(r"^[ \t]*/\*\*.*?\*/\s*?\n", re.DOTALL | re.MULTILINE)
_TYPE_NAME = re.compile(r"\b[A-Z][\w$]+")
_MOST_OVERLOADS = 4


def read_typescript(name: str, folders: Sequence[Path]) -> Api:
    """`folders` are the package's own and that of its @types, which fills in what it lacks."""
    entries = dict(ChainMap(*map(entry_points, folders)))
    source = TypeScriptSource()
    scopes = {name + path[1:]: source.file(file) for path, file in entries.items()}
    scopes |= {path: scope for path, scope in source.ambient.items() if "*" not in path}
    reader = _Reader()
    order = sorted(scopes, key=lambda path: (is_internal(path), path != name, path.count("/")))
    modules = [
        Module(path, "", dict(reader.exports(scopes[path], path)), is_internal(path))
        for path in order
    ]
    return Api("ts", modules, [str(file) for file in source.unread])


class _Reader:
    def __init__(self) -> None:
        self._symbols: dict[tuple[Path, int, str], Symbol] = {}

    def exports(self, scope: Scope, path: str) -> Iterator[tuple[str, Symbol]]:
        """The exports, and the unexported types that their signatures name."""
        for name in dict.fromkeys(["default", *scope.exports]):
            if not _is_shown(name, found := scope.export(name)):
                continue
            symbol = self._symbol(found)
            if name == "default":
                # Users choose its name, and most choose the declaration's or the module's.
                name = (
                    field(found[0].node, "name").removesuffix("_default").strip("_")
                    or path.rpartition("/")[2]
                )
            yield name, symbol
            home = found[0].scope
            for used in _TYPE_NAME.findall(symbol.signature):
                if used in home.declared and not (used in home.exports or used in scope.exports):
                    yield used, self._symbol(home.declared[used])

    def _symbol(self, declarations: list[Declaration]) -> Symbol:
        first = declarations[0]
        key = first.scope.path, first.node.start_byte, first.node.type
        if key not in self._symbols:
            comments = dict.fromkeys(d.comment for d in declarations if d.comment)
            symbol = self._symbols[key] = Symbol(
                doc="\n\n".join(map(jsdoc_markdown, comments)),
                is_deprecated=all("@deprecated" in d.comment for d in declarations),
            )
            calls = self._fill(symbol, declarations)
            heads = list(dict.fromkeys(map(_head, [*declarations, *calls])))
            if more := len(heads[_MOST_OVERLOADS:]):
                heads[_MOST_OVERLOADS:] = [f"// More overloads: {more}"]
            docs = [symbol.doc, *(jsdoc_markdown(call.comment) for call in calls)]
            if first.node.type == "variable_declarator" and len(symbol.bases) == 1:
                # For `const create: Creator`, show Creator's call signatures.
                heads += [base.signature for base in symbol.bases if "(" in base.signature]
                docs.append("" if any(docs) else symbol.bases[0].doc)
            symbol.signature = "\n".join(heads)
            symbol.doc = "\n\n".join(filter(None, dict.fromkeys(docs)))
        return self._symbols[key]

    def _fill(self, symbol: Symbol, declarations: list[Declaration]) -> list[Declaration]:
        """Add its members and bases. Returns its call signatures."""
        members: dict[str, list[Declaration]] = {}
        for scope, node, _ in declarations:
            for part in _parts(node):
                if part.type not in _BODIES:
                    symbol.bases += self._bases(scope, part)
                    continue
                for member, comment in commented(part):
                    name = _member_name(member)
                    members.setdefault(name, []).append(Declaration(scope, member, comment))
        for scope in namespaces(declarations):
            members |= {name: scope.export(name) for name in list(scope.exports)}
        calls = [call for call in members.pop("", []) if call.node.type in _CALLS]
        symbol.members = {
            name: self._symbol(found) for name, found in members.items() if _is_shown(name, found)
        }
        return calls

    def _bases(self, scope: Scope, node: Node) -> list[Symbol]:
        if node.type not in (*_TYPE_NAMES, "generic_type"):
            is_compound = node.type in (*_BODIES, *_ON_THE_WAY)
            return [self._symbol([Declaration(scope, node)])] if is_compound else []
        name = field(node, "name") if node.type == "generic_type" else text(node)
        arguments = node.child_by_field_name("type_arguments")
        found = scope.find(name)
        if not (arguments and (name in _MAPPINGS or _is_mapping(found))):
            return [self._symbol(found)] if found else []
        first, *rest = arguments.named_children
        bases = self._bases(scope, first)
        if name not in ("Pick", "Omit"):
            return bases
        keys = _KEY.findall(" ".join(map(text, rest)))
        members = (pair for base in reversed(bases) for pair in base.all_members.items())
        kept = {key: found[-1] for key, found in members if (key in keys) == (name == "Pick")}
        return [Symbol(members=kept)]


def _is_mapping(declarations: list[Declaration]) -> bool:
    """Whether it is a type such as `Optional<T, K>`, which is made of the members of its T."""
    aliases = (d.node for d in declarations if d.node.type == "type_alias_declaration")
    return any(_OF_ITS_ARGUMENT.match(text(alias)) for alias in aliases)


def _is_shown(name: str, declarations: list[Declaration]) -> bool:
    is_private = name.startswith(("_", "#")) or all(
        "@internal" in comment or _HIDDEN_MEMBER.match(node.text or b"")
        for _, node, comment in declarations
    )
    return not is_private


def _member_name(member: Node) -> str:
    name = text(member) if member.type == "property_identifier" else field(member, "name")
    return name.strip("'\"")


def _parts(node: Node) -> Iterator[Node]:
    """The bodies that hold a declaration's members, and the names of the types that it extends."""
    if node.type in ("program", "property_identifier") or node.child_by_field_name("parameters"):
        return
    if node.type in _BODIES:
        yield node
        return
    name = node.child_by_field_name("name")
    is_member = node.type in ("property_signature", "public_field_definition")
    for child in node.named_children:
        if child.type in _ON_THE_WAY and not is_member:
            yield from _parts(child)
        elif child.type in (*_BODIES, *_TYPE_NAMES, "generic_type") and child != name:
            yield child


def _head(declaration: Declaration) -> str:
    """A declaration without its body."""
    node = declaration.node
    if node.type == "program":
        return "namespace"
    body, source = node.child_by_field_name("body"), node.text or b""
    head = source[: body.start_byte - node.start_byte] if body else source
    first, newline, rest = head.decode(errors="replace").replace("\r", "").partition("\n")
    if any(part.type in _BODIES for part in _parts(node)):
        rest = _COMMENT.sub("", rest)
    keyword = "const " if node.type == "variable_declarator" else ""
    return abridged((keyword + first + newline + dedent(rest)).rstrip("; \n"))
