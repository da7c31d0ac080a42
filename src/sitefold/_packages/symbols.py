"""A package's API, in terms that hold for any language."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sitefold._formats.markdown import code_block, code_span

_INTERNAL_MODULE = re.compile(
    r"[./](?:v\d+|deprecated|legacy|compat|internals?|private|vendor(?:ed)?)(?=[./]|$)|\.testing\."
)
_LONGEST_SIGNATURE = 4000


@dataclass(eq=False)
class Symbol:
    """One definition, however many names lead to it."""

    signature: str = ""
    doc: str = ""
    """Markdown without headings."""
    is_deprecated: bool = False
    members: dict[str, "Symbol"] = field(default_factory=dict)
    bases: list["Symbol"] = field(default_factory=list)

    @cached_property
    def lineage(self) -> list["Symbol"]:
        """Itself, then its bases. A base that several share comes after all of them."""
        found: dict[Symbol, None] = {}
        entered = set()

        def visit(symbol: Symbol) -> None:
            if symbol not in entered:
                entered.add(symbol)
                for base in reversed(symbol.bases):
                    visit(base)
                found[symbol] = None

        visit(self)
        return list(reversed(found))

    @cached_property
    def all_members(self) -> dict[str, list["Symbol"]]:
        """With the inherited ones. An undocumented override is followed by its documented base."""
        found: dict[str, list[Symbol]] = {}
        for owner in self.lineage:
            for name, member in owner.members.items():
                known = found.setdefault(name, [member])
                if member.doc and not known[-1].doc:
                    known.append(member)
        return found


class Module(NamedTuple):
    """What users import from."""

    name: str
    doc: str
    """Markdown, with headings of level 2."""
    symbols: dict[str, Symbol]
    """By the name under which users know each."""
    is_internal: bool


class Api(NamedTuple):
    language: str
    modules: list[Module]
    """The most public first."""
    unread: list[str]
    """The files that could not be parsed."""


def is_internal(module: str) -> bool:
    """By its name, as in pydantic.v1 or rxjs/internal."""
    return _INTERNAL_MODULE.search(module) is not None


def section(name: str, symbol: Symbol, level: int, language: str, *notes: str) -> str:
    """A definition as Markdown."""
    code = symbol.signature and code_block(symbol.signature, language)
    parts = (f"{'#' * level} {code_span(name)}", code, symbol.doc, *notes)
    return "".join(f"{part}\n\n" for part in parts if part)


def abridged(signature: str) -> str:
    """A generated type or a table of constants can run to megabytes."""
    is_long = len(signature) > _LONGEST_SIGNATURE
    return f"{signature[:_LONGEST_SIGNATURE]} …" if is_long else signature
