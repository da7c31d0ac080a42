"""Finds the outermost constructs of a text, and writes each as CommonMark."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from sitefold._extract.constructs.callouts import ALERT_KINDS
from sitefold._extract.kinds.dialects import components, mdx
from sitefold._extract.kinds.dialects.components import Component
from sitefold._extract.kinds.dialects.containers import (
    DOCSTRING,
    HIDDEN,
    alert_kind,
    box,
    containers,
    panel,
)
from sitefold._extract.kinds.dialects.layout import Source, dedented, without_indented_code
from sitefold._extract.kinds.dialects.marks import marks, without_autorefs
from sitefold._extract.kinds.dialects.preprocessing import Preprocessor
from sitefold._extract.kinds.dialects.tags import Tag, paired_tags
from sitefold._extract.kinds.gaps import OPENING, Gaps, from_html
from sitefold._extract.kinds.raw_html import is_hidden, without_unseen
from sitefold._extract.kinds.sphinx import read_directive, read_role
from sitefold._extract.limits import MAX_INCLUDED_CHARACTERS, MAX_SOURCE_NESTING, enforce
from sitefold._formats import cells
from sitefold._formats.commonmark import splice, to_html
from sitefold._formats.data import as_dict
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.markdown import code_block
from sitefold._formats.markdown_links import rewrite_links
from sitefold._formats.sphinx import UNTITLED_LINK, Directive, label_anchor
from sitefold._model.document import ExtractOptions
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings
from sitefold._software.generators import generator_named

_ROLE = re.compile(r"\{([a-z][\w:-]*)\}(\0+)")
_DIRECTIVE = re.compile(r"\{([a-z][\w:-]+)\}(.*)")
_LABEL = re.compile(r"^\(([^\s()]+)\)=[ ]*$", re.MULTILINE)
_ADMONISH = re.compile(r'admonish(?: (\w+)\b(?!=))?(?:.*?"(.*?)")?.*')
# The site shows what such a block prints. The code stays, since it often holds that text.
_EXECUTED = re.compile(r'.*\bexec="(?:1|yes|true|on)".*')
_WRAPPERS = ("div", "section", "center", "figure", "figcaption", "details", "summary")
_ISLANDS = re.compile(r"table|p|h[1-6]|[uod]l|picture|pre|blockquote")
_LIKE_A_COMPONENT = re.compile(r"(?:img|code|iframe) |a .*href|.*(?:=\{|\bclassName=)", re.DOTALL)
_MARKDOWN_INSIDE = re.compile(r"```|\]\(|\*\*|`|<[A-Z]|=\{")
_ADDRESS_CALL = re.compile(r"^(?:require|useBaseUrl|withBase)\((.*)\)(?:\.default)?$")
_JSX_VALUE = re.compile(r"\{[\s(]*(<.*>)[\s)]*\}", re.DOTALL)
_GAP_LINE = re.compile(rf"^[ \t>]*+({re.escape(OPENING)}.*\.\])[ ]*$", re.MULTILINE)
_GAP = rf"(?>{re.escape(OPENING)}[^\n]{{1,300}}?\.\])"
_GAP_IN_ADDRESS = re.compile(
    rf"!?\[((?:[^\[\]]|{_GAP}){{0,500}})\]\((\S{{0,500}}?(?:{_GAP}\S{{0,500}}?){{1,3}})\)"
)
_GAP_IN_DEFINITION = re.compile(rf"^(\[[^\[\]\n]+\]:) *\S*?{_GAP}.*", re.MULTILINE)
_IN_ADDRESS = re.compile(r"\](?:\(|: +)\S*\Z")

_Writer = Callable[[], str]
_Construct = tuple[int, int, _Writer | str]
"""Start, end, and the CommonMark. A nested construct's writer is never called."""


