"""A page's Markdown as HTML that is safe to publish.

Raw HTML in the Markdown is shown as text. The one exception is a few inline tags without
attributes, for which Markdown has no syntax.
"""

import re
from collections.abc import Callable
from functools import cache
from html import unescape
from typing import TYPE_CHECKING

import comrak

if TYPE_CHECKING:
    from math_core import LatexToMathML

MAX_FORMULA_CHARACTERS = 2000

_INLINE_TAGS = "br|sup|sub|kbd|mark|ins|del|s|em|strong|code"
_RAW_INLINE_TAG = re.compile(rf"<(?:{_INLINE_TAGS}) ?/?>")
# comrak escapes every "<" of text, so in its output each one opens a tag of its own.
_TAG_OR_LITERAL = re.compile(
    rf"&lt;(?P<tag>/?(?:{_INLINE_TAGS})) ?/?&gt;"
    r"|<span data-escaped-char>(?P<escaped>[^<]*)</span>"
    r"|<(?:code|span data-math)[^<]*|<(?:a|img) [^>]*"
)
_FORMULA = re.compile(
    r'<(?:span|code) data-math-style="(?P<style>\w+)">(?P<tex>[^<]*)</(?:span|code)>'
    r'|<pre><code class="language-math"[^>]*>(?P<fenced>[^<]*)</code></pre>'
)
# A macro that repeats its argument can turn a few characters into gigabytes.
_MACRO_DEFINITION = re.compile(r"#\d")


def render_body(markdown: str, relink: Callable[[str], str]) -> str:
    extensions = comrak.ExtensionOptions()
    extensions.table = extensions.strikethrough = extensions.tasklist = True
    extensions.alerts = extensions.footnotes = extensions.cjk_friendly_emphasis = True
    extensions.math_dollars = extensions.math_code = True
    extensions.link_url_rewriter = relink
    rendering = comrak.RenderOptions()
    rendering.escape = True
    # The spans tell an escaped "\<br>", which is text, from the tag.
    rendering.escaped_char_spans = has_tags = bool(_RAW_INLINE_TAG.search(markdown))
    html = comrak.render_markdown(markdown, extensions, None, rendering)
    if has_tags:
        html = _TAG_OR_LITERAL.sub(_revive_tag, html)
    if "data-math-style" in html:
        html = _FORMULA.sub(_typeset, html)
    # The wrapper scrolls, so that a wide table does not widen the page.
    html = html.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )
    return html.replace("<img ", '<img loading="lazy" ')


def _revive_tag(match: re.Match[str]) -> str:
    return f"<{match['tag']}>" if match["tag"] else match["escaped"] or match[0]


def _typeset(formula: re.Match[str]) -> str:
    """MathML, which browsers draw without a script; the TeX itself if it cannot be converted."""
    from math_core import LatexError

    tex = unescape(formula["tex"] or formula["fenced"] or "")
    if len(tex) > MAX_FORMULA_CHARACTERS or _MACRO_DEFINITION.search(tex):
        return formula[0]
    try:
        return _converter().convert_with_local_state(tex, displaystyle=formula["style"] != "inline")
    except LatexError:
        return formula[0]


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(annotation=True, allow_unreliable_rendering=True, fancy_error=False)
