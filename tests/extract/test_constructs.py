"""Each construct as generators write it, and the exact Markdown that it gives."""

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions

URL = "https://example.com/a/b.html"
PROSE = "Each run copies the changed files, checks every copy, and only then reports its success."


def fence(code, language=""):
    return f"```{language}\n{code}\n```"


def katex(kind, parts):
    return f"<p><span class=katex><span class=katex-html><span class={kind}>{parts}</span></p>"


def layers(*rows):
    spans = "".join(f"<span>{row}</span>" for row in rows)
    return f"<span class='vlist-t vlist-t2'><span class=vlist>{spans}</span></span>"


CODE = {
    "diff-with-its-own-signs": (
        '<pre><span class="line diff remove">-a</span>\n<span class=line>b</span></pre>',
        fence("-a\nb"),
    ),
    "prism-react": (
        '<div class="language-js codeBlockContainer_x"><div class="codeBlockTitle_y">a.js</div>'
        '<pre class="prism-code"><code><span class="token-line"><span>a()</span><br></span>'
        '<span class="token-line"><span style="display:inline-block"></span><br></span>'
        '<span class="token-line"><span>  b()</span><br></span></code></pre></div>',
        "a.js\n\n" + fence("a()\n\n  b()", "js"),
    ),
    "line-spans-without-newlines": (
        '<pre><code><span class="line">a</span><span class="line"></span>'
        '<span class="line"> b</span></code></pre>',
        fence("a\n\n b"),
    ),
    "rouge-table": (
        '<figure class="highlight"><pre><code class="language-ruby"><table class="rouge-table">'
        '<tr><td class="gutter gl"><pre class="lineno">1\n2\n</pre></td>'
        '<td class="code"><pre>a\n  b\n</pre></td></tr></table></code></pre></figure>',
        fence("a\n  b", "ruby"),
    ),
    "hexo": (
        '<figure class="highlight bash"><table><tr><td class="gutter"><pre><span class="line">1'
        '</span><br></pre></td><td class="code"><pre><span class="line">ls</span><br>'
        '<span class="line">pwd</span><br></pre></td></tr></table></figure>',
        fence("ls\npwd", "bash"),
    ),
    "chroma-table": (
        '<div class="chroma"><table class="lntable"><tr><td class="lntd"><pre><code>'
        '<span class="lnt">1\n</span></code></pre></td><td class="lntd"><pre>'
        '<code class="language-go">x := 1\n</code></pre></td></tr></table></div>',
        fence("x := 1", "go"),
    ),
    "gist": (
        '<table class="highlight" data-tagsearch-lang="Python"><tr><td class="blob-num"></td>'
        '<td class="blob-code">if a:</td></tr><tr><td class="blob-num"></td>'
        '<td class="blob-code">    b</td></tr></table>',
        fence("if a:\n    b", "python"),
    ),
    "highlightjs-numbers": (
        '<pre><code class="hljs sql"><table class="hljs-ln"><tr><td class="hljs-ln-numbers"></td>'
        "<td>SELECT 1</td></tr><tr><td></td><td>FROM t</td></tr></table></code></pre>",
        fence("SELECT 1\nFROM t", "sql"),
    ),
    "syntaxhighlighter": (
        '<div class="syntaxhighlighter java"><table><tr><td class="gutter"><div class="line">1'
        '</div><div class="line">2</div></td><td class="code"><div class="container">'
        '<div class="line"><code>a</code></div><div class="line"><code>&nbsp;&nbsp;b</code></div>'
        "</div></td></tr></table></div>",
        fence("a\n  b", "java"),
    ),
    "doxygen": (
        '<div class="fragment"><div class="line"><span class="lineno">  1</span>int a;</div>\n'
        '<div class="line"><span class="lineno">  2</span>int b;</div>\n'
        '<div class="ttc">tip</div></div>',
        fence("int a;\nint b;"),
    ),
    "codemirror": (
        '<div class="cm-editor"><div class="cm-gutters"><div>1</div></div><div class="cm-content"'
        ' data-language="python"><div class="cm-line">a</div><div class="cm-line"><br></div>'
        '<div class="cm-line">b</div></div></div>',
        fence("a\n\nb", "python"),
    ),
    "prettify-list": (
        '<pre class="prettyprint lang-c"><ol class="linenums"><li>a;</li><li> b;</li></ol></pre>',
        fence("a;\n b;", "c"),
    ),
    "unselectable-numbers": (
        '<pre><code><span><span style="user-select:none">1</span>a\n</span>'
        '<span><span class="select-none">2</span>b</span></code></pre>',
        fence("a\nb"),
    ),
    "vitepress": (
        '<div class="language-ts"><button class="copy"></button><span class="lang">ts</span>'
        '<pre class="shiki"><code>let a</code></pre>'
        '<div class="line-numbers-wrapper"><span>1</span><br></div></div>',
        fence("let a", "ts"),
    ),
    "language-bar": (
        "<div><div><span>python</span><button>Copy code</button></div>"
        "<div><pre><code>a = 1</code></pre></div></div>",
        fence("a = 1", "python"),
    ),
    "bar-inside-pre": (
        '<pre><div><div class="flex">json<button>Copy</button></div>'
        '<div><code class="language-json">{}</code></div></div></pre>',
        fence("{}", "json"),
    ),
    "gutter-beside": ('<div><div class="gutter">1 2</div><pre>a\nb</pre></div>', fence("a\nb")),
    "titled-gutter-table": (
        '<div class="language-py"><table><tr><th colspan="2">app.py<tr><td><pre>1\n2</pre>'
        "</td><td><div><pre>if a:\n    b</pre></div></td></tr></table></div>",
        "app.py\n\n" + fence("if a:\n    b", "py"),
    ),
    "shiki-diff": (
        '<pre><code class="lang-js"><span class="line">a</span>\n<span class="line diff remove">'
        'b</span>\n<span class="line diff add">c</span></code></pre>',
        fence(" a\n-b\n+c", "diff"),
    ),
    "doctest": ('<div class="doctest highlight-default"><pre>1</pre></div>', fence("1", "pycon")),
    "viewcode": ('<pre><a class="viewcode-back" href="d">[docs]</a>f</pre>', fence("f")),
    "pandoc": ('<pre class="sourceCode haskell"><code>a</code></pre>', fence("a", "haskell")),
    "sphinx-default": ('<div class="highlight-default"><pre>a</pre></div>', fence("a")),
    "page-language": ('<div class="lang-en"><p>x</p><pre>a</pre></div>', "x\n\n" + fence("a")),
    "two-flavours": (
        '<pre><input type="checkbox"><code class="language-mjs">a</code>'
        '<code class="language-cjs">b</code></pre>',
        fence("a", "mjs") + "\n\n" + fence("b", "cjs"),
    ),
    "code-with-breaks": ("<p><code>\n a<br>\n &nbsp;b</code></p>", fence("a\n b")),
    "bytes-kept": ("<pre>\n\n  a \t\n\n\n\u200bb  \n\n</pre>", fence("  a \t\n\n\n\u200bb  ")),
    "adjacent-spans": ("<p><code>a</code><em><code>b</code></em><tt> c </tt>d</p>", "`ab c` d"),
    "link-in-span": (
        '<p><code><a href="c">f</a>()</code></p>',
        "[`f()`](https://example.com/a/c)",
    ),
    "keys": ("<p><kbd><kbd>Ctrl</kbd>+<kbd>C</kbd></kbd></p>", "`Ctrl+C`"),
    "signature": (
        '<dl class="py function"><dt class="sig" id="m.f"><span class="descname">f</span>(<em>*a'
        '</em>)<a href="s"><span class="viewcode-link">[source]</span></a></dt><dd>Runs.</dd></dl>',
        "`f(*a)`\n\nRuns.",
    ),
}