class Rewriter:
    def __init__(self, page: Snapshot) -> None:
        self._around = around = page.surroundings or Surroundings()
        self._generator = generator_named(around.generator).with_plugins(around.plugins)
        self._is_mdx_file = page.url.endswith(".mdx") or "mdx" in page.content_type
        self._is_mdx = self._is_mdx_file or self._generator.is_mdx
        # A site's own Markdown keeps its HTML. Only that of source files is converted.
        self._reads_html = self._is_mdx_file or page.surroundings is not None
        self._is_html = bool(around.generator) and page.url.endswith((".html", ".htm", "/"))
        self.anchors = self._generator.anchors if around.generator else ""
        """The style of its headings' anchors, if that is known."""
        self._scope = mdx.Scope({})
        self._labels: list[str] = []
        self._cell_defaults = dict(as_dict(around.variables.get("execute")))
        self._depth = self._characters = 0
        self.gaps = Gaps()

    def __call__(self, text: str, fields: Mapping[str, Any]) -> str:
        """`fields` are the page's front matter."""
        preprocessor = Preprocessor(self._generator, self._around, fields, self.gaps)
        text = preprocessor(text)
        self._cell_defaults |= cells.cell_defaults(fields)
        if self._is_html:
            text = _from_html(text)
        else:
            text = self._file(text, {"frontMatter": fields, "frontmatter": fields})
        text = preprocessor.unescaped(text)
        text = without_autorefs(text) if self._generator.takes_plugins else text
        text = _with_gaps_set_apart(text) if self.gaps.names else text
        return rewrite_links(text, self._located) if self._around.links else text

    def _located(self, href: str, is_image: bool) -> str | None:
        links, (path, mark, fragment) = self._around.links, href.partition("#")
        return (links[path] + mark + fragment if links.get(path) else links.get(href, href)) or None

    def _file(self, text: str, variables: dict[str, Any]) -> str:
        """A page or a partial, each with its own imports and variables."""
        text = mdx.unfenced(text)
        outer, self._scope = self._scope, mdx.Scope(variables)
        self._scope.read(text)
        text = self._rewrite(text)
        self._scope = outer
        return text

    def _count(self, text: str) -> None:
        self._characters += len(text)
        enforce(
            self._characters, MAX_INCLUDED_CHARACTERS, "characters in what it nests or includes"
        )

    def _rewrite(self, text: str) -> str:
        self._depth += 1
        enforce(self._depth, MAX_SOURCE_NESTING, "levels of components and included files")
        self._count(text if self._depth > 1 else "")
        source, done, pieces = Source(text), 0, [""]
        for (start, end, write), is_inline in self._constructs(source):
            if start >= done and (self._is_mdx or not source.has_indented_code(start, start + 1)):
                written, lead = write if isinstance(write, str) else write(), text[done:start]
                follows_block = not lead.strip() and pieces[-1].rstrip(" \t>").endswith("\n")
                pieces += lead, source.fitted(written, start, end, is_inline, follows_block)
                done = end
        self._depth -= 1
        text = "".join(pieces) + text[done:]
        # Docusaurus 2 still read indented code, and its pages are mostly named .md.
        keeps_code = not (self._is_mdx_file or self._depth)
        return without_indented_code(text, but_code=keeps_code) if self._is_mdx else text

    def _constructs(self, source: Source) -> list[tuple[_Construct, bool]]:
        """Outermost first, each with whether it may stand within a line."""
        found = [(one, False) for one in self._blocks(source)]
        for tag in paired_tags(source, self._generator.templates):
            if write := self._tag_writer(tag):
                construct = tag.start, tag.end, partial(write, tag, source)
                found.append((construct, components.is_inline(tag.name)))
        inline = (*self._scripts(source), *self._roles(source), *marks(source, self._generator))
        found += ((one, True) for one in inline)
        return sorted(found, key=lambda pair: (pair[0][0], -pair[0][1]))

    def _inner(self, content: str) -> str:
        return self._rewrite(content).strip("\n").rstrip()

    def _blocks(self, source: Source) -> Iterator[_Construct]:
        for start, end, name, title, content in containers(source):
            yield start, end, partial(self._container, name, title, content)
        for start, end, info, body in source.fences:
            if write := self._fence_writer(info, body):
                yield start, end, write
        for found in _LABEL.finditer(source.masked):
            yield *found.span(), f'<a id="{label_anchor(found[1])}"></a>'

    def _fence_writer(self, info: str, body: str) -> _Writer | None:
        if found := cells.CHUNK.fullmatch(info):
            return partial(self._chunk, found[1], found[2], dedented(body))
        if "markdown-exec" in self._around.plugins and _EXECUTED.fullmatch(info):
            code = code_block(dedented(body), info.partition(" ")[0])
            return lambda: f"{code}\n\n{self.gaps.generated('markdown-exec')}"
        if info.startswith("{="):
            return partial(self._inner, body if info == "{=html}" else "")
        if found := _ADMONISH.fullmatch(info):
            return partial(self._container, found[1] or "note", found[2] or "", dedented(body))
        if found := _DIRECTIVE.fullmatch(info):
            return partial(self._container, f"{{{found[1]}}}", found[2], dedented(body))
        return None

    def _scripts(self, source: Source) -> Iterator[_Construct]:
        # To Zola, the marks of an MDX comment show a shortcode without running it.
        comments = mdx.comments(source) if self._generator.templates != "zola" else ()
        for start, end in (*mdx.statements(source, is_mdx=self._is_mdx), *comments):
            yield start, end, ""
        for start, end, value in mdx.expressions(source, self._scope) if self._is_mdx else ():
            code = source.text[start:end].strip("{} \n").partition("\n")[0]
            yield start, end, partial(self.gaps.generated, code) if value is None else value

    def _roles(self, source: Source) -> Iterator[_Construct]:
        for found in _ROLE.finditer(source.masked):
            if (code := source.text[slice(*found.span(2))]).startswith("`") and "\n\n" not in code:
                yield *found.span(), read_role(found[1], code.strip("`"), self._around)
        for pattern in (UNTITLED_LINK, cells.CROSS_REFERENCE) if self._around.references else ():
            for found in pattern.finditer(source.masked):
                if (label := found[found.lastindex or 0]) in self._around.references:
                    yield *found.span(), read_role("ref", label, self._around)

    def _chunk(self, language: str, header: str, code: str) -> str:
        shown = cells.shown_parts(code, self._cell_defaults, header)
        self._cell_defaults |= cells.knitr_defaults(header, code)
        block = code_block(cells.without_options(code), language.lower()) if shown.code else ""
        if not shown.output:
            return block
        label, caption = cells.cell_label(code)
        block = block or self.gaps.generated(f"a chunk of {language}")
        return "\n\n".join(filter(None, (label and f'<a id="{label}"></a>', block, caption)))

    def _container(self, name: str, title: str, content: str) -> str:
        if name == DOCSTRING:
            return self._around.docstrings.get(title) or self.gaps.docstring(title)
        if name.startswith("{"):
            return self._directive(Directive.of(name[1:-1], title, content))
        return "" if name == HIDDEN else box(name, title, self._inner(content))

    def _directive(self, directive: Directive) -> str:
        name, argument, options, content = directive
        if name == "admonition":
            kind = options.get("class", "")
            return box(kind if alert_kind(kind) else name, argument, self._inner(content))
        if alert_kind(name) and name not in ("deprecated", "todo"):
            return box(name, "", self._inner(f"{argument}\n{content}"))
        if name == "eval-rst":
            from sitefold._extract.kinds.rst import rst_html  # docutils is slow to import.

            self._count(html := rst_html(content, self._around, self.gaps))
            return _from_html(html)
        reading = read_directive(directive, self._around, self.gaps)
        rest = self._inner(split_front_matter(reading.content)[1])
        return "\n\n".join(filter(None, (reading.markdown.rstrip(), rest)))

    def _tag_writer(self, tag: Tag) -> Callable[[Tag, Source], str] | None:
        """None leaves the tag as it is. A hidden element is dropped later."""
        name = tag.name
        if tag.is_shortcode:
            return self._component
        if is_hidden(f" {tag.attributes}"):
            return None
        # Outside MDX, <TABLE> is HTML.
        if name[0].isupper() and (self._is_mdx or not name.isupper()):
            return self._component
        if not self._reads_html:
            return None
        if name in _WRAPPERS or _ISLANDS.fullmatch(name):
            return self._wrapper if name in _WRAPPERS else self._island
        return self._component if _LIKE_A_COMPONENT.match(f"{name} {tag.attributes}") else None

    def _component(self, tag: Tag, source: Source) -> str:
        values = {name: self._attribute(value) for name, value in tag.values().items()}
        content = dedented(source.text[tag.content_start : tag.content_end])
        if tag.name in self._scope.files:
            return self._partial(tag, values, content)
        template = None if content else self._around.included.get(f"{{{tag.name}}}")
        if template is not None and (filled := components.filled(template, values)) is not None:
            return self._inner(dedented(filled))
        it = self._described(tag, source, values)
        if components.holds_code(it, content, is_shortcode=tag.is_shortcode):
            return components.write_code(it, self._attribute(content))
        outer, self._labels = self._labels, components.tab_labels(values)
        content = self._inner(content)
        self._labels = outer
        return components.write_component(it._replace(content=content))

    def _described(self, tag: Tag, source: Source, values: dict[str, str]) -> Component:
        if components.is_tab(tag.name) and self._labels:
            values = {"label": self._labels.pop(0)} | values
        written = {name: _JSX_VALUE.fullmatch(value) for name, value in values.items()}
        markup = {name: self._inner(found[1]) for name, found in written.items() if found}
        before = source.text[max(tag.start - 300, 0) : tag.start]
        is_in_line = source.is_in_line(tag.start, tag.end) and not _IN_ADDRESS.search(before)
        return Component(tag.name, values, "", is_in_line, self.gaps, markup)

    def _attribute(self, value: str) -> str:
        """An expression's value, where it is plain data or an imported file."""
        if not (value.startswith("{") and value.endswith("}")):
            return value
        path, _ = self._scope.files.get(value[1:-1].strip(), ("", False))
        if not path:
            return self._scope.value(_ADDRESS_CALL.sub(r"\1", value[1:-1])) or value
        self._count(text := self._around.included.get(path) or self.gaps.file(path))
        # The line break keeps a file of JSON from being taken for an expression.
        return f"\n{text}"

    def _partial(self, tag: Tag, values: dict[str, str], content: str) -> str:
        path, _ = self._scope.files[tag.name]
        if (text := self._around.included.get(path)) is None:
            return self.gaps.file(path)
        names = {name.lower(): name for name in re.findall(r"(\w+)=", tag.attributes)}
        props = {names.get(name, name): value for name, value in values.items()}
        props["children"] = self._inner(content)
        is_mdx, self._is_mdx = self._is_mdx, self._is_mdx or path.endswith("x")
        fields, body = split_front_matter(text)
        written = self._file(body, {**props, "props": props, "frontMatter": fields})
        self._is_mdx = is_mdx
        return written.strip("\n").rstrip()

    def _island(self, tag: Tag, source: Source) -> str:
        """A table, list or the like in HTML is converted, unless it holds Markdown."""
        whole = source.text[tag.start : tag.end]
        content = source.text[tag.content_start : tag.content_end]
        # kramdown reads no Markdown inside HTML unless it is told to.
        if self._generator.templates == "liquid" and "markdown=" not in whole:
            return _from_html(whole)
        if tag.name == "pre" or not _MARKDOWN_INSIDE.search(content):
            return _from_html(whole) if without_unseen(whole)[0] == whole else whole
        if tag.name == "p":
            return self._wrapper(tag, source)
        if not self._is_mdx:
            return whole
        if tag.name[0] == "h":
            return f"{'#' * int(tag.name[1])} {' '.join(self._inner(content).split())}"
        return self._with_components(whole)

    def _wrapper(self, tag: Tag, source: Source) -> str:
        content = source.text[tag.content_start : tag.content_end]
        is_indent_code = not self._is_mdx and source.has_indented_code(tag.start, tag.end)
        is_indent_code &= "<" not in content.lstrip()[:1]
        content = self._inner(content if is_indent_code else dedented(content))
        if tag.name == "summary":
            return panel(re.sub("</?(?:b|strong)>", "", content), "")
        kinds = filter(ALERT_KINDS.get, tag.values().get("class", "").split())
        return box(next(kinds, ""), "", content)

    def _with_components(self, html: str) -> str:
        """A table or a list in JSX, whose cells hold Markdown and components."""
        source = Source(html)
        cells = (tag for tag in paired_tags(source, "") if tag.name in ("td", "th", "li", "dd"))
        edits, done = [], 0
        for cell in sorted(cells, key=lambda tag: tag.start):
            if cell.start >= done:
                inner = self._inner(dedented(html[cell.content_start : cell.content_end]))
                edits.append((cell.content_start, cell.content_end, to_html(inner)))
                done = cell.end
        return _from_html(splice(html, edits)) if edits else html


def _with_gaps_set_apart(text: str) -> str:
    """As a quotation, a gap stands out, and is never taken for the page's description."""
    # Links to about:blank are removed later, and keep their text.
    text = _GAP_IN_DEFINITION.sub(r"\1 about:blank", text)
    text = _GAP_IN_ADDRESS.sub(r"\1 (\2)", text)
    source = Source(text)
    spans = (found.span(1) for found in _GAP_LINE.finditer(source.masked))
    edits = (
        (start, end, source.set_apart(f"> {text[start:end]}", start, end))
        for start, end in spans
        if text[max(start - 2, 0) : start] != "> "
    )
    return splice(text, edits)


def _from_html(html: str) -> str:
    return from_html(html, None, ExtractOptions()).markdown.rstrip()
