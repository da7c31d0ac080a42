"""What a generator does to a page's text before it reads any Markdown: includes and templates."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from sitefold._extract.kinds.dialects.expressions import NeedsCode, evaluate, shown
from sitefold._extract.kinds.dialects.layout import MATH, Source, placed
from sitefold._extract.kinds.dialects.liquid import Template
from sitefold._extract.kinds.dialects.mdx import Scope
from sitefold._extract.kinds.gaps import Gaps
from sitefold._extract.limits import MAX_INCLUDED_CHARACTERS, MAX_SOURCE_NESTING, enforce
from sitefold._formats.commonmark import splice
from sitefold._formats.configs import text as setting, texts
from sitefold._formats.data import as_dict, as_list
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.includes import Include, includes, with_single_snippets, without_markers
from sitefold._formats.javascript import constants
from sitefold._formats.markdown import code_block, escape_inline, link_destination
from sitefold._formats.source_links import TEMPLATE_LINK, plain_link
from sitefold._model.surroundings import Surroundings
from sitefold._software.generators import UNKNOWN, Generator

_COMMENT_OPENS = r"\{(?:%-?|\{[<%])\s*comment\s*(?:[>%]\}|-?%)\}"
_COMMENT_CLOSES = r"\{(?:%-?\s*end|\{[<%]\s*/\s*)comment\s*(?:[>%]\}|-?%)\}"
_COMMENT = re.compile(rf"{_COMMENT_OPENS}(?:(?!{_COMMENT_OPENS}).)*?{_COMMENT_CLOSES}", re.DOTALL)
_NOTE = re.compile(r"\{#-?\s[^{}]*\s-?#\}|\{%-?\s*#[^{}]*%\}")
_JEKYLL = re.compile(
    r"\{\{-?\s*(?:site|page)\.(?!baseurl)|\{%-?\s*end(?:if|unless|case|for|capture|highlight)\b"
    r"|\{%-?\s*include [\w/.-]+ +\w+="
)
_FOLDED = re.compile(r"^([ \t>]*)#(?: |$|(?=#))", re.MULTILINE)
_RAW = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")
_VARIABLE = re.compile(
    r"""\{\{\s*(?P<name>\$?[\w.-]+)\s*\}\}
    | \{\{[<%]\s*(?:param|meta|var)\s+"?(?P<parameter>[\w.-]+)"?\s*[>%]\}\}""",
    re.VERBOSE,
)
_SCRIPT = re.compile(r"^<script\b[^>\n]*>(.*?)(?:</script>|\Z)", re.MULTILINE | re.DOTALL)
# Vue leaves the braces in scripts, tags, formulas and whatever is marked v-pre.
_VUE = re.compile(
    rf"{_SCRIPT.pattern}|^:::+ *v-pre\b.*?(?:^:::|\Z)|{MATH}"
    r"|<(?P<tag>[\w-]++)[^<>]*?\bv-pre\b.*?(?:</(?P=tag)>|\Z)|<\w[^<>]*>"
    r"|\{\{(?P<expression>.{1,300}?)\}\}",
    re.MULTILINE | re.DOTALL,
)
_ESCAPES = {
    "hugo": (r"(\{\{[<%])/\*((?:[^*]|\*(?!/)){0,2000})\*/([>%]\}\})", r"\1\2\3"),
    "zola": (r"(\{[{%])/\*(\s*(?:end\s*|\w+\((?:[^*]|\*(?!/)){0,2000}))\*/([}%]\})", r"\1\2\3"),
    "mdbook": (r"\\(?=\{\{\s*#)|\{\{\s*#title [^{}]*\}\}", ""),
    "snippet": (r"(?m)^([ \t]*);(?=;*-+8<-)", r"\1"),
}


class Preprocessor:
    def __init__(
        self, generator: Generator, around: Surroundings, page: Mapping[str, Any], gaps: Gaps
    ) -> None:
        self._generator, self._around, self._page, self._gaps = generator, around, page, gaps
        self._templates = generator.templates
        self._characters = 0

    def __call__(self, text: str) -> str:
        if "snippet" in self._generator.includes and self._generator is not UNKNOWN:
            text = without_markers(text)
        if "{" in text and self._is_liquid(text):
            return Template(self._around, self._page, self._gaps, is_jinja=False).render(text)
        if self._around.generator or self._around.included:
            text = self._with_includes(text, ())
        text = _hero(self._page) + text
        return self._with_variables(text) if "{" in text else text

    def _with_variables(self, text: str) -> str:
        if self._templates == "jinja" and self._page.get("render_macros") != "false":
            return Template(self._around, self._page, self._gaps, is_jinja=True).render(text)
        if self._templates == "hugo":
            text = TEMPLATE_LINK.sub(plain_link, _COMMENT.sub("", text))
        if self._templates == "vue":
            return self._interpolated(text)
        # In code, these may be examples in a page about the template language.
        for comment in (_COMMENT, _NOTE):
            text = _outside_code(comment, lambda _: "", text)
        if self._templates in ("any", "gitbook", "liquid"):
            text = _outside_code(_RAW, lambda _: "", _outside_code(TEMPLATE_LINK, plain_link, text))
        return _outside_code(_VARIABLE, self._variable, text, but="parameter")

    def _interpolated(self, text: str) -> str:
        """Vue's `{{ version }}`, from front matter or a constant of the page's `<script>`."""
        scripts = "\n".join(_SCRIPT.findall(text))
        scope = Scope(constants(scripts) | {"$frontmatter": self._page, "frontmatter": self._page})

        def value(found: re.Match[str]) -> str:
            if (expression := found["expression"]) is None:
                return found[0]
            self._count(known := scope.value(expression) or "")
            return known or self._gaps.generated(expression)

        return _outside_code(_VUE, value, text)

    def _is_liquid(self, text: str) -> bool:
        """Jekyll runs Liquid in a page with front matter.

        GitHub Pages needs neither that nor a config. If one is missing, tags must show in prose.
        """
        is_jekyll, has_fields = self._templates == "liquid", bool(self._page)
        if self._page.get("render_with_liquid") == "false":
            return False
        may_be = is_jekyll or (has_fields and self._around.generator == UNKNOWN.name)
        return may_be and ((is_jekyll and has_fields) or bool(_JEKYLL.search(Source(text).masked)))

    def unescaped(self, text: str) -> str:
        """The last step: undoes escapes such as `{{</* a */>}}`, which show a tag unexecuted."""
        syntaxes = self._generator.includes if self._generator is not UNKNOWN else ("hugo",)
        if self._generator.name == "mdBook":
            # A reader can unfold the lines that "# " hides, and the code needs them.
            rust = (one for one in Source(text).fences if one.info.startswith("rust"))
            text = splice(text, [(a, b, _FOLDED.sub(r"\1", text[a:b])) for a, b, *_ in rust])
        for name in (self._templates, *syntaxes):
            text = re.sub(*_ESCAPES[name], text) if name in _ESCAPES else text
        return text

    def _variable(self, found: re.Match[str]) -> str:
        page, name = self._page, found["name"] or found["parameter"]
        variables = {**self._around.variables, "frontmatter": page}
        variables |= as_dict(as_dict(page.get("myst", page)).get("substitutions"))
        if found["parameter"]:
            variables |= {**page, name.lower(): page.get(name.lower(), variables.get(name))}
            name = name.lower() if "." not in name else name
        elif self._templates == "hugo":
            return found[0]
        try:
            value = shown(evaluate(name.lstrip("$"), variables))
        except NeedsCode:
            value = ""
        self._count(value)
        around = found.string[max(found.start() - 1, 0) : found.end() + 1]
        is_paragraph = around.strip("\n") == found[0] and self._generator.name != UNKNOWN.name
        # Alone on its line, it is for a hook or a plugin to fill.
        return value or (self._gaps.generated(name) if is_paragraph else found[0])

    def _count(self, text: str) -> None:
        self._characters += len(text) + 100
        enforce(self._characters, MAX_INCLUDED_CHARACTERS, "characters in what it includes")

    def _with_includes(self, text: str, within: tuple[str, ...]) -> str:
        enforce(len(within), MAX_SOURCE_NESTING, "levels of included files")
        syntaxes = self._generator.includes
        text = with_single_snippets(text) if "snippet" in syntaxes else text
        if not (found := includes(text, syntaxes)):
            return text
        source, edits = Source(text), []
        for include in found:
            if self._is_example(include, source):
                continue
            if include.path.endswith(".py") and not source.code_at(include.start):
                include = include._replace(language=include.language or "python")
            before = text[max(include.start - 200, 0) : include.start].rpartition("\n")[2]
            edits.append((include.start, include.end, placed(self._text(include, within), before)))
        return splice(text, edits)

    def _is_example(self, include: Include, source: Source) -> bool:
        """Whether the page only shows the syntax."""
        code = source.code_at(include.start)
        # An include may itself be a comment or a fence.
        if not code or not source.text[code[0] : include.start].strip(" \t"):
            return False
        is_there = include.path in self._around.included
        if not source.is_in_fence(include.start):
            return not (is_there and include.syntax == "mdbook")
        if include.language is not None:
            return True
        is_template = include.syntax in ("quoted", "liquid") and include.path.endswith(".html")
        return self._generator is UNKNOWN and (is_template or not is_there)

    def _text(self, include: Include, within: tuple[str, ...]) -> str:
        whole, key = self._around.included.get(include.path), include.path + include.rest
        if whole is None or key in within:
            prose = re.findall(r'="([^"]* [^"]*)"', include.rest) * (include.syntax == "liquid")
            return " ".join((self._gaps.file(include.path), *prose))
        self._count(whole)
        if (text := include.part_of(whole)) is None:
            return self._gaps.part(include.path)
        if include.language is not None:
            return code_block(text, include.language)
        text = split_front_matter(text)[1] if include.path.endswith("md") else text
        return self._with_includes(text, (*within, key))


def _hero(page: Mapping[str, Any]) -> str:
    """The home page of VitePress or Starlight is written in its front matter."""
    if not as_dict(page.get("hero")):
        return ""

    def linked(item: object, key: str) -> str:
        words, link = escape_inline(setting(item, key)), setting(item, "link")
        return f"[{words}]({link_destination(link)})" if link else words

    name = escape_inline(setting(page, "hero.name"))
    actions = (linked(one, "text") for one in as_list(page["hero"].get("actions")))
    features = (
        f"{linked(one, 'title')}: {setting(one, 'details')}"
        for one in as_list(page.get("features"))
    )
    lists = ("\n".join(f"- {item}" for item in items) for items in (actions, features))
    blocks = (name and f"# {name}", *texts(page, "hero.title", "hero.text", "hero.tagline"), *lists)
    return "".join(f"{block}\n\n" for block in blocks if block not in ("", "null"))


def _outside_code(
    pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], text: str, but: str = ""
) -> str:
    """A match with the group `but` is replaced in code as well."""
    if not pattern.search(text):
        return text
    source, edits, position = Source(text), [], 0
    while found := pattern.search(text, position):
        code = None if but and found[but] else source.code_at(found.start())
        edits += [] if code else [(*found.span(), replace(found))]
        position = code[1] if code and not but else found.end()
    return splice(text, edits)