TABLES = {
    "javadoc-summary": (
        "<div class=summary-table><div class=table-header>Method</div>"
        "<div class=table-header>Use</div><div>run</div><div>Starts it</div></div>",
        "| Method | Use |\n| --- | --- |\n| run | Starts it |",
    ),
    "numbered-rows-of-code-with-a-header-cell": (
        "<table class=code><tr><td>1<td><code>a</code><tr><th>2<td><code>b</code></table>",
        "|  |  |\n| --- | --- |\n| 1 | `a` |\n| 2 | `b` |",
    ),
    "rowspan": (
        "<table><tr><th>a<th>b<tr><td rowspan=2>x<td>1<tr><td>2</table>",
        "| a | b |\n| --- | --- |\n| x | 1 |\n| x | 2 |",
    ),
    "sort-buttons": (
        "<table><tr><th><button>a</button><th>b<tr><td>1<td>2</table>",
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
    ),
    "row-headers": (
        "<table><caption>Sizes</caption><tr><th>a<td>-1<tr><th>b<td>-</table>",
        "Sizes\n\n|  |  |\n| --- | --- |\n| a | -1 |\n| b | - |",
    ),
    "two-header-rows": (
        "<table><thead><tr><th rowspan=2>Host<th colspan=2>Size<tr><th>Raw<th>Packed</thead>"
        "<tr><td>a<td>2<td>1</table>",
        "| Host | Size |  |\n| --- | --- | --- |\n| Host | Raw | Packed |\n| a | 2 | 1 |",
    ),
    "ragged-and-wide-span": (
        "<table><tr><th>a<th>b<tr><td colspan=99>x<tr><td>1<td>2<td>3</table>",
        "| a | b |  |\n| --- | --- | --- |\n| x |  |  |\n| 1 | 2 | 3 |",
    ),
    "foot-written-first": (
        "<table><tfoot><tr><td>s<td>3</tfoot><thead><tr><td>a<td>b</thead><tr><td>x<td>3</table>",
        "| a | b |\n| --- | --- |\n| x | 3 |\n| s | 3 |",
    ),
    "blocks-in-cells": (
        "<table><tr><th>a<th>b<tr><td><pre>x | y\nz</pre><td><h3>H</h3><ul><li>i<li>j</ul></table>",
        "| a | b |\n| --- | --- |\n| `x \\| y`<br>`z` | **H**<br>- i<br>- j |",
    ),
    "table-in-cell": (
        "<table><tr><th>a<th>b<tr><td>x<td><table><tr><td>1<td>2<tr><td>3<td>4</table></table>",
        "| a | b |\n| --- | --- |\n| x | 1; 2<br>3; 4 |",
    ),
    "data-table-in-cell": (
        "<table><tr><th>a<th>b<tr><td>x<td>y<table><tr><th>c<th>d<tr><td>1<td>2</table></table>",
        "| a | b |\n| --- | --- |\n| x | y |\n\n**x**\n\n| c | d |\n| --- | --- |\n| 1 | 2 |",
    ),
    "icons-in-cells": (
        '<table><tr><th>a<th>b<tr><td>x<td><svg aria-label="Yes"></svg>'
        '<tr><td>y<td><i class="icon"></i><span class="sr-only">No</span>'
        '<tr><td>z<td><input type="checkbox" checked disabled></table>',
        "| a | b |\n| --- | --- |\n| x | Yes |\n| y | No |\n| z | [x] |",
    ),
    "in-a-list": (
        "<ul><li>t<table><tr><th>a<th>b<tr><td>1<td>2</table>u</ul>",
        "- t\n\n  | a | b |\n  | --- | --- |\n  | 1 | 2 |\n\n  u",
    ),
    "aria": (
        '<div role="table"><div role="row"><span role="columnheader">a</span>'
        '<span role="columnheader">b</span></div><div role="rowgroup"><div role="row">'
        '<span role="cell">1</span><span role="cell">2</span></div></div></div>',
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
    ),
    "one-headed-column": (
        "<table><tr><th>a<tr><td>1<tr><td>2</table>",
        "| a |\n| --- |\n| 1 |\n| 2 |",
    ),
    "column-of-entries": (
        "<table><thead><tr><th>Name</thead><tr><td><p>f<p>Runs.<tr><td><p>g</table>",
        "**Name**\n\n- f\n\n  Runs.\n\n- g",
    ),
    "bold-in-a-wrapper": ("<p><data><b>5€</b></data>each</p>", "<strong>5€</strong>each"),
    "note-that-leads-back-to-a-block": (
        "<p id=fnback>Set it<a href=#fn1>1</a> now.<p id=fn1><a href=#fnback>1</a> Or not.",
        "Set it[^1] now.\n\n[^1]: Or not.",
    ),
    "one-column": ("<table><tr><td><p>a</p><tr><td>b</table>", "a\n\nb"),
    "presentation": ('<table role="presentation"><tr><td>a<td>b</table>', "a\n\nb"),
}

