"""The include syntaxes of documentation generators."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

# Each is replaced as text, before any Markdown is read. `rest` says which part is wanted.
_SYNTAXES = {
    name: re.compile(pattern, re.MULTILINE)
    for name, pattern in {
        "mdbook": r"\{\{(?<!\\\{\{)\s*#(?:rustdoc_include|include|(?P<code>playground))\s+"
        r"(?P<path>[^\s{}:]++)(?P<rest>[^{}\n]*)\}\}",
        "snippet": r"""-(?<![;-]-)-*+8<-++[ \t]+["'](?P<path>(?:https?:)?[^"'\n:]++)"""
        r"""(?P<rest>[^"'\n]*)["']""",
        "markdown_include": r"\{!(?<!\\\{!)[>-]?[ ]*(?P<path>[^\s!{}\[]++)"
        r"(?P<rest>[^!{}\n]*![^{}\n]*)\}",
        "variants": r"^[ \t]*+(?P<code>\{\*)[ ]+(?P<path>\S+\.\w+)(?P<rest>.*)\*\}",
        "quoted": r"""\{%-?\s*include(?:-markdown)?\s+["'](?P<path>[^"'\n]+)["']"""
        r"(?P<rest>[^%]{0,500})%\}",
        "liquid": r"""\{%-?\s*include(?:_relative|_cached)?\s+(?P<path>[^\s"'%{]++)"""
        r"(?P<rest>[^%]{0,2000})%\}",
        "vitepress": r"<!--[ ]*@include:[ ]*(?P<path>[^\s{#>]+\w)(?P<rest>[^\s>]*?)[ ]*-->",
        "vitepress_code": r"^[ \t]*+(?P<code><<<)[ ]+(?P<path>[^\s{#]*\.\w+)(?P<rest>.*)",
        "shortcode": r"\{\{[<%]\s*(?:include(?:[_-]\w+)?|read-?file"
        r"|(?P<code>code[_-](?:sample|file)))"
        r"""\s+(?:\w+=)?["']?(?P<path>[^\s"'>%]++)(?P<rest>[^{}\n]*)[>%]\}\}""",
        "docsify": r"""\[[^\[\]\n]*\]\((?P<path>[^\s()]+) ["']:include(?P<rest>[^"'\n]*)["']\)""",
        "fence": r"^[ \t]*+(?P<code>`{3,}+)(?P<language>[\w+-]*+)[^\n`]*? file=[\"']?"
        r"(?P<path>[^\s#\"']++)(?P<rest>.*)\n\s*+(?P=code)",
    }.items()
}
_FROM_ROOT = ("snippet", "markdown_include", "variants")
_SNIPPET_BLOCK = re.compile(
    r"^([ \t]*+)-++8<-++[ ]*\n((?:(?![ \t]*-+8<).*\n){0,200})[ \t]*+-++8<-++[ ]*$", re.MULTILINE
)
_IMPORT = re.compile(
    r"""^[ ]*import\s+(?:\{\s*(?:\w+ as )?)?(\w+)[\w\s,{}]{0,200}?\sfrom\s+["']"""
    r"""(?:!*raw-loader!([^"'\n]+)|([^"'\n?]+)\?raw|([^"'\n]+\.mdx?))["']""",
    re.MULTILINE,
)
_REQUIRE = re.compile(r"""require\(["']!*raw-loader!([^"'\n]+)["']\)(?:\.default)?""")
_DIRECTIVE = re.compile(
    r"(?:\.\. (?:literal)?include::|\{(?:literal)?include\}|^[ ]*:file:)[ ]++(.*\S)", re.M
)
_MARKER = re.compile(
    r"(?:(?P<start>ANCHOR:|#\s?region\b|8<-+ \[start:)|ANCHOR_END:|#\s?endregion\b|8<-+ \[end:)"
    r"\s*(?P<name>[\w-]*)"
)
_SNIPPET_MARKER = re.compile(r"^.*?-8<-+ \[(?:start|end):[\w -]*\].*\n?", re.MULTILINE)
# How each syntax spells its line ranges, and the mark between a range's two ends.
_LINES = {
    "mdbook": (r"^:([\d:]+)", ":"),
    "snippet": (r"^:([\d:,-]+)$", ":"),
    "markdown_include": (r"(?:lines=|\[ln:)([\d ,-]+)", "-"),
    "variants": (r"\bln\[([\d:, ]+)\]", ":"),
    "vitepress": (r"\{([\d,]+)\}", ","),
    "fence": (r"^#(L[\dL-]+)", "-"),
}
_REGION = re.compile(r"^[:#]([^\W\d][\w-]*)|:fragment=([\w-]+)")
_OPTION = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\w+))""")

Range = tuple[int | None, int | None]
"""The first and the last line, from 1. A negative number counts from the end."""


class NamedFile(NamedTuple):
    path: str
    is_from_root: bool = False
    """Its tool looks for it from the project's root, not from the page."""


