"""Markup that nearly triggers a rule that drops or rewrites text, and what must survive."""

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions

ROW = "<div class=row><div><a href=/a>one</a></div><div><a href=/b>two</a></div></div>"
NEAR_MISSES = {
    "math class in code": ("<pre><span class=math>\\(x\\)</span></pre>", "```\n\\(x\\)\n```"),
    "math without tex": ("<p><span class='math inline'>x<sup>2</sup></span></p>", "x<sup>2</sup>"),
    "tex of a wider box": ("<p data-tex=y>So <math><mi>x</mi></math></p>", "So $x$"),
    "callout around a page": ("<div class=note><h1>Kilns</h1><p>Hot</p></div>", "# Kilns\n\nHot"),
    "callout of only a title": ("<div class=note><p class=title>Hot</p></div>", "> [!NOTE]\n> Hot"),
    "table in a callout": (
        "<div class=note><table><tr><th>a<th>b<tr><td>c<td>d</table></div>",
        "> | a | b |\n> | --- | --- |\n> | c | d |",
    ),
    "code in a bar": ("<pre><div class=header><code>go</code></div>make</pre>", "go\nmake"),
    "code of only a bar": ("<pre><div class=title>python</div></pre>", "python"),
    "token named like a label": ("<pre><span class=label>start:</span> nop</pre>", "start: nop"),
    "code box in a link": ("<a href=/x><div class=codeblock>a\nb</div></a>", "[a b]("),
    "mark for a long text": (
        "<p>See<sup><a href=#n>1</a></sup></p><p>Kilns are hot <a id=n>so</a> wait.</p>",
        "Kilns are hot so wait.",
    ),
    "mark in its own target": ("<p id=n>Hot<sup><a href=#n>1</a></sup> kilns</p>", " kilns"),
    "two notes with one number": (
        "<p>A<sup><a href=#a>1</a></sup> B<sup><a href=#b>1</a></sup></p><p id=a>x<p id=b>y",
        "A[^1] B[^2]\n\n[^1]: x\n\n[^2]: y",
    ),
    "sidenote in code": ("<pre>a <span class=sidenote>b</span></pre>", "a b"),
    "rows of links": (f"<div>{ROW * 3}</div>", "[one](https://example.com/a)\n\n[two]("),
    "word item without a bullet": ("<p class=MsoNormal style='mso-list:none'>Hot</p>", "Hot"),
    "indented first item": ("<ul><li class=ql-indent-1>a</li></ul>", "- a"),
    "permalink sign as code": ("<p>Use <a href=#x><code>#</code></a></p>", "[`#`]("),
    "card around code": ("<a href=/x><pre>run()</pre></a>", "```\nrun()\n```"),
    "white on a dark class": ("<div class=dark><p style='color:#fff'>Hot</p></div>", "Hot"),
    "white on a painted page": (
        "<style>*{background:#000}</style><p style='color:#fff'>Hot",
        "Hot",
    ),
    "white on a picture": ("<table background=a.png><tr><td style='color:#fff'>Hot</table>", "Hot"),
    "spans to the last row": (
        "<table><tr><th>a<th>b<tr><td rowspan=0>c<td>d<tr><td>e</table>",
        "| c | d |\n| c | e |",
    ),
}


@pytest.mark.parametrize(("html", "kept"), NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_the_text_survives(html, kept):
    document = extract_html(html, "https://example.com/", ExtractOptions(extractor="full"))
    assert kept in document.markdown