LISTS = {
    "wrapped-item": ("<ul><div><li>a</li></div><li>b</li></ul>", "- a\n- b"),
    "without-items": ("<ul>Only text</ul>", "Only text"),
    "start": ("<ol start=9><li>a<li>b</ol>", "9. a\n10. b"),
    "reversed": ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    "bad-start": ("<ol start=-4><li>a</ol>", "1. a"),
    "tasks": (
        "<ul><li><input type=checkbox checked disabled> a"
        "<li><label><input type=checkbox> b</label></ul>",
        "- [x] a\n- [ ] b",
    ),
    "empty-item": ("<ul><li>a<li> <li>b</ul>", "- a\n- b"),
    "sublist-in-own-item": ("<ul><li>a<li><ul><li>b</ul></ul>", "- a\n  - b"),
    "wrapped-items": ("<ul><div><li>a</li><p>b</p></div><li>c</ul>", "- a\n\n  b\n\n- c"),
    "layout": ("<ul><li><h2>A</h2><p>a</p><li><h2>B</h2></ul>", "## A\n\na\n\n## B"),
    "terms": ("<dl><div><dt>A</dt><dd>b</dd></div></dl>", "**A**\n\nb"),
}

CALLOUTS = {
    "discourse-quote": ("<aside class=quote><blockquote>Slowly.</blockquote></aside>", "> Slowly."),
    "sphinx": (
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>a</p><p>b</div>',
        "> [!WARNING]\n> a\n>\n> b",
    ),
    "own-title": (
        '<aside class="starlight-aside starlight-aside--tip"><p class="starlight-aside__title">'
        "Did you know?</p><div><p>a</p></div></aside>",
        "> [!TIP]\n> **Did you know?**\n>\n> a",
    ),
    "github": (
        '<div class="markdown-alert markdown-alert-important"><p class="markdown-alert-title">'
        "<svg></svg>Important</p><pre>a</pre></div>",
        "> [!IMPORTANT]\n>\n> ```\n> a\n> ```",
    ),
    "asciidoctor": (
        '<div class="admonitionblock caution"><table><tr><td class="icon"><i title="Caution"></i>'
        '</td><td class="content">a</td></tr></table></div>',
        "> [!CAUTION]\n> a",
    ),
    "run-in-label": (
        '<div class="notecard note"><p><strong>Note:</strong> a</p></div>',
        "> [!NOTE]\n> a",
    ),
    "doxygen": ('<dl class="section note"><dt>Note</dt><dd>a</dd></dl>', "> [!NOTE]\n> a"),
    "bootstrap": ('<div class="alert alert-danger" role="alert">a</div>', "> [!CAUTION]\n> a"),
    "collapsible": (
        '<details class="tip"><summary>Faster</summary><p>a</p></details>',
        "> [!TIP]\n> **Faster**\n>\n> a",
    ),
}