class Include(NamedTuple):
    syntax: str
    start: int
    end: int
    path: str
    rest: str
    language: str | None
    """None unless the text is to be shown as a block of code."""

    def part_of(self, text: str) -> str | None:
        """The region, the lines or the text between marks. None if the file has no such part."""
        lines: list[str] | None = text.removesuffix("\n").split("\n")
        pattern, mark = _LINES.get(self.syntax, ("(?!)", ""))
        numbers = re.search(pattern, self.rest)
        region = _REGION.search(self.rest) if self.syntax != "fence" else None
        if lines and region:
            lines = _region(lines, region[1] or region[2])
        if lines and numbers:
            lines = in_ranges(lines, ranges(numbers[1].replace("L", ""), mark))
        options = {name: "".join(value) for name, *value in _OPTION.findall(self.rest)}
        part = "\n".join(lines) if lines else None
        part = part and between(part, options.get("start", ""), options.get("end", ""))
        return part and without_markers(part)


def includes(text: str, syntaxes: Collection[str]) -> list[Include]:
    """In their order. A block of snippets must have gone through `with_single_snippets`."""
    found = (
        _include(syntax, match) for syntax in syntaxes for match in _SYNTAXES[syntax].finditer(text)
    )
    return sorted(found, key=lambda include: include.start)


def _include(syntax: str, found: re.Match[str]) -> Include:
    groups, path = found.groupdict(), found["path"]
    is_code = groups.get("code") or re.search(r'code="?true|:type=code', found["rest"])
    if syntax == "docsify" and not path.endswith((".md", ".markdown")):
        is_code = True
    language = (groups.get("language") or path.rpartition(".")[2]) if is_code else None
    start = found.end() - len(found[0].lstrip())
    return Include(syntax, start, found.end(), path, found["rest"].strip(), language)


def with_single_snippets(text: str) -> str:
    """MkDocs' block of several snippets, as one line for each."""

    def lines(block: re.Match[str]) -> str:
        names = (name for name in map(str.strip, block[2].splitlines()) if name[:1] != ";")
        return "\n".join(name and f'{block[1]}--8<-- "{name}"' for name in names)

    return _SNIPPET_BLOCK.sub(lines, text) if "8<" in text else text


def without_markers(text: str) -> str:
    return _SNIPPET_MARKER.sub("", text) if "8<" in text else text


def imported_files(text: str) -> dict[str, tuple[str, bool]]:
    """MDX's imports of text, by name: the path, and whether it is raw text and not a partial."""
    found = _IMPORT.findall(text) if "import" in text else ()
    return {name: (loaded or raw or partial, not partial) for name, loaded, raw, partial in found}


def required_files(text: str) -> dict[str, tuple[str, bool]]:
    """As `imported_files`, for `require("!!raw-loader!a.py")`. The key is that expression."""
    return {found[0]: (found[1], True) for found in _REQUIRE.finditer(text)}


def named_files(text: str) -> Iterator[NamedFile]:
    """Every file that a text may need, whichever generator reads it."""
    for include in includes(text := with_single_snippets(text), _SYNTAXES):
        written = text[include.start : include.end]
        is_jekyll = include.syntax == "liquid" and "_relative" not in written
        yield NamedFile(include.path, is_jekyll or include.syntax in _FROM_ROOT)
    imports = imported_files(text) | required_files(text)
    yield from (NamedFile(path) for path, _ in imports.values())
    yield from map(NamedFile, _DIRECTIVE.findall(text))


def ranges(spelled: str, mark: str) -> list[Range]:
    """Parses a list such as "1-3,7,9-", where `mark` is "-"."""
    found: list[Range] = []
    for one in [spelled] if mark == "," else re.split("[, ]+", spelled.strip(", ")):
        first, is_range, last = one.partition(mark)
        start, end = (int(n) if re.fullmatch(r"-?\d{1,9}", n) else None for n in (first, last))
        found.append((start, end if is_range else start))
    return found


def in_ranges(lines: list[str], wanted: Iterable[Range]) -> list[str]:
    def number(stated: int | None, default: int) -> int:
        return default if not stated else stated if stated > 0 else len(lines) + stated + 1

    spans = {(number(first, 1), number(last, len(lines))): None for first, last in wanted}
    numbers = dict.fromkeys(n for a, b in spans for n in range(max(a, 1), min(b, len(lines)) + 1))
    return [lines[n - 1] for n in numbers]


def between(text: str, after: str, before: str) -> str | None:
    """None if a mark that is given is not there."""
    _, has_start, text = text.partition(after) if after else ("", "start", text)
    text, has_end, _ = text.partition(before) if before else (text, "end", "")
    return text if has_start and has_end else None


def _region(lines: list[str], name: str) -> list[str]:
    kept, depth = [], 0
    for line in lines:
        if not (marker := _MARKER.search(line)):
            kept += [line] * bool(depth)
        elif marker["name"] == name:
            depth = int(bool(marker["start"]))
        elif depth and "region" in marker[0]:
            # An end marker need not repeat its region's name.
            depth += 1 if marker["start"] else -1
    return kept
