"""The language that a page names for a block of code. It is never guessed."""

import re
from functools import lru_cache

from turbohtml import Element

from sitefold._extract.tree import attribute, parent_of

_PREFIXED = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-(?=\w))?|brush:\s*|mw-highlight-lang-"
    r"|src-|sh_|lang:|code-lang-|prism-language-|hl-(?=ipython))([\w+#.-]+)"
)
_ATTRIBUTES = (
    *("data-language", "data-lang", "language", "data-code-language", "data-enlighter-language"),
    "data-mode-id",
)
_BRUSH = "data-syntaxhighlighter-params"
_NAME = re.compile(r"[\w+#.-]{1,30}")
_NOT_LANGUAGES = frozenset(
    """
    none default nohighlight auto undefined null unknown generic wrap wrapper container block
    code line lines js-enabled
    """.split()  # noqa: SIM905
)
_SPELLINGS = {"python3": "python", "py3": "python", "ipython3": "python", "html-basic": "html"}
# Only these count when a class is the bare name, as in highlight.js, Pandoc and docutils.
_KNOWN = frozenset(
    """
    bash c clojure cmake console cpp csharp css dart diff dockerfile elixir erlang fortran go
    graphql groovy haskell hcl html http ini java javascript js json jsx julia kotlin latex lisp
    lua makefile markdown matlab mermaid nginx objectivec ocaml perl php powershell pycon python
    r ruby rust scala scheme scss sh shell sql swift toml ts tsx typescript vim xml yaml yml zig
    zsh
    """.split()  # noqa: SIM905
)
_WRAPPER_LEVELS = 4


def language_of(pre: Element) -> str:
    for holder in (pre.select_one("code"), pre):
        if holder is not None and (name := _named_by(holder) or _named_plainly(holder)):
            return _spelled(name)
    wrapper = parent_of(pre)
    for _ in range(_WRAPPER_LEVELS):
        if wrapper is None or wrapper.tag not in ("div", "figure", "span", "code"):
            break
        if name := _named_by(wrapper):
            return _spelled(name) if _is_about_code(wrapper, name) else ""
        wrapper = parent_of(wrapper)
    return ""


def is_language(name: str) -> bool:
    return name.lower() in _KNOWN


def _is_about_code(wrapper: Element, name: str) -> bool:
    """Whether the class names a language. Whole pages also get "lang-en", "markdown" or "js"."""
    if wrapper.select_one("p, h1, h2, h3") is None:
        return name != "markdown" or not wrapper.matches(".markdown:not(.highlight)")
    return is_language(name) and not wrapper.has_class(name)


def _named_by(element: Element) -> str:
    if name := _in_classes(attribute(element, "class")):
        return name
    return next(filter(None, map(element.attr, _ATTRIBUTES)), "")


def _named_plainly(element: Element) -> str:
    name = attribute(element, "lang")
    # Confluence keeps the brush in an attribute.
    return name if is_language(name) else _in_classes(attribute(element, _BRUSH))


@lru_cache(maxsize=1024)
def _in_classes(classes: str) -> str:
    if "doctest" in classes.split():
        return "pycon"
    if found := _PREFIXED.search(classes):
        return found[1]
    return next((name for name in classes.lower().split() if name in _KNOWN), "")


def _spelled(name: str) -> str:
    name = name.strip().lower()
    if name in _NOT_LANGUAGES or not _NAME.fullmatch(name):
        return ""
    return _SPELLINGS.get(name, name)