MATH = {
    "drawn-by-a-service": ('<p><img src="https://latex.codecogs.com/svg?x%5E2"></p>', "$x^2$"),
    "mathml-groups": (
        "<p><math><menclose notation=box><mi>x</mi></menclose><mfenced><mi>a</mi><mi>b</mi>"
        "</mfenced><mtable><mtr><mn>1</mn><mn>2</mn></mtr></mtable><mphantom><mi>y</mi></mphantom>"
        "</math></p>",
        r"$\boxed{x}(a,b)\begin{matrix}1 & 2\end{matrix}$",
    ),
    "mathml-binomial-and-text": (
        "<p><math><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac><mspace/><mtext> if </mtext>"
        "</math></p>",
        r"${n \atop k}\,\text{ if }$",
    ),
    "drawn-root": (katex("sqrt", layers("x", "")), r"$\sqrt{x}$"),
    "drawn-accent": (katex("accent", layers("x", "^")), r"$\hat{x}$"),
    "drawn-overline": (katex("overline", layers("x", "")), r"$\overline{x}$"),
    "drawn-limits": (katex("op-limits", layers("i", "∑", "n")), r"$\sum_{i}^{n}$"),
    "drawn-matrix": (
        katex("mtable", f"<span>{layers('a', 'c')}</span><span>{layers('b', 'd')}</span>"),
        r"$\begin{matrix}a & b \\ c & d\end{matrix}$",
    ),
    "wikipedia": (
        '<p><span class="mwe-math-element"><span style="display: none;"><math alttext="'
        '{\\displaystyle a^{2}}"><mi>a</mi></math></span><img src="a.svg" alt="a"></span></p>',
        "$a^{2}$",
    ),
    "mathjax-3": (
        '<mjx-container display="true"><mjx-math>?</mjx-math><mjx-assistive-mml><math><msqrt>'
        "<msup><mi>α</mi><mn>2</mn></msup></msqrt></math></mjx-assistive-mml></mjx-container>",
        "$$\n\\sqrt{\\alpha^{2}}\n$$",
    ),
    "mathml": (
        "<p><math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mover><mi>x</mi>"
        "<mo>^</mo></mover><mo>≤</mo><mi>log</mi><mi>n</mi></math></p>",
        "$\\sum_{i}^{n}\\hat{x}\\le \\log n$",
    ),
    "arithmatex": ('<p><span class="arithmatex">\\(a_1 * b\\)</span></p>', "$a_1 * b$"),
    "image": ('<p><img class="latex" src="l.php" alt="e^x"></p>', "$e^x$"),
    "running-text": (
        '<script src="/mathjax/tex.js"></script><p>So \\(a_1\\) costs $5 or $6, and $b_1$.</p>',
        r"So $a_1$ costs \$5 or \$6, and $b_1$.",
    ),
    "no-typesetter": ("<p>\\(\\pi^{2}\\) but $$ or $$</p>", r"$\pi^{2}$ but \$\$ or \$\$"),
    "cannot-carry-markup": (
        '<script type="math/tex; mode=display">a<b>\n\n# [c](d)</script>',
        "$$\na< b>\n{}# [c] (d)\n$$",
    ),
}

