"""Finds the outermost constructs of a text, and writes each as CommonMark."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from textwrap import indent

from sitefold._extract.kinds.dialects import components
from sitefold._extract.kinds.dialects.boxes import alert_kind, box, panel
from sitefold._extract.kinds.dialects.containers import containers
from sitefold._extract.kinds.dialects.layout import Source, dedented, placed, without_indented_code
from sitefold._extract.kinds.dialects.tags import Tag, paired_tags
from sitefold._extract.kinds.raw_html import is_hidden, without_unseen
from sitefold._extract.kinds.sphinx import read_directive, read_role
from sitefold._extract.limits import MAX_INCLUDED_CHARACTERS, MAX_SOURCE_NESTING, enforce
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.includes import INCLUDE, PARTIAL, split_part
from sitefold._formats.markdown import code_block, escape_inline, link_destination
from sitefold._formats.sphinx import Directive, label_anchor
from sitefold._model.document import ExtractOptions
from sitefold._model.surroundings import Surroundings

_IMPORT = r"""import\s+(?:[\w*$]++|\{[^{}]*\}|[\s,])*?["'][^"'\n]+["'];?[ ]*(?://.*)?$"""
_EXPORT = r"export\s+(?:const|let|var|function|default|async|\{).*(?:\n+[ \t)}\]].*|\n.+)*"
_PROGRAM = {
    is_mdx: re.compile(rf"(?:\A|(?<=\n\n))(?:(?:{statement})\n?)+", re.MULTILINE)
    for is_mdx, statement in ((False, _IMPORT), (True, f"{_IMPORT}|{_EXPORT}"))
}
_MDX_NOISE = re.compile(r"""\{/\*(?!\s*#)(?s:(?!\{/\*).)*?\*/\}|\{(["'])( +)\1\}""")
_ROLE = re.compile(r"\{([a-z][\w:-]*)\}(\0+)")
_LABEL = re.compile(r"^\(([^\s()]+)\)=[ ]*$", re.MULTILINE)
_DIRECTIVE = re.compile(r"\{([a-z][\w:-]+)\}(.*)")
_CHUNK_LANGUAGES = ("python", "julia", "bash", "sql", "ojs")
_WRAPPERS = ("div", "section", "center", "figure", "figcaption", "details", "summary")
_ISLANDS = re.compile(r"table|p|h[1-6]|[uod]l|picture|pre|blockquote")
_MARKDOWN_INSIDE = re.compile(r"```|\]\(|\*\*|`|<[A-Z]|=\{")
_INCLUDE_DEPTH = 5

_Construct = tuple[int, int, Callable[[], str], bool]
"""Start, end, its writer, and whether it may stand within a line."""


class Rewriter:
    """`reads_html` also rewrites plain HTML, which a source file has where Markdown falls short."""

    def __init__(self, around: Surroundings, *, is_mdx: bool, reads_html: bool) -> None:
        self._around = around
        self._is_mdx = is_mdx
        self._reads_html = reads_html
        self._partials: dict[str, str] = {}
        self._labels: list[str] = []
        self._depth = self._characters = 0
        self.unread: list[str] = []
        """The files and docstrings that belong in the page and could not be had."""

    def __call__(self, text: str) -> str:
        for _ in range(_INCLUDE_DEPTH if self._around.included else 0):
            text = INCLUDE.sub(self._include, text)
        if self._reads_html:
            self.unread += (found[found.lastgroup or 0] for found in INCLUDE.finditer(text))
        self._partials = dict(PARTIAL.findall(text))
        return self._rewrite(text)

    def _include(self, found: re.Match[str]) -> str:
        name = found[found.lastgroup or 0]
        if (text := self._around.included.get(name)) is None:
            return found[0]
        self._count(text)
        before = found.string[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        if found["code"]:
            block = code_block(text, split_part(name)[0].rpartition(".")[2])
            return indent(block, found[0].removesuffix(found[0].lstrip()))
        return placed(split_front_matter(text)[1] if name.endswith(".md") else text, before)

    def _count(self, text: str) -> None:
        self._characters += len(text)
        enforce(
            self._characters, MAX_INCLUDED_CHARACTERS, "characters in what it nests or includes"
        )

    def _rewrite(self, text: str) -> str:
        self._depth += 1
        enforce(self._depth, MAX_SOURCE_NESTING, "levels of components and included files")
        self._count(text if self._depth > 1 else "")
        source, done = Source(text), 0
        pieces = [""]
        for start, end, write, is_inline in sorted(self._constructs(source), key=_outermost):
            if start < done or (not self._is_mdx and source.has_indented_code(start, start + 1)):
                continue
            written, lead = write(), text[done:start]
            follows_block = not lead.strip() and pieces[-1].rstrip(" \t>").endswith("\n")
            is_word = "\n" not in written and source.is_in_line(start, end) and not follows_block
            if source.is_in_table(start):
                written = " ".join(re.sub(r"(?m)^>(?: \[!\w+\])?", "", written).split())
            elif not (is_inline or is_word):
                written = source.set_apart(written, start, end, follows_block=follows_block)
            pieces += lead, written
            done = end
        self._depth -= 1
        text = "".join(pieces) + text[done:]
        return without_indented_code(text) if self._is_mdx else text

    def _inner(self, content: str) -> str:
        return self._rewrite(content).strip("\n").rstrip()

    def _constructs(self, source: Source) -> Iterator[_Construct]:
        text, masked = source.text, source.masked
        for start, end, name, title, content in containers(source):
            yield start, end, partial(self._container, name, title, content), False
        for start, end, info, body in source.fences:
            if info == "mdx-code-block":
                yield start, end, partial(self._inner, dedented(body)), False
            elif (found := _DIRECTIVE.fullmatch(info)) and found[1] not in _CHUNK_LANGUAGES:
                write = partial(self._container, f"{{{found[1]}}}", found[2], dedented(body))
                yield start, end, write, False
        for tag in paired_tags(source):
            if writer := self._tag_writer(tag, source):
                yield tag.start, tag.end, writer, components.is_inline(tag.name)
        for found in _PROGRAM[self._is_mdx].finditer(masked) if self._depth <= 2 else ():
            yield *found.span(), str, True
        for found in _MDX_NOISE.finditer(masked) if self._is_mdx else ():
            yield *found.span(), partial(str, found[2] or ""), True
        for found in _ROLE.finditer(masked):
            if (code := text[slice(*found.span(2))]).startswith("`") and "\n\n" not in code:
                role = partial(read_role, found[1], code.strip("`"), self._around)
                yield *found.span(), role, True
        for found in _LABEL.finditer(masked):
            yield *found.span(), partial(str, f'<a id="{label_anchor(found[1])}"></a>'), False

    def _container(self, name: str, title: str, content: str) -> str:
        if not name.startswith("{"):
            return box(name, title, self._inner(content))
        directive = Directive.of(name[1:-1], title, content)
        name, argument, options, content = directive
        if alert_kind(name) and name not in ("deprecated", "todo"):
            if name != "admonition":
                return box(name, "", self._inner(f"{argument}\n{content}"))
            kind = options.get("class", "")
            return box(kind if alert_kind(kind) else name, argument, self._inner(content))
        if name in ("image", "figure"):
            image = f"![{escape_inline(options.get('alt', ''))}]({link_destination(argument)})"
            return f"{image}\n\n{self._inner(content)}".rstrip()
        if name == "math":
            return f"$$\n{argument or content}\n$$"
        if name == "eval-rst":
            from sitefold._extract.kinds.rst import rst_html

            self._count(html := rst_html(content, self._around, self.unread))
            return _from_html(html)
        reading = read_directive(directive, self._around, self.unread)
        rest = self._inner(split_front_matter(reading.content)[1])
        return "\n\n".join(filter(None, (reading.markdown.rstrip(), rest)))

    def _tag_writer(self, tag: Tag, source: Source) -> Callable[[], str] | None:
        name = tag.name
        if is_hidden(f" {tag.attributes}"):
            return None
        if tag.is_shortcode or (name[0].isupper() and not name.isupper()):
            return partial(self._component, tag, source)
        if not self._reads_html:
            return None
        if name in ("img", "code") or (name == "a" and "href" in tag.attributes):
            return partial(self._component, tag, source)
        if name in _WRAPPERS or _ISLANDS.fullmatch(name):
            return partial(self._element, tag, source)
        return None

    def _component(self, tag: Tag, source: Source) -> str:
        values, content = tag.values(), dedented(source.text[tag.content_start : tag.content_end])
        if (file := self._partials.get(tag.name)) is not None:
            self.unread += [file] * (file not in self._around.included)
            return self._inner(split_front_matter(self._around.included.get(file, ""))[1])
        if components.is_code(tag) and not content.startswith(("```", "~~~")):
            return components.write_code(values, content)
        if tag.name.lower() in ("tab", "tabs.tab", "tabitem") and self._labels:
            values = {"label": self._labels.pop(0)} | values
        outer, self._labels = self._labels, components.tab_labels(values)
        content = self._inner(content)
        self._labels = outer
        return components.write_component(tag.name, values, content)

    def _element(self, tag: Tag, source: Source) -> str:
        content = source.text[tag.content_start : tag.content_end]
        if tag.name not in _WRAPPERS:
            whole = source.text[tag.start : tag.end]
            if tag.name == "pre" or not _MARKDOWN_INSIDE.search(content):
                return _from_html(whole) if without_unseen(whole)[0] == whole else whole
            if tag.name != "p":
                return whole
        is_indent_code = not self._is_mdx and source.has_indented_code(tag.start, tag.end)
        content = self._inner(content if is_indent_code else dedented(content))
        return (
            panel(re.sub("</?(?:b|strong)>", "", content), "") if tag.name == "summary" else content
        )


def _outermost(construct: _Construct) -> tuple[int, int]:
    return construct[0], -construct[1]


def _from_html(html: str) -> str:
    from sitefold._extract.kinds.html import extract_html

    return extract_html(html, None, ExtractOptions(extractor="full")).markdown.rstrip()
