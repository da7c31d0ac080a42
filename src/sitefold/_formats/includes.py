"""The ways in which a source file of a manual names another whose text belongs in it."""

import re

INCLUDE = re.compile(
    r"""
      (?<!\\)\{\{\s*\#(?:rustdoc_)?include\s+(?P<mdbook>[^\s{}]+)\s*\}\}
    | (?<![;-])-{2,}+8<-{2,}[ ]+["'](?P<snippet>[^"'\n]+)["']
    | \{!>?[ ]*(?P<markdown_include>[^\s!{}]+)[ ]*!\}
    | \{%-?[ ]*include(?:-markdown|_relative)[ ]+["']?(?P<liquid>[^\s"'%]+)[^%]{0,300}%\}
    | <!--[ ]*@include:[ ]*(?P<vitepress>[^\s{]+)\S*?[ ]*-->
    | ^[ \t]*+(?:<<<|\{\*)[ ]+(?P<code>[^\s{]*\.\w+(?:\#[\w-]+)?)[^\n]*
    """,
    re.VERBOSE | re.MULTILINE,
)
"""These are replaced as text, also inside code. "code" stands for a whole block of it."""

PARTIAL = re.compile(r"""^import (\w+) from ["']([^"'\n]+\.mdx?)["']""", re.MULTILINE)
"""An MDX file that is used as a component."""

_DIRECTIVE = re.compile(r"(?:\.\. (?:literal)?include::|\{(?:literal)?include\})[ ]+(\S+)")
_PART = re.compile(r"(?P<path>.+?\.\w+)(?:[:#](?P<part>[\w:-]*))?")
_LINES = re.compile(r"(\d*)(?::(\d*))?")
_MARKER = re.compile(
    r"(?:(?P<start>ANCHOR:|#region|8<-+ \[start:)|ANCHOR_END:|#endregion|8<-+ \[end:)"
    r"\s*(?P<name>[\w-]*)"
)


def included_names(text: str) -> list[str]:
    names = [found[found.lastgroup or 0] for found in INCLUDE.finditer(text)]
    return names + [name for _, name in PARTIAL.findall(text)] + _DIRECTIVE.findall(text)


def split_part(name: str) -> tuple[str, str]:
    """The file's path, and the part of it that is wanted: "3:9" or the name of a marked region."""
    found = _PART.fullmatch(name)
    return (found["path"], found["part"] or "") if found else (name, "")


def part_of(text: str, part: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    if part and (span := _LINES.fullmatch(part)):
        last = span[1] if span[2] is None else span[2]
        return "\n".join(lines[max(int(span[1] or 1), 1) - 1 : int(last) if last else None])
    if not part:
        return "\n".join(lines)
    kept, is_inside = [], False
    for line in lines:
        if not (marker := _MARKER.search(line)):
            kept += [line] * is_inside
        elif marker["name"] in (part, ""):
            is_inside = bool(marker["start"])
    return "\n".join(kept or lines)