FOOTNOTES = {
    "sphinx": (
        '<p>a<a class="footnote-reference" href="#n" id="r">[1]</a></p><aside class="footnote" '
        'id="n"><span class="label">[<a href="#r">1</a>]</span><p>b</p><p>c</p></aside>',
        "a[^1]\n\n[^1]: b\n\n    c",
    ),
    "wikipedia": (
        '<p>a<sup id="r0"><a href="#n">[7]</a></sup> b<sup id="r1"><a href="#n">[7]</a></sup></p>'
        '<ol><li id="n"><span class="mw-cite-backlink">^ <a href="#r0"><sup>a</sup></a> '
        '<a href="#r1"><sup>b</sup></a></span> c</li></ol>',
        "a[^7] b[^7]\n\n[^7]: c",
    ),
    "docbook": (
        '<p>a<a href="#n" class="footnote"><sup id="r">[4]</sup></a>(b)</p><div class="footnotes">'
        '<hr><div id="n"><p><a href="#r"><sup>[4] </sup></a>c</p></div></div>',
        "a[^4]\\(b)\n\n[^4]: c",
    ),
    "word": (
        '<p>a<a href="#_ftn1" name="_ftnref1">[1]</a></p>'
        '<p><a href="#_ftnref1" name="_ftn1">[1]</a> b</p>',
        "a[^1]\n\n[^1]: b",
    ),
    "sidenote": (
        '<p>a<label for="s" class="margin-toggle sidenote-number"></label><input id="s" '
        'type="checkbox"><span class="sidenote">b</span> c</p>',
        "a[^1] c\n\n[^1]: b",
    ),
    "no-note": (
        '<p>a<sup><a href="#gone">1</a></sup></p>',
        f"a<sup>[1]({URL}#gone)</sup>",
    ),
}

PANELS = {
    "tabs-that-filter-one-panel": (
        "<div role=tablist><a role=tab href=#p>All</a><a role=tab href=#p>New</a></div>"
        "<div id=p>Items</div>",
        "Items",
    ),
    "material": (
        '<div class="tabbed-set"><input type="radio"><div class="tabbed-labels"><label>A</label>'
        '<label>B</label></div><div class="tabbed-content"><div class="tabbed-block">a</div>'
        '<div class="tabbed-block">b</div></div></div>',
        "**A**\n\na\n\n**B**\n\nb",
    ),
    "bootstrap": (
        '<ul class="nav nav-tabs"><li><a href="#y">B</a><li><a href="#x">A</a></ul>'
        '<div id="x">a</div><div id="y" style="display:none">b</div>',
        "**A**\n\na\n\n**B**\n\nb",
    ),
    "sphinx-design": (
        '<div class="sd-tab-set"><input type="radio"><label class="sd-tab-label">A</label>'
        '<div class="sd-tab-content">a</div></div>',
        "**A**\n\na",
    ),
    "nested": (
        '<div><div role="tablist"><b role="tab">A</b><b role="tab">B</b></div><div role="tabpanel">'
        '<div role="tablist"><b role="tab">C</b></div><div role="tabpanel">c</div></div>'
        '<div role="tabpanel" hidden>b</div></div>',
        "**A**\n\n**C**\n\nc\n\n**B**\n\nb",
    ),
    "accordion": (
        '<button aria-expanded="false" aria-controls="p">Why?</button><div id="p" hidden>So.</div>',
        "**Why?**\n\nSo.",
    ),
    "details": ("<details><summary>Why</summary>So.</details>", "**Why**\n\nSo."),
}

MEDIA_AND_LINKS = {
    "card-without-a-heading": (
        "<a href=/x><div><p>Glazes</p><p>How to mix them</p></div></a>",
        "[Glazes](https://example.com/x)\n\nHow to mix them",
    ),
    "labelled-icon": (
        '<p>See <a href=/x aria-label="the source"><svg></svg></a>.</p>',
        "See [the source](https://example.com/x).",
    ),
    "permalink-in-a-paragraph": ("<p>Kilns <a href=#kilns>¶</a></p>", "Kilns"),
    "noscript-twin": (
        '<p><img src="data:," alt="A"><noscript><img src="a.png" alt="A"></noscript></p>',
        "![A](https://example.com/a/a.png)",
    ),
    "largest-candidate": (
        '<p><img srcset="s.png 1x,l,1.png 2x, m.png 1.5x" alt="A"></p>',
        "![A](https://example.com/a/l,1.png)",
    ),
    "lazy-set": (
        '<p><img src="blur.jpg" data-srcset="a.jpg 800w" alt="A"></p>',
        "![A](https://example.com/a/a.jpg)",
    ),
    "button-in-link": (
        '<a href="d"><button>Get it</button></a>',
        "[Get it](https://example.com/a/d)",
    ),
    "picture": (
        '<picture><source srcset="a.webp"><img alt="A"></picture>',
        "![A](https://example.com/a/a.webp)",
    ),
    "emoji-and-pixel": (
        '<p>a <img class="emoji" alt="🙂" src="e.png"><img src="t.gif" width="1" height="1"></p>',
        "a 🙂",
    ),
    "video": (
        '<iframe title="Tour" src="//v.example/1">No frames</iframe>',
        "[Tour](https://v.example/1)",
    ),
    "odd-addresses": (
        '<p><a href=" c d(1.html#e f " title="t">a</a> <a href="java\nscript:x">b</a> '
        '<a href="mailto:x@example.com">c</a> <a href="https://u:p@example.com/?utm_source=x">d</a>'
        '<a href="e"> </a></p>',
        "[a](https://example.com/a/c%20d\\(1.html#e%20f) b [c](mailto:x@example.com) "
        "[d](https://example.com/)",
    ),
    "card": ('<a href="c"><h2>A</h2><p>b</p></a>', "## [A](https://example.com/a/c)\n\nb"),
    "heading-is-its-link": ('<h2 id="a"><a class="header" href="#a">A</a></h2>', "## A"),
    "heading-with-labelled-permalink": (
        '<h2 id="a">A<a class="anchor" href="#a"><span class="x">Link to this</span></a></h2>'
        '<h2>B<span class="mw-editsection">[<a href="?edit">edit</a>]</span></h2>',
        "## A\n\n## B",
    ),
}

TEXT = {
    "spans-shown-as-blocks": ("<div><span class=block>Cone</span>Heat</div>", "Cone\n\nHeat"),
    "block-span-in-a-paragraph": ("<p><span class=block>Cone</span>Heat</p>", "Cone Heat"),
    "struck-code": ("<p>Costs <code class=old-price>5</code></p>", "Costs ~~`5`~~"),
    "heading-by-role": ("<div role=heading aria-level=3>Kilns</div><p>Hot</p>", "### Kilns\n\nHot"),
    "harmless": (
        "<p>a_b_c, x[0] and [y], 2 * 3, ~5 or a &lt; b</p>",
        "a_b_c, x[0] and [y], 2 * 3, ~5 or a < b",
    ),
    "syntax": (
        "<p>_a_ *b* [c](d) ~~e~~ `f` &lt;g&gt; &amp;amp; [^1]</p>",
        "\\_a\\_ \\*b\\* \\[c\\](d) \\~\\~e\\~\\~ \\`f\\` \\<g> \\&amp; \\[^1\\]",
    ),
    "syntax-across-tags": ("<p>[a]<span>(b)</span></p>", "\\[a\\](b)"),
    "forged-alert": ("<blockquote>[!NOTE]</blockquote>", "> \\[!NOTE\\]"),
    "one-bad-emphasis": (
        '<p><b><a href="/">a</a></b>s <i>b</i></p>',
        "<strong>[a](https://example.com/)</strong>s *b*",
    ),
    "numbered-bold": ("<p><b>1. A</b> <b><b>b</b></b> <i>.</i></p>", "**1. A** **b** ."),
    "google-docs": (
        '<b style="font-weight:normal"><p><span style="font-weight:700">a</span> b</p></b>',
        "**a** b",
    ),
    "breaks": ("<div>a<br>b<br> <br><br>c&nbsp;d</div><p>&nbsp;</p>", "a  \nb\n\nc d"),
    "raised": (
        "<p>H<sub>2</sub>O<sup>®</sup> x<sup>-1</sup></p>",
        "H<sub>2</sub>O® x<sup>-1</sup>",
    ),
    "flex": ('<div class="flex"><span>Size</span><span>4</span></div>', "Size 4"),
    "facts": ("<div><span>2026</span><span>1h</span><span>PG</span></div>", "2026 1h PG"),
    "custom-elements": ("<x-a>a</x-a><x-a>b</x-a><p>c<x-b>d</x-b></p>", "a\n\nb\n\ncd"),
    "section-number": ("<h2><span>1.2</span>Keys</h2>", "## 1.2 Keys"),
    "buttons": ("<p>Press <button>Save</button> now.</p><button>Share</button>", "Press Save now."),
    "bold-over-lines": ("<p><br><b>a<br>b</b> c</p>", "**a**  \n**b** c"),
    "react-comments": ("<p><b>a</b><!-- --><b>b</b> c<!-- -->_d</p>", "**ab** c_d"),
    "pre-wrap": ('<p style="white-space:pre-wrap">a\nb</p>', "a  \nb"),
    "soft-hyphen": ("<p>back&shy;up<wbr>s</p>", "backups"),
}

MEANING = {
    "sign-in-bold": ("<p><b>99.9%</b>uptime</p>", "<strong>99.9%</strong>uptime"),
    "bold-in-a-wrapper": ("<p><data><b>5€</b></data>each</p>", "<strong>5€</strong>each"),
    "note-that-leads-back-to-a-block": (
        "<p id=fnback>Set it<a href=#fn1>1</a> now.<p id=fn1><a href=#fnback>1</a> Or not.",
        "Set it[^1] now.\n\n[^1]: Or not.",
    ),
    "one-column": ("<table><tr><th>Runs on<tr><td><p>BSD</table>", "| Runs on |\n| --- |\n| BSD |"),
    "nested-definitions": (
        "<dl><dt>mode<dd><dl><dt>fast<dd>Quick.<dt>slow<dd>Safe.</dl><dt>size<dd>Big.</dl>",
        "**mode**\n\n- **fast**\n\n  Quick.\n\n- **slow**\n\n  Safe.\n\n**size**\n\nBig.",
    ),
    "ticks-and-crosses": (
        '<ul><li><i class="fa fa-check"></i>Alerts<li><svg><path d="M6 18L18 6"/></svg>Calls</ul>',
        "- ✓ Alerts\n- ✗ Calls",
    ),
    "ticks-as-bullets": ('<ul><li><i class="fa fa-check"></i> Alerts</ul>', "- Alerts"),
    "a-flag-is-no-cross": ('<ul><li><i class="flag-icon-no"></i> Norway</ul>', "- Norway"),
    "a-cross-that-closes": ('<div><i class="fa fa-times"></i> Saved.</div>', "Saved."),
    "struck-item": ('<ul><li style="text-decoration:line-through">Calls</ul>', "- ~~Calls~~"),
    "struck-in-capitals": ('<p style="TEXT-DECORATION: LINE-THROUGH">Calls</p>', "~~Calls~~"),
    "struck-blocks": ("<del><p>Old.</p><p>Older.</p></del>", "~~Old.~~\n\n~~Older.~~"),
    "tiptap-task": (
        "<ul><li data-checked=true><label><input type=checkbox checked></label><p>Oil</p></ul>",
        "- [x] Oil",
    ),
    "drawn-tasks": (
        "<ul><li aria-checked=true>Oil<li aria-checked=false>Paint</ul>",
        "- [x] Oil\n- [ ] Paint",
    ),
    "file-in-an-attribute": ("<pre data-filename=a.js>a()</pre>", "a.js\n\n" + fence("a()")),
    "file-named-twice": (
        "<div class=highlight data-title=a.js><div>a.js</div><pre>a()</pre></div>",
        "a.js\n\n" + fence("a()"),
    ),
    "file-named-as-a-language": (
        "<div>Dockerfile</div><pre class=language-dockerfile>FROM a</pre>",
        "Dockerfile\n\n" + fence("FROM a", "dockerfile"),
    ),
}

GROUPS = {
    "meaning": MEANING,
    "code": CODE,
    "table": TABLES,
    "list": LISTS,
    "callout": CALLOUTS,
    "math": MATH,
    "footnote": FOOTNOTES,
    "panel": PANELS,
    "link": MEDIA_AND_LINKS,
    "text": TEXT,
}
every_construct = pytest.mark.parametrize(
    ("html", "expected"),
    [
        pytest.param(*pair, id=f"{group}-{name}")
        for group, pairs in GROUPS.items()
        for name, pair in pairs.items()
    ],
)


@every_construct
def test_alone(html, expected):
    document = extract_html(f"<body>{html}", URL, ExtractOptions(extractor="full"))
    assert document.markdown == f"{expected}\n"


@every_construct
def test_survives_selection_in_an_article(html, expected):
    page = (
        f'<nav><a href="/">Home</a></nav><main><article><h1>Runs</h1><p>{PROSE}</p>{html}'
        f"<p>{PROSE[::-1]}</p></article></main><footer>Terms</footer>"
    )
    markdown = extract_html(page, URL, ExtractOptions()).markdown
    for block in expected.split("\n\n"):
        assert block in markdown
